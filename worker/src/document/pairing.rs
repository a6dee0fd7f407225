//! The bookkeeping of a one-to-one match. The rules are in `recognise`.

use std::collections::{HashMap, HashSet};

use super::identity::Identity;
use super::identity::Part::{self, Date, Guid, Link, Rest, Text, Title};
use super::{Item, Recognised};

/// An item, and a stored post that it may be.
pub struct Pair<'a> {
    pub item: &'a Item,
    pub new: Identity,
    old: Identity,
}

impl Pair<'_> {
    /// Both have the part, and it is the same.
    pub fn agrees(&self, part: Part) -> bool {
        self.new.get(part).is_some() && self.new.get(part) == self.old.get(part)
    }

    pub fn agreements(&self, parts: &[Part]) -> usize {
        parts.iter().filter(|&&part| self.agrees(part)).count()
    }

    /// Both have the part, and it is not the same.
    pub fn differs(&self, part: Part) -> bool {
        self.new
            .get(part)
            .zip(self.old.get(part))
            .is_some_and(|(new, old)| new != old)
    }
}

pub struct Pairing<'a> {
    items: &'a [Item],
    /// Only the posts that share some part with some item.
    known: Vec<(u32, Identity)>,
    /// For each item, its place in `known`.
    partners: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl<'a> Pairing<'a> {
    pub fn new(items: &'a [Item], known: impl IntoIterator<Item = (u32, Identity)>) -> Self {
        let parts = |identity: Identity| {
            [Guid, Link, Title, Date, Text]
                .into_iter()
                .filter_map(move |part| identity.get(part))
        };
        let mut known = known.into_iter().peekable();
        let listed: HashSet<_> = match known.peek() {
            Some(_) => items.iter().map(Item::identity).flat_map(parts).collect(),
            None => HashSet::new(),
        };
        let mut known: Vec<_> = known
            .filter(|(_, old)| parts(*old).any(|part| listed.contains(&part)))
            .collect();
        known.sort_unstable_by_key(|&(seq, _)| seq);
        Self {
            items,
            partners: vec![None; items.len()],
            taken: vec![false; known.len()],
            known,
        }
    }

    pub fn is_done(&self) -> bool {
        !self.taken.contains(&false) || !self.partners.contains(&None)
    }

    /// How many items are equal in `parts` to some stored post.
    pub fn count_equal(&self, parts: &[Part]) -> usize {
        let stored: HashSet<_> = self.known.iter().map(|(_, old)| old.only(parts)).collect();
        let keys = self.items.iter().map(|item| item.identity().only(parts));
        keys.filter(|key| stored.contains(key)).count()
    }

    /// Pairs those that are equal in `parts`, newest with newest.
    pub fn twins(&mut self, parts: &[Part], accept: impl Fn(&Pair) -> bool) {
        let mut waiting: HashMap<_, Vec<_>> = HashMap::new();
        for old in (0..self.known.len()).filter(|&old| !self.taken[old]) {
            waiting
                .entry(self.known[old].1.only(parts))
                .or_default()
                .push(old);
        }
        for new in (0..self.items.len()).rev() {
            if self.partners[new].is_none()
                && let Some(old) = waiting
                    .get_mut(&self.items[new].identity().only(parts))
                    .and_then(Vec::pop)
            {
                self.join_if(new, old, &accept);
            }
        }
    }

    /// Pairs those that are equal in `parts` where no other item or stored post is.
    pub fn unique(&mut self, parts: &[Part], accept: impl Fn(&Pair) -> bool) {
        if self.is_done() {
            return;
        }
        let stored = sole_holders(self.known.iter().map(|(_, old)| old.only(parts)));
        for (key, new) in sole_holders(self.items.iter().map(|item| item.identity().only(parts))) {
            if let (Some(new), Some(&Some(old))) = (new, stored.get(&key)) {
                self.join_if(new, old, &accept);
            }
        }
    }

    fn join_if(&mut self, new: usize, old: usize, accept: impl Fn(&Pair) -> bool) {
        if self.partners[new].is_none() && !self.taken[old] && accept(&self.pair(new, old)) {
            self.partners[new] = Some(old);
            self.taken[old] = true;
        }
    }

    fn pair(&self, new: usize, old: usize) -> Pair<'a> {
        let item = &self.items[new];
        Pair {
            item,
            new: item.identity(),
            old: self.known[old].1,
        }
    }

    pub fn made(&self) -> impl Iterator<Item = Pair<'a>> {
        self.partners
            .iter()
            .enumerate()
            .filter_map(|(new, old)| Some(self.pair(new, (*old)?)))
    }

    pub fn verdicts(&self) -> Vec<Recognised> {
        let shown = |identity: Identity| identity.only(&[Title, Text, Rest]);
        let verdict =
            |(item, partner): (&Item, &Option<usize>)| match partner.map(|old| self.known[old]) {
                None => Recognised::New,
                Some((seq, old)) if old == item.identity() => Recognised::Unchanged(seq),
                Some((seq, old)) if shown(old) == shown(item.identity()) => {
                    Recognised::Reidentified(seq)
                }
                Some((seq, _)) => Recognised::Edited(seq),
            };
        self.items.iter().zip(&self.partners).map(verdict).collect()
    }
}

/// Each key's position, or `None` if it comes more than once.
fn sole_holders(keys: impl Iterator<Item = Identity>) -> HashMap<Identity, Option<usize>> {
    let mut holders = HashMap::new();
    for (position, key) in keys.enumerate() {
        holders
            .entry(key)
            .and_modify(|holder| *holder = None)
            .or_insert(Some(position));
    }
    holders
}
