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
    /// The feeds' version as of which all this is current.
    version: i64,
    feeds: ByFeed<Arc<Feed>>,
    /// Every feed's version. Apart and small, as most requests look up hundreds.
    versions: ByFeed<i64>,
}

type ByFeed<T> = HashMap<FeedId, T, FixedState>;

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
    /// Those that the catalog may know in an older state.
    outdated: ByFeed<i64>,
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
        let mut outdated = ByFeed::default();
        if version > known_version {
            outdated.extend(feeds::changed_since(conn, known_version)?);
        }
        if sight == Sight::Committed && version > known_version {
            let mut known = self.0.write();
            known.version = known.version.max(version);
            for (id, changed) in outdated.drain() {
                known.feeds.remove(&id);
                let latest = known.versions.entry(id).or_default();
                *latest = changed.max(*latest);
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
    /// The positions of those of `feeds` that may have changed since that version.
    pub fn doubted(&self, feeds: &[FeedId], since: i64) -> Vec<usize> {
        let known = self.known.read();
        let may_have_changed =
            |id| known.versions.get(id) > Some(&since) || self.outdated.contains_key(id);
        let positions = 0..feeds.len();
        positions
            .filter(|&nth| may_have_changed(&feeds[nth]))
            .collect()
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
        (feed.version <= self.version && !self.outdated.contains_key(&id)).then_some(feed)
    }
}
