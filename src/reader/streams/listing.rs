//! Listing a stream by id: each subscription's bitmap is already in order, so they are merged.

use std::{
    borrow::Cow,
    collections::{BinaryHeap, HashMap, binary_heap::PeekMut},
    ops::Range,
};

use roaring::{RoaringBitmap, bitmap::Iter};

use super::Stream;
use crate::{
    error::Result,
    ids::{PostId, SubscriptionId},
    reader::{
        library::{Library, Subscription},
        numbering::{Numberings, Rising, Run},
        posts::Post,
        selection::{Matched, Status},
    },
    store::{
        Connection, arrivals,
        posts::Direction,
        saves::{self, STAR},
        sync,
    },
    time::Timestamp,
};

pub struct Query {
    pub stream: Stream,
    /// Only posts that are in each of these too.
    pub within: Vec<Stream>,
    /// No posts that are in any of these.
    pub without: Vec<Stream>,
    /// Only posts that arrived at this time or later, or have since gained a state asked for.
    pub since: Option<Timestamp>,
    /// Only posts that had arrived by this time.
    pub until: Option<Timestamp>,
    pub direction: Direction,
    /// Only ids that lie beyond this one.
    pub after: Option<PostId>,
    pub limit: usize,
}

#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub id: PostId,
    pub subscription: &'a Subscription,
    pub seq: u32,
}

type Seqs = HashMap<SubscriptionId, RoaringBitmap>;

impl Query {
    /// All of it, oldest first.
    pub fn of(stream: Stream) -> Self {
        Self {
            stream,
            within: Vec::new(),
            without: Vec::new(),
            since: None,
            until: None,
            direction: Direction::Oldest,
            after: None,
            limit: usize::MAX,
        }
    }

    /// The page, and the id to continue after if more follow.
    pub fn posts<'a>(
        &self,
        conn: &Connection,
        library: &'a Library,
        numberings: &Numberings,
    ) -> Result<(Vec<Post<'a>>, Option<PostId>)> {
        let mut listed = Vec::new();
        let next = self.list(conn, library, numberings, |post| listed.push(post))?;
        let posts = listed
            .iter()
            .map(|post| Post::at(conn, post.subscription, post.seq));
        Ok((posts.collect::<Result<_>>()?, next))
    }

    /// Visits up to `limit` posts. If more follow, returns the id to continue after.
    pub fn list<'a>(
        &self,
        conn: &Connection,
        library: &'a Library,
        numberings: &Numberings,
        visit: impl FnMut(Listed<'a>),
    ) -> Result<Option<PostId>> {
        let (floor, ceiling) = self.id_bounds(conn, library)?;
        let earlier = self
            .since
            .map(|since| arrivals::last_id_by(conn, since.plus(-1)));
        let earlier = earlier.transpose()?.unwrap_or(PostId(0));
        let mut matches = self.matches(conn, library)?;
        let changed = self.changed_since(conn, library, &matches)?;
        // Most feeds have had nothing new since an app last asked.
        matches.retain(|Matched { subscription, .. }| {
            let last_id = subscription.last_id();
            last_id > floor && (last_id > earlier || changed.contains_key(&subscription.id))
        });

        let polls = matches
            .iter()
            .map(|it| numberings.of(conn, &it.subscription.feed));
        let polls = polls.collect::<Result<Vec<_>>>()?;

        let mut lanes = Vec::with_capacity(matches.len());
        for (Matched { subscription, seqs }, polls) in matches.into_iter().zip(&polls) {
            let changed = changed.get(&subscription.id);
            let mut add = |numbering, mut seqs: Cow<'a, RoaringBitmap>| {
                let mut new = Rising::seq_above(numbering, earlier);
                if let Some(changed) = changed {
                    let old = &*seqs & changed;
                    seqs.to_mut().remove_range(..new);
                    *seqs.to_mut() |= old;
                    new = 0;
                }
                let range = numbering.seq_above(floor).max(new)..numbering.seq_above(ceiling);
                if !range.is_empty() {
                    lanes.push(Lane {
                        subscription,
                        numbering,
                        seqs,
                        range,
                    });
                }
            };
            // A post goes by the id of its latest backlog, and only by that.
            let mut polled = seqs;
            for part in subscription.backlog.parts() {
                let seqs = part.seqs() & &*polled;
                if !seqs.is_empty() {
                    *polled.to_mut() -= &seqs;
                    add(part, Cow::Owned(seqs));
                }
            }
            if !polled.is_empty() {
                add(polls.whole(), polled);
            }
        }
        Ok(merge(&lanes, self.direction, self.limit, visit))
    }

    /// Ids must lie above the first, and not above the second.
    fn id_bounds(&self, conn: &Connection, library: &Library) -> Result<(PostId, PostId)> {
        let ceiling = match self.until {
            Some(until) => arrivals::last_id_by(conn, until)?,
            None => library.versions.last_id,
        };
        Ok(match (self.after, self.direction) {
            (None, _) => (PostId(0), ceiling),
            (Some(after), Direction::Oldest) => (after.min(ceiling), ceiling),
            (Some(after), Direction::Newest) => {
                (PostId(0), ceiling.min(PostId(after.0.saturating_sub(1))))
            }
        })
    }

    /// `None` if the query asks for posts that are both read and unread.
    fn status(&self) -> Option<Status> {
        let asks = |state, opposite| {
            self.stream == state || self.within.contains(&state) || self.without.contains(&opposite)
        };
        match (
            asks(Stream::Read, Stream::Unread),
            asks(Stream::Unread, Stream::Read),
        ) {
            (true, true) => None,
            (true, false) => Some(Status::Read),
            (false, true) => Some(Status::Unread),
            (false, false) => Some(Status::All),
        }
    }

    fn matches<'a>(&self, conn: &Connection, library: &'a Library) -> Result<Vec<Matched<'a>>> {
        let Some(status) = self.status() else {
            return Ok(Vec::new());
        };
        let mut matches = self.stream.matches(conn, library, status)?;
        for (streams, keep) in [(&self.within, true), (&self.without, false)] {
            for stream in streams {
                if matches!(stream, Stream::Read | Stream::Unread) {
                    continue;
                }
                let others = stream.matches(conn, library, status)?;
                matches.retain_mut(|matched| {
                    let id = matched.subscription.id;
                    match others.binary_search_by_key(&id, |other| other.subscription.id) {
                        Ok(other) if keep => *matched.seqs.to_mut() &= &*others[other].seqs,
                        Ok(other) => *matched.seqs.to_mut() -= &*others[other].seqs,
                        Err(_) => return !keep,
                    }
                    true
                });
            }
        }
        Ok(matches)
    }

    /// Some apps never ask for a post by id, so an old one reaches them only as part of a stream.
    fn changed_since(
        &self,
        conn: &Connection,
        library: &Library,
        matches: &[Matched],
    ) -> Result<Seqs> {
        let Some(since) = self.since else {
            return Ok(Seqs::new());
        };
        let mut changed = match self.status() {
            Some(Status::Read | Status::Unread) => sync::marked_since(conn, library.user, since)?,
            _ => Seqs::new(),
        };
        for stream in self.within.iter().chain([&self.stream]) {
            let label = match *stream {
                Stream::Starred => STAR,
                Stream::Label(label) => label,
                _ => continue,
            };
            for id in matches.iter().map(|matched| matched.subscription.id) {
                *changed.entry(id).or_default() |= saves::made_since(conn, id, label, since)?;
            }
        }
        Ok(changed)
    }
}

