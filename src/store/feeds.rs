//! Feeds as their subscribers see them.

use std::collections::HashMap;

use roaring::RoaringBitmap;
use rusqlite::{Connection, Result, Row};

use super::sql::{Sql, bitmap};
use crate::{
    ids::{FeedId, PostId, UserId},
    time::Timestamp,
};

#[derive(Clone, Debug)]
pub struct Feed {
    pub id: FeedId,
    pub about: About,
    pub live: RoaringBitmap,
    pub next_seq: u32,
    pub last_id: PostId,
    /// Bounds on the posts' published times. `None` until there is a post.
    pub oldest: Option<Timestamp>,
    pub newest: Option<Timestamp>,
    pub revision: i64,
    /// The feeds' version when any of this last changed.
    pub version: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct About {
    /// Where the feed is fetched from. `None` for an archive feed, and once hidden.
    pub url: Option<String>,
    pub moved: bool,
    pub title: Option<String>,
    pub site_url: Option<String>,
    pub error: Option<String>,
    pub polled: bool,
}

impl About {
    /// For somebody without a direct grant. A feed's link to its site is often its own address.
    pub fn hide_address(&mut self) {
        let site = self
            .site_url
            .as_ref()
            .and_then(|site| url::Url::parse(site).ok());
        self.site_url = site.map(|site| site.origin().ascii_serialization() + "/");
        self.url = None;
    }
}

/// What changes with every poll, and so is never cached.
pub struct Schedule {
    pub last_poll: Option<Timestamp>,
    pub last_success: Option<Timestamp>,
    pub next_poll: Timestamp,
    pub gone: bool,
}

pub fn all(conn: &Connection) -> Result<Vec<FeedId>> {
    conn.all("SELECT id FROM feeds", (), |row| row.get(0))
}

pub fn find(conn: &Connection, url: &str) -> Result<Option<FeedId>> {
    conn.first("SELECT id FROM feeds WHERE url = ?1", [url], |row| {
        row.get(0)
    })
}

pub fn find_or_insert(conn: &Connection, url: &str) -> Result<FeedId> {
    match find(conn, url)? {
        Some(id) => Ok(id),
        None => conn.value("INSERT INTO feeds (url) VALUES (?1) RETURNING id", [url]),
    }
}

pub fn get(conn: &Connection, id: FeedId) -> Result<Feed> {
    let sql = "SELECT coalesce(moved_to, url), moved_to IS NOT NULL, title, site_url, error,
                      last_poll IS NOT NULL, live, next_seq, last_id, oldest, newest, revision,
                      version
               FROM feeds WHERE id = ?1";
    conn.prepare_cached(sql)?.query_row([id], |row| {
        let (url, moved, title, site_url, error, polled) = row.try_into()?;
        Ok(Feed {
            id,
            about: About {
                url,
                moved,
                title,
                site_url,
                error,
                polled,
            },
            live: bitmap(row, 6)?,
            next_seq: row.get(7)?,
            last_id: row.get(8)?,
            oldest: row.get(9)?,
            newest: row.get(10)?,
            revision: row.get(11)?,
            version: row.get(12)?,
        })
    })
}

/// The posts that exist. Empty for a feed that no longer does.
pub fn live(conn: &Connection, id: FeedId) -> Result<RoaringBitmap> {
    let sql = "SELECT live FROM feeds WHERE id = ?1";
    let live = conn.first(sql, [id], |row| bitmap(row, 0))?;
    Ok(live.unwrap_or_default())
}

/// The posts that exist, and those of them that the feed's current document lists.
pub fn live_and_listed(conn: &Connection, id: FeedId) -> Result<(RoaringBitmap, RoaringBitmap)> {
    conn.prepare_cached("SELECT live, listed FROM feeds WHERE id = ?1")?
        .query_row([id], |row| Ok((bitmap(row, 0)?, bitmap(row, 1)?)))
}

pub fn schedule(conn: &Connection, id: FeedId) -> Result<Schedule> {
    let sql = "SELECT last_poll, last_success, next_poll, gone FROM feeds WHERE id = ?1";
    conn.prepare_cached(sql)?.query_row([id], schedule_in)
}

/// Of every feed that the user has a subscription to, retired or not.
pub fn schedules(conn: &Connection, user: UserId) -> Result<HashMap<FeedId, Schedule>> {
    let sql = "SELECT last_poll, last_success, next_poll, gone, feed_id
               FROM subscriptions CROSS JOIN feeds f ON f.id = feed_id WHERE user_id = ?1";
    let rows = conn.all(sql, [user], |row| Ok((row.get(4)?, schedule_in(row)?)))?;
    Ok(HashMap::from_iter(rows))
}

/// With the version at which each last changed.
pub fn changed_since(conn: &Connection, version: i64) -> Result<Vec<(FeedId, i64)>> {
    let sql = "SELECT id, version FROM feeds WHERE version > ?1";
    conn.all(sql, [version], |row| row.try_into())
}

fn schedule_in(row: &Row) -> Result<Schedule> {
    let (last_poll, last_success, next_poll, gone) = row.try_into()?;
    Ok(Schedule {
        last_poll,
        last_success,
        next_poll,
        gone,
    })
}
