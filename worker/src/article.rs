//! Fetches the page that a post links to, and finds the article in it.

use std::panic::catch_unwind;

use dom_smoothie::{Config, Readability, ReadabilityError};
use tokio::sync::Semaphore;
use url::Url;

use crate::fetch::{Fault, Fetcher, Request, Validators};
use crate::markup::{self, Lexer, Token};
use crate::{compute, html, links};

const MAX_PAGE_BYTES: usize = 4 << 20;
/// Of what is left without scripts and styles. The search's time grows with these times the depth.
const MAX_MARKUP_BYTES: usize = 2 << 20;
const MAX_ELEMENTS: usize = 30_000;
const MAX_TITLE: usize = 200;
/// Anything shorter is a notice, such as a request to turn scripts on.
const MIN_TEXT_BYTES: usize = 100;

/// Why there is no article, in words for a reader.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum NoArticle {
    #[error(transparent)]
    Fetch(Fault),
    #[error("The site has removed this page.")]
    Removed,
    #[error("The post's link does not lead to a web page.")]
    NotAPage,
    #[error("The page is too large to search for an article.")]
    TooLarge,
    #[error("No article was found on the page. It may need a login or scripts.")]
    NotFound,
}

/// What is requested for a post's link. Everybody shares the answer, so credentials are left out.
pub fn address(link: &str) -> Option<Url> {
    let link = links::resolve(&links::without_tracking(link), None)?;
    let mut address = links::base(&link);
    address.set_query(link.query());
    Some(address)
}

/// The article, as sanitised HTML.
pub async fn fetch(fetcher: &Fetcher, address: &Url) -> Result<String, NoArticle> {
    // So that slow pages can never take every core from the polls.
    static ONE_AT_A_TIME: Semaphore = Semaphore::const_new(1);
    let request = Request {
        url: address,
        accept: "text/html, application/xhtml+xml",
        max_bytes: MAX_PAGE_BYTES,
        validators: Validators::default(),
    };
    let page = match fetcher.get(&request).await {
        Err(fault) if fault.is_gone() => return Err(NoArticle::Removed),
        answer => answer.map_err(NoArticle::Fetch)?,
    };
    let _turn = ONE_AT_A_TIME.acquire().await;
    let (body, content_type, address, _room) = (page.body, page.content_type, page.url, page.room);
    compute(move || extract(&body, content_type.as_deref(), &address)).await
}

pub fn extract(
    body: &[u8],
    content_type: Option<&str>,
    address: &Url,
) -> Result<String, NoArticle> {
    let header = content_type.map(str::to_ascii_lowercase);
    if header.as_ref().is_some_and(|it| !it.contains("html")) {
        return Err(NoArticle::NotAPage);
    }
    let charset = header.filter(|it| it.contains("charset"));
    let charset = charset.or_else(|| Head::of(&String::from_utf8_lossy(body)).charset);
    let page = markup::decode(body, charset.as_deref());
    let head = Head::of(&page);
    let base = head.base.and_then(|it| links::resolve(&it, Some(address)));
    let simple = html::simplify_page(&page, base.as_ref().unwrap_or(address));
    if simple.len() > MAX_MARKUP_BYTES {
        return Err(NoArticle::TooLarge);
    }

    // The title lets the library drop the heading that repeats it. Without the bar, it might take a
    // heading of any length for the title, and compare that with every other.
    let title = htmlize::escape_text(head.title.unwrap_or_default());
    let document = format!("<!doctype html><title>{title} | page</title><body>{simple}");
    let search = catch_unwind(|| {
        let config = Config {
            max_elements_to_parse: MAX_ELEMENTS,
            ..Config::default()
        };
        Readability::new(document, None, Some(config))?.parse()
    });
    let article = match search {
        Ok(Ok(article)) => html::sanitise(&article.content, None),
        Ok(Err(ReadabilityError::TooManyElements(..))) => return Err(NoArticle::TooLarge),
        Ok(Err(_)) | Err(_) => return Err(NoArticle::NotFound),
    };
    match html::plain_text(&article).len() >= MIN_TEXT_BYTES {
        true => Ok(article),
        false => Err(NoArticle::NotFound),
    }
}

#[derive(Default)]
struct Head {
    title: Option<String>,
    base: Option<String>,
    /// As a header would give it.
    charset: Option<String>,
}

impl Head {
    fn of(page: &str) -> Self {
        let (mut head, mut lexer) = (Self::default(), Lexer::new(page));
        while let Some(token) = lexer.next() {
            let Token::Start(tag) = token else { continue };
            if tag.is("body") {
                break;
            } else if tag.is("script") || tag.is("style") {
                lexer.skip_raw_text(tag.name);
            } else if tag.is("title") && head.title.is_none() {
                let title = markup::unescape(lexer.text_before_tag());
                head.title = Some(markup::one_line(&title, MAX_TITLE));
            } else if tag.is("base") && head.base.is_none() {
                head.base = tag.get("href").map(String::from);
            } else if tag.is("meta") && head.charset.is_none() {
                let as_header = tag.get("content").filter(|it| it.contains("charset="));
                let named = tag.get("charset").map(|name| format!("charset={name}"));
                head.charset = named.or(as_header.map(String::from));
            }
        }
        head
    }
}
