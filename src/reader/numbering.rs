//! Turning seqs into ids without reading a row for each post.

use std::sync::Arc;

use roaring::RoaringBitmap;

use crate::{
    cache::{self, Cache, Weight},
    error::Result,
    ids::{FeedId, PostId},
    store::{
        Connection,
        arrivals::{self, Arrival},
        feeds::Feed,
    },
};

const CACHED_BYTES: u64 = 32 << 20;

/// Runs of posts whose seqs and ids both rise by one, in the order of their seqs.
#[derive(Clone, Default)]
pub struct Numbering(Box<[Run]>);

#[derive(Clone, Copy, Default)]
pub struct Run {
    seq: u32,
    length: u32,
    id: i64,
}

/// Runs whose ids are in order too.
#[derive(Clone, Copy)]
pub struct Rising<'a>(&'a [Run]);

/// The ids that polls gave each feed's posts. They never change, so an entry can only fall behind.
pub struct Numberings(Cache<FeedId, Arc<Numbering>>);

impl Numberings {
    /// `conn` must see only what is committed.
    pub(super) fn of(&self, conn: &Connection, feed: &Feed) -> Result<Arc<Numbering>> {
        let known = self.0.get(&feed.id).unwrap_or_default();
        let last_id = known.0.last().map_or(PostId(0), Run::last_id);
        if last_id >= feed.last_id {
            return Ok(known);
        }
        let mut runs = known.0.to_vec();
        arrivals::visit_polls(conn, feed.id, last_id, |poll| {
            runs.extend(runs_of(&poll, &poll.seqs))
        })?;
        let numbering = Arc::new(Numbering(runs.into()));
        self.0.insert(feed.id, numbering.clone());
        Ok(numbering)
    }
}

impl Default for Numberings {
    fn default() -> Self {
        Self(cache::of_bytes(CACHED_BYTES))
    }
}

impl Numbering {
    /// A post goes by the id of its latest backlog, which comes first.
    pub fn of_backlogs(backlogs: &[Arrival]) -> Self {
        let (mut runs, mut numbered) = (Vec::new(), RoaringBitmap::new());
        for backlog in backlogs {
            runs.extend(runs_of(backlog, &(&backlog.seqs - &numbered)));
            numbered |= &backlog.seqs;
        }
        runs.sort_unstable_by_key(|run| run.seq);
        Self(runs[..].into())
    }

    pub fn id_of(&self, seq: u32) -> Option<PostId> {
        let run = self.0[..self.0.partition_point(|run| run.seq <= seq)].last()?;
        run.holds(seq).then(|| run.id_of(seq))
    }

    /// 0 if it numbers no post.
    pub fn last_id(&self) -> PostId {
        self.0.iter().map(Run::last_id).max().unwrap_or(PostId(0))
    }

    pub fn seqs_above(&self, id: PostId) -> RoaringBitmap {
        let mut seqs = RoaringBitmap::new();
        for run in self.0.iter().filter(|run| run.last_id() > id) {
            seqs.insert_range(run.seq_above(id)..run.seq + run.length);
        }
        seqs
    }

    /// The whole of a numbering that polls gave.
    pub fn whole(&self) -> Rising<'_> {
        Rising(&self.0)
    }

    pub fn parts(&self) -> impl Iterator<Item = Rising<'_>> {
        self.0.chunk_by(|a, b| a.id < b.id).map(Rising)
    }
}

impl Rising<'_> {
    pub fn seqs(self) -> RoaringBitmap {
        let mut seqs = RoaringBitmap::new();
        for run in self.0 {
            seqs.insert_range(run.seq..run.seq + run.length);
        }
        seqs
    }

    /// The run that holds `seq`, which must be one of these.
    pub fn run_with(self, seq: u32) -> Run {
        self.0[self.0.partition_point(|run| run.seq <= seq) - 1]
    }

    /// The seq from which on all ids are above `id`, and below which none is.
    pub fn seq_above(self, id: PostId) -> u32 {
        let reached = &self.0[..self.0.partition_point(|run| run.id <= id.0)];
        reached.last().map_or(0, |run| run.seq_above(id))
    }
}

impl Run {
    pub fn holds(self, seq: u32) -> bool {
        seq.wrapping_sub(self.seq) < self.length
    }

    pub fn id_of(self, seq: u32) -> PostId {
        PostId(self.id + i64::from(seq - self.seq))
    }

    fn last_id(&self) -> PostId {
        PostId(self.id + i64::from(self.length) - 1)
    }

    fn seq_above(&self, id: PostId) -> u32 {
        let reached = id.0.saturating_sub(self.id - 1);
        self.seq + reached.clamp(0, self.length.into()) as u32
    }
}

/// `seqs` are some of the arrival's.
fn runs_of(arrival: &Arrival, seqs: &RoaringBitmap) -> impl Iterator<Item = Run> {
    let mut seqs = seqs.iter();
    std::iter::from_fn(move || {
        let (seq, last) = seqs.next_range()?.into_inner();
        Some(Run {
            seq,
            length: last - seq + 1,
            id: arrival.id_of(seq)?.0,
        })
    })
}

impl Weight for Numbering {
    fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}
