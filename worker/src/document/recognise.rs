//! Decides which stored post, if any, each item of a document is.
//!
//! Any one part of a post may change, its guid included, and any one part may be shared by different
//! posts. The rules go from the strongest evidence to the weakest. Where the evidence is even, an
//! item is new: a repeat costs less than a lost post.

use std::collections::{HashMap, HashSet};

use super::Item;
use super::identity::Identity;
use super::identity::Part::{self, Date, Guid, Link, Rest, Text, Title};
use super::pairing::{Pair, Pairing};

/// Dates closer than this, in seconds, may both be just the time of the request.
const SAME_MOMENT: u64 = 60;

/// With the `seq` of the stored post.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recognised {
    New,
    Unchanged(u32),
    /// Only the guid or the date has changed, so only the stored identity is to be replaced.
    Reidentified(u32),
    /// The stored post and its identity are to be replaced.
    Edited(u32),
}

/// One answer for each item. `known` holds every post that the feed has ever had.
pub fn recognise(
    items: &[Item],
    known: impl IntoIterator<Item = (u32, Identity)>,
) -> Vec<Recognised> {
    let mut pairs = Pairing::new(items, known);
    pairs.twins(&[Guid, Link, Title, Date, Text, Rest], |_| true);
    if !pairs.is_done() {
        let steady: Vec<_> = pairs.made().map(|pair| pair.new).collect();
        by_all_but_guid(&mut pairs, &steady);
        by_guid(&mut pairs, items);
        by_words(&mut pairs, items, &steady);
        by_what_is_left(&mut pairs, items, &steady);
    }
    pairs.verdicts()
}

/// Comes before the guid, which may be just a position in the list.
///
/// `steady` holds the items that have not changed at all.
fn by_all_but_guid(pairs: &mut Pairing, steady: &[Identity]) {
    const ALIKE: &[Part] = &[Link, Title, Date, Text];
    // Where one of several lookalikes has kept its guid, the guids tell them apart.
    let told_apart: HashSet<_> = steady.iter().map(|identity| identity.only(ALIKE)).collect();
    pairs.twins(&[Link, Title, Date, Text, Rest], |pair| {
        !told_apart.contains(&pair.new.only(ALIKE))
    });
}

fn by_guid(pairs: &mut Pairing, items: &[Item]) {
    let has_own_guid = holds_alone(items, Guid);
    pairs.unique(&[Guid, Link], |pair| {
        has_own_guid(pair) && pair.agrees(Link)
    });
    pairs.unique(&[Guid], |pair| {
        let same_text = pair.agrees(Text) && (pair.item.has_long_body() || !pair.differs(Title));
        let related = same_text
            || [Link, Title, Date]
                .into_iter()
                .any(|part| pair.agrees(part));
        let reused = !related && (pair.differs(Link) || pair.differs(Date));
        has_own_guid(pair) && !reused
    });
}

/// The same words under another date are the same post, unless they are a notice that recurs: dated
/// after a post that has kept its date, and with a new guid or no page of their own.
fn by_words(pairs: &mut Pairing, items: &[Item], steady: &[Identity]) {
    const WORDS: &[Part] = &[Link, Title, Text];
    let has_own_page = holds_alone(items, Link);
    let oldest_steady = steady
        .iter()
        .filter_map(|identity| identity.get(Date))
        .min();
    pairs.unique(WORDS, |pair| {
        let dates = oldest_steady.zip(pair.new.get(Date));
        let is_later =
            pair.differs(Date) && dates.is_some_and(|(oldest, own)| own > oldest + SAME_MOMENT);
        let recurs = is_later && (pair.differs(Guid) || !has_own_page(pair));
        !recurs && (pair.agreements(WORDS) >= 2 || !pair.differs(Guid))
    });
}

/// Edited posts whose guid is missing or has changed too.
fn by_what_is_left(pairs: &mut Pairing, items: &[Item], steady: &[Identity]) {
    let guids_change = pairs.made().any(|pair| pair.differs(Guid));
    let dates_change =
        pairs.made().filter(|pair| pair.differs(Date)).count() * 2 > pairs.made().count();
    // Three parts outweigh a guid. Two do so only in a feed whose guids are seen to change.
    let convinces = |pair: &Pair, parts: &[Part]| match pair.agreements(parts) {
        3.. => true,
        2 => guids_change || !pair.differs(Guid),
        _ => false,
    };
    let mut rules: Vec<&[Part]> = vec![
        &[Link, Title, Date],
        &[Link, Date, Text],
        &[Title, Date, Text],
        &[Link, Date],
    ];
    if dates_change {
        rules.extend([[Link, Title].as_slice(), &[Link, Text]]);
    }
    for parts in rules {
        pairs.unique(parts, |pair| convinces(pair, parts));
    }
    pairs.unique(&[Date, Text], |pair| {
        pair.agrees(Date) && pair.item.has_long_body()
    });
    if !steady.is_empty() {
        // A note that has nothing but its text and its date.
        pairs.unique(&[Guid, Link, Title, Date], |pair| pair.agrees(Date));
    } else if items.len() > 1 && pairs.count_equal(&[Title, Date]) * 2 > items.len() {
        // The whole site has moved, which changes every guid, link and body.
        pairs.unique(&[Title, Date], |pair| {
            pair.agrees(Title) && pair.agrees(Date)
        });
    }
}

/// A test of whether an item has this part, and no other item has the same.
fn holds_alone(items: &[Item], part: Part) -> impl Fn(&Pair) -> bool {
    let mut counts: HashMap<u64, usize> = HashMap::new();
    for hash in items.iter().filter_map(|item| item.identity().get(part)) {
        *counts.entry(hash).or_default() += 1;
    }
    move |pair| pair.new.get(part).is_some_and(|hash| counts[&hash] == 1)
}
