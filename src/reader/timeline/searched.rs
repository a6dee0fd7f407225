//! A page of a search, in any order. Texts are read only as far as the page needs.

use super::Position;
use crate::{
    error::Result,
    reader::{
        posts::Post,
        query::Query,
        search::{Candidates, Effort},
        selection::Matched,
    },
    store::Connection,
};

const LARGEST_BATCH: usize = 4096;

/// `in_order` gives some number of posts that follow a position.
pub fn posts<'a>(
    conn: &Connection,
    query: &Query,
    scope: &[Matched<'a>],
    mut after: Option<Position>,
    count: usize,
    in_order: impl Fn(&[Matched<'a>], Option<Position>, usize) -> Result<Vec<(Position, Post<'a>)>>,
) -> Result<Vec<(Position, Post<'a>)>> {
    let mut candidates = Candidates::find(conn, query, scope, Effort::Page)?;
    let (mut found, mut batch, mut tried) = (Vec::new(), count, 0);
    loop {
        let next = in_order(&candidates.matches, after, batch)?;
        let is_last = next.len() < batch;
        for (position, post) in next {
            after = Some(position);
            if candidates.confirm(conn, query, &post)? {
                found.push((position, post));
                if found.len() == count {
                    return Ok(found);
                }
            }
        }
        if is_last {
            return Ok(found);
        }
        tried += batch;
        // What looked common is not: the index can rule out more.
        if candidates.hasty && tried > 8 * found.len() + 64 {
            candidates = Candidates::find(conn, query, scope, Effort::Full)?;
        }
        let needed = (count - found.len()) * tried / found.len().max(1);
        batch = (needed + 8).min(2 * tried).min(LARGEST_BATCH);
    }
}
