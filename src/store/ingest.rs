//! Adding and editing a feed's posts.

use std::{io, mem};

use roarfeed_worker::document::{self, Document, Identity, Item, Post, Recognised};
use roaring::RoaringBitmap;
use rusqlite::{Connection, Result, types::FromSqlError};
use url::Url;

use super::{
    arrivals, feeds, index,
    sql::{Sql, blob},
    stories,
    texts::{self, Text},
};
use crate::{
    ids::{FeedId, PostId},
    time::Timestamp,
};

/// An item with all the costly work done, ready for a short transaction.
pub struct Prepared {
    identity: Identity,
    /// Without its content and excerpt.
    post: Post,
    excerpt: Option<String>,
    enclosures: Option<String>,
    body: Vec<u8>,
}

impl Prepared {
    pub fn new(item: &Item) -> io::Result<Self> {
        let mut post = item.clean();
        let is_long = post.content.len() > texts::SHORT_BODY_BYTES;
        let excerpt = is_long.then_some(mem::take(&mut post.excerpt));
        let mut body = texts::compress(&mem::take(&mut post.content))?;
        body.shrink_to_fit();
        let enclosures = Some(&post.enclosures).filter(|list| !list.is_empty());
        Ok(Self {
            identity: item.identity(),
            enclosures: enclosures.map(serde_json::to_string).transpose()?,
            post,
            excerpt,
            body,
        })
    }

    pub fn bytes(&self) -> usize {
        self.body.len()
    }

    /// The time that it gets if it arrives `now`.
    pub fn published(&self, now: Timestamp) -> Timestamp {
        self.post.published.map_or(now, Timestamp).min(now)
    }

    /// As it will be read back.
    pub fn text(&self) -> Result<Text> {
        let post = self.post.clone();
        Ok(Text {
            title: post.title,
            url: post.url,
            author: post.author,
            excerpt: self.excerpt.clone(),
            thumbnail: post.thumbnail,
            enclosures: post.enclosures,
            content: Some(texts::decompress(&self.body)?.into()),
        })
    }

    fn write_text(&self, conn: &Connection, sql: &str, id: PostId) -> Result<usize> {
        let Post {
            title,
            url,
            author,
            thumbnail,
            ..
        } = &self.post;
        let (excerpt, enclosures, body) = (&self.excerpt, &self.enclosures, &self.body);
        conn.run(
            sql,
            (id, title, url, author, excerpt, thumbnail, enclosures, body),
        )
    }

    fn note_story(
        &self,
        conn: &Connection,
        post: (FeedId, u32),
        published: Timestamp,
    ) -> Result<()> {
        let Post { title, url, .. } = &self.post;
        stories::note(conn, post, title, url.as_deref(), published)
    }
}

pub fn revision(conn: &Connection, feed: FeedId) -> Result<i64> {
    conn.value("SELECT revision FROM feeds WHERE id = ?1", [feed])
}

/// When the stored document was asked for, in Unix milliseconds.
pub fn requested_ms(conn: &Connection, feed: FeedId) -> Result<i64> {
    conn.value("SELECT requested_ms FROM feeds WHERE id = ?1", [feed])
}

pub fn recognise(conn: &Connection, feed: FeedId, items: &[Item]) -> Result<Vec<Recognised>> {
    let sql = "SELECT seq, identity FROM post_identities WHERE feed_id = ?1";
    let mut statement = conn.prepare_cached(sql)?;
    let known = statement.query_map([feed], |row| {
        let identity = Identity::from_bytes(row.get_ref(1)?.as_blob()?);
        Ok((row.get(0)?, identity.ok_or(FromSqlError::InvalidType)?))
    })?;
    let mut failure = Ok(());
    let known = known.map_while(|row| row.map_err(|error| failure = Err(error)).ok());
    let recognised = document::recognise(items, known);
    failure.map(|()| recognised)
}

pub fn set_identity(conn: &Connection, feed: FeedId, seq: u32, identity: Identity) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO post_identities VALUES (?1, ?2, ?3)";
    conn.run(sql, (feed, seq, identity.to_bytes())).map(drop)
}

