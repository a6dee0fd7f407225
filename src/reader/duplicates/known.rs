//! The twins of posts that were shown lately. Finding them costs more than the rest of a page.

use std::sync::Arc;

use super::Twin;
use crate::{
    cache::{self, Cache, Weight},
    error::Result,
    ids::{PostId, SubscriptionId, UserId},
    reader::{library::Library, posts::Post},
    store::posts::PostRow,
};

const CACHED_BYTES: u64 = 1 << 20;

/// Changes with a user's subscriptions and with any post of their feeds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stamp {
    user: UserId,
    tree: i64,
    revisions: i64,
}

/// With the id of a post's text.
type Key = (Stamp, PostId);
/// A twin and its link.
type Kept = (SubscriptionId, PostRow, Option<String>);

pub struct Known(Cache<Key, Arc<[Kept]>>);

impl Stamp {
    pub fn of(library: &Library) -> Self {
        Self {
            user: library.user,
            tree: library.versions.tree,
            revisions: library.active().map(|it| it.feed.revision).sum(),
        }
    }
}

impl Default for Known {
    fn default() -> Self {
        Self(cache::of_bytes(CACHED_BYTES))
    }
}

impl Known {
    pub(super) fn get<'a>(&self, library: &'a Library, key: Key) -> Option<Result<Vec<Twin<'a>>>> {
        let twin = |(subscription, row, url): &Kept| {
            let post = Post::new(library.subscription(*subscription)?, *row);
            Ok(Twin {
                post,
                url: url.clone(),
            })
        };
        Some(self.0.get(&key)?.iter().map(twin).collect())
    }

    pub(super) fn insert(&self, key: Key, twins: &[Twin]) {
        let kept = |Twin { post, url }: &Twin| (post.subscription.id, post.row, url.clone());
        self.0.insert(key, twins.iter().map(kept).collect());
    }
}

impl Weight for [Kept] {
    fn bytes(&self) -> usize {
        let links = self.iter().flat_map(|(.., url)| url).map(String::len);
        size_of_val(self) + links.sum::<usize>()
    }
}
