//! Following feeds, filing them and leaving them.

use roarfeed_worker::FeedUrl;
use roaring::RoaringBitmap;

use super::{
    folders,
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

pub struct Subscribed {
    pub id: SubscriptionId,
    /// False if the user was following the feed already.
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
    let (id, is_new) = match subscriptions::at_address(conn, user, url.as_str())? {
        Some(existing) if existing.active => (existing.id, false),
        Some(retired) => {
            revive(conn, &retired, PostId(0), now)?;
            (retired.id, true)
        }
        None => (
            join(conn, user, feeds::find_or_insert(conn, url.as_str())?, now)?,
            true,
        ),
    };
    if is_new && title.is_some() {
        rename(conn, user, id, title)?;
    }
    add_to_folders(conn, user, id, folders)?;
    Ok(Subscribed { id, is_new })
}

/// A subscription that is not retired.
pub fn get(conn: &Connection, user: UserId, id: SubscriptionId) -> Result<SubscriptionRow> {
    let row = subscriptions::get(conn, user, id)?.filter(|row| row.active);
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

/// Files a subscription in exactly these folders. It keeps its place in those it was in.
pub fn set_folders(
    conn: &Connection,
    user: UserId,
    id: SubscriptionId,
    folders: &[FolderId],
) -> Result<()> {
    get(conn, user, id)?;
    let root = store::folders::root(conn, user)?.id;
    for placed in placements::of(conn, id)? {
        if placed.folder != root && !folders.contains(&placed.folder) {
            placements::delete(conn, placed.folder, id)?;
        }
    }
    add_to_folders(conn, user, id, folders)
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
    for subscription in before.into_iter().chain([id]) {
        get(conn, user, subscription)?;
        if placements::key(conn, folder.id, subscription)?.is_none() {
            return Err(Error::Invalid(format!(
                "Subscription {subscription} is not in that folder."
            )));
        }
    }
    place(conn, &folder, id, before.map(Sibling::Subscription))
}

pub fn unsubscribe(
    conn: &Connection,
    user: UserId,
    ids: &[SubscriptionId],
    now: Timestamp,
) -> Result<UndoId> {
    for &id in ids {
        get(conn, user, id)?;
    }
    let mut steps = Vec::new();
    for &id in ids {
        retire(conn, user, id, &mut steps)?;
    }
    undo::record(conn, user, &steps, now)
}

pub(super) fn retire(
    conn: &Connection,
    user: UserId,
    subscription: SubscriptionId,
    steps: &mut Vec<Step>,
) -> Result<()> {
    for placed in placements::of(conn, subscription)? {
        let folder =
            store::folders::get(conn, user, placed.folder)?.ok_or(Error::NotFound("folder"))?;
        let before = siblings::after(conn, &folder, &placed.key)?;
        placements::delete(conn, folder.id, subscription)?;
        steps.push(Step::Place {
            subscription,
            folder: folder.id,
            before,
        });
    }
    subscriptions::set_direct(conn, subscription, false)?;
    steps.push(Step::Revive {
        subscription,
        seen: arrivals::last_id(conn)?,
    });
    Ok(())
}

/// Brings a retired subscription back. Its unread posts above the id `seen` arrive anew.
pub(super) fn revive(
    conn: &Connection,
    retired: &SubscriptionRow,
    seen: PostId,
    now: Timestamp,
) -> Result<()> {
    let (live, _) = feeds::live_and_listed(conn, retired.feed)?;
    let missed = arrivals::polled_after(conn, retired.feed, seen)? & (live - &retired.read);
    subscriptions::set_direct(conn, retired.id, true)?;
    deliver(conn, retired.feed, retired.id, &missed, now)
}

pub(super) fn place(
    conn: &Connection,
    folder: &FolderRow,
    id: SubscriptionId,
    before: Option<Sibling>,
) -> Result<()> {
    let key = siblings::free_key(conn, folder, before)?;
    Ok(placements::put(conn, folder.id, &key, id)?)
}

/// Puts a subscription at the top level if it is in no folder, and takes it from there if it is.
pub(super) fn settle(conn: &Connection, user: UserId, id: SubscriptionId) -> Result<()> {
    let root = store::folders::root(conn, user)?;
    match placements::of(conn, id)?.len() {
        0 => place(conn, &root, id, None),
        1 => Ok(()),
        _ => Ok(placements::delete(conn, root.id, id)?),
    }
}

/// The feed's current document starts unread, and its older archive read.
fn join(conn: &Connection, user: UserId, feed: FeedId, now: Timestamp) -> Result<SubscriptionId> {
    let (live, listed) = feeds::live_and_listed(conn, feed)?;
    let id = subscriptions::insert(conn, user, feed, &(&live - &listed))?;
    deliver(conn, feed, id, &(live & listed), now)?;
    Ok(id)
}

/// Sync apps ask only for ids above the highest they have seen, so a backlog needs new ones.
fn deliver(
    conn: &Connection,
    feed: FeedId,
    id: SubscriptionId,
    backlog: &RoaringBitmap,
    now: Timestamp,
) -> Result<()> {
    if !backlog.is_empty() {
        arrivals::reserve(conn, feed, Some(id), backlog, now)?;
    }
    Ok(())
}

fn add_to_folders(
    conn: &Connection,
    user: UserId,
    id: SubscriptionId,
    folders: &[FolderId],
) -> Result<()> {
    for &folder in folders {
        let folder = folders::get(conn, user, folder)?;
        if placements::key(conn, folder.id, id)?.is_none() {
            place(conn, &folder, id, None)?;
        }
    }
    settle(conn, user, id)
}
