//! What posts say. Bodies are stored compressed.

use std::{cell::RefCell, io};

use roarfeed_worker::document::{Enclosure, excerpt};
use rusqlite::{
    Connection, Result, Row,
    types::{FromSql, FromSqlError, FromSqlResult, ValueRef},
};
use zstd::bulk::{Compressor, Decompressor};

use super::sql::Sql;
use crate::{
    html::Html,
    ids::{PostId, SubscriptionId},
};

#[derive(Clone)]
pub struct Text {
    pub title: String,
    pub url: Option<String>,
    pub author: Option<String>,
    pub excerpt: Option<String>,
    pub thumbnail: Option<String>,
    pub enclosures: Vec<Enclosure>,
    pub content: Option<Html>,
}

/// Which to read of a text's excerpt and its content, which is most of the cost.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Detail {
    Excerpt,
    Content,
    Both,
}

/// A longer body has its excerpt stored beside it. A shorter one is soon read, and gives its own.
pub(super) const SHORT_BODY_BYTES: usize = 8 << 10;

// Making a context costs more than using it on one post.
thread_local! {
    static COMPRESSOR: RefCell<Compressor<'static>> =
        RefCell::new(Compressor::new(1).expect("1 is a compression level"));
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

pub fn compress(content: &str) -> io::Result<Vec<u8>> {
    COMPRESSOR.with_borrow_mut(|compressor| compressor.compress(content.as_bytes()))
}

pub fn decompress(frame: &[u8]) -> FromSqlResult<String> {
    Body::column_result(ValueRef::Blob(frame)).map(|body| body.0)
}

pub fn get(conn: &Connection, id: PostId, detail: Detail) -> Result<Text> {
    let sql = "SELECT title, url, author, excerpt, thumbnail, enclosures,
                      iif(?2 OR excerpt IS NULL, body, NULL)
               FROM post_texts WHERE id = ?1";
    let mut text = conn
        .prepare_cached(sql)?
        .query_row((id, detail != Detail::Excerpt), text)?;
    if detail != Detail::Content && text.excerpt.is_none() {
        text.excerpt = text.content.as_deref().map(excerpt);
    }
    text.content.take_if(|_| detail == Detail::Excerpt);
    Ok(text)
}

/// With its content.
pub fn whole(conn: &Connection, id: PostId) -> Result<Text> {
    get(conn, id, Detail::Content)
}

/// The title and body that were first starred or labelled, if the publisher has replaced them since.
pub fn saved(
    conn: &Connection,
    subscription: SubscriptionId,
    id: PostId,
) -> Result<Option<(String, String)>> {
    let sql = "SELECT title, body FROM saved_texts CROSS JOIN saves USING (text_id, revision)
               WHERE subscription_id = ?1 AND text_id = ?2 ORDER BY revision";
    conn.first(sql, (subscription, id), |row| {
        Ok((row.get(0)?, row.get::<_, Body>(1)?.0))
    })
}

/// Makes this the text that a subscription saved, unless it has one. The post must have its star
/// or label already. A revision below zero belongs to that subscription alone.
pub fn keep_copy(
    conn: &Connection,
    subscription: SubscriptionId,
    id: PostId,
    title: &str,
    content: &str,
) -> Result<()> {
    if saved(conn, subscription, id)?.is_some() {
        return Ok(());
    }
    let body =
        compress(content).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
    let sql = "INSERT OR REPLACE INTO saved_texts VALUES (?2, -?1, ?3, ?4)";
    conn.run(sql, (subscription, id, title, body))?;
    let sql = "UPDATE saves INDEXED BY saves_by_text SET revision = -?1
               WHERE text_id = ?2 AND subscription_id = ?1";
    conn.run(sql, (subscription, id)).map(drop)
}

fn text(row: &Row) -> Result<Text> {
    let (title, url, author, excerpt, thumbnail) = row.try_into()?;
    Ok(Text {
        title,
        url,
        author,
        excerpt,
        thumbnail,
        enclosures: row.get::<_, Enclosures>(5)?.0,
        content: row.get::<_, Option<Body>>(6)?.map(|body| body.0.into()),
    })
}

struct Body(String);

impl FromSql for Body {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let frame = value.as_blob()?;
        let size = zstd::zstd_safe::get_frame_content_size(frame)
            .ok()
            .flatten();
        let size = size.ok_or(FromSqlError::InvalidType)? as usize;
        let bytes = DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decompress(frame, size));
        let content = String::from_utf8(bytes.map_err(FromSqlError::other)?);
        content.map(Self).map_err(FromSqlError::other)
    }
}

struct Enclosures(Vec<Enclosure>);

impl FromSql for Enclosures {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let list = value
            .as_str_or_null()?
            .map_or(Ok(Vec::new()), serde_json::from_str);
        list.map(Self).map_err(FromSqlError::other)
    }
}
