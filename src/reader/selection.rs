//! Which posts a request means. Listing and bulk marking both start here.

use std::borrow::Cow;

use roaring::{MultiOps, RoaringBitmap};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::{
    labels::LabelRef,
    library::{Library, Subscription},
    query::Query,
    search,
};
use crate::{
    error::{Error, Result},
    ids::{FolderId, LabelId, SubscriptionId},
    store::Connection,
};

/// The posts that meet every condition given; with none, all of them.
#[derive(Clone, Debug, Default, Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct Selection {
    /// In this folder's subtree.
    pub folder: Option<FolderId>,
    pub subscription: Option<SubscriptionId>,
    /// Starred and labelled posts include those of feeds that are no longer followed.
    pub starred: Option<bool>,
    pub label: Option<LabelRef>,
    /// A search. A blank one is no condition.
    pub q: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    All,
    Unread,
    Read,
}

/// One subscription's share of a selection. Never empty.
pub struct Matched<'a> {
    pub subscription: &'a Subscription,
    pub seqs: Cow<'a, RoaringBitmap>,
}

impl Selection {
    /// In order of subscription id.
    pub fn matches<'a>(
        &self,
        conn: &Connection,
        library: &'a Library,
        status: Status,
    ) -> Result<Vec<Matched<'a>>> {
        let query = self.query(library)?;
        let scope = self.scope(library, status, query.as_ref())?;
        match query {
            Some(query) => search::matches(conn, &query, &scope),
            None => Ok(scope),
        }
    }

    pub fn query(&self, library: &Library) -> Result<Option<Query>> {
        let text = self.q.as_deref().filter(|text| !text.trim().is_empty());
        text.map(|text| Query::parse(text, library)).transpose()
    }

    /// The posts that meet all conditions but the query, in order of subscription id.
    pub(super) fn scope<'a>(
        &self,
        library: &'a Library,
        status: Status,
        query: Option<&Query>,
    ) -> Result<Vec<Matched<'a>>> {
        let label = self
            .label
            .as_ref()
            .map(|label| label.resolve(library))
            .transpose()?;
        let subscriptions = self.shown(library, query.is_some_and(Query::wants_saved_posts))?;
        let mut matches = Vec::with_capacity(subscriptions.len());
        for subscription in subscriptions {
            let seqs = self.seqs(subscription, status, label.map(|label| label.id));
            if !seqs.is_empty() {
                matches.push(Matched { subscription, seqs });
            }
        }
        Ok(matches)
    }

    pub fn subscriptions<'a>(&self, library: &'a Library) -> Result<Vec<&'a Subscription>> {
        self.shown(library, false)
    }

    fn shown<'a>(&self, library: &'a Library, wants_saved: bool) -> Result<Vec<&'a Subscription>> {
        let shown = |subscription: &Subscription| {
            subscription.active || wants_saved || self.starred == Some(true) || self.label.is_some()
        };
        let mut subscriptions: Vec<&Subscription> = match self.folder {
            Some(folder) => {
                let covered = library.tree.folder(folder)?.covers.iter();
                covered
                    .map(|&index| &*library.subscriptions[index])
                    .collect()
            }
            None => library.subscriptions.iter().map(|each| &**each).collect(),
        };
        if let Some(id) = self.subscription {
            if !shown(library.subscription(id)?) {
                return Err(Error::NotFound("subscription"));
            }
            subscriptions.retain(|subscription| subscription.shown_as == id);
        }
        subscriptions.retain(|subscription| shown(subscription));
        Ok(subscriptions)
    }

    fn seqs<'a>(
        &self,
        subscription: &'a Subscription,
        status: Status,
        label: Option<LabelId>,
    ) -> Cow<'a, RoaringBitmap> {
        let seqs = visible(subscription, status);
        let seqs = match label.map(|label| subscription.labelled().get(&label)) {
            None => seqs,
            Some(labelled) => Cow::Owned(
                labelled
                    .map(|labelled| &*seqs & labelled)
                    .unwrap_or_default(),
            ),
        };
        match self.starred {
            None => seqs,
            Some(true) => Cow::Owned(&*seqs & subscription.starred()),
            Some(false) => Cow::Owned(&*seqs - subscription.starred()),
        }
    }
}

/// Of a retired subscription, only the starred and labelled posts can be seen.
#[inline]
pub(super) fn visible(subscription: &Subscription, status: Status) -> Cow<'_, RoaringBitmap> {
    let seqs = match status {
        Status::All => Cow::Borrowed(&subscription.feed.live),
        Status::Unread => Cow::Borrowed(&subscription.unread),
        Status::Read => Cow::Owned(subscription.read()),
    };
    match subscription.active {
        true => seqs,
        false => Cow::Owned(saved(subscription) & &*seqs),
    }
}

fn saved(subscription: &Subscription) -> RoaringBitmap {
    let saved = subscription
        .labelled()
        .values()
        .chain([subscription.starred()]);
    saved.union()
}
