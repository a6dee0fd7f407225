//! A user has one subscription to a feed, held by a grant of their own, by groups, or by both.
//! With no grant it is retired, and keeps its state for when one returns.

use super::siblings;
use crate::{
    error::Result,
    ids::{FeedId, PostId, SubscriptionId, UserId},
    store::{
        Connection, arrivals, feeds, folders, placements,
        subscriptions::{self, SubscriptionRow},
    },
    time::Timestamp,
};

/// Gives the user a grant of their own. If that revives the subscription, its unread posts above
/// the id `seen` arrive anew.
pub fn give(
    conn: &Connection,
    user: UserId,
    feed: FeedId,
    seen: PostId,
    now: Timestamp,
) -> Result<SubscriptionId> {
    let existing = subscriptions::to_feed(conn, user, feed)?;
    let id = activate(conn, user, feed, existing, seen, now)?;
    subscriptions::set_grants(conn, id, true, true)?;
    Ok(id)
}

/// Brings a subscription into line with the folders that its feed now sits in.
pub fn settle(conn: &Connection, user: UserId, feed: FeedId) -> Result<()> {
    let through_group = !placements::in_groups(conn, user, feed)?.is_empty();
    match subscriptions::to_feed(conn, user, feed)? {
        Some(own) if own.direct => {
            // A feed of one's own is at the top level when it has no folder, and never beside one.
            let root = folders::root(conn, user)?;
            match placements::in_tree(conn, root.id, feed)?.len() {
                0 if !through_group => siblings::place(conn, &root, feed, None)?,
                0 | 1 => {}
                _ => placements::delete(conn, &root, feed)?,
            }
        }
        existing if through_group => {
            let id = activate(conn, user, feed, existing, PostId(0), Timestamp::now())?;
            subscriptions::set_grants(conn, id, false, true)?;
        }
        Some(ended) => subscriptions::set_grants(conn, ended.id, false, false)?,
        None => {}
    }
    Ok(())
}

fn activate(
    conn: &Connection,
    user: UserId,
    feed: FeedId,
    existing: Option<SubscriptionRow>,
    seen: PostId,
    now: Timestamp,
) -> Result<SubscriptionId> {
    if let Some(active) = existing.as_ref().filter(|it| it.active) {
        return Ok(active.id);
    }
    let (live, listed) = feeds::live_and_listed(conn, feed)?;
    let (id, backlog) = match existing {
        Some(retired) => (
            retired.id,
            arrivals::polled_after(conn, feed, seen)? & (live - retired.read),
        ),
        // The feed's current document starts unread, and its older archive read.
        None => (
            subscriptions::insert(conn, user, feed, &(&live - &listed))?,
            live & listed,
        ),
    };
    // Sync apps ask only for ids above the highest they have seen, so a backlog needs new ones.
    if !backlog.is_empty() {
        arrivals::reserve(conn, feed, Some(id), &backlog, now)?;
    }
    Ok(id)
}
