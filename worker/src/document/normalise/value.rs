//! The text or HTML that an XML element holds.

use std::borrow::Cow;

use base64::Engine;

use super::atom::Format;
use crate::markup::{self, Lexer, Tag, Token};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Plain,
    /// Text in which RSS publishers leave character references, as if it were HTML.
    EscapedTwice,
    Html,
    /// As its `type` says.
    Declared,
}

/// `raw` is all that stands between the element's tags. `None` for content that is not text.
pub fn read<'a>(tag: &Tag, raw: &'a str, reading: Reading) -> Option<(Cow<'a, str>, Format)> {
    match reading {
        Reading::Plain => Some((characters(raw), Format::Text)),
        Reading::Html => Some((html(raw), Format::Html)),
        Reading::Declared => declared(tag, raw),
        Reading::EscapedTwice if has_elements(raw) => Some((html(raw), Format::Html)),
        Reading::EscapedTwice => Some((
            markup::unescape(&characters(raw)).into_owned().into(),
            Format::Text,
        )),
    }
}

/// An author's `name`, else their `email`, else all the text.
pub fn person(raw: &str) -> String {
    let child = |name| {
        let mut lexer = Lexer::new(raw);
        let tag = lexer.find_map(|token| match token {
            Token::Start(tag) if tag.is(name) && !tag.self_closing => Some(tag),
            _ => None,
        })?;
        lexer
            .content(tag.name, None)
            .filter(|text| !text.trim().is_empty())
    };
    let raw = child("name").or_else(|| child("email")).unwrap_or(raw);
    match has_elements(raw) {
        true => crate::html::plain_text(&html(raw)),
        false => markup::unescape(&characters(raw)).into_owned(),
    }
}

/// With references resolved and CDATA unwrapped. Anything like a tag stays as it is.
pub fn characters(raw: &str) -> Cow<'_, str> {
    let text = join(raw, markup::unescape, Cow::Borrowed);
    // Some publishers wrap a value in CDATA and then escape it.
    match text
        .strip_prefix("<![CDATA[")
        .and_then(|rest| rest.strip_suffix("]]>"))
    {
        Some(inner) => inner.to_owned().into(),
        None => text,
    }
}

fn declared<'a>(tag: &Tag, raw: &'a str) -> Option<(Cow<'a, str>, Format)> {
    let stated = tag.get("type").unwrap_or_default().to_ascii_lowercase();
    let format = if stated.contains("html") {
        Format::Html
    } else {
        Format::Text
    };
    if tag.get("mode").is_some_and(|mode| mode == "base64") {
        let digits: String = characters(raw).split_whitespace().collect();
        let bytes = base64::prelude::BASE64_STANDARD.decode(digits).ok()?;
        return Some((String::from_utf8(bytes).ok()?.into(), format));
    }
    if stated.contains("xhtml") && has_elements(raw) {
        return Some((join(raw, Cow::Borrowed, htmlize::escape_text), Format::Html));
    }
    if format == Format::Html || has_elements(raw) {
        return Some((html(raw), Format::Html));
    }
    if stated.contains('/') && !stated.starts_with("text/") {
        return None;
    }
    let text = characters(raw);
    let all_markup =
        text.trim().starts_with('<') && text.trim().ends_with('>') && text.contains("</");
    let undeclared_html = stated.is_empty() && all_markup && !tag.is("title");
    Some((
        text,
        if undeclared_html {
            Format::Html
        } else {
            Format::Text
        },
    ))
}

/// HTML that was escaped as it should be, or written straight into the XML.
fn html(raw: &str) -> Cow<'_, str> {
    let is_tag = |rest: &str| rest.starts_with(|first: char| first.is_ascii_alphabetic());
    let unescaped = !raw.trim_start().starts_with("&lt;")
        && pieces(raw).any(|(text, _)| text.split('<').skip(1).any(is_tag));
    if unescaped {
        join(raw, Cow::Borrowed, Cow::Borrowed)
    } else {
        characters(raw)
    }
}

/// A lone `<T>` is no element, but text that should have been escaped.
fn has_elements(raw: &str) -> bool {
    pieces(raw).any(|(text, _)| text.contains('<') && (text.contains("</") || text.contains("/>")))
}

fn join<'a>(
    raw: &'a str,
    text: impl Fn(&'a str) -> Cow<'a, str>,
    cdata: impl Fn(&'a str) -> Cow<'a, str>,
) -> Cow<'a, str> {
    let mut joined = Cow::Borrowed("");
    for (outside, inside) in pieces(raw.trim()) {
        for piece in [text(outside), cdata(inside)] {
            if joined.is_empty() {
                joined = piece;
            } else if !piece.is_empty() {
                joined.to_mut().push_str(&piece);
            }
        }
    }
    joined
}

/// Each stretch outside CDATA and comments, with the content of the CDATA that follows it.
fn pieces(raw: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut rest = raw;
    std::iter::from_fn(move || {
        let found = memchr::memchr_iter(b'<', rest.as_bytes())
            .find_map(|at| Some((at, markup::section(&rest[at + 1..])?)));
        let (at, (cdata, after)) = found.unwrap_or((rest.len(), (None, "")));
        let piece = (!rest.is_empty()).then_some((&rest[..at], cdata.unwrap_or_default()));
        rest = after;
        piece
    })
}
