//! Which feeds want polling, and which worker has each.

use std::collections::HashSet;

use roarfeed_worker::{
    fetch::{CONNECTIONS_PER_HOST, Validators, host_of},
    poll::Version,
    scheduler::{Claim, Due, LEASE},
};
use rusqlite::{Connection, Result, Row};
use url::Url;

use super::sql::Sql;
use crate::{ids::FeedId, time::Timestamp};

/// The feeds that are polled at all.
const POLLED: &str = "url IS NOT NULL AND NOT gone
    AND EXISTS (SELECT 1 FROM subscriptions WHERE feed_id = feeds.id AND active = 1)";
/// At the time `?1`.
const DUE: &str = "next_poll <= ?1
    AND NOT EXISTS (SELECT 1 FROM leases WHERE feed_id = feeds.id AND until > ?1)";

/// Tells one holder of leases from the others.
#[derive(Clone, Copy)]
pub struct WorkerId(pub i64);

/// The most urgent first.
pub fn due(conn: &Connection, now: Timestamp) -> Result<Vec<Due>> {
    let sql = format!(
        "SELECT id, coalesce(moved_to, url) FROM feeds WHERE {POLLED} AND {DUE}
         ORDER BY urgent DESC, next_poll"
    );
    conn.all(&sql, [now], with_host)
}

pub fn due_or_not(conn: &Connection) -> Result<Vec<Due>> {
    let sql = format!("SELECT id, coalesce(moved_to, url) FROM feeds WHERE {POLLED}");
    conn.all(&sql, (), with_host)
}

/// Whether workers are using all its connections, or it has asked to be left alone.
pub fn is_host_busy(conn: &Connection, host: &str, now: Timestamp) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM paused_hosts WHERE host = ?1 AND until > ?2)
                   OR (SELECT count(*) FROM leases WHERE host = ?1 AND until > ?2) >= ?3";
    conn.value(sql, (host, now, CONNECTIONS_PER_HOST as i64))
}

pub fn is_due(conn: &Connection, feed: FeedId, now: Timestamp) -> Result<bool> {
    let sql = format!("SELECT count(*) FROM feeds WHERE id = ?2 AND {POLLED} AND {DUE}");
    conn.value(&sql, (now, feed))
}

/// Takes the lease, whoever has it. `None` if the feed no longer exists.
pub fn take(
    conn: &Connection,
    worker: WorkerId,
    feed: FeedId,
    now: Timestamp,
) -> Result<Option<Claim>> {
    let sql = "SELECT coalesce(moved_to, url), etag, last_modified, body_hash
               FROM feeds WHERE id = ?1";
    let claim = conn.first(sql, [feed], |row| {
        let validators = Validators {
            etag: row.get(1)?,
            last_modified: row.get(2)?,
        };
        Ok(Claim {
            url: address(row, 0)?,
            last: Version {
                validators,
                hash: row.get(3)?,
            },
        })
    })?;
    if let Some(claim) = &claim {
        let lease = "INSERT OR REPLACE INTO leases VALUES (?1, ?2, ?3, ?4)";
        conn.run(lease, (feed, worker.0, host_of(&claim.url), expiry(now)))?;
        conn.run(
            "UPDATE feeds SET urgent = 0 WHERE id = ?1 AND urgent",
            [feed],
        )?;
    }
    Ok(claim)
}

pub fn renew(conn: &Connection, worker: WorkerId, now: Timestamp) -> Result<()> {
    let sql = "UPDATE leases SET until = ?2 WHERE worker = ?1";
    conn.run(sql, (worker.0, expiry(now))).map(drop)
}

pub fn end(conn: &Connection, feed: FeedId) -> Result<()> {
    conn.run("DELETE FROM leases WHERE feed_id = ?1", [feed])
        .map(drop)
}

pub fn end_all(conn: &Connection, worker: WorkerId) -> Result<()> {
    conn.run("DELETE FROM leases WHERE worker = ?1", [worker.0])
        .map(drop)
}

pub fn paused_hosts(conn: &Connection, now: Timestamp) -> Result<HashSet<String>> {
    let sql = "SELECT host FROM paused_hosts WHERE until > ?1";
    conn.all(sql, [now], |row| row.get(0))
        .map(HashSet::from_iter)
}

pub fn pause_host(conn: &Connection, host: &str, seconds: i64, now: Timestamp) -> Result<()> {
    conn.run("DELETE FROM paused_hosts WHERE until <= ?1", [now])?;
    let sql = "INSERT INTO paused_hosts VALUES (?1, ?2)
               ON CONFLICT DO UPDATE SET until = max(until, ?2)";
    // `now` was rounded down.
    conn.run(sql, (host, now.plus(seconds + 1))).map(drop)
}

fn expiry(now: Timestamp) -> Timestamp {
    now.plus(LEASE.as_secs() as i64)
}

fn with_host(row: &Row) -> Result<Due> {
    Ok(Due {
        id: row.get(0)?,
        host: host_of(&address(row, 1)?).to_owned(),
    })
}

fn address(row: &Row, column: usize) -> Result<Url> {
    let url = Url::parse(row.get_ref(column)?.as_str()?);
    Ok(url.map_err(rusqlite::types::FromSqlError::other)?)
}
