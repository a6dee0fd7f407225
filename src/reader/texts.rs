//! The texts of posts that were shown lately, ready to be sent again. The newest posts are asked
//! for by every subscriber and every device, and decoding them is most of a page's cost.

use quick_cache::{Weighter, sync::Cache};

use super::posts::Post;
use crate::{
    error::Result,
    html::Html,
    ids::PostId,
    store::{
        Connection,
        texts::{self, Detail, Text},
    },
};

const CACHED_BYTES: u64 = 5 << 20;
/// What a text takes besides its body, roughly.
const OVERHEAD_BYTES: u64 = 700;

/// A text's id, and its feed's revision, which every edit raises.
type Key = (PostId, i64, Detail);

pub struct Texts(Cache<Key, Text, BySize>);

impl Default for Texts {
    fn default() -> Self {
        Self(Cache::with_weighter(1_000, CACHED_BYTES, BySize))
    }
}

impl Texts {
    /// Only for reading transactions, whose revisions are final.
    pub fn of(&self, conn: &Connection, post: &Post, detail: Detail) -> Result<Text> {
        let key = (post.row.id, post.subscription.feed.revision, detail);
        if let Some(text) = self.0.get(&key) {
            return Ok(text);
        }
        let mut text = texts::get(conn, post.row.id, detail)?;
        text.content = text.content.as_ref().map(Html::escaped_for_json);
        self.0.insert(key, text.clone());
        Ok(text)
    }
}

#[derive(Clone)]
struct BySize;

impl Weighter<Key, Text> for BySize {
    fn weight(&self, _: &Key, text: &Text) -> u64 {
        OVERHEAD_BYTES + text.content.as_ref().map_or(0, Html::bytes_held) as u64
    }
}
