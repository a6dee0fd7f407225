//! When posts were published, in memory. With it, the next page of thinly scattered posts is picked
//! out without reading a row of every feed.

use std::{borrow::Cow, sync::Arc};

use super::Position;
use crate::{
    cache::{self, Cache},
    error::Result,
    ids::FeedId,
    reader::selection::Matched,
    store::{
        Connection,
        feeds::Feed,
        posts::{self, Direction},
    },
};

const CACHED_POSTS: u64 = 4_000_000;
/// Where more than one post in this many matches, the date index finds them soon enough.
const THIN: u64 = 4;

/// Each feed's times, by seq. A post's time never changes, so they are only ever added to.
pub struct Dates(Cache<FeedId, Arc<[i64]>>);

impl Default for Dates {
    fn default() -> Self {
        Self(cache::of_bytes(CACHED_POSTS * size_of::<i64>() as u64))
    }
}

impl Dates {
    /// A part of `matches` that has the next `count` posts. `None` if choosing it would not pay.
    pub(super) fn next<'a>(
        &self,
        conn: &Connection,
        matches: &[Matched<'a>],
        direction: Direction,
        after: Option<Position>,
        count: usize,
    ) -> Result<Option<Vec<Matched<'a>>>> {
        let matching: u64 = matches.iter().map(|each| each.seqs.len()).sum();
        let feeds = matches.iter().map(|each| &each.subscription.feed);
        let all: u64 = feeds.clone().map(|feed| u64::from(feed.next_seq)).sum();
        if matching <= 4 * count as u64 || matching * THIN > all || all > CACHED_POSTS / 2 {
            return Ok(None);
        }
        let times: Vec<_> = feeds
            .map(|feed| self.of(conn, feed))
            .collect::<Result<_>>()?;
        // As in a position, so that keys always ascend.
        let flip = if direction == Direction::Newest {
            !0
        } else {
            0
        };
        let mut keyed = Vec::with_capacity(matching as usize);
        for (nth, matched) in matches.iter().enumerate() {
            let key = |seq| (times[nth][seq as usize] ^ flip, nth as u32, seq);
            keyed.extend(matched.seqs.iter().map(key));
        }

        // Posts of the cursor's own second may lie on either side of it, so all are kept.
        let start = after.map_or(i64::MIN, |[time, ..]| time);
        let mut later = Vec::from_iter(
            keyed
                .iter()
                .map(|&(key, ..)| key)
                .filter(|&key| key > start),
        );
        let end = match later.len() > count {
            true => *later.select_nth_unstable(count - 1).1,
            false => i64::MAX,
        };
        keyed.retain(|(key, ..)| (start..=end).contains(key));
        let part = |chosen: &[(i64, u32, u32)]| Matched {
            subscription: matches[chosen[0].1 as usize].subscription,
            seqs: Cow::Owned(chosen.iter().map(|&(.., seq)| seq).collect()),
        };
        Ok(Some(keyed.chunk_by(|a, b| a.1 == b.1).map(part).collect()))
    }

    fn of(&self, conn: &Connection, feed: &Feed) -> Result<Arc<[i64]>> {
        let known = self.0.get(&feed.id).unwrap_or_default();
        if known.len() >= feed.next_seq as usize {
            return Ok(known);
        }
        let mut times = known.to_vec();
        times.resize(feed.next_seq as usize, 0);
        let mut missing = feed.live.clone();
        missing.remove_range(..known.len() as u32);
        for row in posts::with_seqs(conn, feed.id, &missing)? {
            times[row.seq as usize] = row.published.0;
        }
        let times = Arc::<[i64]>::from(times);
        self.0.insert(feed.id, times.clone());
        Ok(times)
    }
}
