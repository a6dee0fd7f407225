//! Keeping a database for years: deleting what is no longer wanted, and mending what is damaged.

pub mod repair;
pub mod retention;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use roaring::RoaringBitmap;
use tokio_util::task::AbortOnDropHandle;

use self::retention::Retention;
use crate::{
    error::Result,
    ids::FeedId,
    store::{
        Connection, Store, feeds, pruning,
        space::{self, Merge},
        stories,
    },
    time::{DAY, Timestamp},
};

/// How many posts one transaction deletes, and so what a person's write may wait for.
const CHUNK_POSTS: usize = 256;
/// Small feeds are erased together, until their transaction has taken this long.
const TURN: Duration = Duration::from_millis(10);

/// Prunes now and daily, until it is dropped. It also finishes a removal that was cut short.
pub fn spawn(store: Arc<Store>, retention: Retention) -> AbortOnDropHandle<()> {
    AbortOnDropHandle::new(tokio::spawn(async move {
        loop {
            match prune(&store, retention).await {
                Ok(0) => {}
                Ok(posts) => tracing::info!(posts, "pruned old posts"),
                Err(error) => tracing::error!("cannot prune: {error:#}"),
            }
            tokio::time::sleep(Duration::from_secs(DAY as u64)).await;
        }
    }))
}

/// Returns how many posts had passed their age.
pub async fn prune(store: &Store, retention: Retention) -> Result<u64> {
    if !abandoned(store).await?.is_empty() {
        erase_abandoned(store).await?;
    }
    let pruned = retention.delete_expired(store).await?;
    if pruned > 0 {
        forget_posts(store, Merge::WhereWorthwhile).await?;
        give_space_back(store).await?;
        store.empty_log().await?;
    }
    Ok(pruned)
}

/// Deletes the feeds that removed users have left behind, and wipes all that was deleted.
pub async fn erase_abandoned(store: &Store) -> Result<()> {
    let mut feeds = abandoned(store).await?;
    if !feeds.is_empty() {
        while step(store, |conn| erase_for_a_turn(conn, &mut feeds)).await? {}
        forget_posts(store, Merge::Everything).await?;
    }
    give_space_back(store).await?;
    store.scrub().await?;
    store.empty_log().await
}

async fn abandoned(store: &Store) -> Result<Vec<FeedId>> {
    store.read(|conn| Ok(pruning::abandoned_feeds(conn)?)).await
}

/// False once none of `feeds` is left.
fn erase_for_a_turn(conn: &Connection, feeds: &mut Vec<FeedId>) -> Result<bool> {
    let start = Instant::now();
    while let Some(&feed) = feeds.last().filter(|_| start.elapsed() < TURN) {
        if !erase_some(conn, feed)? {
            feeds.pop();
        }
    }
    Ok(!feeds.is_empty())
}

/// The listed posts go last, with the feed, so that somebody who subscribes meanwhile gets them.
fn erase_some(conn: &Connection, feed: FeedId) -> Result<bool> {
    if !pruning::is_abandoned(conn, feed)? {
        return Ok(false);
    }
    let (live, listed) = feeds::live_and_listed(conn, feed)?;
    let chunk = first_chunk(&(live - listed));
    match chunk.is_empty() {
        true => pruning::delete_feed(conn, feed)?,
        false => pruning::delete_posts(conn, feed, &chunk)?,
    }
    Ok(!chunk.is_empty())
}

/// Takes deleted posts out of the indexes, at a cost that follows the size of the whole archive.
async fn forget_posts(store: &Store, mut merge: Merge) -> Result<()> {
    step(store, |conn| Ok(stories::settle(conn)?)).await?;
    let mut next = Some(i64::MIN);
    while let Some(after) = next {
        next = step(store, |conn| Ok(space::sweep_story_keys(conn, after)?)).await?;
    }
    // Asking for everything again would start the merge over after each poll.
    while step(store, |conn| Ok(space::merge_index(conn, merge)?)).await? {
        merge = Merge::WhereWorthwhile;
    }
    Ok(())
}

async fn give_space_back(store: &Store) -> Result<()> {
    let now = Timestamp::now();
    step(store, |conn| Ok(space::sweep_leftovers(conn, now)?)).await?;
    while step(store, |conn| Ok(space::shrink(conn)?)).await? {}
    Ok(())
}

/// One short transaction, after which the task can be stopped.
async fn step<T>(store: &Store, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    // Other processes retry for the write lock, and would never find it free without a gap.
    tokio::time::sleep(Duration::from_millis(1)).await;
    store.ingest(work).await
}

fn first_chunk(seqs: &RoaringBitmap) -> RoaringBitmap {
    seqs.iter().take(CHUNK_POSTS).collect()
}
