//! One feed as one user has it. A server holds millions of these, so they are kept small.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock, OnceLock},
};

use roaring::RoaringBitmap;
use url::Url;

use crate::{
    error::Result,
    ids::{LabelId, PostId, SubscriptionId},
    reader::numbering::Numbering,
    store::{
        Connection,
        arrivals::{self, Arrival},
        feeds::Feed,
        journal::Change,
        posts::PostRow,
        saves::{STAR, Saved},
        subscriptions::SubscriptionRow,
    },
};

#[derive(Clone)]
pub struct Subscription {
    pub id: SubscriptionId,
    /// Its own id, but for an archive of another subscription's imported posts.
    pub shown_as: SubscriptionId,
    /// False once retired, when only its starred and labelled posts can be seen.
    pub active: bool,
    /// The user reads the posts' own pages, where those could be fetched.
    pub full_text: bool,
    direct: bool,
    pub feed: Arc<Feed>,
    pub unread: RoaringBitmap,
    /// The ids that posts got when they reached this user later than the server.
    pub backlog: Numbering,
    /// A few of the newest, newest first, once a page has needed them.
    pub latest_unread: OnceLock<Box<[PostRow]>>,
    personal: Option<Box<Personal>>,
}

/// What most subscriptions lack.
#[derive(Clone, Default)]
struct Personal {
    title: Option<String>,
    starred: RoaringBitmap,
    labelled: BTreeMap<LabelId, RoaringBitmap>,
}

impl Subscription {
    /// The user's own, else the feed's, else its host: the rest of an address may be a secret.
    pub fn title(&self) -> String {
        let about = &self.feed.about;
        let host = || Some(Url::parse(about.url.as_ref()?).ok()?.host_str()?.to_owned());
        let title = self.personal().title.as_ref().or(about.title.as_ref());
        title
            .cloned()
            .or_else(host)
            .unwrap_or_else(|| "Untitled feed".into())
    }

    pub fn read(&self) -> RoaringBitmap {
        &self.feed.live - &self.unread
    }

    pub fn starred(&self) -> &RoaringBitmap {
        &self.personal().starred
    }

    pub fn labelled(&self) -> &BTreeMap<LabelId, RoaringBitmap> {
        &self.personal().labelled
    }

    /// The id that this user knows the post by.
    pub fn id_of(&self, post: &PostRow) -> PostId {
        self.backlog.id_of(post.seq).unwrap_or(post.id)
    }

    /// The highest id that this user knows any of its posts by.
    pub fn last_id(&self) -> PostId {
        self.feed.last_id.max(self.backlog.last_id())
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
        Ok(self.polled_after(conn, up_to)? | self.backlog.seqs_above(up_to))
    }

    /// `backlogs` are the latest first.
    pub(in crate::reader) fn new(
        row: SubscriptionRow,
        feed: Arc<Feed>,
        mut saved: Saved,
        backlogs: &[Arrival],
    ) -> Self {
        let personal = (row.title.is_some() || !saved.is_empty()).then(|| Personal {
            title: row.title,
            starred: saved.remove(&STAR).unwrap_or_default(),
            labelled: saved,
        });
        Self {
            id: row.id,
            shown_as: row.part_of.unwrap_or(row.id),
            active: row.active,
            full_text: row.full_text,
            direct: row.direct,
            unread: unread_in(&feed.live, &row.read),
            feed: as_shown(feed, row.direct),
            backlog: Numbering::of_backlogs(backlogs),
            latest_unread: OnceLock::new(),
            personal: personal.map(Box::new),
        }
    }

    /// Posts that this adds are unread.
    pub(in crate::reader) fn set_feed(&mut self, feed: Arc<Feed>) {
        self.unread = unread_in(&feed.live, &self.read());
        self.feed = as_shown(feed, self.direct);
        self.latest_unread.take();
    }

    /// Gives each of `seqs` the opposite of the state that `change` is about.
    pub(super) fn flip(&mut self, change: Change, seqs: RoaringBitmap) {
        let Some(label) = change.label() else {
            self.unread ^= seqs & &self.feed.live;
            self.latest_unread.take();
            return;
        };
        let personal = self.personal.get_or_insert_default();
        *match label {
            STAR => &mut personal.starred,
            label => personal.labelled.entry(label).or_default(),
        } ^= seqs;
        personal.labelled.retain(|_, seqs| !seqs.is_empty());
    }

    fn personal(&self) -> &Personal {
        static NOTHING: LazyLock<Personal> = LazyLock::new(Personal::default);
        self.personal.as_deref().unwrap_or_else(|| &NOTHING)
    }
}

/// Cloned, which leaves behind the room that the subtraction has set aside.
fn unread_in(live: &RoaringBitmap, read: &RoaringBitmap) -> RoaringBitmap {
    (live - read).clone()
}

/// Only a direct grant reveals a feed's address.
fn as_shown(mut feed: Arc<Feed>, direct: bool) -> Arc<Feed> {
    if !direct {
        Arc::make_mut(&mut feed).about.hide_address();
    }
    feed
}
