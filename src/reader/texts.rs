//! The texts of posts that were shown lately, ready to be sent again. The newest posts are asked
//! for by every subscriber and every device, and decoding them is most of a page's cost.

use super::posts::Post;
use crate::{
    cache::{self, Cache, Weight},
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
const OVERHEAD_BYTES: usize = 600;

/// A text's id, and its feed's revision, which every edit raises.
type Key = (PostId, i64, Detail);

pub struct Texts(Cache<Key, Text>);

impl Default for Texts {
    fn default() -> Self {
        Self(cache::of_bytes(CACHED_BYTES))
    }
}

impl Texts {
    /// Only for reading transactions, whose revisions are final.
    pub fn of(&self, conn: &Connection, post: &Post, detail: Detail) -> Result<Text> {
        // An app fetches each post once, so its thousands would only push the others out.
        if detail == Detail::Content {
            return Ok(texts::whole(conn, post.row.id)?);
        }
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

impl Weight for Text {
    fn bytes(&self) -> usize {
        OVERHEAD_BYTES + self.content.as_ref().map_or(0, Html::bytes_held)
    }
}
