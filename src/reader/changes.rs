//! What differs between two moments of a library, whichever process changed it.

use std::sync::Arc;

use super::library::Library;
use crate::ids::SubscriptionId;

#[derive(Default)]
pub struct Changes {
    /// Folders, labels, subscriptions, titles or the health of feeds.
    pub tree: bool,
    /// Where posts arrived or were edited.
    pub posts: Vec<SubscriptionId>,
    /// Where posts were marked, starred or labelled.
    pub state: Vec<SubscriptionId>,
}

pub fn between(old: &Library, new: &Library) -> Changes {
    let mut changes = Changes {
        tree: old.versions.tree != new.versions.tree,
        ..Changes::default()
    };
    // Subscriptions are only ever added, at the end, so the two lists line up.
    for (index, now) in new.subscriptions.iter().enumerate() {
        let was = old.subscriptions.get(index);
        if was.is_some_and(|was| Arc::ptr_eq(was, now)) {
            continue;
        }
        if was.is_some_and(|was| {
            (was.read(), was.starred(), was.labelled())
                != (now.read(), now.starred(), now.labelled())
        }) {
            changes.state.push(now.shown_as);
        }
        if now.active {
            let followed = was.filter(|was| was.active);
            if followed.map_or(0, |was| was.feed.revision) != now.feed.revision {
                changes.posts.push(now.shown_as);
            }
            changes.tree |= followed.is_some_and(|was| was.feed.about != now.feed.about);
        }
    }
    changes
}
