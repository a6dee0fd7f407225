//! The full-text index, and the list of posts that it has yet to take in.

use std::{collections::BTreeMap, ops::ControlFlow};

use roaring::RoaringBitmap;
use rusqlite::{Connection, Result};

use super::sql::{Sql, bitmap, blob};
use crate::ids::FeedId;

/// A rowid is a seq's high bits, the feed's id, then the seq's low bits. So a feed is a few ranges,
/// and the gaps between rowids, which are what the index stores, stay small.
/// The trigger `post_unindexed` computes the same.
const SEQ_BITS: u32 = 10;
const FEED_BITS: u32 = 31;

/// About how many rows can be stepped over for the price of starting a query anew.
const STEPS_PER_SEEK: u32 = 512;

/// A word as the index has it, or the start of one.
pub struct Key {
    pub word: String,
    pub prefix: bool,
}

/// Some feeds' parts of the index.
pub struct Blocks(
    /// Ascending: a block's rowids without their low bits, and which of the feeds it belongs to.
    Vec<(i64, usize)>,
);

impl Blocks {
    /// The blocks that hold these posts.
    pub fn of<'a>(feeds: impl Iterator<Item = (FeedId, &'a RoaringBitmap)>) -> Self {
        let mut blocks = Vec::new();
        for (nth, (feed, seqs)) in feeds.enumerate() {
            if let Some((first, last)) = seqs.min().zip(seqs.max()) {
                let layers = first >> SEQ_BITS..=last >> SEQ_BITS;
                blocks
                    .extend(layers.map(|layer| (rowid(feed, layer << SEQ_BITS) >> SEQ_BITS, nth)));
            }
        }
        blocks.sort_unstable();
        Self(blocks)
    }
}

/// Visits the posts of `blocks` that have all `keys`, as their feed's number and their seq, until
/// `visit` breaks. Each feed's seqs ascend.
pub fn scan(
    conn: &Connection,
    keys: &[Key],
    blocks: &Blocks,
    mut visit: impl FnMut(usize, u32) -> ControlFlow<()>,
) -> Result<ControlFlow<()>> {
    let quoted = |key: &Key| {
        let star = if key.prefix { "*" } else { "" };
        format!("\"{}\"{star} ", key.word.replace('"', "\"\""))
    };
    let expression: String = keys.iter().map(quoted).collect();
    // FTS5 gathers all of a prefix's rows before it gives the first, wherever it starts.
    let may_seek = keys.iter().all(|key| !key.prefix);
    let mut statement = conn.prepare_cached(
        "SELECT rowid FROM search_index WHERE search_index MATCH ?1 AND rowid >= ?2",
    )?;
    let mut blocks = blocks.0.iter().peekable();
    'seek: while let Some(&&(first, _)) = blocks.peek() {
        let mut rows = statement.query((&expression, first << SEQ_BITS))?;
        let mut passed = 0;
        while let Some(row) = rows.next()? {
            let rowid: i64 = row.get(0)?;
            let block = rowid >> SEQ_BITS;
            while blocks.next_if(|(wanted, _)| *wanted < block).is_some() {}
            match blocks.peek() {
                None => break,
                Some(&&(wanted, nth)) if wanted == block => {
                    passed = 0;
                    if visit(nth, seq(rowid)).is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
                Some(_) if may_seek && passed == STEPS_PER_SEEK => continue 'seek,
                Some(_) => passed += 1,
            }
        }
        break;
    }
    Ok(ControlFlow::Continue(()))
}

/// Replaces what the index has for a post. `words` are separated by spaces. Call it in the order of
/// [`rowid`], as FTS5 starts a new segment whenever that falls.
pub fn insert(conn: &Connection, feed: FeedId, seq: u32, words: &str) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO search_index (rowid, words) VALUES (?1, ?2)";
    conn.run(sql, (rowid(feed, seq), words)).map(drop)
}

/// Empties the index, and lists every post as unindexed.
pub fn clear(conn: &Connection) -> Result<()> {
    conn.execute_batch(
        "INSERT INTO search_index (search_index) VALUES ('delete-all');
         INSERT OR REPLACE INTO unindexed SELECT id, live FROM feeds WHERE live <> x'';",
    )
}

/// Whoever adds or edits posts calls this in the same transaction.
pub fn enqueue(conn: &Connection, feed: FeedId, seqs: &RoaringBitmap) -> Result<()> {
    set_queued(conn, feed, &(queued(conn, feed)? | seqs))
}

pub fn queue(conn: &Connection) -> Result<BTreeMap<FeedId, RoaringBitmap>> {
    conn.prepare_cached("SELECT feed_id, seqs FROM unindexed")?
        .query_map((), |row| Ok((row.get(0)?, bitmap(row, 1)?)))?
        .collect()
}

/// The posts that the index has an entry for.
pub fn posts(conn: &Connection) -> Result<BTreeMap<FeedId, RoaringBitmap>> {
    let mut statement = conn.prepare("SELECT rowid FROM search_index")?;
    let mut posts = BTreeMap::<_, RoaringBitmap>::new();
    for rowid in statement.query_map((), |row| row.get::<_, i64>(0))? {
        let rowid = rowid?;
        let feed = FeedId((rowid >> SEQ_BITS) % (1 << FEED_BITS));
        posts.entry(feed).or_default().insert(seq(rowid));
    }
    Ok(posts)
}

pub fn queued(conn: &Connection, feed: FeedId) -> Result<RoaringBitmap> {
    let sql = "SELECT seqs FROM unindexed WHERE feed_id = ?1";
    let seqs = conn.first(sql, [feed], |row| bitmap(row, 0))?;
    Ok(seqs.unwrap_or_default())
}

pub fn set_queued(conn: &Connection, feed: FeedId, seqs: &RoaringBitmap) -> Result<()> {
    if seqs.is_empty() {
        conn.run("DELETE FROM unindexed WHERE feed_id = ?1", [feed])?;
    } else {
        let sql = "INSERT OR REPLACE INTO unindexed (feed_id, seqs) VALUES (?1, ?2)";
        conn.run(sql, (feed, blob(seqs)))?;
    }
    Ok(())
}

pub fn rowid(feed: FeedId, seq: u32) -> i64 {
    let (high, low) = (seq >> SEQ_BITS, seq % (1 << SEQ_BITS));
    (i64::from(high) << FEED_BITS | feed.0) << SEQ_BITS | i64::from(low)
}

fn seq(rowid: i64) -> u32 {
    let (high, low) = (rowid >> (FEED_BITS + SEQ_BITS), rowid % (1 << SEQ_BITS));
    (high << SEQ_BITS | low) as u32
}
