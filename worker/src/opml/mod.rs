//! Subscription lists in and out. No I/O.

mod read;
mod refusal;
mod write;

pub use self::read::read;
pub use self::refusal::NotOpml;
pub use self::write::write;
use crate::FeedUrl;

pub const MAX_BYTES: usize = 16 << 20;
/// Of different feeds, and likewise of folders.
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

/// A fault that did not stop the rest from being read. It never holds an address.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    /// From 1. It is 0 where the list came from no file.
    pub line: usize,
    /// The outline's, or empty.
    pub title: String,
    pub reason: String,
}
