//! The articles on posts' own pages, and the pages that are yet to be fetched.

use rusqlite::{Connection, Result, Row};

use super::{sql::Sql, texts};
use crate::{
    ids::{FeedId, PostId},
    time::Timestamp,
};

/// A post whose page is wanted.
pub struct Wanted {
    pub feed: FeedId,
    pub seq: u32,
    pub id: PostId,
    pub published: Timestamp,
    pub link: Option<String>,
}

pub struct Outcome {
    pub url: Option<String>,
    pub fetched: Timestamp,
    /// Compressed.
    pub body: Option<Vec<u8>>,
    pub error: Option<String>,
}

pub fn content(conn: &Connection, id: PostId) -> Result<Option<String>> {
    let sql = "SELECT body FROM full_texts WHERE text_id = ?1 AND error IS NULL";
    conn.first(sql, [id], |row| {
        Ok(texts::decompress(row.get_ref(0)?.as_blob()?)?)
    })
}

/// Whether the post has a full text, or why not. `None` if that was never tried.
pub fn state(conn: &Connection, id: PostId) -> Result<Option<Result<(), String>>> {
    let sql = "SELECT error FROM full_texts WHERE text_id = ?1";
    conn.first(sql, [id], |row| {
        Ok(row.get::<_, Option<_>>(0)?.map_or(Ok(()), Err))
    })
}

/// The page's article, if it was fetched for any post at `since` or later.
pub fn of_page(conn: &Connection, url: &str, since: Timestamp) -> Result<Option<Outcome>> {
    let sql = "SELECT url, fetched, body FROM full_texts
               WHERE url = ?1 AND fetched >= ?2 AND body IS NOT NULL
               ORDER BY fetched DESC";
    conn.first(sql, (url, since), |row| {
        let (url, fetched, body) = row.try_into()?;
        Ok(Outcome {
            url,
            fetched,
            body,
            error: None,
        })
    })
}

/// Does nothing if the post was pruned or given another link meanwhile, or has its full text.
pub fn put(conn: &Connection, post: &Wanted, outcome: &Outcome) -> Result<()> {
    let sql = "INSERT INTO full_texts (text_id, url, fetched, error, body)
               SELECT id, ?3, ?4, ?5, ?6 FROM post_texts WHERE id = ?1 AND url IS ?2
               ON CONFLICT DO UPDATE SET (url, fetched, error, body) = (?3, ?4, ?5, ?6)
               WHERE error IS NOT NULL";
    let Outcome {
        url,
        fetched,
        body,
        error,
    } = outcome;
    conn.run(sql, (post.id, &post.link, url, fetched, error, body))
        .map(drop)
}

pub fn wanted(conn: &Connection, feed: FeedId, seq: u32) -> Result<Option<Wanted>> {
    let sql = "SELECT feed_id, seq, id, published, url FROM posts JOIN post_texts USING (id)
               WHERE feed_id = ?1 AND seq = ?2";
    conn.first(sql, (feed, seq), wanted_row)
}

/// Each feed's last post that is due, if somebody still wants the feed's pages.
pub fn due(conn: &Connection, now: Timestamp) -> Result<Vec<Wanted>> {
    let sql = "SELECT feed_id, seq, id, published, url
               FROM (SELECT feed_id, max(seq) AS seq FROM full_text_queue WHERE due <= ?1 GROUP BY feed_id) q
               CROSS JOIN posts USING (feed_id, seq) CROSS JOIN post_texts USING (id)
               WHERE EXISTS (SELECT 1 FROM subscriptions s
                             WHERE s.feed_id = q.feed_id AND full_text AND active)";
    conn.all(sql, [now], wanted_row)
}

pub fn dequeue(conn: &Connection, post: &Wanted) -> Result<()> {
    let sql = "DELETE FROM full_text_queue WHERE feed_id = ?1 AND seq = ?2";
    conn.run(sql, (post.feed, post.seq)).map(drop)
}

/// `None` unless the post is queued.
pub fn failures(conn: &Connection, post: &Wanted) -> Result<Option<u32>> {
    let sql = "SELECT failures FROM full_text_queue WHERE feed_id = ?1 AND seq = ?2";
    conn.first(sql, (post.feed, post.seq), |row| row.get(0))
}

pub fn postpone(conn: &Connection, post: &Wanted, due: Timestamp) -> Result<()> {
    let sql = "UPDATE full_text_queue SET due = ?3, failures = failures + 1
               WHERE feed_id = ?1 AND seq = ?2";
    conn.run(sql, (post.feed, post.seq, due)).map(drop)
}

pub fn is_leased(conn: &Connection, url: &str, now: Timestamp) -> Result<bool> {
    conn.value(
        "SELECT count(*) FROM page_leases WHERE url = ?1 AND until > ?2",
        (url, now),
    )
}

pub fn lease(conn: &Connection, url: &str, until: Timestamp) -> Result<()> {
    conn.run(
        "INSERT OR REPLACE INTO page_leases VALUES (?1, ?2)",
        (url, until),
    )
    .map(drop)
}

/// Also clears those that a crash left behind.
pub fn end_lease(conn: &Connection, url: &str, now: Timestamp) -> Result<()> {
    conn.run(
        "DELETE FROM page_leases WHERE url = ?1 OR until <= ?2",
        (url, now),
    )
    .map(drop)
}

fn wanted_row(row: &Row) -> Result<Wanted> {
    let (feed, seq, id, published, link) = row.try_into()?;
    Ok(Wanted {
        feed,
        seq,
        id,
        published,
        link,
    })
}
