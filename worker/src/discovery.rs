//! Finds the feeds behind whatever address a person typed.

use std::sync::Arc;

use futures_util::future::join_all;
use url::Url;

use crate::document::{self, Document, Unreadable};
use crate::fetch::{Fault, Fetcher, Validators, follow_link, has_credentials};
use crate::poll::{self, Success};
use crate::{BadAddress, FeedUrl, compute, page};

const MOST_LINKS: usize = 10;
const USUAL_PATHS: [&str; 7] = [
    "feed",
    "rss",
    "feed.xml",
    "rss.xml",
    "atom.xml",
    "index.xml",
    "feed.json",
];

/// A feed as it was just downloaded.
pub struct Download {
    pub document: Arc<Document>,
    pub success: Success,
    /// The size of the body, as a measure of the memory held.
    pub bytes: usize,
}

/// Why an address did not give a feed.
pub enum Miss {
    /// It is a web page, at `url`, which may name feeds.
    Page {
        url: Url,
        links: Vec<Url>,
    },
    Fault(Fault),
}

#[derive(Debug, thiserror::Error)]
pub enum NoFeed {
    #[error("That is not a web address: {0}.")]
    BadAddress(#[from] BadAddress),
    #[error("That is a web page. It names no feed, and the site has none in the usual places.")]
    NoneOnSite,
    #[error(transparent)]
    Fault(#[from] Fault),
}

/// Gives one feed or more. `open` is [`download`], behind whatever spares the caller a download.
pub async fn discover<T, F>(typed: &str, open: impl Fn(FeedUrl) -> F) -> Result<Vec<T>, NoFeed>
where
    F: Future<Output = Result<T, Miss>>,
{
    let (first, fallback) = spellings(typed.trim())?;
    let mut opened = open(first).await;
    if let Err(Miss::Fault(fault @ (Fault::Connection(_) | Fault::TimedOut(_)))) = &opened
        && let Some(plain) = fallback
    {
        tracing::debug!(%fault, "trying without HTTPS");
        opened = open(plain).await;
    }
    let (page, links) = match opened {
        Ok(feed) => return Ok(vec![feed]),
        Err(Miss::Fault(fault)) => return Err(fault.into()),
        Err(Miss::Page { url, links }) => (url, links),
    };

    let (mut feeds, mut failure) = (Vec::new(), NoFeed::NoneOnSite);
    let named = resolve(&page, links.iter().take(MOST_LINKS));
    for opened in join_all(named.iter().cloned().map(&open)).await {
        match opened {
            Ok(feed) => feeds.push(feed),
            Err(Miss::Fault(fault)) => failure = fault.into(),
            Err(Miss::Page { .. }) => {}
        }
    }
    if !feeds.is_empty() {
        return Ok(feeds);
    }
    for guess in guesses(&page).into_iter().filter(|it| !named.contains(it)) {
        match open(guess).await {
            Ok(feed) => return Ok(vec![feed]),
            Err(Miss::Fault(fault))
                if fault.slows_host() || matches!(fault, Fault::TimedOut(_)) =>
            {
                return Err(fault.into());
            }
            Err(_) => {}
        }
    }
    Err(failure)
}

pub async fn download(fetcher: &Fetcher, url: &FeedUrl) -> Result<Download, Miss> {
    let request = poll::request(url.url(), Validators::default());
    let response = fetcher.get(&request).await.map_err(Miss::Fault)?;
    compute(move || {
        let (body, content_type) = (&response.body, response.content_type.as_deref());
        match document::parse(body, content_type, &response.url) {
            Ok(document) => Ok(Download {
                document: Arc::new(document),
                success: Success::of(&response),
                bytes: body.len(),
            }),
            Err(why) if is_page(&why, content_type) => {
                let feeds = page::links(body, content_type, &response.url).feeds;
                Err(Miss::Page {
                    url: response.url,
                    links: feeds.into_iter().map(|feed| feed.url).collect(),
                })
            }
            Err(why) => Err(Miss::Fault(Fault::Unreadable(why))),
        }
    })
    .await
}

/// HTML may leave out every tag that would give it away.
fn is_page(why: &Unreadable, content_type: Option<&str>) -> bool {
    let said_to_be = content_type.is_some_and(|it| it.to_ascii_lowercase().contains("html"));
    *why == Unreadable::WebPage || (*why == Unreadable::NotAFeed && said_to_be)
}

/// With no scheme, HTTPS comes first. A password never falls back to plain HTTP.
fn spellings(typed: &str) -> Result<(FeedUrl, Option<FeedUrl>), NoFeed> {
    let parse = FeedUrl::parse;
    if typed.is_empty() || has_scheme(typed) {
        return Ok((parse(typed)?, None));
    }
    let secure = parse(&format!("https://{typed}"))?;
    let plain = parse(&format!("http://{typed}"))?;
    Ok((secure, Some(plain).filter(|it| !has_credentials(it.url()))))
}

/// `site:8080` and `name:password@site` only look as if they had one.
fn has_scheme(typed: &str) -> bool {
    let after_scheme = Url::parse(typed).ok().and(typed.split_once(':'));
    after_scheme.is_some_and(|(_, rest)| {
        let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
        !authority.contains('@') && authority.parse::<u16>().is_err()
    })
}

/// The usual paths below the page, then at the site's root.
fn guesses(page: &Url) -> Vec<FeedUrl> {
    let (parent, last) = page.path().rsplit_once('/').unwrap_or_default();
    let is_file = last.is_empty() || last.contains('.');
    let folder = if is_file { parent } else { page.path() };
    let paths = [folder, ""].map(|folder| USUAL_PATHS.map(|name| format!("{folder}/{name}")));
    resolve(page, paths.as_flattened())
}

fn resolve(page: &Url, links: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<FeedUrl> {
    let mut urls = Vec::new();
    for link in links {
        urls.extend(follow_link(page, link.as_ref()).filter(|url| !urls.contains(url)));
    }
    urls
}
