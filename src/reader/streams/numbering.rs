//! Turning seqs into ids without reading a row for each post.

use std::sync::Arc;

use quick_cache::{Weighter, sync::Cache};

use crate::{
    error::Result,
    ids::{FeedId, PostId},
    store::{
        Connection,
        arrivals::{self, Arrival},
        feeds::Feed,
    },
};

/// At 16 bytes each.
const CACHED_RUNS: u64 = 1 << 20;

/// Runs of posts whose seqs and ids both rise by one, in the order of both.
#[derive(Clone, Default)]
pub struct Numbering(Vec<Run>);

#[derive(Clone, Copy, Default)]
pub struct Run {
    seq: u32,
    length: u32,
    id: i64,
}

/// The ids that polls gave each feed's posts. They never change, so an entry can only fall behind.
pub struct Numberings(Cache<FeedId, Arc<Numbering>, ByRuns>);

impl Numberings {
    /// `conn` must see only what is committed.
    pub(super) fn of(&self, conn: &Connection, feed: &Feed) -> Result<Arc<Numbering>> {
        let mut numbering = self.0.get(&feed.id).unwrap_or_default();
        let known = numbering.last_id();
        if known < feed.last_id {
            let longer = Arc::make_mut(&mut numbering);
            arrivals::visit_polls(conn, feed.id, known, |poll| longer.push(&poll))?;
            self.0.insert(feed.id, numbering.clone());
        }
        Ok(numbering)
    }
}

impl Default for Numberings {
    fn default() -> Self {
        // An estimate this low gives one shard, so that a long feed fits.
        Self(Cache::with_weighter(32, CACHED_RUNS, ByRuns))
    }
}

impl Numbering {
    pub fn of_backlog(backlog: &Arrival) -> Self {
        let mut numbering = Self::default();
        numbering.push(backlog);
        numbering
    }

    /// The run that holds `seq`, which must be one of these.
    pub fn run_with(&self, seq: u32) -> Run {
        self.0[self.0.partition_point(|run| run.seq <= seq) - 1]
    }

    /// The seq from which on all ids are above `id`, and below which none is.
    pub fn seq_above(&self, id: PostId) -> u32 {
        let reached = &self.0[..self.0.partition_point(|run| run.id <= id.0)];
        reached.last().map_or(0, |run| {
            run.seq + (id.0 - run.id + 1).min(run.length.into()) as u32
        })
    }

    fn last_id(&self) -> PostId {
        let last = self.0.last();
        PostId(last.map_or(0, |run| run.id + i64::from(run.length) - 1))
    }

    fn push(&mut self, arrival: &Arrival) {
        let (mut seqs, mut id) = (arrival.seqs.iter(), arrival.first_id.0);
        while let Some(range) = seqs.next_range() {
            let (seq, length) = (*range.start(), range.end() - range.start() + 1);
            self.0.push(Run { seq, length, id });
            id += i64::from(length);
        }
    }
}

impl Run {
    pub fn holds(self, seq: u32) -> bool {
        seq.wrapping_sub(self.seq) < self.length
    }

    pub fn id_of(self, seq: u32) -> PostId {
        PostId(self.id + i64::from(seq - self.seq))
    }
}

#[derive(Clone)]
struct ByRuns;

impl Weighter<FeedId, Arc<Numbering>> for ByRuns {
    fn weight(&self, _: &FeedId, numbering: &Arc<Numbering>) -> u64 {
        // An entry's own overhead is worth about eight runs.
        numbering.0.len() as u64 + 8
    }
}
