//! What one user follows and has read, in memory, as of one moment.

mod catalog;
mod subscription;

use std::sync::Arc;

use self::catalog::Edition;
pub use self::{
    catalog::{Catalog, Sight},
    subscription::Subscription,
};
use super::tree::Tree;
use crate::{
    error::{Error, Result},
    ids::{FeedId, SubscriptionId, UserId},
    store::{
        Connection, arrivals,
        feeds::{self, Feed},
        journal::{self, Entry},
        labels::{self, Label},
        saves, subscriptions,
        users::{self, Versions},
    },
};

/// About how many of the journal's entries can be replayed for the price of loading a subscription.
const ENTRIES_PER_LOAD: i64 = 8;

#[derive(Clone)]
pub struct Library {
    pub user: UserId,
    pub versions: Versions,
    pub tree: Arc<Tree>,
    /// By name.
    pub labels: Arc<[Label]>,
    /// Retired ones too, in order of id.
    pub subscriptions: Arc<[Arc<Subscription>]>,
    /// Their feeds, so that catching up touches only the subscriptions that have changed.
    feeds: Arc<[FeedId]>,
}

impl Library {
    /// The library as `conn` sees it, without the help of any cache.
    pub fn load(conn: &Connection, user: UserId) -> Result<Self> {
        let feed = |id| Ok(Arc::new(feeds::get(conn, id)?));
        Self::read(conn, user, versions(conn, user)?, feed)
    }

    /// The library as `conn` sees it. Only what has changed since `earlier` is read again.
    pub fn current(
        conn: &Connection,
        user: UserId,
        earlier: Option<&Arc<Self>>,
        catalog: &Catalog,
        sight: Sight,
    ) -> Result<Arc<Self>> {
        let versions = versions(conn, user)?;
        if let Some(same) = earlier.filter(|earlier| earlier.versions == versions) {
            return Ok(same.clone());
        }
        let edition = catalog.edition(conn, versions.feeds, sight)?;
        let library = match earlier.filter(|earlier| earlier.can_catch_up(versions)) {
            Some(earlier) => earlier.caught_up(conn, versions, &edition),
            None => Self::read(conn, user, versions, |id| edition.feed(id)),
        };
        library.map(Arc::new)
    }

    pub fn active(&self) -> impl Iterator<Item = &Subscription> {
        let all = self.subscriptions.iter().map(Arc::as_ref);
        all.filter(|subscription| subscription.active)
    }

    /// Finds a retired subscription too.
    pub fn subscription(&self, id: SubscriptionId) -> Result<&Subscription> {
        let index = self.index_of(id).ok_or(Error::NotFound("subscription"))?;
        Ok(&self.subscriptions[index])
    }

    pub fn subscription_to(&self, feed: FeedId) -> Result<&Subscription> {
        let found = self
            .active()
            .find(|subscription| subscription.feed.id == feed);
        found.ok_or(Error::NotFound("subscription"))
    }

    /// Makes the entry's change or, if it is made already, takes it back.
    pub(super) fn flip(&mut self, entry: Entry) {
        if let Some(index) = self.index_of(entry.subscription) {
            self.subscription_mut(index).flip(entry.change, entry.seqs);
        }
    }

    pub(super) fn subscription_mut(&mut self, index: usize) -> &mut Subscription {
        Arc::make_mut(&mut Arc::make_mut(&mut self.subscriptions)[index])
    }

    fn has_archive_of(&self, id: SubscriptionId) -> bool {
        self.subscriptions
            .iter()
            .any(|it| it.shown_as == id && it.id != id)
    }

    fn index_of(&self, id: SubscriptionId) -> Option<usize> {
        let found = self.subscriptions.binary_search_by_key(&id, |it| it.id);
        found.ok()
    }

    fn read(
        conn: &Connection,
        user: UserId,
        versions: Versions,
        feed: impl Fn(FeedId) -> Result<Arc<Feed>>,
    ) -> Result<Self> {
        let rows = subscriptions::list(conn, user)?;
        let tree = Arc::new(Tree::load(conn, user, &rows)?);
        let mut saved = saves::of_user(conn, user)?;
        let backlogs = arrivals::backlogs_of_user(conn, user)?;
        let mut subscriptions = Vec::with_capacity(rows.len());
        let mut later = &backlogs[..];
        for mut row in rows {
            if let Some(whole) = row.part_of {
                row.title = subscriptions::title(conn, whole)?;
            }
            let (id, feed) = (row.id, feed(row.feed)?);
            let own;
            (own, later) = later.split_at(later.partition_point(|it| it.subscription == Some(id)));
            let saved = saved.remove(&id).unwrap_or_default();
            subscriptions.push(Arc::new(Subscription::new(row, feed, saved, own)));
        }
        Ok(Self {
            user,
            versions,
            tree,
            labels: labels::list(conn, user)?.into(),
            feeds: subscriptions.iter().map(|it| it.feed.id).collect(),
            subscriptions: subscriptions.into(),
        })
    }

    /// Whether `now` lies ahead, by changes that can be listed for less than loading anew costs.
    fn can_catch_up(&self, now: Versions) -> bool {
        let affordable = 0..=ENTRIES_PER_LOAD * self.subscriptions.len() as i64;
        now.tree == self.versions.tree
            && now.feeds >= self.versions.feeds
            && affordable.contains(&(now.user - self.versions.user))
    }

    fn caught_up(&self, conn: &Connection, versions: Versions, edition: &Edition) -> Result<Self> {
        let mut library = Self {
            versions,
            ..self.clone()
        };
        if versions.feeds != self.versions.feeds {
            for index in edition.doubted(&self.feeds, self.versions.feeds) {
                let subscription = &self.subscriptions[index];
                let feed = edition.feed(subscription.feed.id)?;
                // An archive has a copy of the title.
                if feed.about.title != subscription.feed.about.title
                    && self.has_archive_of(subscription.id)
                {
                    return Self::read(conn, self.user, versions, |id| edition.feed(id));
                }
                if feed.version != subscription.feed.version {
                    library.subscription_mut(index).set_feed(feed);
                }
            }
        }
        if versions.user != self.versions.user {
            for entry in journal::from_version(conn, self.user, self.versions.user + 1)? {
                library.flip(entry);
            }
        }
        Ok(library)
    }
}

fn versions(conn: &Connection, user: UserId) -> Result<Versions> {
    users::versions(conn, user)?.ok_or(Error::NotFound("user"))
}
