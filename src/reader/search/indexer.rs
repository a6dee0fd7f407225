//! Brings the index up to date. Searches are right without it, as they read the texts of queued
//! posts; it makes them fast. Any number of processes may run it at once.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use roaring::RoaringBitmap;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::{
    error::Result,
    ids::FeedId,
    reader::query::term::Folded,
    store::{
        Connection, Store, feeds,
        index::{self, Entry},
        ingest, posts, stories, texts,
    },
};

/// The larger a batch, the less each post costs, and the longer a person's write may wait for it.
const BATCH_BYTES: usize = 2 << 20;
const BATCH_POSTS: usize = 4_000;
const BATCH_STORY_KEYS: i64 = 40_000;
const LOOK_EVERY: Duration = Duration::from_secs(1);

struct Batch {
    parts: Vec<Part>,
    /// Posts may have been left for another.
    is_full: bool,
}

/// One feed's part of a batch.
struct Part {
    feed: FeedId,
    revision: i64,
    /// Those that have an entry, and those that no longer exist.
    done: RoaringBitmap,
    entries: Vec<Entry>,
}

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
    let mut batch = store.read(|conn| prepare(conn, &[])).await?;
    loop {
        let Batch { parts, is_full } = batch;
        // One core reads the next batch while another writes this one.
        let next = is_full.then(|| {
            let taken = Vec::from_iter(parts.iter().map(|it| (it.feed, it.done.clone())));
            let store = store.clone();
            tokio::spawn(async move { store.read(|conn| prepare(conn, &taken)).await })
        });
        if !parts.is_empty() {
            store.ingest(|conn| write(conn, &parts)).await?;
        }
        // Moving story keys costs much the same for few as for many, so in a rush they pile up.
        let keys = store.read(|conn| Ok(stories::count_new(conn)?)).await?;
        if keys > if is_full { BATCH_STORY_KEYS } else { 0 } {
            store.ingest(|conn| Ok(stories::settle(conn)?)).await?;
        }
        let Some(next) = next else { return Ok(()) };
        batch = next.await.context("cannot read posts to index")??;
    }
}

/// Leaves out the posts that the batch before has `taken`.
fn prepare(conn: &Connection, taken: &[(FeedId, RoaringBitmap)]) -> Result<Batch> {
    let mut queue = index::queue(conn)?;
    for (feed, seqs) in taken {
        queue.entry(*feed).and_modify(|queued| *queued -= seqs);
    }
    let (mut parts, mut bytes, mut count) = (Vec::new(), 0, 0);
    for (feed, queued) in queue {
        let stored = feeds::get(conn, feed)?;
        let mut part = Part {
            feed,
            revision: stored.revision,
            done: &queued - &stored.live,
            entries: Vec::new(),
        };
        let seqs = (queued & stored.live).into_iter().take(BATCH_POSTS - count);
        for row in posts::with_seqs(conn, feed, &seqs.collect())? {
            if bytes >= BATCH_BYTES {
                break;
            }
            let words = Folded::new(&texts::whole(conn, row.id)?).keys();
            (bytes, count) = (bytes + words.len(), count + 1);
            part.done.insert(row.seq);
            part.entries.push(Entry {
                feed,
                seq: row.seq,
                words,
            });
        }
        parts.push(part);
        if bytes >= BATCH_BYTES || count == BATCH_POSTS {
            return Ok(Batch {
                parts,
                is_full: true,
            });
        }
    }
    Ok(Batch {
        parts,
        is_full: false,
    })
}

fn write(conn: &Connection, parts: &[Part]) -> Result<()> {
    let mut entries = Vec::new();
    for part in parts {
        // A post may have been edited since it was read. It stays queued.
        if ingest::revision(conn, part.feed)? == part.revision {
            let taken = index::dequeue(conn, part.feed, &part.done)?;
            entries.extend(
                part.entries
                    .iter()
                    .filter(|entry| taken.contains(entry.seq)),
            );
        }
    }
    Ok(index::insert(conn, entries)?)
}
