//! Schedules, fetches, parses and cleans feeds. Knows no users and no SQL.

pub mod document;
mod feed_url;
mod html;
mod links;
mod markup;
pub mod opml;
pub mod page;

pub use feed_url::{BadAddress, FeedUrl};
