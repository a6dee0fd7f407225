//! From a response's bytes to posts: decode, normalise, parse, recognise, clean. No I/O.

mod author;
mod date;
mod enclosure;
mod foreign;
mod identity;
mod item;
mod normalise;
mod pairing;
mod recognise;

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use feed_rs::model::Feed;
use url::{Position, Url};

pub use self::date::parse as parse_date;
pub use self::enclosure::Enclosure;
pub use self::foreign::{Foreign, Keys, Traits, letters};
pub use self::identity::Identity;
use self::item::Publisher;
pub use self::item::{Item, Post, excerpt};
pub use self::recognise::{Recognised, recognise};
pub use crate::html::{plain_text, sanitise, spaced_text};
pub use crate::markup::unescape;
use crate::{links, markup};

const MAX_DEPTH: usize = 100;
const MAX_ITEMS: usize = 100_000;
const MAX_BASE_PATH: usize = 512;

#[derive(Debug)]
pub struct Document {
    pub title: Option<String>,
    pub site_url: Option<Url>,
    pub icon_url: Option<Url>,
    /// How long the publisher asks readers to wait between polls.
    pub ttl: Option<Duration>,
    /// Oldest first, without exact repeats.
    pub items: Vec<Item>,
    /// The text ends early. `items` holds only those that were complete.
    pub cut_off: bool,
}

/// Why a body gave no document. It never quotes the body or the address.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("the reply is empty")]
    Empty,
    #[error("this is a web page, not a feed")]
    WebPage,
    #[error("this is an OPML list of feeds, not a feed; import it instead")]
    Opml,
    #[error("this is not an RSS, Atom or JSON feed")]
    NotAFeed,
    #[error("the feed is cut off before the end of its first post")]
    CutOff,
    #[error("the feed's JSON is broken or cut off at line {line}")]
    BrokenJson { line: usize },
    #[error("the feed's XML is nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("the feed lists more than {MAX_ITEMS} posts")]
    TooManyItems,
    #[error("the feed's xml:base makes its links too long")]
    BaseTooLong,
    #[error("Roarfeed's parser failed on this feed; please report it")]
    ParserFailed,
}

/// Never panics: a fault in a parser fails this feed alone, as `ParserFailed`.
pub fn parse(
    body: &[u8],
    content_type: Option<&str>,
    address: &Url,
) -> Result<Document, Unreadable> {
    let read = || read(&markup::decode(body, content_type), address);
    catch_unwind(AssertUnwindSafe(read)).unwrap_or(Err(Unreadable::ParserFailed))
}

fn read(text: &str, address: &Url) -> Result<Document, Unreadable> {
    let parser = feed_rs::parser::Builder::new()
        .timestamp_parser(date::parse)
        .id_generator(|_, _, _| String::new())
        .sanitize_content(false)
        .build();
    let parse = |atom: &str| {
        parser
            .parse(atom.as_bytes())
            .map_err(|_| Unreadable::ParserFailed)
    };

    let mut items = Vec::new();
    let mut seen = HashSet::new();
    let mut entries = 0;
    let head = normalise::to_atom(text, &directory(address), &mut |entry| {
        entries += 1;
        if entries > MAX_ITEMS {
            return Err(Unreadable::TooManyItems);
        }
        let found = parse(entry)?.entries.into_iter().filter_map(Item::new);
        items.extend(found.filter(|item| seen.insert(item.identity())));
        Ok(())
    })?;
    if head.cut_off && items.is_empty() {
        return Err(Unreadable::CutOff);
    }

    let feed = parse(&head.atom)?;
    let site_url = site_url(&feed, address);
    let publisher = Arc::new(Publisher {
        base: base(site_url.as_ref(), address),
        author: author::names(&feed.authors),
        address: address.clone(),
    });
    items
        .iter_mut()
        .for_each(|item| item.published_by(&publisher));
    // Feeds list their newest first, unless their dates say otherwise.
    items.reverse();
    if items.iter().all(|item| item.published().is_some()) {
        items.sort_by_key(Item::published);
    }
    let icon = feed.icon.or(feed.logo);
    Ok(Document {
        title: feed
            .title
            .map(item::title)
            .filter(|title| !title.is_empty() && !repeats_secret(title, address)),
        site_url,
        icon_url: icon.and_then(|icon| links::resolve(&icon.uri, Some(&publisher.base))),
        ttl: head.ttl,
        items,
        cut_off: head.cut_off,
    })
}

fn site_url(feed: &Feed, address: &Url) -> Option<Url> {
    let site = links::resolve(item::page(&feed.links)?, Some(&directory(address)))?;
    // Some feeds give their own address, secrets included, as their site's.
    let repeats_query = site
        .query_pairs()
        .any(|pair| address.query_pairs().any(|own| own == pair));
    let has_credentials = !site.username().is_empty() || site.password().is_some();
    Some(if repeats_query || has_credentials {
        links::base(&site)
    } else {
        site
    })
}

/// Whether a feed quotes its own address, which may be a secret that not all its readers have.
fn repeats_secret(text: &str, address: &Url) -> bool {
    let (secret, sequels) = match (address.path(), address.query()) {
        (_, Some(_)) => (&address[Position::BeforePath..Position::AfterQuery], "&"),
        ("/", None) => return false,
        (_, None) => (&address[Position::BeforeHost..Position::AfterPath], "/?-_."),
    };
    // With more after it, it is another address, such as that of one of the feed's posts.
    let goes_on = |rest: &str| {
        let rest = rest.trim_start_matches(|next| sequels.contains(next));
        rest.starts_with(|next: char| next == '%' || next.is_alphanumeric())
    };
    !text.split(secret).skip(1).all(goes_on)
}

/// An address's last segment may be a secret too, and only links to the feed itself need it.
fn directory(address: &Url) -> Url {
    let base = links::base(address);
    base.join(".").unwrap_or(base)
}

/// Relative links belong to the site, not to whatever serves its feed.
fn base(site: Option<&Url>, address: &Url) -> Url {
    let site = site
        .map(links::base)
        .filter(|site| *site != links::base(address));
    let mut base = site.unwrap_or_else(|| directory(address));
    // It would be stored again with every relative link.
    if base.path().len() > MAX_BASE_PATH {
        base.set_path("/");
    }
    base
}