/// Posts of one subscription whose ids rise with their seqs.
struct Lane<'n, 'a> {
    subscription: &'a Subscription,
    numbering: Rising<'n>,
    seqs: Cow<'a, RoaringBitmap>,
    range: Range<u32>,
}

/// A place in a lane.
struct Walk<'a> {
    numbering: Rising<'a>,
    rest: Iter<'a>,
    run: Run,
    seq: u32,
}

impl Walk<'_> {
    /// Moves on, and returns the next post's rank: the higher, the sooner it is listed.
    #[inline]
    fn step(&mut self, direction: Direction) -> Option<i64> {
        let (seq, sign) = match direction {
            Direction::Newest => (self.rest.next_back()?, 1),
            Direction::Oldest => (self.rest.next()?, -1),
        };
        if !self.run.holds(seq) {
            self.run = self.numbering.run_with(seq);
        }
        self.seq = seq;
        Some(sign * self.run.id_of(seq).0)
    }
}

fn merge<'a>(
    lanes: &[Lane<'_, 'a>],
    direction: Direction,
    mut limit: usize,
    mut visit: impl FnMut(Listed<'a>),
) -> Option<PostId> {
    let mut walks = Vec::from_iter(lanes.iter().map(|lane| Walk {
        numbering: lane.numbering,
        rest: lane.seqs.range(lane.range.clone()),
        run: Run::default(),
        seq: 0,
    }));
    let firsts = walks.iter_mut().enumerate();
    let firsts = firsts.filter_map(|(lane, walk)| Some((walk.step(direction)?, lane)));
    let mut next = BinaryHeap::from_iter(firsts);
    let mut last = None;
    while let Some(mut top) = next.peek_mut() {
        if limit == 0 {
            return last;
        }
        limit -= 1;
        let (rank, lane) = *top;
        let id = PostId(rank.abs());
        last = Some(id);
        visit(Listed {
            id,
            subscription: lanes[lane].subscription,
            seq: walks[lane].seq,
        });
        match walks[lane].step(direction) {
            Some(rank) => top.0 = rank,
            None => _ = PeekMut::pop(top),
        }
    }
    None
}
