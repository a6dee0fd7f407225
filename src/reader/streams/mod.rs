//! Posts as sync apps see them: flat streams, in the order in which they reached the user.

mod listing;

use std::{borrow::Cow, collections::BTreeMap};

use roaring::RoaringBitmap;

pub use self::listing::Query;
use super::{
    labels::LabelRef,
    library::Library,
    marks::{self, Bounds},
    posts::Located,
    selection::{Matched, Selection, Status, visible},
    undo,
};
use crate::{
    error::Result,
    ids::{CredentialId, FolderId, LabelId, PostId, SubscriptionId},
    store::{Connection, arrivals, journal::Change},
    time::Timestamp,
};

/// Most apps send "mark all read" as a list of ids. From this many posts on, one is taken for that.
const BULK: u64 = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Everything,
    Read,
    Unread,
    Starred,
    Label(LabelId),
    Subscription(SubscriptionId),
    /// The folder's own subscriptions, without its subfolders'. `None` is the top level.
    Folder(Option<FolderId>),
    /// The starred and labelled posts of feeds that are no longer followed.
    Retired,
    Nothing,
}

impl Stream {
    /// In order of subscription id.
    pub fn matches<'a>(
        self,
        conn: &Connection,
        library: &'a Library,
        status: Status,
    ) -> Result<Vec<Matched<'a>>> {
        let (mut selection, mut status) = (Selection::default(), status);
        match self {
            Self::Everything | Self::Folder(None) => {}
            Self::Read if status != Status::Unread => status = Status::Read,
            Self::Unread if status != Status::Read => status = Status::Unread,
            Self::Read | Self::Unread | Self::Nothing => return Ok(Vec::new()),
            Self::Starred => selection.starred = Some(true),
            Self::Label(id) => selection.label = Some(LabelRef::Id(id)),
            Self::Subscription(id) => selection.subscription = Some(id),
            Self::Folder(id) => selection.folder = id,
            Self::Retired => return Ok(retired(library, status).collect()),
        }
        let mut matches = selection.matches(conn, library, status)?;
        if let Self::Folder(id) = self {
            let folder = id.map_or(Ok(library.tree.root()), |id| library.tree.folder(id))?;
            let mut own = Vec::from_iter(folder.subscriptions());
            own.sort_unstable();
            matches.retain(|matched| own.binary_search(&matched.subscription.shown_as).is_ok());
        }
        Ok(matches)
    }

    /// Marks read the posts that had arrived by a time, as an action that can be undone.
    pub fn mark_read(
        self,
        conn: &Connection,
        library: &Library,
        arrived_by: Option<Timestamp>,
        token: CredentialId,
    ) -> Result<()> {
        let up_to = arrived_by.map(|time| arrivals::last_id_by(conn, time));
        let unread = self.matches(conn, library, Status::Unread)?;
        mark_undoably(conn, library, unread, up_to.transpose()?, token)
    }
}

/// Marks posts read. Enough of them at once make an action that can be undone.
pub fn read_posts(
    conn: &Connection,
    library: &Library,
    posts: &[Located],
    token: CredentialId,
) -> Result<()> {
    let mut named = BTreeMap::<_, RoaringBitmap>::new();
    for post in posts {
        named.entry(post.subscription).or_default().insert(post.seq);
    }
    let mut unread = Vec::new();
    for (id, seqs) in named {
        let subscription = library.subscription(id)?;
        let seqs = Cow::Owned(seqs & &subscription.unread);
        unread.push(Matched { subscription, seqs });
    }
    if unread.iter().map(|each| each.seqs.len()).sum::<u64>() < BULK {
        return marks::set(conn, library.user, posts, Change::Read, Timestamp::now());
    }
    mark_undoably(conn, library, unread, None, token)
}

/// When each subscription's latest post reached its user, in the library's order. `None` if none has.
pub fn last_arrivals(conn: &Connection, library: &Library) -> Result<Vec<Option<Timestamp>>> {
    let ids = Vec::from_iter(library.subscriptions.iter().map(|it| it.last_id()));
    Ok(arrivals::times_of(conn, &ids)?)
}

fn mark_undoably(
    conn: &Connection,
    library: &Library,
    unread: Vec<Matched>,
    up_to: Option<PostId>,
    token: CredentialId,
) -> Result<()> {
    let now = Timestamp::now();
    let bounds = Bounds {
        up_to,
        ..Bounds::default()
    };
    let marked = marks::mark_read(
        conn,
        library.user,
        marks::bounded(conn, unread, bounds)?,
        now,
    )?;
    undo::credit_app(conn, marked.undo, token, now)
}

fn retired(library: &Library, status: Status) -> impl Iterator<Item = Matched<'_>> {
    let retired = library.subscriptions.iter().filter(|each| !each.active);
    retired.filter_map(move |subscription| {
        let seqs = visible(subscription, status);
        (!seqs.is_empty()).then_some(Matched { subscription, seqs })
    })
}
