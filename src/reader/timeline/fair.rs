//! Fair order: rounds in which each subscription gives its next post, the one that published last
//! going first. Turns are counted as of the first page, so arrivals and marks shift nothing.

use std::{ops::ControlFlow, ptr};

use super::{
    Found, Position, Request, by_date::Source, cursor::Moment, rewind::rewind, view::View,
};
use crate::{
    error::Result,
    ids::PostId,
    reader::{
        posts::Post,
        search::{Candidates, Effort},
        selection::Matched,
    },
    store::{
        Connection,
        feeds::Feed,
        posts::{self, Direction},
    },
    time::Timestamp,
};

/// Positions are a round and a seat's place.
pub fn posts<'a>(
    conn: &Connection,
    view: &View<'a>,
    request: &Request,
    start: Moment,
    after: Option<Position>,
    count: usize,
    mut shown: impl FnMut(&Post<'a>) -> Result<bool>,
) -> Result<Found<'a>> {
    let library = rewind(conn, view.library, start)?;
    let mut then = View::new(&library, request.selection, request.status)?;
    then.scope
        .retain(|it| view.part(it.subscription.id).is_some());
    let search = |query| {
        Ok((
            query,
            Candidates::find(conn, query, &then.scope, Effort::Full)?,
        ))
    };
    let search: Result<_> = then.query.as_ref().map(search).transpose();
    let search = search?;
    let matches = search.as_ref().map_or(&then.scope, |(_, it)| &it.matches);
    let confirm = |post: &Post| match &search {
        Some((query, candidates)) => candidates.confirm(conn, query, post),
        None => Ok(true),
    };

    let [round, time, id] = after.unwrap_or([0, i64::MIN, 0]);
    let mut round = round.clamp(0, u32::MAX.into());
    let batch = round as usize + count.div_ceil(matches.len().max(1)) + 1;
    let seats = matches
        .iter()
        .map(|it| Seat::new(conn, it, start.up_to, batch));
    let mut seats = seats.collect::<Result<Vec<_>>>()?;
    seats.sort_by_cached_key(|seat| seat.place);
    let mut next = seats.partition_point(|seat| seat.place <= (time, id));

    let mut found = Vec::with_capacity(count);
    while !seats.is_empty() {
        for seat in &mut seats[next..] {
            let Some(earlier) = seat.post_for(conn, round, confirm)? else {
                continue;
            };
            let subscription = view.library.subscription(earlier.subscription.id)?;
            let post = Post::new(subscription, earlier.row);
            let unchanged = ptr::eq(subscription, earlier.subscription);
            if (unchanged || view.has(conn, &post)?) && shown(&post)? {
                found.push(([round, seat.place.0, seat.place.1], post));
                if found.len() == count {
                    return Ok(found);
                }
            }
        }
        (round, next) = (round + 1, 0);
        seats.retain(|seat| seat.most > round);
    }
    Ok(found)
}

/// A subscription at the table.
struct Seat<'m, 'a> {
    place: (i64, i64),
    matched: &'m Matched<'a>,
    source: Source<'m, 'a>,
    /// How many rounds its posts have been counted for, and how many they can last.
    counted: i64,
    most: i64,
}

impl<'m, 'a> Seat<'m, 'a> {
    fn new(
        conn: &Connection,
        matched: &'m Matched<'a>,
        up_to: PostId,
        batch: usize,
    ) -> Result<Self> {
        let newest = newest(conn, &matched.subscription.feed, up_to)?;
        Ok(Self {
            place: (!newest.map_or(0, |time| time.0), matched.subscription.id.0),
            matched,
            source: Source::new(matched, Direction::Newest, (i64::MIN, i64::MIN), batch),
            counted: 0,
            most: matched.seqs.len() as i64,
        })
    }

    /// Rounds are asked for in order.
    fn post_for(
        &mut self,
        conn: &Connection,
        round: i64,
        confirm: impl Fn(&Post) -> Result<bool>,
    ) -> Result<Option<Post<'a>>> {
        while round < self.most
            && let Some(row) = self.source.pop(conn)?
        {
            let post = Post::new(self.matched.subscription, row);
            self.counted += i64::from(confirm(&post)?);
            if self.counted > round {
                return Ok(Some(post));
            }
        }
        self.most = 0;
        Ok(None)
    }
}

/// The time of the feed's newest post when the id `up_to` was the last.
fn newest(conn: &Connection, feed: &Feed, up_to: PostId) -> Result<Option<Timestamp>> {
    if feed.last_id <= up_to {
        return Ok(feed.newest);
    }
    let top = (Timestamp(i64::MAX), PostId(0));
    let scan = posts::scan(conn, feed.id, Direction::Newest, top, |row| {
        match row.id <= up_to {
            true => ControlFlow::Break(row.published),
            false => ControlFlow::Continue(()),
        }
    });
    Ok(scan?.break_value())
}
