//! The twins of posts that were shown lately. Finding them costs more than the rest of a page.

use std::sync::Arc;

use quick_cache::{Weighter, sync::Cache};

use super::Twin;
use crate::{
    error::Result,
    ids::{PostId, SubscriptionId, UserId},
    reader::{library::Library, posts::Post},
    store::posts::PostRow,
};

const CACHED_BYTES: u64 = 1 << 20;
/// What an entry takes, and each twin besides its link, roughly.
const ITEM_BYTES: usize = 64;

/// Changes with a user's subscriptions and with any post of their feeds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stamp {
    user: UserId,
    tree: i64,
    revisions: i64,
}

/// With the id of a post's text.
type Key = (Stamp, PostId);
type Twins = Arc<[(SubscriptionId, PostRow, Option<String>)]>;

pub struct Known(Cache<Key, Twins, BySize>);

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
        Self(Cache::with_weighter(10_000, CACHED_BYTES, BySize))
    }
}

impl Known {
    pub(super) fn get<'a>(&self, library: &'a Library, key: Key) -> Option<Result<Vec<Twin<'a>>>> {
        let twin = |(subscription, row, url): &(_, _, Option<String>)| {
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

#[derive(Clone)]
struct BySize;

impl Weighter<Key, Twins> for BySize {
    fn weight(&self, _: &Key, twins: &Twins) -> u64 {
        let links = twins.iter().flat_map(|(.., url)| url).map(String::len);
        (ITEM_BYTES * (1 + twins.len()) + links.sum::<usize>()) as u64
    }
}
