//! Telling which stored post, if any, a post from elsewhere is.

use roarfeed_worker::document::{Keys, Traits, excerpt, letters, spaced_text};
use roaring::RoaringBitmap;

use super::format::SavedText;
use crate::{
    error::Result,
    ids::FeedId,
    store::{
        Connection, feeds,
        imports::{self, Shelf},
        posts::{self, PostRow},
        texts::{self, Detail, Text},
    },
    time::Timestamp,
};

pub fn keys(text: &Text, published: Timestamp) -> Keys {
    let enclosure = text.enclosures.first().map(|file| file.url.as_str());
    let of_content = || excerpt(text.content.as_deref().unwrap_or_default());
    let traits = Traits {
        title: &text.title,
        url: text.url.as_deref(),
        published: published.0,
        excerpt: &text.excerpt.clone().unwrap_or_else(of_content),
        media: enclosure.or(text.thumbnail.as_deref()),
    };
    traits.keys()
}

pub fn stored_keys(conn: &Connection, post: &PostRow) -> Result<Keys> {
    let text = texts::get(conn, post.id, Detail::Excerpt)?;
    Ok(keys(&text, post.published))
}

/// Gives keys to the feed's posts that have none, at most `most`. Returns how many.
pub fn catch_up(conn: &Connection, feed: FeedId, most: usize) -> Result<usize> {
    let live = feeds::live(conn, feed)?;
    let next = live.range(imports::keyed_below(conn, feed)?..).take(most);
    let mut keyed = Vec::new();
    for post in posts::with_seqs(conn, feed, &next.collect())? {
        keyed.push((post.seq, stored_keys(conn, &post)?));
    }
    imports::insert_keys(conn, feed, &keyed)?;
    Ok(keyed.len())
}

/// Gives each post that has no partner at most one of the `free` ones, by its first `strengths` keys.
/// Stronger evidence goes first for all, so that a lookalike does not take another's partner.
pub fn pair(
    conn: &Connection,
    posts: &[Keys],
    mut partners: Vec<Option<(Shelf, u32)>>,
    mut free: Vec<(Shelf, RoaringBitmap)>,
    strengths: usize,
) -> Result<Vec<Option<(Shelf, u32)>>> {
    for strength in 0..strengths {
        for (shelf, free) in &mut free {
            for (keys, partner) in posts.iter().zip(&mut partners) {
                if let (Some(key), None) = (keys.0[strength], &partner)
                    && let Some(seq) = imports::with_key(conn, shelf.feed, key, free)?
                    && (strength < Keys::DATED || !recurs(conn, posts, shelf.feed, key)?)
                {
                    free.remove(seq);
                    *partner = Some((*shelf, seq));
                }
            }
        }
    }
    Ok(partners)
}

/// Whether an undated key is that of a recurring notice, whose posts only their dates tell apart.
fn recurs(conn: &Connection, posts: &[Keys], feed: FeedId, key: i64) -> Result<bool> {
    let alike = posts.iter().filter(|keys| keys.0.contains(&Some(key)));
    Ok(alike.count() > 1 || imports::is_shared(conn, feed, key)?)
}

/// The text of a post's `copy`, if that has words which the post lacks.
pub fn text_to_keep(copy: Text, post: &Text) -> Option<SavedText> {
    let words = |text: &Text| {
        let html = text.content.as_deref().unwrap_or_default();
        String::from_iter(letters(&spaced_text(html)))
    };
    (!words(post).contains(&words(&copy))).then(|| SavedText {
        content: copy.content.as_deref().unwrap_or_default().to_owned(),
        title: copy.title,
    })
}
