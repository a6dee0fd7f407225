//! Pages of a selection's posts, in some order.

mod by_date;
mod cursor;
pub mod dates;
mod recent;
mod searched;
mod shuffle;

use serde::Deserialize;
use utoipa::ToSchema;

use self::{cursor::Cursor, dates::Dates};
use super::{
    library::Library,
    posts::Post,
    selection::{Matched, Selection, Status},
};
use crate::{
    error::Result,
    ids::PostId,
    store::{Connection, posts::Direction},
    time::Timestamp,
};

/// `recent` lists the posts read one by one in the last 30 days, the last read first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    #[default]
    Newest,
    Oldest,
    Random,
    Recent,
}

pub struct Request<'a> {
    pub selection: &'a Selection,
    pub status: Status,
    pub order: Order,
    pub seed: u64,
    pub limit: usize,
    pub cursor: Option<&'a str>,
    pub now: Timestamp,
    pub dates: &'a Dates,
}

pub struct Page<'a> {
    pub posts: Vec<Post<'a>>,
    pub next: Option<String>,
    /// The highest id at the time of the first page.
    pub up_to: PostId,
}

/// Where a post stands in an order, in that order's own terms.
type Position = [i64; 3];

pub fn page<'a>(conn: &Connection, library: &'a Library, request: &Request) -> Result<Page<'a>> {
    let order = request.order;
    let cursor = request
        .cursor
        .map(|text| Cursor::parse(text, order))
        .transpose()?;
    let up_to = cursor.map_or(library.versions.last_id, |cursor| cursor.up_to);
    let after = cursor.map(|cursor| cursor.after);
    let query = request.selection.query(library)?;
    let scope = request
        .selection
        .scope(library, request.status, query.as_ref())?;

    let by_date = |matches: &[Matched<'a>], direction, after, count| {
        let next = match query {
            Some(_) => request.dates.next(conn, matches, direction, after, count)?,
            None => None,
        };
        by_date::posts(
            conn,
            next.as_deref().unwrap_or(matches),
            direction,
            after,
            count,
        )
    };
    let in_order = |matches: &[Matched<'a>], after, count| match order {
        Order::Newest => by_date(matches, Direction::Newest, after, count),
        Order::Oldest => by_date(matches, Direction::Oldest, after, count),
        Order::Random => shuffle::posts(conn, library, matches, request.seed, up_to, after, count),
        Order::Recent => recent::posts(conn, library.user, matches, after, count, request.now),
    };
    // One more than is asked for shows whether there is a next page.
    let count = request.limit + 1;
    let mut found = match &query {
        Some(query) => searched::posts(conn, query, &scope, after, count, in_order)?,
        None => in_order(&scope, after, count)?,
    };
    let more = found.len() == count;
    found.truncate(request.limit);
    let next = found.last().filter(|_| more);
    Ok(Page {
        next: next.map(|&(after, _)| {
            Cursor {
                order,
                up_to,
                after,
            }
            .to_string()
        }),
        posts: found.into_iter().map(|(_, post)| post).collect(),
        up_to,
    })
}
