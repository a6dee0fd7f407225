//! Subscription lists in and out. No I/O.

mod write;

use quick_xml::events::{BytesStart, Event};

pub use self::write::write;
use crate::FeedUrl;

pub const MAX_BYTES: usize = 16 << 20;
pub const MAX_FEEDS: usize = 20_000;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Opml {
    pub outlines: Vec<Outline>,
    pub problems: Vec<Problem>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outline {
    Folder {
        name: String,
        children: Vec<Outline>,
    },
    Feed {
        url: FeedUrl,
        title: Option<String>,
        site_url: Option<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub line: usize,
    pub title: String,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NotOpml {
    #[error("this is not an OPML file")]
    Unknown,
}

pub fn read(bytes: &[u8]) -> Result<Opml, NotOpml> {
    let text = String::from_utf8_lossy(bytes);
    if !text.contains("<opml") {
        return Err(NotOpml::Unknown);
    }
    let outlines = children(&mut quick_xml::Reader::from_str(&text));
    Ok(Opml {
        outlines,
        problems: Vec::new(),
    })
}

fn children(reader: &mut quick_xml::Reader<&[u8]>) -> Vec<Outline> {
    let mut outlines = Vec::new();
    loop {
        let (tag, children) = match reader.read_event() {
            Ok(Event::Start(tag)) => (tag, children(reader)),
            Ok(Event::Empty(tag)) => (tag, Vec::new()),
            Ok(Event::End(_) | Event::Eof) | Err(_) => return outlines,
            Ok(_) => continue,
        };
        let url = attribute(&tag, "xmlUrl").and_then(|url| FeedUrl::parse(&url).ok());
        match (url, attribute(&tag, "text")) {
            (Some(url), title) => outlines.push(Outline::Feed {
                url,
                title,
                site_url: attribute(&tag, "htmlUrl"),
            }),
            (None, Some(name)) => outlines.push(Outline::Folder { name, children }),
            (None, None) => outlines.extend(children),
        }
    }
}

pub(crate) fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let found = tag.try_get_attribute(name).ok()??;
    Some(htmlize::unescape_attribute(found.value).into_owned())
}
