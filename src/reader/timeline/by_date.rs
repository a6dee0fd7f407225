//! Newest or oldest first: a lazy merge that opens only the feeds that can reach the page.

use std::{
    borrow::Cow,
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque, binary_heap::PeekMut},
    mem,
    ops::ControlFlow,
    ptr,
};

use super::Position;
use crate::{
    error::Result,
    ids::PostId,
    reader::{posts::Post, selection::Matched},
    store::{
        Connection,
        posts::{self, Direction, PostRow, STEPS_PER_SEEK},
    },
    time::Timestamp,
};

/// A published time and an id, with their bits flipped for newest first, so that keys always ascend.
type Key = (i64, i64);

const START: Key = (i64::MIN, i64::MIN);
/// How many of its newest unread posts a subscription remembers.
const LATEST: usize = 8;

pub fn posts<'a>(
    conn: &Connection,
    matches: &[Matched<'a>],
    direction: Direction,
    after: Option<Position>,
    count: usize,
) -> Result<Vec<(Position, Post<'a>)>> {
    let start = after.map_or(START, |[time, id, _]| (time, id));
    let batch = count.div_ceil(matches.len().max(1)) + 1;
    // Each waits under a key that none of its remaining posts precedes. Most are never opened.
    let mut waiting = Vec::with_capacity(matches.len());
    for (index, matched) in matches.iter().enumerate() {
        let key = bound(matched, direction, start).map(|key| tightened(key, matched, direction));
        waiting.extend(key.map(|key| Reverse((key, index))));
    }
    let mut waiting = BinaryHeap::from(waiting);
    let mut sources: Vec<Option<Box<Source>>> = Vec::new();
    sources.resize_with(matches.len(), || None);

    let mut found = Vec::with_capacity(count);
    while found.len() < count
        && let Some(mut first) = waiting.peek_mut()
    {
        let Reverse((bound, index)) = *first;
        let open = || Box::new(Source::new(&matches[index], direction, start, batch));
        let source = sources[index].get_or_insert_with(open);
        match source.peek(conn)? {
            None => drop(PeekMut::pop(first)),
            Some(row) if key(direction, &row) > bound => first.0.0 = key(direction, &row),
            Some(row) => {
                source.ready.pop_front();
                let (time, id) = key(direction, &row);
                found.push(([time, id, 0], Post::new(source.matched.subscription, row)));
            }
        }
    }
    Ok(found)
}

/// One subscription's matching posts in order, read in batches that double.
pub struct Source<'m, 'a> {
    matched: &'m Matched<'a>,
    direction: Direction,
    /// All up to this key have been read.
    reached: Key,
    batch: usize,
    ready: VecDeque<PostRow>,
    opened: bool,
    exhausted: bool,
}

impl<'m, 'a> Source<'m, 'a> {
    pub fn new(matched: &'m Matched<'a>, direction: Direction, reached: Key, batch: usize) -> Self {
        Self {
            matched,
            direction,
            reached,
            batch,
            ready: VecDeque::new(),
            opened: false,
            exhausted: false,
        }
    }

    pub fn pop(&mut self, conn: &Connection) -> Result<Option<PostRow>> {
        self.peek(conn)?;
        Ok(self.ready.pop_front())
    }

    fn peek(&mut self, conn: &Connection) -> Result<Option<PostRow>> {
        if !mem::replace(&mut self.opened, true) && self.starts_at_latest_unread() {
            self.take_latest_unread(conn)?;
        }
        if self.ready.is_empty() && !self.exhausted {
            self.read_batch(conn)?;
        }
        Ok(self.ready.front().copied())
    }

    fn starts_at_latest_unread(&self) -> bool {
        let Matched { subscription, seqs } = self.matched;
        let from_the_top = self.direction == Direction::Newest
            && bound(self.matched, self.direction, self.reached) > Some(self.reached);
        (from_the_top || subscription.unread.len() <= LATEST as u64)
            && seqs.is_subset(&subscription.unread)
    }

    /// Most pages are made of these, so the subscription remembers them until it changes.
    fn take_latest_unread(&mut self, conn: &Connection) -> Result<()> {
        let Matched { subscription, seqs } = self.matched;
        let latest = match subscription.latest_unread.get() {
            Some(latest) => latest,
            None => {
                let unread = Matched {
                    subscription,
                    seqs: Cow::Borrowed(&subscription.unread),
                };
                let mut source = Source::new(&unread, Direction::Newest, START, LATEST);
                source.read_batch(conn)?;
                subscription
                    .latest_unread
                    .get_or_init(|| source.ready.into_iter().take(LATEST).collect())
            }
        };
        let rows = latest.iter().filter(|row| seqs.contains(row.seq));
        self.take(rows.copied().collect());
        self.exhausted = latest.len() as u64 == subscription.unread.len();
        let last = latest.last().map(|row| key(self.direction, row));
        self.reached = self.reached.max(last.unwrap_or(START));
        Ok(())
    }

    fn read_batch(&mut self, conn: &Connection) -> Result<()> {
        let Matched { subscription, seqs } = self.matched;
        if seqs.len() <= self.batch as u64 || !self.scan_dates(conn)? {
            self.take(posts::with_seqs(conn, subscription.feed.id, seqs)?);
            self.exhausted = true;
        }
        Ok(())
    }

    /// Reads a batch from the date index. Gives up, with false, once that has cost as much as
    /// starting from the bitmap would.
    fn scan_dates(&mut self, conn: &Connection) -> Result<bool> {
        let Matched { subscription, seqs } = self.matched;
        let mut allowance = seqs.len() * STEPS_PER_SEEK;
        let (time, id) = orient(self.direction, self.reached);
        let after = (Timestamp(time), PostId(id));
        let end = posts::scan(conn, subscription.feed.id, self.direction, after, |row| {
            self.reached = key(self.direction, &row);
            if seqs.contains(row.seq) {
                self.ready.push_back(row);
            } else {
                allowance -= 1;
            }
            if allowance == 0 || self.ready.len() == self.batch {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        })?;
        self.exhausted = end.is_continue();
        self.batch *= 2;
        Ok(allowance > 0)
    }

    fn take(&mut self, mut rows: Vec<PostRow>) {
        rows.retain(|row| key(self.direction, row) > self.reached);
        rows.sort_unstable_by_key(|row| key(self.direction, row));
        self.ready.extend(rows);
    }
}

/// A key that no post of the feed precedes. `None` if they all lie on earlier pages.
fn bound(matched: &Matched, direction: Direction, reached: Key) -> Option<Key> {
    let feed = &matched.subscription.feed;
    let newest = orient(direction, (feed.newest?.0, feed.last_id.0));
    let oldest = orient(direction, (feed.oldest?.0, 0));
    (newest.max(oldest) > reached).then_some(newest.min(oldest))
}

/// Where most is read, nearly every feed has a post that could reach the page, but no unread one.
fn tightened(bound: Key, Matched { subscription, seqs }: &Matched, direction: Direction) -> Key {
    let is_all_unread = ptr::eq(&**seqs, &subscription.unread);
    match subscription
        .latest_unread
        .get()
        .and_then(|rows| rows.first())
    {
        Some(latest) if is_all_unread && direction == Direction::Newest => key(direction, latest),
        _ => bound,
    }
}

fn key(direction: Direction, row: &PostRow) -> Key {
    orient(direction, (row.published.0, row.id.0))
}

/// Its own inverse.
fn orient(direction: Direction, (time, id): Key) -> Key {
    match direction {
        Direction::Newest => (!time, !id),
        Direction::Oldest => (time, id),
    }
}
