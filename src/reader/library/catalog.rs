//! The feeds that libraries share, so that each is read and held once, however many follow it.

use std::{collections::HashMap, sync::Arc};

use foldhash::fast::FixedState;
use parking_lot::RwLock;

use crate::{
    error::Result,
    ids::FeedId,
    store::{
        Connection,
        feeds::{self, Feed},
    },
};

/// At about 500 bytes each.
const CACHED_FEEDS: usize = 100_000;

#[derive(Default)]
pub struct Catalog(RwLock<Known>);

#[derive(Default)]
struct Known {
    /// The feeds' version as of which every one of them is current.
    version: i64,
    feeds: HashMap<FeedId, Arc<Feed>, FixedState>,
}

/// What a transaction sees.
#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Committed,
    /// Writes that may yet be rolled back, so nothing that it reads is kept.
    Uncommitted,
}

/// The feeds as one transaction sees them.
pub(super) struct Edition<'a> {
    conn: &'a Connection,
    known: &'a RwLock<Known>,
    sight: Sight,
    version: i64,
    /// Those that the catalog may hold in an older state, in order.
    outdated: Vec<FeedId>,
}

impl Catalog {
    /// `version` is the feeds' version as `conn` sees it.
    pub(super) fn edition<'a>(
        &'a self,
        conn: &'a Connection,
        version: i64,
        sight: Sight,
    ) -> Result<Edition<'a>> {
        let known_version = self.0.read().version;
        let mut outdated = Vec::new();
        if version > known_version {
            outdated = feeds::changed_since(conn, known_version)?;
            outdated.sort_unstable();
        }
        if sight == Sight::Committed && version > known_version {
            let mut known = self.0.write();
            known.version = known.version.max(version);
            for id in outdated.drain(..) {
                known.feeds.remove(&id);
            }
        }
        Ok(Edition {
            conn,
            known: &self.0,
            sight,
            version,
            outdated,
        })
    }
}

impl Edition<'_> {
    /// The positions of those of `held` that may have changed.
    pub fn doubted<'f>(&self, held: impl Iterator<Item = &'f Feed>) -> Vec<usize> {
        let known = self.known.read();
        let is_current = |held: &Feed| {
            self.find(&known, held.id)
                .is_some_and(|it| it.version == held.version)
        };
        let doubted = held.enumerate().filter(|(_, held)| !is_current(held));
        doubted.map(|(position, _)| position).collect()
    }

    pub fn feed(&self, id: FeedId) -> Result<Arc<Feed>> {
        if let Some(feed) = self.find(&self.known.read(), id) {
            return Ok(feed.clone());
        }
        let feed = Arc::new(feeds::get(self.conn, id)?);
        let mut known = self.known.write();
        if self.sight == Sight::Committed && known.version == self.version {
            if known.feeds.len() == CACHED_FEEDS {
                known.feeds.clear();
            }
            known.feeds.insert(id, feed.clone());
        }
        Ok(feed)
    }

    fn find<'k>(&self, known: &'k Known, id: FeedId) -> Option<&'k Arc<Feed>> {
        let feed = known.feeds.get(&id)?;
        (feed.version <= self.version && self.outdated.binary_search(&id).is_err()).then_some(feed)
    }
}
