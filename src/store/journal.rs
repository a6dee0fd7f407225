//! What each change of state really changed.

use std::ops::ControlFlow;

use roaring::RoaringBitmap;
use rusqlite::{Connection, Result, Row};

use super::{
    saves::STAR,
    sql::{Sql, bitmap, blob},
};
use crate::{
    ids::{LabelId, SubscriptionId, UserId},
    time::Timestamp,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Read,
    BulkRead,
    Unread,
    Label(LabelId),
    Unlabel(LabelId),
}

pub struct Entry {
    pub version: i64,
    pub subscription: SubscriptionId,
    pub change: Change,
    pub seqs: RoaringBitmap,
}

impl Change {
    pub const STAR: Self = Self::Label(STAR);
    pub const UNSTAR: Self = Self::Unlabel(STAR);

    pub fn opposite(self) -> Self {
        match self {
            Self::Read | Self::BulkRead => Self::Unread,
            Self::Unread => Self::BulkRead,
            Self::Label(label) => Self::Unlabel(label),
            Self::Unlabel(label) => Self::Label(label),
        }
    }

    /// `None` for a change of read state.
    pub fn label(self) -> Option<LabelId> {
        match self {
            Self::Label(label) | Self::Unlabel(label) => Some(label),
            _ => None,
        }
    }
}

pub fn insert(conn: &Connection, user: UserId, entry: &Entry, now: Timestamp) -> Result<()> {
    let sql = "INSERT INTO journal (user_id, version, subscription_id, label_id, change, at, seqs)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)";
    let change = match entry.change {
        Change::Read | Change::Label(_) => "set",
        Change::BulkRead => "bulk-set",
        Change::Unread | Change::Unlabel(_) => "clear",
    };
    let (label, seqs) = (entry.change.label(), blob(&entry.seqs));
    conn.run(
        sql,
        (
            user,
            entry.version,
            entry.subscription,
            label,
            change,
            now,
            seqs,
        ),
    )
    .map(drop)
}

/// The entries from `version` on, in order.
pub fn from_version(conn: &Connection, user: UserId, version: i64) -> Result<Vec<Entry>> {
    let sql = "SELECT version, subscription_id, label_id, change, seqs FROM journal
               WHERE user_id = ?1 AND version >= ?2 ORDER BY version";
    conn.all(sql, (user, version), entry)
}

/// Visits what was read post by post since a time, latest first, until `visit` breaks.
pub fn scan_reads(
    conn: &Connection,
    user: UserId,
    since: Timestamp,
    mut visit: impl FnMut(Entry) -> ControlFlow<()>,
) -> Result<()> {
    let sql = "SELECT version, subscription_id, label_id, change, seqs FROM journal
               WHERE user_id = ?1 AND label_id IS NULL AND change = 'set' AND at >= ?2
               ORDER BY version DESC, subscription_id DESC";
    for row in conn.prepare_cached(sql)?.query_map((user, since), entry)? {
        if visit(row?).is_break() {
            break;
        }
    }
    Ok(())
}

/// Deletes the entries that precede the first one made since `before`. True if there were any.
pub fn prune(conn: &Connection, user: UserId, before: Timestamp) -> Result<bool> {
    let sql = "DELETE FROM journal WHERE user_id = ?1 AND version <
               (SELECT version FROM journal WHERE user_id = ?1 AND at >= ?2 ORDER BY version LIMIT 1)";
    Ok(conn.run(sql, (user, before))? > 0)
}

fn entry(row: &Row) -> Result<Entry> {
    let (version, subscription, label) = row.try_into()?;
    let change = match (label, row.get_ref(3)?.as_str()?) {
        (None, "set") => Change::Read,
        (None, "bulk-set") => Change::BulkRead,
        (None, _) => Change::Unread,
        (Some(label), "clear") => Change::Unlabel(label),
        (Some(label), _) => Change::Label(label),
    };
    Ok(Entry {
        version,
        subscription,
        change,
        seqs: bitmap(row, 4)?,
    })
}
