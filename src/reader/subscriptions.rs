//! Following feeds, filing them and leaving them.

use roarfeed_worker::FeedUrl;

use super::{
    access::{self, READ_ONLY},
    folders, grants,
    siblings::{self, Sibling},
    undo::{self, Step},
};
use crate::{
    error::{Error, Result},
    ids::{FeedId, FolderId, PostId, SubscriptionId, UndoId, UserId},
    names,
    store::{
        self, Connection, arrivals, feeds,
        folders::FolderRow,
        placements,
        subscriptions::{self, SubscriptionRow},
    },
    time::Timestamp,
};

/// Otherwise a member could keep, or pass on, a private feed whose address they were never given.
pub(super) const NOT_OWN: Error =
    Error::Forbidden("A feed that comes through a group can sit only in that group's folder.");

pub struct Subscribed {
    pub id: SubscriptionId,
    /// False if the user was following the feed directly already.
    pub is_new: bool,
}

/// Follows the feed at `url` and adds it to `folders`. A feed that is new to the server is left
/// for the worker to fetch. An existing subscription keeps its title and its other folders.
pub fn subscribe(
    conn: &Connection,
    user: UserId,
    url: &FeedUrl,
    title: Option<&str>,
    folders: &[FolderId],
    now: Timestamp,
) -> Result<Subscribed> {
    let (feed, is_new) = match subscriptions::at_address(conn, user, url.as_str())? {
        Some(existing) => (existing.feed, !existing.direct),
        None => (feeds::find_or_insert(conn, url.as_str())?, true),
    };
    let id = grants::give(conn, user, feed, PostId(0), now)?;
    if is_new && title.is_some() {
        rename(conn, user, id, title)?;
    }
    if is_new || !folders.is_empty() {
        file(conn, user, &get(conn, user, id)?, folders)?;
    }
    Ok(Subscribed { id, is_new })
}

/// A subscription that is neither retired nor an archive.
pub fn get(conn: &Connection, user: UserId, id: SubscriptionId) -> Result<SubscriptionRow> {
    let row = subscriptions::get(conn, user, id)?.filter(|row| row.active && row.part_of.is_none());
    row.ok_or(Error::NotFound("subscription"))
}

/// With no title, or a blank one, the feed's own is shown.
pub fn rename(
    conn: &Connection,
    user: UserId,
    id: SubscriptionId,
    title: Option<&str>,
) -> Result<()> {
    get(conn, user, id)?;
    let title = title.filter(|title| !title.trim().is_empty());
    let title = title
        .map(|title| names::check("A title", title))
        .transpose()?;
    Ok(subscriptions::set_title(conn, id, title)?)
}

/// Files a subscription in exactly these folders. It keeps its place in those it was in, and a
/// reader's own feed stays in the group's folders too.
pub fn set_folders(
    conn: &Connection,
    user: UserId,
    id: SubscriptionId,
    folders: &[FolderId],
) -> Result<()> {
    let subscription = get(conn, user, id)?;
    file(conn, user, &subscription, folders)?;
    let mut steps = Vec::new();
    for folder in folders_of(conn, user, subscription.feed)? {
        let wanted = folder.is_top_level() || folders.contains(&folder.id);
        if !wanted && (!subscription.direct || can_edit(conn, user, &folder)?) {
            take_out(conn, user, &folder, subscription.feed, &mut steps)?;
        }
    }
    // That took it from the group, and the user has no address with which to add it again.
    if folders.is_empty() && !subscription.direct {
        undo::record(conn, user, &steps, Timestamp::now())?;
    }
    grants::settle(conn, user, subscription.feed)
}

/// Moves a subscription within a folder that it is in, ahead of another or to the end.
pub fn reorder(
    conn: &Connection,
    user: UserId,
    id: SubscriptionId,
    folder: Option<FolderId>,
    before: Option<SubscriptionId>,
) -> Result<()> {
    let folder = folders::get_or_root(conn, user, folder)?;
    let feed_of = |id| {
        let feed = get(conn, user, id)?.feed;
        let elsewhere = || Error::Invalid(format!("Subscription {id} is not in that folder."));
        placements::key(conn, &folder, feed)?
            .map(|_| feed)
            .ok_or_else(elsewhere)
    };
    let before = before.map(feed_of).transpose()?;
    let feed = feed_of(id)?;
    access::begin_edit(conn, user, &folder)?;
    siblings::place(conn, &folder, feed, before.map(Sibling::Feed))
}

