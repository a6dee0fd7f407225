//! Schedules, fetches, parses and cleans feeds. Knows no users and no SQL.

mod compute;
pub mod discovery;
pub mod document;
mod feed_url;
pub mod fetch;
mod html;
pub mod icon;
pub mod intervals;
mod links;
mod markup;
pub mod opml;
pub mod page;
pub mod poll;
pub mod scheduler;

pub use compute::compute;
pub use feed_url::{BadAddress, FeedUrl};
