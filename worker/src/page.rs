//! What a web page says about its feeds and icons.

use std::cmp::Reverse;

use url::Url;

use crate::links;
use crate::markup::{self, Lexer, Tag, Token};

/// Of feeds, and of icons.
const MAX_LINKS: usize = 50;
const MAX_TITLE: usize = 200;
/// Icons are shown at 16 pixels, on screens of up to twice that density.
const ICON_PIXELS: u32 = 32;

#[derive(Debug, Default)]
pub struct PageLinks {
    pub feeds: Vec<FeedLink>,
    /// Best first.
    pub icons: Vec<Url>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FeedLink {
    pub url: Url,
    pub title: Option<String>,
}

pub fn links(body: &[u8], content_type: Option<&str>, address: &Url) -> PageLinks {
    let text = markup::decode(body, content_type);
    let mut lexer = Lexer::new(&text);
    let address = links::base(address);
    let mut base = None;
    let mut feeds: Vec<FeedLink> = Vec::new();
    let mut icons = Vec::new();
    while let Some(token) = lexer.next() {
        let Token::Start(tag) = token else { continue };
        let url = || links::resolve(&tag.get("href")?, Some(base.as_ref().unwrap_or(&address)));
        if tag.is("script") || tag.is("style") || tag.is("textarea") {
            lexer.skip_raw_text(tag.name);
        } else if tag.is("base") && base.is_none() {
            base = url().as_ref().map(links::base);
        } else if !tag.is("link") {
            continue;
        } else if is_feed(&tag) && feeds.len() < MAX_LINKS {
            let title = tag
                .get("title")
                .map(|title| markup::one_line(&title, MAX_TITLE));
            let new = url().filter(|url| feeds.iter().all(|feed| feed.url != *url));
            feeds.extend(new.map(|url| FeedLink { url, title }));
        } else if let Some(size) = icon_size(&tag).filter(|_| icons.len() < MAX_LINKS) {
            icons.extend(url().map(|url| (size, url)));
        }
    }
    // The smallest that is sharp, then the largest of the rest.
    icons.sort_by_key(|&(size, _)| (Reverse(size.min(ICON_PIXELS)), size));
    let icons = icons.into_iter().map(|(_, url)| url).collect();
    PageLinks { feeds, icons }
}

fn is_feed(tag: &Tag) -> bool {
    let media_type = tag.get("type").unwrap_or_default().to_ascii_lowercase();
    let names_a_feed = match media_type.split(';').next().unwrap_or_default().trim() {
        "application/rss+xml"
        | "application/atom+xml"
        | "application/rdf+xml"
        | "application/feed+json" => true,
        // WordPress announces its API with the same relation and type.
        "application/json" => tag
            .get("href")
            .is_some_and(|href| href.contains("feed") && !href.contains("wp-json")),
        _ => false,
    };
    has_relation(tag, "feed") || names_a_feed && has_relation(tag, "alternate")
}

fn icon_size(tag: &Tag) -> Option<u32> {
    let stated = || tag.get("sizes")?.split(['x', 'X']).next()?.parse().ok();
    if has_relation(tag, "icon") {
        Some(stated().unwrap_or(ICON_PIXELS))
    } else {
        has_relation(tag, "apple-touch-icon").then(|| stated().unwrap_or(180))
    }
}

fn has_relation(tag: &Tag, relation: &str) -> bool {
    let relations = tag.get("rel").unwrap_or_default();
    relations
        .split_whitespace()
        .any(|word| word.eq_ignore_ascii_case(relation))
}
