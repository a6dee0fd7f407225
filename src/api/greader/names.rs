//! How the protocol spells streams and items.

use std::{cell::OnceCell, collections::HashSet};

use roarfeed_worker::FeedUrl;

use crate::{
    api::apps::{FlatLabels, MAX_IDS, Params, feed_stream},
    error::{Error, Result},
    ids::{PostId, SubscriptionId},
    reader::{library::Library, streams::Stream},
};

pub const READING_LIST: &str = "user/-/state/com.google/reading-list";
pub const READ: &str = "user/-/state/com.google/read";
pub const STARRED: &str = "user/-/state/com.google/starred";
/// The most tags or filters in one request.
pub const MAX_TAGS: usize = 32;
const ITEM: &str = "tag:google.com,2005:reader/item/";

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
        match own(id).and_then(|id| id.strip_prefix("state/com.google/")) {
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

pub fn label_name(id: &str) -> Option<&str> {
    own(id)?.strip_prefix("label/")
}

pub fn label_id(name: &str) -> String {
    format!("user/-/label/{name}")
}

pub fn feed_id(id: SubscriptionId) -> String {
    format!("feed/{id}")
}

pub fn item_id(id: PostId) -> String {
    format!("{ITEM}{:016x}", id.0)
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

/// Whichever user a name gives, it means the caller.
fn own(id: &str) -> Option<&str> {
    Some(id.strip_prefix("user/")?.split_once('/')?.1)
}
