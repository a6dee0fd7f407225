//! What the user has saved from feeds that they do not follow. Sources name such a feed in different
//! ways, or not at all, so its posts are recognised by themselves.

use std::collections::HashMap;

use roarfeed_worker::document::Keys;
use roaring::RoaringBitmap;

use super::recognition;
use crate::{
    error::Result,
    ids::{FeedId, UserId},
    store::{
        Connection,
        imports::{self, Shelf},
        posts::PostRow,
        saves,
        texts::{self, Detail},
    },
};

/// By their strongest key, as nothing less tells apart the posts of different feeds.
#[derive(Default)]
pub struct Strays(HashMap<Option<i64>, Vec<(Shelf, PostRow)>>);

impl Strays {
    pub fn load(conn: &Connection, user: UserId) -> Result<Self> {
        let mut strays = Self::default();
        for (shelf, post) in imports::saved_unfollowed(conn, user)?.into_iter().rev() {
            let mut text = texts::get(conn, post.id, Detail::Excerpt)?;
            // That is the text which the user sees and exports.
            if let Some((title, content)) = texts::saved(conn, shelf.subscription, post.id)? {
                (text.title, text.excerpt, text.content) = (title, None, Some(content.into()));
            }
            let key = recognition::keys(&text, post.published).0[0];
            strays.0.entry(key).or_default().push((shelf, post));
        }
        Ok(strays)
    }

    /// The first with these keys that is still saved and not `taken`, which it then is.
    pub fn take(
        &mut self,
        conn: &Connection,
        keys: &Keys,
        taken: &mut HashMap<FeedId, RoaringBitmap>,
    ) -> Result<Option<(Shelf, u32)>> {
        while let Some((shelf, post)) = self.0.get_mut(&keys.0[0]).and_then(Vec::pop) {
            if saves::is_saved(conn, shelf.subscription, post.id)?
                && taken.entry(shelf.feed).or_default().insert(post.seq)
            {
                return Ok(Some((shelf, post.seq)));
            }
        }
        Ok(None)
    }
}
