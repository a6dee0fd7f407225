//! Rewrites every kind of feed, however broken, into the one dialect that feed-rs reads without
//! loss: plain Atom 1.0, holding only what Roarfeed uses.
//!
//! Each entry is a document of its own, so no second copy of a large feed is ever held, and an entry
//! that is cut off is never handed on.

mod atom;
mod hints;
mod json;
mod root;
mod sections;
mod value;
mod vocabulary;
mod xml;

use std::time::Duration;

use url::Url;

pub use self::atom::relation;
use super::Unreadable;

/// What a feed says about itself.
pub struct Head {
    /// A `feed` with no entries.
    pub atom: String,
    pub ttl: Option<Duration>,
    pub cut_off: bool,
}

/// Takes each `entry` document.
type Sink<'a> = &'a mut dyn FnMut(&str) -> Result<(), Unreadable>;

/// `address` is the base for a relative `xml:base`.
pub fn to_atom(text: &str, address: &Url, entries: Sink) -> Result<Head, Unreadable> {
    let text = text
        .trim_start_matches(|character: char| character.is_whitespace() || character == '\u{feff}');
    match text.bytes().next() {
        None => Err(Unreadable::Empty),
        Some(b'{') => json::to_atom(text, entries),
        Some(_) => {
            xml::to_atom(&sections::without_unclosed(text), address, entries).or_else(|error| {
                // A server's warning can precede JSON too.
                let no_xml = matches!(error, Unreadable::WebPage | Unreadable::NotAFeed);
                let json = text
                    .find("\n{")
                    .filter(|_| no_xml)
                    .map(|at| json::to_atom(&text[at..], entries));
                json.and_then(Result::ok).ok_or(error)
            })
        }
    }
}
