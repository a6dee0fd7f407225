//! What imports leave behind: archive feeds, the keys of posts, and notes for later polls.

use roarfeed_worker::document::Keys;
use roaring::RoaringBitmap;
use rusqlite::{Connection, Result, Row};

use super::{
    posts::PostRow,
    sql::{Sql, bitmap, blob},
};
use crate::{
    ids::{FeedId, SubscriptionId, UserId},
    time::Timestamp,
};

/// More posts than this with one key are not told apart, which bounds the cost of a look-up.
const MOST_ALIKE: usize = 1_000;

/// A subscription and its feed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shelf {
    pub subscription: SubscriptionId,
    pub feed: FeedId,
}

/// A subscription that an import has touched.
pub struct Note {
    pub shelf: Shelf,
    pub at: Timestamp,
    /// The posts whose state it has set. `None` unless an unfinished import began the subscription.
    pub met: Option<RoaringBitmap>,
    pub read_before: Option<Timestamp>,
}

pub fn note(conn: &Connection, subscription: SubscriptionId) -> Result<Option<Note>> {
    let sql = "SELECT subscription_id, feed_id, at, read_before, met FROM imports
               WHERE subscription_id = ?1";
    conn.first(sql, [subscription], note_in)
}

/// Those of the users who may see the feed's new posts.
pub fn notes_on(conn: &Connection, feed: FeedId) -> Result<Vec<(UserId, Note)>> {
    let sql = "SELECT s.id, s.feed_id, at, read_before, met, user_id
               FROM imports i CROSS JOIN subscriptions s ON s.id = subscription_id
               WHERE i.feed_id = ?1 AND (active OR ever_direct)";
    conn.all(sql, [feed], |row| Ok((row.get(5)?, note_in(row)?)))
}

pub fn put_note(conn: &Connection, note: &Note) -> Result<()> {
    let Shelf { subscription, feed } = note.shelf;
    let met = note.met.as_ref().map(blob);
    let sql = "INSERT OR REPLACE INTO imports VALUES (?1, ?2, ?3, ?4, ?5)";
    conn.run(sql, (subscription, feed, note.at, met, note.read_before))
        .map(drop)
}

pub fn archive_of(conn: &Connection, whole: SubscriptionId) -> Result<Option<Shelf>> {
    let sql = "SELECT id, feed_id FROM subscriptions WHERE part_of = ?1";
    conn.first(sql, [whole], shelf)
}

/// The archive that is part of no subscription, and has this title.
pub fn lone_archive(conn: &Connection, user: UserId, title: &str) -> Result<Option<Shelf>> {
    let sql = "SELECT s.id, feed_id FROM subscriptions s JOIN feeds f ON f.id = feed_id
               WHERE user_id = ?1 AND part_of IS NULL AND url IS NULL AND f.title = ?2";
    conn.first(sql, (user, title), shelf)
}

pub fn insert_archive(
    conn: &Connection,
    user: UserId,
    part_of: Option<SubscriptionId>,
    title: &str,
    site_url: Option<&str>,
) -> Result<Shelf> {
    let sql = "INSERT INTO feeds (owner_id, title, site_url) VALUES (?1, ?2, ?3) RETURNING id";
    let feed = conn.value(sql, (user, title, site_url))?;
    let sql = "INSERT INTO subscriptions (user_id, feed_id, part_of, active, read)
               SELECT ?1, ?2, ?3, count(*), x'' FROM subscriptions WHERE id = ?3 AND active
               RETURNING id";
    let subscription = conn.value(sql, (user, feed, part_of))?;
    Ok(Shelf { subscription, feed })
}

/// The feeds that the user follows under this title, with their sites.
pub fn titled(
    conn: &Connection,
    user: UserId,
    title: &str,
) -> Result<Vec<(Shelf, Option<String>)>> {
    let sql = "SELECT s.id, feed_id, site_url FROM subscriptions s JOIN feeds f ON f.id = feed_id
               WHERE user_id = ?1 AND active AND part_of IS NULL AND coalesce(s.title, f.title) = ?2";
    conn.all(sql, (user, title), |row| Ok((shelf(row)?, row.get(2)?)))
}

