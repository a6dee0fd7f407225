//! Which posts may tell the same story, by hashes of their links and titles.

use std::ops::RangeInclusive;

use roarfeed_worker::story;
use rusqlite::{CachedStatement, Connection, Result, Row};

use super::sql::Sql;
use crate::{
    ids::{FeedId, PostId},
    time::{DAY, Timestamp},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Holder {
    pub key: i64,
    pub feed: FeedId,
    pub seq: u32,
}

/// All keys, whether they have been moved to their places or not.
pub struct Keys<'c> {
    settled: CachedStatement<'c>,
    /// In order.
    new: Vec<Holder>,
}

impl<'c> Keys<'c> {
    pub fn open(conn: &'c Connection) -> Result<Self> {
        let mut new = conn.all("SELECT key, feed_id, seq FROM new_story_keys", (), holder)?;
        new.sort_unstable();
        let sql = "SELECT key, feed_id, seq FROM story_keys WHERE key BETWEEN ?1 AND ?2";
        let settled = conn.prepare_cached(sql)?;
        Ok(Self { settled, new })
    }

    /// In order.
    pub fn holders(&mut self, keys: &RangeInclusive<i64>) -> Result<Vec<Holder>> {
        let settled = self.settled.query_map((keys.start(), keys.end()), holder)?;
        let mut holders = settled.collect::<Result<Vec<_>>>()?;
        let new = &self.new[self.new.partition_point(|it| it.key < *keys.start())..];
        holders.extend(new.iter().take_while(|it| keys.contains(&it.key)));
        holders.sort();
        holders.dedup();
        Ok(holders)
    }
}

pub fn link_key(link: &str) -> i64 {
    i64::from(story::hash(link)) << 16
}

/// Rises with `published`, so that a few days are one range.
pub fn title_key(title: &str, published: Timestamp) -> i64 {
    link_key(title) | (published.0 / DAY).clamp(1, u16::MAX.into())
}

/// Whoever adds or edits a post calls this in the same transaction.
pub fn note(
    conn: &Connection,
    (feed, seq): (FeedId, u32),
    title: &str,
    url: Option<&str>,
    published: Timestamp,
) -> Result<()> {
    let link = url.and_then(story::link).map(|link| link_key(&link));
    let title = story::title(title).map(|title| title_key(&title, published));
    let mut insert = conn.prepare_cached("INSERT INTO new_story_keys VALUES (?1, ?2, ?3)")?;
    let mut keys = link.into_iter().chain(title);
    keys.try_for_each(|key| insert.execute((key, feed, seq)).map(drop))
}

pub fn count_new(conn: &Connection) -> Result<i64> {
    conn.value("SELECT coalesce(max(rowid), 0) FROM new_story_keys", ())
}

/// Moves the new keys to their places, in order, so that each page is written once.
pub fn settle(conn: &Connection) -> Result<()> {
    conn.execute_batch(
        "INSERT OR IGNORE INTO story_keys SELECT * FROM new_story_keys ORDER BY key;
         DELETE FROM new_story_keys;",
    )
}

pub fn title_and_url(conn: &Connection, id: PostId) -> Result<(String, Option<String>)> {
    conn.prepare_cached("SELECT title, url FROM post_texts WHERE id = ?1")?
        .query_row([id], |row| row.try_into())
}

fn holder(row: &Row) -> Result<Holder> {
    let (key, feed, seq) = row.try_into()?;
    Ok(Holder { key, feed, seq })
}
