//! Pages of a selection's posts, in some order.

mod by_date;
mod cursor;
pub mod dates;
mod fair;
mod recent;
mod rewind;
mod shuffle;
mod sifted;
mod view;

use std::collections::HashMap;

use serde::Deserialize;
use utoipa::ToSchema;

use self::{
    cursor::{Cursor, Moment},
    dates::Dates,
    view::View,
};
use super::{
    duplicates::{Known, Stories, Twin},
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

/// `fair` gives each subscription's newest post, then each one's second, and so on.
/// `recent` lists the posts read one by one in the last 30 days, the last read first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    #[default]
    Newest,
    Oldest,
    Random,
    Recent,
    Fair,
}

pub struct Request<'a> {
    pub selection: &'a Selection,
    pub status: Status,
    pub order: Order,
    pub seed: u64,
    /// Shows a story once, however many feeds have it.
    pub fold: Option<&'a Known>,
    pub limit: usize,
    pub cursor: Option<&'a str>,
    pub now: Timestamp,
    pub dates: &'a Dates,
}

pub struct Page<'a> {
    pub posts: Vec<Post<'a>>,
    /// By post, when folding.
    pub twins: HashMap<PostId, Vec<Twin<'a>>>,
    pub next: Option<String>,
    /// The highest id at the time of the first page.
    pub up_to: PostId,
}

/// Where a post stands in an order, in that order's own terms.
type Position = [i64; 3];
type Found<'a> = Vec<(Position, Post<'a>)>;
/// Gives some number of the posts that follow a position.
type InOrder<'f, 'a> = dyn Fn(&[Matched<'a>], Option<Position>, usize) -> Result<Found<'a>> + 'f;

pub fn page<'a>(conn: &Connection, library: &'a Library, request: &Request) -> Result<Page<'a>> {
    let order = request.order;
    let cursor = request
        .cursor
        .map(|text| Cursor::parse(text, order))
        .transpose()?;
    let now = Moment {
        up_to: library.versions.last_id,
        version: library.versions.user,
    };
    let start = cursor.map_or(now, |cursor| cursor.start);
    let after = cursor.map(|cursor| cursor.after);
    let view = View::new(library, request.selection, request.status)?;
    let mut stories = request.fold.map(|known| Stories::new(conn, library, known));

    // One more than is asked for shows whether there is a next page.
    let count = request.limit + 1;
    let mut found = posts(conn, &view, request, stories.as_mut(), start, after, count)?;
    let more = found.len() == count;
    found.truncate(request.limit);
    let next = found.last().filter(|_| more);
    let mut twins = HashMap::new();
    if let Some(stories) = &mut stories {
        for (_, post) in &found {
            twins.insert(post.id, stories.twins(post)?.to_vec());
        }
    }
    Ok(Page {
        next: next.map(|&(after, _)| {
            Cursor {
                order,
                start,
                after,
            }
            .to_string()
        }),
        posts: found.into_iter().map(|(_, post)| post).collect(),
        twins,
        up_to: start.up_to,
    })
}

fn posts<'a>(
    conn: &Connection,
    view: &View<'a>,
    request: &Request,
    stories: Option<&mut Stories<'_, 'a>>,
    start: Moment,
    after: Option<Position>,
    count: usize,
) -> Result<Found<'a>> {
    // What was read stays listed, whatever its twins.
    let mut stories = stories.filter(|_| request.order != Order::Recent);
    let is_plain = stories.is_none() && view.query.is_none();
    let shown = |post: &Post<'a>| match &mut stories {
        Some(stories) => Ok(!stories.is_folded(post, |twin| view.has(conn, twin))?),
        None => Ok(true),
    };
    let by_date = |matches: &[Matched<'a>], direction, after, count| {
        let next = match view.query {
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
    let (library, seed) = (view.library, request.seed);
    let in_order: &InOrder<'_, 'a> = match request.order {
        Order::Newest => &|matches, after, count| by_date(matches, Direction::Newest, after, count),
        Order::Oldest => &|matches, after, count| by_date(matches, Direction::Oldest, after, count),
        Order::Random => &|matches, after, count| {
            shuffle::posts(conn, library, matches, seed, start.up_to, after, count)
        },
        Order::Recent => &|matches, after, count| {
            recent::posts(conn, library.user, matches, after, count, request.now)
        },
        // A post's turn depends on the posts before it, so it cannot be sifted afterwards.
        Order::Fair => return fair::posts(conn, view, request, start, after, count, shown),
    };
    match is_plain {
        true => in_order(&view.scope, after, count),
        false => sifted::posts(conn, view, after, count, in_order, shown),
    }
}
