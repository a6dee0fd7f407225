//! Changing which posts are read, starred and labelled.

use std::collections::BTreeMap;

use roaring::RoaringBitmap;

use super::{
    library::Subscription,
    posts::Located,
    selection::Matched,
    undo::{self, Step},
};
use crate::{
    error::Result,
    ids::{PostId, SubscriptionId, UndoId, UserId},
    store::{
        Connection,
        journal::{self, Change, Entry},
        posts, saves, subscriptions, users,
    },
    time::{DAY, Timestamp},
};

pub const JOURNAL_SECONDS: i64 = 30 * DAY;
/// Old entries are cleared once in this many changes, rather than looked for in each.
const PRUNE_EVERY: i64 = 64;

pub type Targets = BTreeMap<SubscriptionId, RoaringBitmap>;

/// Which of a selection's posts a bulk mark spares.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    /// Spares those published at this time or later.
    pub older_than: Option<Timestamp>,
    /// Spares those that arrived after the listing that gave this id.
    pub up_to: Option<PostId>,
}

pub struct Marked {
    pub count: u64,
    pub undo: UndoId,
}

/// Applies one change to each of `posts`.
pub fn set(
    conn: &Connection,
    user: UserId,
    posts: &[Located],
    change: Change,
    now: Timestamp,
) -> Result<()> {
    let mut targets = Targets::new();
    for post in posts {
        targets
            .entry(post.subscription)
            .or_default()
            .insert(post.seq);
    }
    apply(conn, user, change, targets, now).map(drop)
}

pub fn targets(matches: Vec<Matched>) -> Targets {
    let target = |matched: Matched| (matched.subscription.id, matched.seqs.into_owned());
    matches.into_iter().map(target).collect()
}

/// Those of `matches` that the bounds do not spare.
pub fn bounded(conn: &Connection, matches: Vec<Matched>, bounds: Bounds) -> Result<Targets> {
    let target = |Matched { subscription, seqs }| {
        Ok((
            subscription.id,
            within(conn, subscription, seqs.into_owned(), bounds)?,
        ))
    };
    matches.into_iter().map(target).collect()
}

pub fn mark_read(
    conn: &Connection,
    user: UserId,
    targets: Targets,
    now: Timestamp,
) -> Result<Marked> {
    let entries = apply(conn, user, Change::BulkRead, targets, now)?;
    let step = entries.first().map(|entry| Step::Unmark {
        version: entry.version,
    });
    Ok(Marked {
        count: entries.iter().map(|entry| entry.seqs.len()).sum(),
        undo: undo::record(conn, user, step.as_slice(), now)?,
    })
}

/// Reverses the journal's entries of that version, but for posts whose state was set again since.
pub(super) fn take_back(
    conn: &Connection,
    user: UserId,
    version: i64,
    now: Timestamp,
) -> Result<()> {
    let mut entries = journal::from_version(conn, user, version)?;
    let later = entries.split_off(entries.partition_point(|entry| entry.version == version));
    let Some(change) = entries.first().map(|entry| entry.change) else {
        return Ok(());
    };
    let mut targets = Targets::from_iter(
        entries
            .into_iter()
            .map(|entry| (entry.subscription, entry.seqs)),
    );
    for entry in later
        .into_iter()
        .filter(|entry| entry.change.label() == change.label())
    {
        targets
            .entry(entry.subscription)
            .and_modify(|seqs| *seqs -= entry.seqs);
    }
    apply(conn, user, change.opposite(), targets, now).map(drop)
}

fn within(
    conn: &Connection,
    subscription: &Subscription,
    mut seqs: RoaringBitmap,
    bounds: Bounds,
) -> Result<RoaringBitmap> {
    let feed = &subscription.feed;
    if let Some(up_to) = bounds.up_to {
        seqs -= subscription.arrived_after(conn, up_to)?;
    }
    if let Some(time) = bounds.older_than.filter(|_| !seqs.is_empty()) {
        seqs -= posts::published_since(conn, feed, &seqs, time)?;
    }
    Ok(seqs)
}

/// Makes a change, and journals and returns what it really changed.
pub fn apply(
    conn: &Connection,
    user: UserId,
    change: Change,
    targets: Targets,
    now: Timestamp,
) -> Result<Vec<Entry>> {
    let mut entries: Vec<Entry> = Vec::new();
    for (subscription, seqs) in targets {
        let seqs = match change {
            Change::Read | Change::BulkRead => flip_read(conn, subscription, |read| seqs - read)?,
            Change::Unread => flip_read(conn, subscription, |read| seqs & read)?,
            Change::Label(label) => those_that(seqs, |seq| {
                saves::insert(conn, subscription, label, seq, now)
            })?,
            Change::Unlabel(label) => {
                those_that(seqs, |seq| saves::delete(conn, subscription, label, seq))?
            }
        };
        if seqs.is_empty() {
            continue;
        }
        let version = match entries.first() {
            Some(first) => first.version,
            None => users::next_version(conn, user)?,
        };
        let entry = Entry {
            version,
            subscription,
            change,
            seqs,
        };
        journal::insert(conn, user, &entry, now)?;
        entries.push(entry);
    }
    if entries
        .first()
        .is_some_and(|entry| entry.version % PRUNE_EVERY == 0)
        && journal::prune(conn, user, now.plus(-JOURNAL_SECONDS))?
    {
        // A library cached before those entries can no longer catch up from the journal.
        users::touch_tree(conn, user)?;
    }
    Ok(entries)
}

fn flip_read(
    conn: &Connection,
    subscription: SubscriptionId,
    choose: impl FnOnce(&RoaringBitmap) -> RoaringBitmap,
) -> Result<RoaringBitmap> {
    let read = subscriptions::read(conn, subscription)?;
    let flipped = choose(&read);
    if !flipped.is_empty() {
        subscriptions::set_read(conn, subscription, &(read ^ &flipped))?;
    }
    Ok(flipped)
}

fn those_that<E>(
    seqs: RoaringBitmap,
    mut change: impl FnMut(u32) -> Result<bool, E>,
) -> Result<RoaringBitmap, E> {
    let changed = |seq| {
        change(seq)
            .map(|changed| changed.then_some(seq))
            .transpose()
    };
    seqs.into_iter().filter_map(changed).collect()
}
