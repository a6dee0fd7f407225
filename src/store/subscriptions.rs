use roaring::RoaringBitmap;
use rusqlite::{Connection, Result, Row};

use super::sql::{Sql, bitmap, blob};
use crate::{
    ids::{FeedId, PostId, SubscriptionId, UserId},
    time::Timestamp,
};

pub struct SubscriptionRow {
    pub id: SubscriptionId,
    pub feed: FeedId,
    pub title: Option<String>,
    /// Held by the user's own grant, and not only through a group.
    pub direct: bool,
    /// False once retired.
    pub active: bool,
    pub full_text: bool,
    pub read: RoaringBitmap,
    /// For an archive feed: the subscription whose imported posts it holds.
    pub part_of: Option<SubscriptionId>,
}

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT id, feed_id, title, direct, active, full_text, read, part_of FROM subscriptions ",
            $rest
        )
    };
}

/// It has no grant as yet.
pub fn insert(
    conn: &Connection,
    user: UserId,
    feed: FeedId,
    read: &RoaringBitmap,
) -> Result<SubscriptionId> {
    let sql = "INSERT INTO subscriptions (user_id, feed_id, read) VALUES (?1, ?2, ?3) RETURNING id";
    conn.value(sql, (user, feed, blob(read)))
}

pub fn get(conn: &Connection, user: UserId, id: SubscriptionId) -> Result<Option<SubscriptionRow>> {
    conn.first(
        select!("WHERE user_id = ?1 AND id = ?2"),
        (user, id),
        subscription,
    )
}

pub fn to_feed(conn: &Connection, user: UserId, feed: FeedId) -> Result<Option<SubscriptionRow>> {
    conn.first(
        select!("WHERE user_id = ?1 AND feed_id = ?2"),
        (user, feed),
        subscription,
    )
}

/// The user's subscription to the feed that has this address. The address that a feed has moved to
/// counts only for somebody who once gave its own.
pub fn at_address(conn: &Connection, user: UserId, url: &str) -> Result<Option<SubscriptionRow>> {
    let sql = "SELECT s.id, feed_id, s.title, direct, active, full_text, read, part_of
               FROM feeds f CROSS JOIN subscriptions s ON s.user_id = ?1 AND s.feed_id = f.id
               WHERE (f.url = ?2 OR f.moved_to = ?2) AND (f.url = ?2 OR ever_direct)
               ORDER BY direct DESC, f.url = ?2 DESC";
    conn.first(sql, (user, url), subscription)
}

/// Retired ones too, in order of id.
pub fn list(conn: &Connection, user: UserId) -> Result<Vec<SubscriptionRow>> {
    conn.all(
        select!("WHERE user_id = ?1 ORDER BY id"),
        [user],
        subscription,
    )
}

/// The user's own, else the feed's.
pub fn title(conn: &Connection, id: SubscriptionId) -> Result<Option<String>> {
    let sql = "SELECT coalesce(s.title, f.title)
               FROM subscriptions s JOIN feeds f ON f.id = s.feed_id WHERE s.id = ?1";
    conn.value(sql, [id])
}

pub fn set_title(conn: &Connection, id: SubscriptionId, title: Option<&str>) -> Result<()> {
    conn.run(
        "UPDATE subscriptions SET title = ?2 WHERE id = ?1",
        (id, title),
    )
    .map(drop)
}

pub fn set_full_text(conn: &Connection, id: SubscriptionId, always: bool) -> Result<()> {
    let sql = "UPDATE subscriptions SET full_text = ?2 WHERE id = ?1";
    conn.run(sql, (id, always)).map(drop)
}

pub fn set_grants(conn: &Connection, id: SubscriptionId, direct: bool, active: bool) -> Result<()> {
    let sql =
        "UPDATE subscriptions SET direct = ?2, active = ?3, ever_direct = max(ever_direct, ?2),
                   retired_at = iif(?3, retired_at, (SELECT last_id FROM counters))
               WHERE id = ?1 AND (direct, active) <> (?2, ?3)";
    conn.run(sql, (id, direct, active)).map(drop)
}

pub fn retired_at(conn: &Connection, id: SubscriptionId) -> Result<PostId> {
    conn.value("SELECT retired_at FROM subscriptions WHERE id = ?1", [id])
}

pub fn read(conn: &Connection, id: SubscriptionId) -> Result<RoaringBitmap> {
    conn.prepare_cached("SELECT read FROM subscriptions WHERE id = ?1")?
        .query_row([id], |row| bitmap(row, 0))
}

pub fn set_read(conn: &Connection, id: SubscriptionId, read: &RoaringBitmap) -> Result<()> {
    conn.run(
        "UPDATE subscriptions SET read = ?2 WHERE id = ?1",
        (id, blob(read)),
    )
    .map(drop)
}

/// Visits the posts that the user follows, published after `from` up to and including `to`. Those of
/// an archive come under the subscription that it is part of.
pub fn visit_published(
    conn: &Connection,
    user: UserId,
    from: Timestamp,
    to: Timestamp,
    mut visit: impl FnMut(SubscriptionId, Timestamp),
) -> Result<()> {
    let sql = "SELECT coalesce(part_of, s.id), published
               FROM subscriptions s CROSS JOIN posts INDEXED BY posts_by_date USING (feed_id)
               WHERE user_id = ?1 AND active AND published > ?2 AND published <= ?3";
    conn.prepare_cached(sql)?
        .query_map((user, from, to), |row| row.try_into())?
        .try_for_each(|row| row.map(|(id, published)| visit(id, published)))
}

fn subscription(row: &Row) -> Result<SubscriptionRow> {
    let (id, feed, title, direct, active, full_text) = row.try_into()?;
    Ok(SubscriptionRow {
        id,
        feed,
        title,
        direct,
        active,
        full_text,
        read: bitmap(row, 6)?,
        part_of: row.get(7)?,
    })
}
