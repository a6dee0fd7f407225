//! What each change of state really changed.

use std::ops::ControlFlow;

use roaring::RoaringBitmap;
use rusqlite::{Connection, Result, Row, ToSql, types::ToSqlOutput};

use super::sql::{Sql, bitmap, blob};
use crate::{
    ids::{SubscriptionId, UserId},
    time::Timestamp,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Read,
    BulkRead,
    Unread,
    Star,
    Unstar,
}

pub struct Entry {
    pub version: i64,
    pub subscription: SubscriptionId,
    pub seqs: RoaringBitmap,
}

pub fn insert(
    conn: &Connection,
    user: UserId,
    change: Change,
    entry: &Entry,
    now: Timestamp,
) -> Result<()> {
    let sql = "INSERT INTO journal (user_id, version, subscription_id, change, at, seqs)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
    let params = (
        user,
        entry.version,
        entry.subscription,
        change,
        now,
        blob(&entry.seqs),
    );
    conn.run(sql, params).map(drop)
}

/// The subscriptions whose state changed after `version`, some of them more than once.
pub fn touched_since(conn: &Connection, user: UserId, version: i64) -> Result<Vec<SubscriptionId>> {
    let sql = "SELECT subscription_id FROM journal WHERE user_id = ?1 AND version > ?2";
    conn.all(sql, (user, version), |row| row.get(0))
}

/// The changes to read state from `version` on, in order.
pub fn marks_from(conn: &Connection, user: UserId, version: i64) -> Result<Vec<Entry>> {
    let sql = "SELECT version, subscription_id, seqs FROM journal
               WHERE user_id = ?1 AND version >= ?2 AND change IN ('read', 'bulk-read', 'unread')
               ORDER BY version";
    conn.all(sql, (user, version), entry)
}

/// Visits what was read post by post since a time, latest first, until `visit` breaks.
pub fn scan_reads(
    conn: &Connection,
    user: UserId,
    since: Timestamp,
    mut visit: impl FnMut(Entry) -> ControlFlow<()>,
) -> Result<()> {
    let sql = "SELECT version, subscription_id, seqs FROM journal
               WHERE user_id = ?1 AND change = 'read' AND at >= ?2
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
    let (version, subscription) = row.try_into()?;
    Ok(Entry {
        version,
        subscription,
        seqs: bitmap(row, 2)?,
    })
}

impl ToSql for Change {
    fn to_sql(&self) -> Result<ToSqlOutput<'_>> {
        Ok(match self {
            Self::Read => "read".into(),
            Self::BulkRead => "bulk-read".into(),
            Self::Unread => "unread".into(),
            Self::Star => "star".into(),
            Self::Unstar => "unstar".into(),
        })
    }
}
