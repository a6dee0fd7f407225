//! Schedules, fetches, parses and cleans feeds. Knows no users and no SQL.

pub mod article;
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
pub mod story;

pub use compute::compute;
pub use feed_url::{BadAddress, FeedUrl};