/// Ends the user's own grant. A feed that is in none of their own folders leaves those of the
/// groups that they edit.
pub fn unsubscribe(
    conn: &Connection,
    user: UserId,
    ids: &[SubscriptionId],
    now: Timestamp,
) -> Result<UndoId> {
    let root = store::folders::root(conn, user)?.id;
    let mut steps = Vec::new();
    let subscriptions: Result<Vec<_>> = ids.iter().map(|&id| get(conn, user, id)).collect();
    for subscription in subscriptions? {
        let all = folders_of(conn, user, subscription.feed)?;
        let is_own = all.iter().any(|folder| folder.root == root);
        let steps_before = steps.len();
        for folder in &all {
            if folder.root == root || (!is_own && can_edit(conn, user, folder)?) {
                take_out(conn, user, folder, subscription.feed, &mut steps)?;
            }
        }
        end_own_grant(conn, user, subscription.feed, &mut steps)?;
        if steps.len() == steps_before && !all.is_empty() {
            return Err(READ_ONLY);
        }
    }
    undo::record(conn, user, &steps, now)
}

/// Every folder that the user sees the feed in.
pub(super) fn folders_of(conn: &Connection, user: UserId, feed: FeedId) -> Result<Vec<FolderRow>> {
    let own = placements::in_tree(conn, store::folders::root(conn, user)?.id, feed)?;
    let all = own
        .into_iter()
        .chain(placements::in_groups(conn, user, feed)?);
    all.map(|placement| folders::row(conn, placement.folder))
        .collect()
}

pub(super) fn take_out(
    conn: &Connection,
    user: UserId,
    folder: &FolderRow,
    feed: FeedId,
    steps: &mut Vec<Step>,
) -> Result<()> {
    access::begin_edit(conn, user, folder)?;
    let key = placements::key(conn, folder, feed)?.unwrap_or_default();
    let before = siblings::after(conn, folder, &key)?;
    steps.push(Step::Place {
        feed,
        folder: folder.id,
        root: folder.root,
        before,
    });
    Ok(placements::delete(conn, folder, feed)?)
}

pub(super) fn end_own_grant(
    conn: &Connection,
    user: UserId,
    feed: FeedId,
    steps: &mut Vec<Step>,
) -> Result<()> {
    if let Some(own) = subscriptions::to_feed(conn, user, feed)?.filter(|row| row.direct) {
        subscriptions::set_grants(conn, own.id, false, true)?;
        steps.push(Step::Revive {
            feed,
            seen: arrivals::last_id(conn)?,
        });
    }
    grants::settle(conn, user, feed)
}

/// Adds a subscription to `folders`, or to the top level if there are none.
fn file(
    conn: &Connection,
    user: UserId,
    subscription: &SubscriptionRow,
    folders: &[FolderId],
) -> Result<()> {
    let (root, feed) = (store::folders::root(conn, user)?, subscription.feed);
    for &folder in folders {
        let folder = folders::get(conn, user, folder)?;
        if placements::key(conn, &folder, feed)?.is_none() {
            access::begin_edit(conn, user, &folder)?;
            if !subscription.direct && placements::in_tree(conn, folder.root, feed)?.is_empty() {
                return Err(NOT_OWN);
            }
            siblings::place(conn, &folder, feed, None)?;
            placements::delete(conn, &root, feed)?;
        }
    }
    if folders.is_empty() && subscription.direct && placements::key(conn, &root, feed)?.is_none() {
        siblings::place(conn, &root, feed, None)?;
    }
    Ok(())
}

fn can_edit(conn: &Connection, user: UserId, folder: &FolderRow) -> Result<bool> {
    Ok(access::to(conn, user, folder)?.is_some_and(access::Access::can_edit))
}
