//! A library's posts and their state as they were when a timeline's first page was made.

use std::sync::Arc;

use super::cursor::Moment;
use crate::{
    error::Result,
    reader::library::{Library, Subscription},
    store::{
        Connection,
        journal::{self, Change},
        saves::STAR,
    },
};

/// Subscriptions that have not changed since are shared with `library`.
pub fn rewind(conn: &Connection, library: &Library, to: Moment) -> Result<Library> {
    let mut then = library.clone();
    let entries = journal::from_version(conn, library.user, to.version.saturating_add(1))?;
    for entry in entries {
        let all = &mut then.subscriptions;
        let Ok(index) = all.binary_search_by_key(&entry.subscription, |it| it.id) else {
            continue;
        };
        let subscription = own_copy(&mut all[index]);
        let state = match entry.change {
            Change::Read | Change::BulkRead | Change::Unread => {
                subscription.unread ^= &entry.seqs & &subscription.feed.live;
                &mut subscription.read
            }
            Change::Label(STAR) | Change::Unlabel(STAR) => &mut subscription.starred,
            Change::Label(label) | Change::Unlabel(label) => {
                subscription.labelled.entry(label).or_default()
            }
        };
        // An entry lists exactly the posts whose state it flipped.
        *state ^= entry.seqs;
    }
    for subscription in &mut then.subscriptions {
        let backlog = subscription.backlogs.first().map(|it| it.first_id);
        let last = backlog.into_iter().chain([subscription.feed.last_id]).max();
        // A backlog's ids are one block, which the first page saw whole or not at all.
        if last > Some(to.up_to) {
            let later = subscription.arrived_after(conn, to.up_to)?;
            let subscription = own_copy(subscription);
            subscription.unread -= &later;
            subscription.feed.live -= later;
        }
    }
    Ok(then)
}

/// Without what it remembers of the present.
fn own_copy(subscription: &mut Arc<Subscription>) -> &mut Subscription {
    let copy = Arc::make_mut(subscription);
    copy.latest_unread.take();
    copy
}
