//! The unread counts of saved searches. Each remembers its unread posts, and looks again only at
//! the subscriptions in which something has changed that could add to them.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use roaring::RoaringBitmap;

use crate::{
    cache::{self, Cache, Weight},
    error::Result,
    ids::{SearchId, SubscriptionId, UserId},
    reader::{
        library::{Library, Subscription},
        query::Query,
        selection::{Matched, Status, visible},
    },
    store::{Connection, searches},
};

const CACHED_BYTES: u64 = 64 << 20;
/// What a saved search remembers of one subscription, roughly.
const PAIR_BYTES: usize = 160;

pub struct Tallies(Cache<UserId, Arc<Counted>>);

/// One user's saved searches, as of one library.
struct Counted {
    library: Arc<Library>,
    tallies: BTreeMap<SearchId, Tally>,
}

#[derive(Clone)]
struct Tally {
    /// `None` while it is faulty, as when its folder has been renamed.
    query: Option<Arc<Query>>,
    unread: Arc<BTreeMap<SubscriptionId, Arc<RoaringBitmap>>>,
    count: u64,
}

impl Default for Tallies {
    fn default() -> Self {
        Self(cache::of_bytes(CACHED_BYTES))
    }
}

impl Tallies {
    pub fn unread(
        &self,
        conn: &Connection,
        library: &Arc<Library>,
    ) -> Result<BTreeMap<SearchId, u64>> {
        let counted = match self.0.get(&library.user) {
            Some(counted) if Arc::ptr_eq(&counted.library, library) => counted,
            None if !searches::any(conn, library.user)? => return Ok(BTreeMap::new()),
            earlier => {
                let counted = Arc::new(Counted::new(conn, library, earlier.as_deref())?);
                self.0.insert(library.user, counted.clone());
                counted
            }
        };
        Ok(counted
            .tallies
            .iter()
            .map(|(&id, tally)| (id, tally.count))
            .collect())
    }
}

impl Counted {
    fn new(conn: &Connection, library: &Arc<Library>, earlier: Option<&Self>) -> Result<Self> {
        let same_tree =
            earlier.filter(|earlier| earlier.library.versions.tree == library.versions.tree);
        let queries: Vec<_> = match same_tree {
            Some(earlier) => earlier
                .tallies
                .iter()
                .map(|(&id, tally)| (id, tally.query.clone()))
                .collect(),
            None => {
                let parse = |text| Query::parse(text, library).ok().map(Arc::new);
                let rows = searches::list(conn, library.user)?;
                rows.iter().map(|row| (row.id, parse(&row.query))).collect()
            }
        };
        let mut tallies = BTreeMap::new();
        // What has changed is the same for every search that can go on from an earlier tally.
        let changes = earlier
            .filter(|_| !queries.is_empty())
            .and_then(|earlier| Changes::between(&earlier.library, library));
        for (id, query) in queries {
            let known = earlier.and_then(|earlier| earlier.tallies.get(&id));
            let mut tally = Tally {
                query,
                unread: Arc::default(),
                count: 0,
            };
            match known.zip(changes.as_ref()) {
                Some((known, changes)) if known.query == tally.query => {
                    (tally.unread, tally.count) = (known.unread.clone(), known.count);
                    changes
                        .read
                        .iter()
                        .for_each(|subscription| tally.keep_unread(subscription));
                    tally.search(conn, &changes.other)?;
                }
                _ => tally.search(
                    conn,
                    &Vec::from_iter(library.subscriptions.iter().map(Arc::as_ref)),
                )?,
            }
            tallies.insert(id, tally);
        }
        Ok(Self {
            library: library.clone(),
            tallies,
        })
    }
}

impl Tally {
    fn keep_unread(&mut self, subscription: &Subscription) {
        let known = self.unread.get(&subscription.id);
        if let Some(known) = known.filter(|known| !known.is_subset(&subscription.unread)) {
            self.set(subscription.id, &**known & &subscription.unread);
        }
    }

    fn search(&mut self, conn: &Connection, subscriptions: &[&Subscription]) -> Result<()> {
        let Some(query) = self.query.clone().filter(|_| !subscriptions.is_empty()) else {
            return Ok(());
        };
        let mut scope = Vec::new();
        for &subscription in subscriptions {
            self.set(subscription.id, RoaringBitmap::new());
            if subscription.active || query.wants_saved_posts() {
                let seqs = visible(subscription, Status::Unread);
                scope.push(Matched { subscription, seqs });
            }
        }
        for Matched { subscription, seqs } in super::matches(conn, &query, &scope)? {
            self.set(subscription.id, Cow::into_owned(seqs));
        }
        Ok(())
    }

    fn set(&mut self, subscription: SubscriptionId, seqs: RoaringBitmap) {
        self.count += seqs.len();
        let replaced = match seqs.is_empty() {
            true if !self.unread.contains_key(&subscription) => None,
            true => Arc::make_mut(&mut self.unread).remove(&subscription),
            false => Arc::make_mut(&mut self.unread).insert(subscription, Arc::new(seqs)),
        };
        self.count -= replaced.map_or(0, |seqs| seqs.len());
    }
}

/// The subscriptions that differ between two moments of a library.
#[derive(Default)]
struct Changes<'a> {
    /// Where posts were read, and nothing else happened.
    read: Vec<&'a Subscription>,
    other: Vec<&'a Subscription>,
}

impl<'a> Changes<'a> {
    /// `None` if `old` is the later of the two, and has subscriptions that `new` lacks.
    fn between(old: &Library, new: &'a Library) -> Option<Self> {
        if old.subscriptions.len() > new.subscriptions.len() {
            return None;
        }
        let mut changes = Self::default();
        for (index, now) in new.subscriptions.iter().enumerate() {
            match old.subscriptions.get(index) {
                Some(was) if Arc::ptr_eq(was, now) => {}
                Some(was)
                    if (was.id, was.active, was.feed.revision)
                        == (now.id, now.active, now.feed.revision)
                        && (was.starred(), was.labelled()) == (now.starred(), now.labelled())
                        && was.title() == now.title()
                        && now.unread.is_subset(&was.unread) =>
                {
                    changes.read.push(now);
                }
                _ => changes.other.push(now),
            }
        }
        Some(changes)
    }
}

impl Weight for Counted {
    fn bytes(&self) -> usize {
        let pairs = self.tallies.values().map(|tally| tally.unread.len());
        // It may be all that keeps the library in memory.
        self.library.bytes() + PAIR_BYTES * pairs.sum::<usize>()
    }
}