/// Gives the posts the next seqs and ids, in order. Returns the seqs.
pub fn add(
    conn: &Connection,
    feed: FeedId,
    posts: &[Prepared],
    now: Timestamp,
) -> Result<RoaringBitmap> {
    if posts.is_empty() {
        return Ok(RoaringBitmap::new());
    }
    let before = feeds::get(conn, feed)?;
    let next_seq = before.next_seq + posts.len() as u32;
    let seqs: RoaringBitmap = (before.next_seq..next_seq).collect();
    let first_id = arrivals::reserve(conn, feed, None, &seqs, now)?;
    let published = |new: &Prepared| new.published(now);

    let mut id = first_id;
    for (offset, (seq, new)) in (0..).zip(seqs.iter().zip(posts)) {
        id = PostId(first_id.0 + offset);
        let row = "INSERT INTO posts (feed_id, seq, id, published) VALUES (?1, ?2, ?3, ?4)";
        conn.run(row, (feed, seq, id, published(new)))?;
        let text =
            "INSERT INTO post_texts (id, title, url, author, excerpt, thumbnail, enclosures, body)
                    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)";
        new.write_text(conn, text, id)?;
        set_identity(conn, feed, seq, new.identity)?;
        new.note_story(conn, (feed, seq), published(new))?;
    }

    let times = || {
        posts
            .iter()
            .map(published)
            .chain(before.oldest)
            .chain(before.newest)
    };
    let sql = "UPDATE feeds SET next_seq = ?2, live = ?3, last_id = ?4, oldest = ?5, newest = ?6,
                   revision = revision + 1
               WHERE id = ?1";
    let live = blob(&(&before.live | &seqs));
    conn.run(
        sql,
        (feed, next_seq, live, id, times().min(), times().max()),
    )?;
    index::enqueue(conn, feed, &seqs)?;
    Ok(seqs)
}

/// Replaces a post's text, unless it is pruned or would come out the same. Its time stays.
pub fn edit(conn: &Connection, feed: FeedId, seq: u32, edited: &Prepared) -> Result<()> {
    set_identity(conn, feed, seq, edited.identity)?;
    let find = "SELECT id, published FROM posts WHERE feed_id = ?1 AND seq = ?2";
    let replace = "UPDATE post_texts SET revision = revision + 1,
            (title, url, author, excerpt, thumbnail, enclosures, body) = (?2, ?3, ?4, ?5, ?6, ?7, ?8)
        WHERE id = ?1 AND (title, url, author, excerpt, thumbnail, enclosures, body)
            IS NOT (?2, ?3, ?4, ?5, ?6, ?7, ?8)";
    if let Some((id, published)) = conn.first(find, (feed, seq), |row| row.try_into())?
        && edited.write_text(conn, replace, id)? > 0
    {
        conn.run(
            "UPDATE feeds SET revision = revision + 1 WHERE id = ?1",
            [feed],
        )?;
        index::enqueue(conn, feed, &[seq].into())?;
        edited.note_story(conn, (feed, seq), published)?;
    }
    Ok(())
}

/// Stores what a document says besides its posts. Until the poll is recorded, the feed has no
/// validators, so that a crash between chunks cannot pass for "unchanged".
pub fn describe(
    conn: &Connection,
    feed: FeedId,
    document: &Document,
    listed: &RoaringBitmap,
    requested_ms: i64,
) -> Result<()> {
    let sql = "UPDATE feeds SET title = coalesce(?2, title), site_url = coalesce(?3, site_url),
                   icon_url = ?4, ttl = ?5, listed = ?6, requested_ms = ?7,
                   etag = NULL, last_modified = NULL, body_hash = NULL
               WHERE id = ?1";
    let site = document.site_url.as_ref().map(Url::as_str);
    let icon = document.icon_url.as_ref().map(Url::as_str);
    let ttl = document
        .ttl
        .map(|ttl| u32::try_from(ttl.as_secs()).unwrap_or(u32::MAX));
    conn.run(
        sql,
        (
            feed,
            &document.title,
            site,
            icon,
            ttl,
            blob(listed),
            requested_ms,
        ),
    )
    .map(drop)
}
