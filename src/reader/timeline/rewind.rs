//! A library's posts and their state as they were when a timeline's first page was made.

use std::sync::Arc;

use super::cursor::Moment;
use crate::{
    error::Result,
    reader::library::Library,
    store::{Connection, feeds::Feed, journal},
};

/// Subscriptions that have not changed since are shared with `library`.
pub fn rewind(conn: &Connection, library: &Library, to: Moment) -> Result<Library> {
    let mut then = library.clone();
    for entry in journal::from_version(conn, library.user, to.version.saturating_add(1))? {
        then.flip(entry);
    }
    for (index, subscription) in library.subscriptions.iter().enumerate() {
        if subscription.last_id() > to.up_to {
            let feed = Feed {
                live: &subscription.feed.live - subscription.arrived_after(conn, to.up_to)?,
                ..Feed::clone(&subscription.feed)
            };
            then.subscription_mut(index).set_feed(Arc::new(feed));
        }
    }
    Ok(then)
}
