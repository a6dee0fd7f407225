//! How each feed's polls went, and when the next is.

use std::time::Duration;

use roarfeed_worker::{FeedUrl, fetch::Fault, intervals::RECENT_POSTS, poll::Success};
use rusqlite::{Connection, Result};

use super::sql::Sql;
use crate::{ids::FeedId, time::Timestamp};

/// A refresh that was asked for during a poll still stands after it.
const NEXT_POLL: &str = "next_poll = iif(urgent, min(refreshed, ?3), ?3)";

/// Failed polls in a row.
pub fn failures(conn: &Connection, feed: FeedId) -> Result<u32> {
    conn.value(
        "SELECT coalesce(max(failures), 0) FROM feeds WHERE id = ?1",
        [feed],
    )
}

pub fn ttl(conn: &Connection, feed: FeedId) -> Result<Option<Duration>> {
    let seconds: Option<u32> = conn.value("SELECT max(ttl) FROM feeds WHERE id = ?1", [feed])?;
    Ok(seconds.map(|seconds| Duration::from_secs(seconds.into())))
}

/// In seconds.
pub fn ages_of_recent_posts(conn: &Connection, feed: FeedId, now: Timestamp) -> Result<Vec<i64>> {
    let sql = format!(
        "SELECT ?2 - published FROM posts WHERE feed_id = ?1
         ORDER BY published DESC LIMIT {RECENT_POSTS}"
    );
    conn.all(&sql, (feed, now), |row| row.get(0))
}

pub fn succeeded(
    conn: &Connection,
    feed: FeedId,
    success: &Success,
    now: Timestamp,
    next_poll: Timestamp,
) -> Result<()> {
    let sql = format!(
        "UPDATE feeds SET last_poll = ?2, last_success = ?2, {NEXT_POLL}, error = NULL, gone = 0,
             failures = 0, moved_to = nullif(coalesce(?4, moved_to), url), etag = ?5,
             last_modified = ?6, body_hash = ?7
         WHERE id = ?1"
    );
    let moved_to = success.moved_to.as_ref().map(FeedUrl::as_str);
    let (validators, hash) = (&success.version.validators, success.version.hash);
    let (etag, modified) = (&validators.etag, &validators.last_modified);
    conn.run(&sql, (feed, now, next_poll, moved_to, etag, modified, hash))
        .map(drop)
}

pub fn failed(
    conn: &Connection,
    feed: FeedId,
    fault: &Fault,
    now: Timestamp,
    next_poll: Timestamp,
) -> Result<()> {
    let sql = format!(
        "UPDATE feeds SET last_poll = ?2, {NEXT_POLL}, error = ?4, gone = ?5 AND NOT urgent,
             failures = failures + 1
         WHERE id = ?1"
    );
    conn.run(
        &sql,
        (feed, now, next_poll, fault.to_string(), fault.is_gone()),
    )
    .map(drop)
}

/// Puts a feed at the front, no sooner than `gap` seconds after the last time.
pub fn hurry(conn: &Connection, feed: FeedId, gap: i64, now: Timestamp) -> Result<()> {
    let sql = "UPDATE feeds SET urgent = 1, gone = 0, refreshed = max(?2, refreshed + ?3),
                   next_poll = min(next_poll, max(?2, refreshed + ?3))
               WHERE id = ?1 AND NOT urgent";
    conn.run(sql, (feed, now, gap)).map(drop)
}

/// The titles and times of the newest posts.
pub fn newest_posts(
    conn: &Connection,
    feed: FeedId,
    most: usize,
) -> Result<Vec<(String, Timestamp)>> {
    let sql = "SELECT title, published FROM posts JOIN post_texts USING (id) WHERE feed_id = ?1
               ORDER BY published DESC, id DESC LIMIT ?2";
    conn.all(sql, (feed, most as i64), |row| row.try_into())
}
