//! Random order. Every post that the user had at the first page holds a slot, whatever its state,
//! and the seed picks a permutation of the slots. Marks and moves therefore shift nothing.

use super::Position;
use crate::{
    error::Result,
    ids::PostId,
    reader::{library::Library, posts::Post, selection::Matched},
    store::Connection,
};

const ROUNDS: u64 = 6;
/// A Feistel network mixes poorly on fewer bits.
const MIN_HALF_BITS: u32 = 6;
const MAX_HALF_BITS: u32 = 20;

pub fn posts<'a>(
    conn: &Connection,
    library: &Library,
    matches: &[Matched<'a>],
    seed: u64,
    up_to: PostId,
    after: Option<Position>,
    count: usize,
) -> Result<Vec<(Position, Post<'a>)>> {
    let (runs, slots) = lay_out(conn, library, matches, up_to)?;
    // Subscriptions made since the first page lie beyond the number of slots that it counted.
    let (seed, slots, start) = after.map_or((seed, slots, 0), |[seed, counted, place]| {
        (
            seed as u64,
            slots.min(counted as u64),
            (place as u64).saturating_add(1),
        )
    });
    let permutation = Permutation::new(seed, slots);
    let matching: u64 = runs.iter().map(|run| run.matched.seqs.len()).sum();

    let drawn = if matching.saturating_mul(matching) > count as u64 * permutation.len() {
        // Many match: follow the shuffle, and pass over the slots that do not.
        let drawn = (start..permutation.len()).filter_map(|place| {
            let slot = Some(permutation.slot_at(place)).filter(|&slot| slot < slots)?;
            let run = runs[..runs.partition_point(|run| run.first_slot <= slot)].last()?;
            Some((place, run, run.seq_in(slot)?))
        });
        drawn.take(count).collect()
    } else {
        // Few match: ask where each of them stands.
        let mut drawn = Vec::new();
        for run in &runs {
            let held = run
                .matched
                .seqs
                .range(..run.length)
                .map(|seq| (run.first_slot + u64::from(seq), seq));
            let placed = held
                .filter(|&(slot, _)| slot < slots)
                .map(|(slot, seq)| (permutation.place_of(slot), run, seq));
            drawn.extend(placed.filter(|&(place, ..)| place >= start));
        }
        drawn.sort_unstable_by_key(|&(place, ..)| place);
        drawn.truncate(count);
        drawn
    };

    let post = |(place, run, seq): (u64, &Run<'_, 'a>, u32)| {
        let position = [seed as i64, slots as i64, place as i64];
        Ok((position, Post::at(conn, run.matched.subscription, seq)?))
    };
    drawn.into_iter().map(post).collect()
}

/// One subscription's slots: one for each seq.
struct Run<'m, 'a> {
    matched: &'m Matched<'a>,
    first_slot: u64,
    length: u32,
}

impl Run<'_, '_> {
    fn seq_in(&self, slot: u64) -> Option<u32> {
        let seq = u32::try_from(slot - self.first_slot).ok()?;
        (seq < self.length && self.matched.seqs.contains(seq)).then_some(seq)
    }
}

/// The runs of the subscriptions that match, and how many slots all subscriptions hold.
fn lay_out<'m, 'a>(
    conn: &Connection,
    library: &Library,
    matches: &'m [Matched<'a>],
    up_to: PostId,
) -> Result<(Vec<Run<'m, 'a>>, u64)> {
    let mut matches = matches.iter().peekable();
    let (mut runs, mut slots) = (Vec::new(), 0);
    for subscription in library.subscriptions.iter() {
        let length = subscription
            .polled_after(conn, up_to)?
            .min()
            .unwrap_or(subscription.feed.next_seq);
        if let Some(matched) = matches.next_if(|matched| matched.subscription.id == subscription.id)
        {
            runs.push(Run {
                matched,
                first_slot: slots,
                length,
            });
        }
        slots += u64::from(length);
    }
    Ok((runs, slots))
}

/// A Feistel network: a shuffle that can be read in both directions without being stored.
struct Permutation {
    key: u64,
    half_bits: u32,
}

impl Permutation {
    fn new(seed: u64, at_least: u64) -> Self {
        let bits = at_least.next_power_of_two().ilog2();
        Self {
            key: mix(seed),
            half_bits: bits.div_ceil(2).clamp(MIN_HALF_BITS, MAX_HALF_BITS),
        }
    }

    fn len(&self) -> u64 {
        1 << (2 * self.half_bits)
    }

    fn slot_at(&self, place: u64) -> u64 {
        self.run(place, 0..ROUNDS)
    }

    fn place_of(&self, slot: u64) -> u64 {
        self.run(slot, (0..ROUNDS).rev())
    }

    fn run(&self, value: u64, rounds: impl Iterator<Item = u64>) -> u64 {
        let mask = (1 << self.half_bits) - 1;
        let (left, right) = rounds.fold(
            (value >> self.half_bits, value & mask),
            |(left, right), round| (right, left ^ (mix(self.key ^ (round << 32) ^ right) & mask)),
        );
        (right << self.half_bits) | left
    }
}

/// The output function of SplitMix64.
fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
