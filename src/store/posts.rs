//! The narrow rows that timelines are made from.

use std::ops::ControlFlow;

use roaring::RoaringBitmap;
use rusqlite::{Connection, Result, Row};

use super::{feeds::Feed, sql::Sql};
use crate::{
    ids::{FeedId, PostId},
    time::Timestamp,
};

/// About how many rows of the date index can be stepped over for the price of finding one by seq.
pub const STEPS_PER_SEEK: u64 = 4;

#[derive(Clone, Copy, Debug)]
pub struct PostRow {
    pub seq: u32,
    /// The id of its first arrival, which keys its text.
    pub id: PostId,
    pub published: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Newest,
    Oldest,
}

pub fn get(conn: &Connection, feed: FeedId, seq: u32) -> Result<PostRow> {
    conn.prepare_cached("SELECT seq, id, published FROM posts WHERE feed_id = ?1 AND seq = ?2")?
        .query_row((feed, seq), post)
}

/// Costs one seek for each run of `seqs`.
pub fn with_seqs(conn: &Connection, feed: FeedId, seqs: &RoaringBitmap) -> Result<Vec<PostRow>> {
    let sql = "SELECT seq, id, published FROM posts WHERE feed_id = ?1 AND seq BETWEEN ?2 AND ?3";
    let mut statement = conn.prepare_cached(sql)?;
    let mut posts = Vec::with_capacity(seqs.len() as usize);
    let mut seqs = seqs.iter();
    while let Some(run) = seqs.next_range() {
        for row in statement.query_map((feed, run.start(), run.end()), post)? {
            posts.push(row?);
        }
    }
    Ok(posts)
}

/// Visits a feed's posts in date order, from just past `after`, until `visit` breaks.
pub fn scan<B>(
    conn: &Connection,
    feed: FeedId,
    direction: Direction,
    after: (Timestamp, PostId),
    mut visit: impl FnMut(PostRow) -> ControlFlow<B>,
) -> Result<ControlFlow<B>> {
    let sql = match direction {
        Direction::Newest => {
            "SELECT seq, id, published FROM posts INDEXED BY posts_by_date
             WHERE feed_id = ?1 AND (published, id) < (?2, ?3) ORDER BY published DESC, id DESC"
        }
        Direction::Oldest => {
            "SELECT seq, id, published FROM posts INDEXED BY posts_by_date
             WHERE feed_id = ?1 AND (published, id) > (?2, ?3) ORDER BY published, id"
        }
    };
    for row in conn
        .prepare_cached(sql)?
        .query_map((feed, after.0, after.1), post)?
    {
        if let stop @ ControlFlow::Break(_) = visit(row?) {
            return Ok(stop);
        }
    }
    Ok(ControlFlow::Continue(()))
}

/// How many posts were published after `from`, up to and including `to`.
pub fn count_between(
    conn: &Connection,
    feed: FeedId,
    from: Timestamp,
    to: Timestamp,
) -> Result<u32> {
    let sql =
        "SELECT count(*) FROM posts WHERE feed_id = ?1 AND published > ?2 AND published <= ?3";
    conn.value(sql, (feed, from, to))
}

/// Those of `among` that were published at `time` or later.
pub fn published_since(
    conn: &Connection,
    feed: &Feed,
    among: &RoaringBitmap,
    time: Timestamp,
) -> Result<RoaringBitmap> {
    if feed.oldest >= Some(time) {
        return Ok(among.clone());
    }
    if feed.newest < Some(time) {
        return Ok(RoaringBitmap::new());
    }
    // From the date index, unless that grows dearer than finding each post by its seq.
    let (mut later, mut allowance) = (RoaringBitmap::new(), among.len() * STEPS_PER_SEEK);
    let end = scan(conn, feed.id, Direction::Oldest, (time, PostId(0)), |row| {
        later.insert(row.seq);
        allowance -= 1;
        if allowance == 0 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    if end.is_continue() {
        return Ok(later & among);
    }
    let rows = with_seqs(conn, feed.id, among)?.into_iter();
    Ok(rows
        .filter(|row| row.published >= time)
        .map(|row| row.seq)
        .collect())
}

fn post(row: &Row) -> Result<PostRow> {
    let (seq, id, published) = row.try_into()?;
    Ok(PostRow { seq, id, published })
}
