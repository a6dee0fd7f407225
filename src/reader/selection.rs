//! Which posts a request means. Listing and bulk marking both start here.

use std::borrow::Cow;

use roaring::RoaringBitmap;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::{
    labels::LabelRef,
    library::{Library, Subscription},
};
use crate::{
    error::{Error, Result},
    ids::{FolderId, LabelId, SubscriptionId},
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
    pub fn matches<'a>(&self, library: &'a Library, status: Status) -> Result<Vec<Matched<'a>>> {
        let label = self
            .label
            .as_ref()
            .map(|label| label.resolve(library))
            .transpose()?;
        let subscriptions = self.subscriptions(library)?.into_iter();
        let matches = subscriptions.map(|subscription| Matched {
            subscription,
            seqs: self.seqs(subscription, status, label.map(|label| label.id)),
        });
        Ok(matches.filter(|matched| !matched.seqs.is_empty()).collect())
    }

    pub fn subscriptions<'a>(&self, library: &'a Library) -> Result<Vec<&'a Subscription>> {
        let shown = |subscription: &Subscription| {
            subscription.active || self.starred == Some(true) || self.label.is_some()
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
            subscriptions.retain(|subscription| subscription.id == id);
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
        let seqs = match status {
            Status::All => Cow::Borrowed(&subscription.feed.live),
            Status::Unread => Cow::Borrowed(&subscription.unread),
            Status::Read => Cow::Owned(&subscription.feed.live & &subscription.read),
        };
        let seqs = match label.map(|label| subscription.labelled.get(&label)) {
            None => seqs,
            Some(labelled) => Cow::Owned(
                labelled
                    .map(|labelled| &*seqs & labelled)
                    .unwrap_or_default(),
            ),
        };
        match self.starred {
            None => seqs,
            Some(true) => Cow::Owned(&*seqs & &subscription.starred),
            Some(false) => Cow::Owned(&*seqs - &subscription.starred),
        }
    }
}
