//! Brings the index up to date. Searches are right without it, as they read the texts of queued
//! posts; it makes them fast. Any number of processes may run it at once.

use std::{
    collections::{HashMap, hash_map},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Context;
use roaring::RoaringBitmap;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::{
    error::Result,
    ids::FeedId,
    reader::query::term::Folded,
    store::{Connection, Store, feeds, index, ingest, posts, stories, texts},
};

/// The larger a batch, the less each post costs, and the longer a person's write may wait for it.
const BATCH_BYTES: usize = 2 << 20;
const BATCH_POSTS: usize = 4_000;
const BATCH_STORY_KEYS: i64 = 10_000;
/// Once it has had this long, a batch gives way to any other write.
const SHORTEST_TURN: Duration = Duration::from_millis(1);
const LOOK_EVERY: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Batch {
    /// In the index's order.
    entries: Vec<Entry>,
    /// Posts may have been left for another.
    is_full: bool,
}

struct Entry {
    feed: FeedId,
    seq: u32,
    /// The feed's, when the post was read.
    revision: i64,
    /// `None` if the post no longer exists.
    words: Option<String>,
}

type Posts = HashMap<FeedId, RoaringBitmap>;

/// Keeps up with all processes' polls, until `stopping`.
pub fn spawn(store: Arc<Store>, stopping: CancellationToken) -> JoinHandle<Option<()>> {
    tokio::spawn(stopping.run_until_cancelled_owned(async move {
        loop {
            if let Err(error) = catch_up(&store).await {
                tracing::error!("cannot update the search index: {error:#}");
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }))
}

pub async fn rebuild(store: &Arc<Store>) -> Result<()> {
    store.ingest(|conn| Ok(index::clear(conn)?)).await?;
    catch_up(store).await
}

/// Indexes until the queue holds less than a batch.
pub async fn catch_up(store: &Arc<Store>) -> Result<()> {
    let mut batch = store.read(|conn| prepare(conn, Posts::new())).await?;
    loop {
        // One core reads the next batch while another writes this one.
        let next = batch.is_full.then(|| {
            let (store, taken) = (store.clone(), batch.posts());
            tokio::spawn(async move { store.read(|conn| prepare(conn, taken)).await })
        });
        let mut rest = &batch.entries[..];
        while !rest.is_empty() {
            let turn = |conn: &Connection| write(conn, rest, || store.is_awaited());
            rest = &rest[store.ingest(turn).await?..];
        }
        // Moving story keys costs much the same for few as for many, so in a rush they pile up.
        let keys = store.read(|conn| Ok(stories::count_new(conn)?)).await?;
        if keys > if batch.is_full { BATCH_STORY_KEYS } else { 0 } {
            store.ingest(|conn| Ok(stories::settle(conn)?)).await?;
        }
        let Some(next) = next else { return Ok(()) };
        batch = next.await.context("cannot read posts to index")??;
    }
}

impl Batch {
    fn posts(&self) -> Posts {
        let mut posts = Posts::new();
        for entry in &self.entries {
            posts.entry(entry.feed).or_default().insert(entry.seq);
        }
        posts
    }
}

/// Leaves out the posts that the batch before has `taken`.
fn prepare(conn: &Connection, mut taken: Posts) -> Result<Batch> {
    let (mut batch, mut bytes) = (Batch::default(), 0);
    'fill: for (feed, queued) in index::queue(conn)? {
        let stored = feeds::get(conn, feed)?;
        for seq in queued - taken.remove(&feed).unwrap_or_default() {
            batch.is_full = bytes >= BATCH_BYTES || batch.entries.len() == BATCH_POSTS;
            if batch.is_full {
                break 'fill;
            }
            let text = || texts::whole(conn, posts::get(conn, feed, seq)?.id);
            let text = stored.live.contains(seq).then(text).transpose()?;
            let words = text.map(|text| Folded::new(&text).keys());
            bytes += words.as_ref().map_or(0, String::len);
            batch.entries.push(Entry {
                feed,
                seq,
                revision: stored.revision,
                words,
            });
        }
    }
    batch
        .entries
        .sort_by_key(|it| index::rowid(it.feed, it.seq));
    Ok(batch)
}

/// Returns how many of the entries it has dealt with.
fn write(conn: &Connection, entries: &[Entry], is_awaited: impl Fn() -> bool) -> Result<usize> {
    let (start, mut queues, mut count) = (Instant::now(), Posts::new(), 0);
    for entry in entries {
        let queued = match queues.entry(entry.feed) {
            hash_map::Entry::Occupied(known) => known.into_mut(),
            hash_map::Entry::Vacant(unknown) => {
                let queued = index::queued(conn, entry.feed)?;
                // A post may have been edited since it was read. It stays queued.
                if queued.is_empty() || ingest::revision(conn, entry.feed)? != entry.revision {
                    count += 1;
                    continue;
                }
                unknown.insert(queued)
            }
        };
        if queued.remove(entry.seq)
            && let Some(words) = &entry.words
        {
            index::insert(conn, entry.feed, entry.seq, words)?;
        }
        count += 1;
        if start.elapsed() > SHORTEST_TURN && is_awaited() {
            break;
        }
    }
    for (feed, queued) in queues {
        index::set_queued(conn, feed, &queued)?;
    }
    Ok(count)
}