/// The starred and labelled posts of the user's retired subscriptions, in order of arrival.
pub fn saved_unfollowed(conn: &Connection, user: UserId) -> Result<Vec<(Shelf, PostRow)>> {
    let sql = "SELECT DISTINCT s.id, s.feed_id, p.seq, p.id, published
               FROM subscriptions s CROSS JOIN saves ON subscription_id = s.id
                   CROSS JOIN posts p ON p.feed_id = s.feed_id AND p.seq = saves.seq
               WHERE user_id = ?1 AND NOT active ORDER BY p.id";
    conn.all(sql, [user], |row| {
        let (seq, id, published) = (row.get(2)?, row.get(3)?, row.get(4)?);
        Ok((shelf(row)?, PostRow { seq, id, published }))
    })
}

/// The address that the user once gave, if they did.
pub fn given_address(conn: &Connection, subscription: SubscriptionId) -> Result<Option<String>> {
    let sql = "SELECT iif(ever_direct, url, NULL)
               FROM subscriptions s JOIN feeds f ON f.id = feed_id WHERE s.id = ?1";
    conn.value(sql, [subscription])
}

pub fn note_address_given(conn: &Connection, subscription: SubscriptionId) -> Result<()> {
    let sql = "UPDATE subscriptions SET ever_direct = 1 WHERE id = ?1";
    conn.run(sql, [subscription]).map(drop)
}

/// The posts below this seq have their keys.
pub fn keyed_below(conn: &Connection, feed: FeedId) -> Result<u32> {
    let sql = "SELECT coalesce(max(next_seq), 0) FROM keyed_feeds WHERE feed_id = ?1";
    conn.value(sql, [feed])
}

/// `posts` are the next that have none, in order.
pub fn insert_keys(conn: &Connection, feed: FeedId, posts: &[(u32, Keys)]) -> Result<()> {
    for (seq, keys) in posts {
        for key in keys.0.iter().flatten() {
            let sql = "INSERT OR IGNORE INTO post_keys VALUES (?1, ?2, ?3)";
            conn.run(sql, (feed, key, seq))?;
        }
    }
    if let Some((last, _)) = posts.last() {
        let sql = "INSERT OR REPLACE INTO keyed_feeds VALUES (?1, ?2)";
        conn.run(sql, (feed, last + 1))?;
    }
    Ok(())
}

/// The first of `among` that has the key.
pub fn with_key(
    conn: &Connection,
    feed: FeedId,
    key: i64,
    among: &RoaringBitmap,
) -> Result<Option<u32>> {
    let Some(lowest) = among.min() else {
        return Ok(None);
    };
    let sql =
        "SELECT seq FROM post_keys WHERE feed_id = ?1 AND key = ?2 AND seq >= ?3 ORDER BY seq";
    conn.prepare_cached(sql)?
        .query_map((feed, key, lowest), |row| row.get(0))?
        .take(MOST_ALIKE)
        .find(|seq| seq.as_ref().map_or(true, |&seq| among.contains(seq)))
        .transpose()
}

/// Whether several of the feed's posts have, or had, the key.
pub fn is_shared(conn: &Connection, feed: FeedId, key: i64) -> Result<bool> {
    let sql = "SELECT count(*) > 1
               FROM (SELECT 1 FROM post_keys WHERE feed_id = ?1 AND key = ?2 LIMIT 2)";
    conn.value(sql, (feed, key))
}

fn shelf(row: &Row) -> Result<Shelf> {
    let (subscription, feed) = row.try_into()?;
    Ok(Shelf { subscription, feed })
}

fn note_in(row: &Row) -> Result<Note> {
    let met = row.get_ref(4)?.as_blob_or_null()?;
    Ok(Note {
        shelf: shelf(row)?,
        at: row.get(2)?,
        read_before: row.get(3)?,
        met: met.map(|_| bitmap(row, 4)).transpose()?,
    })
}
