use super::{MAX_BYTES, MAX_FEEDS};
use crate::markup::{Lexer, Token};

/// Why nothing was read from a file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NotOpml {
    #[error("the file is larger than {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("the file lists more than {MAX_FEEDS} feeds or folders")]
    TooMany,
    #[error("the file is empty")]
    Empty,
    #[error("this looks like an archive, not OPML; unpack it and import the OPML file inside")]
    Archive,
    #[error("this looks like a web page, not OPML")]
    WebPage,
    #[error("this looks like a browser's bookmarks, not OPML")]
    Bookmarks,
    #[error("this looks like a feed, not OPML; subscribe to its address instead")]
    Feed,
    #[error("this looks like JSON, not OPML")]
    Json,
    #[error("this is JSON in a Markdown code fence; remove the lines that start with ```")]
    FencedJson,
    #[error("this looks like a rich text or PDF document, not OPML; save it as plain text")]
    RichText,
    #[error("this looks like a list of addresses, not OPML")]
    AddressList,
    #[error("this looks like XML of another kind, not OPML")]
    OtherXml,
    #[error("this looks like plain text or binary data, not OPML")]
    Unknown,
}

/// Passes a file in which an `opml` or `outline` tag comes before any sign of something else.
pub(super) fn check(bytes: &[u8], text: &str) -> Result<(), NotOpml> {
    let starts = |marks: &[&[u8]]| marks.iter().any(|mark| bytes.starts_with(mark));
    let is_json = |text: &str| text.trim_start().starts_with(['{', '[']);
    let text = text.trim_start();
    if starts(&[b"PK\x03\x04", b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!"]) {
        return Err(NotOpml::Archive);
    } else if starts(&[b"{\\rtf", b"%PDF"]) {
        return Err(NotOpml::RichText);
    } else if text.is_empty() {
        return Err(NotOpml::Empty);
    } else if is_json(text) {
        return Err(NotOpml::Json);
    } else if text.starts_with("```") && text.lines().nth(1).is_some_and(is_json) {
        return Err(NotOpml::FencedJson);
    } else if text.starts_with("<!DOCTYPE NETSCAPE-Bookmark") {
        return Err(NotOpml::Bookmarks);
    }
    let mut likeness = if text.contains("://") {
        NotOpml::AddressList
    } else {
        NotOpml::Unknown
    };
    for token in Lexer::new(text) {
        let Token::Start(tag) = token else { continue };
        match tag.local_name().to_ascii_lowercase().as_str() {
            "opml" | "outline" => return Ok(()),
            "rss" | "feed" | "rdf" if likeness != NotOpml::WebPage => return Err(NotOpml::Feed),
            "html" | "meta" | "div" | "p" | "script" => likeness = NotOpml::WebPage,
            _ if likeness != NotOpml::WebPage => likeness = NotOpml::OtherXml,
            _ => {}
        }
    }
    Err(likeness)
}
