//! An entry as the feed gives it, and the post that it becomes.

use std::borrow::Cow;
use std::sync::Arc;

use feed_rs::model::{Entry, Link, Text};
use url::Url;

use super::author;
use super::enclosure::{self, Attachment, Enclosure};
use super::foreign::Foreign;
use super::identity::{Identity, digest};
use super::normalise::relation;
use super::repeats_secret;
use crate::{html, links, markup};

// In characters.
const MAX_TITLE: usize = 1000;
const MAX_EXCERPT: usize = 200;
const MAX_STAND_IN_TITLE: usize = 80;

/// The year 1000. Readers write earlier times for posts that have none.
const EARLIEST: i64 = -30_610_224_000;

#[derive(Debug)]
pub struct Item {
    identity: Identity,
    title: String,
    link: Option<String>,
    author: Option<String>,
    published: Option<i64>,
    /// Not yet sanitised.
    body: String,
    body_is_html: bool,
    xml_base: Option<String>,
    thumbnail: Option<String>,
    attachments: Vec<Attachment>,
    publisher: Option<Arc<Publisher>>,
}

/// What items inherit from their feed, which may say it after them.
#[derive(Debug)]
pub(super) struct Publisher {
    pub address: Url,
    pub base: Url,
    pub author: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Post {
    /// Plain text. For an item with no title, its first words.
    pub title: String,
    pub url: Option<String>,
    pub author: Option<String>,
    pub published: Option<i64>,
    /// Plain text.
    pub excerpt: String,
    pub thumbnail: Option<String>,
    pub enclosures: Vec<Enclosure>,
    /// Sanitised HTML.
    pub content: String,
}

pub fn excerpt(sanitised_html: &str) -> String {
    html::excerpt(sanitised_html, MAX_EXCERPT)
}

impl Item {
    pub fn identity(&self) -> Identity {
        self.identity
    }

    /// The feed's claim, in Unix seconds.
    pub fn published(&self) -> Option<i64> {
        self.published
    }

    /// Plain text, empty if the feed gives none.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The costly step: it sanitises the body.
    pub fn clean(&self) -> Post {
        let site = self.publisher.as_ref().map(|publisher| &publisher.base);
        let url = self
            .link
            .as_ref()
            .and_then(|link| links::resolve(link, site));
        let address = self.publisher.as_ref().map(|publisher| &publisher.address);
        let url = url.filter(|url| !address.is_some_and(|own| repeats_secret(url.as_str(), own)));
        let xml_base = self
            .xml_base
            .as_ref()
            .and_then(|base| links::resolve(base, None));
        let body = match self.body_is_html {
            // Show notes often have no markup but blank lines.
            true if !self.body.contains('<') => self.body.replace("\n\n", "<p>").into(),
            true => Cow::from(&self.body),
            false => html::from_text(&self.body).into(),
        };
        let body = html::sanitise_body(&body, xml_base.as_ref().or(url.as_ref()).or(site));
        let excerpt = excerpt(&body.html);
        let thumbnail = self
            .thumbnail
            .as_ref()
            .and_then(|href| links::resolve(href, site));
        Post {
            title: match self.title.is_empty() {
                true => markup::one_line(&excerpt, MAX_STAND_IN_TITLE),
                false => self.title.clone(),
            },
            url: url.map(String::from),
            author: self
                .author
                .clone()
                .or_else(|| self.publisher.as_ref()?.author.clone()),
            published: self.published,
            excerpt,
            thumbnail: thumbnail.map(String::from).or(body.picture),
            enclosures: self
                .attachments
                .iter()
                .filter_map(|file| file.resolve(site))
                .collect(),
            content: body.html,
        }
    }

    /// It is cleaned like any other. It has no guid, as no poll will look for it.
    pub fn foreign(post: Foreign) -> Self {
        let line = |text: &str| markup::one_line(text, MAX_TITLE);
        let (title, link) = (line(&post.title), post.url);
        let published = post.published.filter(|&time| time >= EARLIEST);
        let attach =
            |file: &Enclosure| Attachment::of(&file.url, Some(&file.media_type), file.length);
        Self {
            identity: Identity::new("", link.as_deref(), &title, published, [&post.html, ""], 0),
            title,
            link,
            author: post
                .author
                .as_deref()
                .map(line)
                .filter(|name| !name.is_empty()),
            published,
            body: post.html,
            body_is_html: true,
            xml_base: None,
            thumbnail: post.thumbnail,
            attachments: post.enclosures.iter().map(attach).collect(),
            publisher: None,
        }
    }

    /// `None` for an entry with nothing to show.
    pub(super) fn new(entry: Entry) -> Option<Self> {
        let title = entry.title.map(title).unwrap_or_default();
        let link = page(&entry.links).map(|href| links::without_tracking(href).into_owned());
        let author = author::names(&entry.authors).or_else(|| author::names(&entry.contributors));
        let published = entry
            .published
            .or(entry.updated)
            .map(|time| time.timestamp());
        let content = entry.content.unwrap_or_default();
        let body_is_html = content.content_type.subty() == "html";
        let body = content.body.unwrap_or_default();
        let (attachments, thumbnail) = enclosure::media(&entry.links);

        // The query of an attachment is often a token that changes on each poll.
        let attached = attachments
            .first()
            .and_then(|file| file.href.split('?').next());
        let text = [&body, attached.unwrap_or_default()];
        if title.is_empty() && link.is_none() && text == ["", ""] {
            return None;
        }
        let rest = digest(&(&link, &author, &thumbnail, &attachments, body_is_html));
        Some(Self {
            identity: Identity::new(&entry.id, link.as_deref(), &title, published, text, rest),
            title,
            link,
            author,
            published,
            body,
            body_is_html,
            xml_base: entry.base,
            thumbnail,
            attachments,
            publisher: None,
        })
    }

    pub(super) fn published_by(&mut self, publisher: &Arc<Publisher>) {
        self.publisher = Some(Arc::clone(publisher));
    }

    /// Whether the body is too long to be a stock phrase that many posts share.
    pub(super) fn has_long_body(&self) -> bool {
        self.body.len() >= 200
    }
}

pub(super) fn title(text: Text) -> String {
    match text.content_type.subty() == "html" {
        true => html::excerpt(&text.content, MAX_TITLE),
        false => markup::one_line(&text.content, MAX_TITLE),
    }
}

/// The link to the web page of an entry or feed.
pub(super) fn page(links: &[Link]) -> Option<&str> {
    let rank = |link: &Link| {
        let is_page = link
            .media_type
            .as_ref()
            .is_none_or(|given| given.contains("html"));
        match link.rel.as_deref()? {
            relation::ORIGINAL => Some(0),
            relation::PAGE if is_page => Some(1),
            relation::STAND_IN => Some(2),
            relation::PAGE => Some(3),
            _ => None,
        }
    };
    let is_web = |href: &str| {
        links::after_scheme(href).is_some()
            || Url::parse(href) == Err(url::ParseError::RelativeUrlWithoutBase)
    };
    let usable = links.iter().filter(|link| is_web(&link.href));
    let ranked = usable.filter_map(|link| Some((rank(link)?, link.href.as_str())));
    ranked.min_by_key(|&(rank, _)| rank).map(|(_, href)| href)
}
