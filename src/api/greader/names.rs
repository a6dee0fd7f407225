//! Which of a user's streams and posts the protocol's names stand for.

use std::{cell::OnceCell, collections::HashSet};

use roarfeed_worker::FeedUrl;

pub use crate::greader_ids::{READ, READING_LIST, STARRED, item_id, label_id, label_name};
use crate::{
    api::apps::{FlatLabels, MAX_IDS, Params, feed_stream},
    error::{Error, Result},
    greader_ids::{ITEM, state_name},
    ids::{PostId, SubscriptionId},
    reader::{library::Library, streams::Stream},
};

/// The most tags or filters in one request.
pub const MAX_TAGS: usize = 32;

/// Resolves the names of one user's streams.
pub struct Streams<'a> {
    pub library: &'a Library,
    labels: OnceCell<FlatLabels>,
}

impl<'a> Streams<'a> {
    pub fn of(library: &'a Library) -> Self {
        Self {
            library,
            labels: OnceCell::new(),
        }
    }

    pub fn labels(&self) -> &FlatLabels {
        self.labels.get_or_init(|| FlatLabels::of(self.library))
    }

    /// One that is unknown, or somebody else's, is empty.
    pub fn find(&self, id: &str) -> Stream {
        if let Some(feed) = id.strip_prefix("feed/") {
            let id = feed.parse().map(SubscriptionId).ok();
            let id = id.or_else(|| self.subscription_at(feed));
            return id.map_or(Stream::Nothing, |id| feed_stream(self.library, id));
        }
        if let Some(name) = label_name(id) {
            return self.labels().stream(name);
        }
        match state_name(id) {
            Some("reading-list") => Stream::Everything,
            Some("read") => Stream::Read,
            Some("unread" | "kept-unread") => Stream::Unread,
            Some("starred") => Stream::Starred,
            _ => Stream::Nothing,
        }
    }

    fn subscription_at(&self, address: &str) -> Option<SubscriptionId> {
        let url = FeedUrl::parse(address).ok()?;
        let mut all = self.library.active();
        let found = all.find(|each| each.feed.about.url.as_deref() == Some(url.as_str()))?;
        Some(found.id)
    }
}

pub fn feed_id(id: SubscriptionId) -> String {
    format!("feed/{id}")
}

/// The posts that the parameter `i` names, each once.
pub fn item_ids(params: &Params) -> Result<Vec<PostId>> {
    let (mut ids, mut seen) = (Vec::new(), HashSet::new());
    for text in params.all("i", MAX_IDS)? {
        let (digits, radix) = match text.strip_prefix(ITEM) {
            Some(hex) => (hex, 16),
            None if text.is_empty() => continue,
            None if text.len() == 16 => (text, 16),
            None => (text, 10),
        };
        let id = i128::from_str_radix(digits, radix);
        let id = id.map_err(|_| Error::Invalid("`i` must be an item's id.".into()))?;
        // One that is out of range is merely unknown.
        ids.extend(id.try_into().ok().filter(|&id| seen.insert(id)).map(PostId));
    }
    Ok(ids)
}
