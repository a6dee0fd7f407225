//! From a response's bytes to posts. No I/O.

use std::collections::HashMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

#[derive(Debug)]
pub struct Document {
    pub title: Option<String>,
    pub site_url: Option<Url>,
    pub icon_url: Option<Url>,
    pub ttl: Option<Duration>,
    /// Oldest first.
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("this is a web page, not a feed")]
    WebPage,
    #[error("this is not an RSS, Atom or JSON feed")]
    NotAFeed,
}

pub fn parse(
    body: &[u8],
    content_type: Option<&str>,
    address: &Url,
) -> Result<Document, Unreadable> {
    let read = || feed_rs::parser::parse(body).ok();
    let Ok(Some(feed)) = std::panic::catch_unwind(read) else {
        let html = content_type.is_some_and(|given| given.starts_with("text/html"));
        return Err(if html {
            Unreadable::WebPage
        } else {
            Unreadable::NotAFeed
        });
    };
    Ok(Document {
        title: feed.title.map(|title| title.content),
        site_url: address
            .join(feed.links.first().map_or("", |link| &link.href))
            .ok()
            .filter(|_| !feed.links.is_empty()),
        icon_url: feed.icon.and_then(|icon| icon.uri.parse().ok()),
        ttl: feed.ttl.map(|minutes| Duration::from_mins(minutes.into())),
        items: feed.entries.into_iter().rev().map(Item).collect(),
    })
}

#[derive(Debug)]
pub struct Item(feed_rs::model::Entry);

impl Item {
    pub fn identity(&self) -> Identity {
        Identity([self.0.id.as_str(), self.body()].map(|text| xxh3_64(text.as_bytes())))
    }

    pub fn published(&self) -> Option<i64> {
        self.0
            .published
            .or(self.0.updated)
            .map(|time| time.timestamp())
    }

    pub fn title(&self) -> &str {
        self.0.title.as_ref().map_or("", |title| &title.content)
    }

    pub fn clean(&self) -> Post {
        let content = sanitise(self.body(), None);
        Post {
            title: self.title().into(),
            url: self.0.links.first().map(|link| link.href.clone()),
            author: self
                .0
                .authors
                .first()
                .and_then(|author| author.name.clone()),
            published: self.published(),
            excerpt: plain_text(&content).chars().take(200).collect(),
            thumbnail: None,
            enclosures: Vec::new(),
            content,
        }
    }

    fn body(&self) -> &str {
        let content = self
            .0
            .content
            .as_ref()
            .and_then(|content| content.body.as_deref());
        content
            .or(self.0.summary.as_ref().map(|text| &*text.content))
            .unwrap_or("")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Identity([u64; 2]);

impl Identity {
    pub fn to_bytes(self) -> Vec<u8> {
        self.0.map(u64::to_le_bytes).concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let words: [[u8; 8]; 2] = bytes.as_chunks().0.try_into().ok()?;
        Some(Self(words.map(u64::from_le_bytes)))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recognised {
    New,
    Unchanged(u32),
    Edited(u32),
}

pub fn recognise(
    items: &[Item],
    known: impl IntoIterator<Item = (u32, Identity)>,
) -> Vec<Recognised> {
    let known: HashMap<_, _> = known
        .into_iter()
        .map(|(seq, id)| (id.0[0], (seq, id)))
        .collect();
    let recognise = |identity: Identity| match known.get(&identity.0[0]) {
        Some(&(seq, stored)) if stored == identity => Recognised::Unchanged(seq),
        Some(&(seq, _)) => Recognised::Edited(seq),
        None => Recognised::New,
    };
    items.iter().map(Item::identity).map(recognise).collect()
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Post {
    pub title: String,
    pub url: Option<String>,
    pub author: Option<String>,
    pub published: Option<i64>,
    pub excerpt: String,
    pub thumbnail: Option<String>,
    pub enclosures: Vec<Enclosure>,
    pub content: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enclosure {
    pub url: String,
    #[serde(rename = "type")]
    pub media_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<u64>,
}

pub fn sanitise(html: &str, base: Option<&Url>) -> String {
    let relative = base.cloned().map_or(
        ammonia::UrlRelative::Deny,
        ammonia::UrlRelative::RewriteWithBase,
    );
    ammonia::Builder::default()
        .url_relative(relative)
        .clean(html)
        .to_string()
}

pub fn plain_text(sanitised_html: &str) -> String {
    htmlize::unescape(ammonia::Builder::empty().clean(sanitised_html).to_string()).into_owned()
}
