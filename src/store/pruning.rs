//! Deleting posts and feeds. Identities and arrivals outlive a post, so that it cannot return as new
//! and no other post's id changes.

use roaring::RoaringBitmap;
use rusqlite::{Connection, Result};

use super::{
    feeds, index,
    sql::{Sql, bitmap, blob},
};
use crate::{
    ids::{FeedId, PostId, SubscriptionId, UserId},
    time::Timestamp,
};

pub struct Subscriber {
    pub user: UserId,
    pub subscription: SubscriptionId,
    pub read: RoaringBitmap,
    pub follows: bool,
}

/// The feeds that nobody has a subscription to, not even a retired one.
pub fn abandoned_feeds(conn: &Connection) -> Result<Vec<FeedId>> {
    let sql = "SELECT id FROM feeds
               WHERE NOT EXISTS (SELECT 1 FROM subscriptions WHERE feed_id = feeds.id)";
    conn.all(sql, (), |row| row.get(0))
}

/// False of a feed that no longer exists.
pub fn is_abandoned(conn: &Connection, feed: FeedId) -> Result<bool> {
    let sql = "SELECT count(*) FROM feeds
               WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM subscriptions WHERE feed_id = ?1)";
    conn.value(sql, [feed])
}

/// Retired ones too. Those who still followed the feed when the id `since` was the last count as
/// following it.
pub fn subscribers(conn: &Connection, feed: FeedId, since: PostId) -> Result<Vec<Subscriber>> {
    let sql = "SELECT s.user_id, s.id, s.read, whole.active OR whole.retired_at >= ?2
               FROM subscriptions s JOIN subscriptions whole ON whole.id = coalesce(s.part_of, s.id)
               WHERE s.feed_id = ?1";
    conn.all(sql, (feed, since), |row| {
        Ok(Subscriber {
            user: row.get(0)?,
            subscription: row.get(1)?,
            read: bitmap(row, 2)?,
            follows: row.get(3)?,
        })
    })
}

/// The posts that anybody has starred, labelled or recommended.
pub fn treasured(conn: &Connection, feed: FeedId) -> Result<RoaringBitmap> {
    conn.prepare_cached(
        "SELECT seq FROM subscriptions CROSS JOIN saves ON subscription_id = id WHERE feed_id = ?1
         UNION ALL SELECT seq FROM recommendations WHERE feed_id = ?1",
    )?
    .query_map([feed], |row| row.get::<_, u32>(0))?
    .collect()
}

/// Visits a user's journal entries after `version` that were made at `since` or later.
pub fn visit_marks(
    conn: &Connection,
    user: UserId,
    version: i64,
    since: Timestamp,
    mut visit: impl FnMut(SubscriptionId, RoaringBitmap),
) -> Result<()> {
    let mut statement = conn.prepare_cached(
        "SELECT subscription_id, seqs FROM journal WHERE user_id = ?1 AND version > ?2 AND at >= ?3",
    )?;
    let mut rows = statement.query((user, version, since))?;
    while let Some(row) = rows.next()? {
        visit(row.get(0)?, bitmap(row, 1)?);
    }
    Ok(())
}

/// Triggers take each post's texts and its place in the index along.
pub fn delete_posts(conn: &Connection, feed: FeedId, seqs: &RoaringBitmap) -> Result<()> {
    if seqs.is_empty() {
        return Ok(());
    }
    let mut runs = seqs.iter();
    while let Some(run) = runs.next_range() {
        let sql = "DELETE FROM posts WHERE feed_id = ?1 AND seq BETWEEN ?2 AND ?3";
        conn.run(sql, (feed, run.start(), run.end()))?;
    }
    index::set_queued(conn, feed, &(index::queued(conn, feed)? - seqs))?;
    let (live, listed) = feeds::live_and_listed(conn, feed)?;
    // `newest` stays, as it also tells when the feed last published.
    let sql = "UPDATE feeds SET live = ?2, listed = ?3, revision = revision + 1,
                   oldest = coalesce((SELECT min(published) FROM posts WHERE feed_id = ?1), oldest)
               WHERE id = ?1";
    conn.run(sql, (feed, blob(&(live - seqs)), blob(&(listed - seqs))))
        .map(drop)
}

pub fn delete_feed(conn: &Connection, feed: FeedId) -> Result<()> {
    conn.run("DELETE FROM feeds WHERE id = ?1", [feed])
        .map(drop)
}
