//! What one user follows and has read, in memory, as of one moment.

use std::{
    collections::{BTreeMap, HashSet},
    sync::{Arc, OnceLock},
};

use roaring::RoaringBitmap;
use url::Url;

use super::tree::Tree;
use crate::{
    error::{Error, Result},
    ids::{FeedId, LabelId, PostId, SubscriptionId, UserId},
    store::{
        Connection,
        arrivals::{self, Arrival},
        feeds::{self, Feed},
        journal,
        labels::{self, Label},
        posts::PostRow,
        saves::{self, STAR},
        subscriptions::{self, SubscriptionRow},
        users::{self, Versions},
    },
};

#[derive(Clone)]
pub struct Library {
    pub user: UserId,
    pub versions: Versions,
    pub tree: Arc<Tree>,
    /// By name.
    pub labels: Arc<[Label]>,
    /// Retired ones too, in order of id.
    pub subscriptions: Vec<Arc<Subscription>>,
}

#[derive(Clone)]
pub struct Subscription {
    pub id: SubscriptionId,
    /// Its own id, but for an archive of another subscription's imported posts.
    pub shown_as: SubscriptionId,
    /// False once retired, when only its starred and labelled posts can be seen.
    pub active: bool,
    /// The user reads the posts' own pages, where those could be fetched.
    pub full_text: bool,
    pub feed: Feed,
    pub read: RoaringBitmap,
    pub unread: RoaringBitmap,
    pub starred: RoaringBitmap,
    pub labelled: BTreeMap<LabelId, RoaringBitmap>,
    /// Latest first.
    pub backlogs: Vec<Arrival>,
    /// A few of the newest, newest first, once a page has needed them.
    pub latest_unread: OnceLock<Box<[PostRow]>>,
    own_title: Option<String>,
}

impl Library {
    /// The library as `conn` sees it. Only what has changed since `earlier` is read again.
    pub fn current(
        conn: &Connection,
        user: UserId,
        earlier: Option<&Arc<Self>>,
    ) -> Result<Arc<Self>> {
        let versions = users::versions(conn, user)?.ok_or(Error::NotFound("user"))?;
        match earlier {
            Some(earlier) if earlier.versions == versions => Ok(earlier.clone()),
            Some(earlier) if earlier.can_catch_up(versions) => {
                earlier.caught_up(conn, versions).map(Arc::new)
            }
            _ => Self::load(conn, user, versions).map(Arc::new),
        }
    }

    pub fn active(&self) -> impl Iterator<Item = &Subscription> {
        let all = self.subscriptions.iter().map(Arc::as_ref);
        all.filter(|subscription| subscription.active)
    }

    /// Finds a retired subscription too.
    pub fn subscription(&self, id: SubscriptionId) -> Result<&Subscription> {
        let found = self.subscriptions.binary_search_by_key(&id, |s| s.id);
        let index = found.map_err(|_| Error::NotFound("subscription"))?;
        Ok(&self.subscriptions[index])
    }

    pub fn subscription_to(&self, feed: FeedId) -> Result<&Subscription> {
        let found = self
            .active()
            .find(|subscription| subscription.feed.id == feed);
        found.ok_or(Error::NotFound("subscription"))
    }

    fn load(conn: &Connection, user: UserId, versions: Versions) -> Result<Self> {
        let rows = subscriptions::list(conn, user)?;
        let tree = Arc::new(Tree::load(conn, user, &rows)?);
        let subscriptions = rows.into_iter().map(|row| Subscription::load(conn, row));
        Ok(Self {
            user,
            versions,
            tree,
            labels: labels::list(conn, user)?.into(),
            subscriptions: subscriptions.collect::<Result<_>>()?,
        })
    }

    /// Whether `now` lies ahead, by changes that can be listed for less than loading anew costs.
    fn can_catch_up(&self, now: Versions) -> bool {
        let affordable = 0..=100 * self.subscriptions.len() as i64;
        now.tree == self.versions.tree
            && affordable.contains(&(now.user - self.versions.user))
            && affordable.contains(&(now.feeds - self.versions.feeds))
    }

    fn caught_up(&self, conn: &Connection, versions: Versions) -> Result<Self> {
        let marked: HashSet<_> =
            HashSet::from_iter(journal::touched_since(conn, self.user, self.versions.user)?);
        let polled: HashSet<_> =
            HashSet::from_iter(feeds::changed_since(conn, self.versions.feeds)?);
        let mut subscriptions = self.subscriptions.clone();
        for subscription in &mut subscriptions {
            if marked.contains(&subscription.id) || polled.contains(&subscription.feed.id) {
                let row = subscriptions::get(conn, self.user, subscription.id)?;
                *subscription =
                    Subscription::load(conn, row.ok_or(Error::NotFound("subscription"))?)?;
            }
        }
        Ok(Self {
            user: self.user,
            versions,
            tree: self.tree.clone(),
            labels: self.labels.clone(),
            subscriptions,
        })
    }
}

impl Subscription {
    /// The user's own, else the feed's, else its host: the rest of an address may be a secret.
    pub fn title(&self) -> String {
        let about = &self.feed.about;
        let host = || Some(Url::parse(about.url.as_ref()?).ok()?.host_str()?.to_owned());
        let title = self.own_title.as_ref().or(about.title.as_ref());
        title
            .cloned()
            .or_else(host)
            .unwrap_or_else(|| "Untitled feed".into())
    }

    /// The id that this user knows the post by.
    pub fn id_of(&self, post: &PostRow) -> PostId {
        let in_backlog = self
            .backlogs
            .iter()
            .find_map(|backlog| backlog.id_of(post.seq));
        in_backlog.unwrap_or(post.id)
    }

    /// The posts that polls brought after the id `up_to` was given out.
    pub fn polled_after(&self, conn: &Connection, up_to: PostId) -> Result<RoaringBitmap> {
        if self.feed.last_id <= up_to {
            return Ok(RoaringBitmap::new());
        }
        Ok(arrivals::polled_after(conn, self.feed.id, up_to)?)
    }

    /// The posts that this user knows by an id above `up_to`.
    pub fn arrived_after(&self, conn: &Connection, up_to: PostId) -> Result<RoaringBitmap> {
        let polled = self.polled_after(conn, up_to)?;
        Ok(self
            .backlogs
            .iter()
            .fold(polled, |seqs, backlog| seqs | backlog.after(up_to)))
    }

    pub(super) fn load(conn: &Connection, row: SubscriptionRow) -> Result<Arc<Self>> {
        let mut feed = feeds::get(conn, row.feed)?;
        if !row.direct {
            feed.about.hide_address();
        }
        let mut labelled = saves::by_label(conn, row.id)?;
        Ok(Arc::new(Self {
            id: row.id,
            shown_as: row.part_of.unwrap_or(row.id),
            active: row.active,
            full_text: row.full_text,
            unread: &feed.live - &row.read,
            read: row.read,
            starred: labelled.remove(&STAR).unwrap_or_default(),
            labelled,
            backlogs: arrivals::backlogs(conn, row.id)?,
            latest_unread: OnceLock::new(),
            own_title: match row.part_of {
                Some(whole) => subscriptions::title(conn, whole)?,
                None => row.title,
            },
            feed,
        }))
    }
}
