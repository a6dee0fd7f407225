//! A page from which a search or folding leaves posts out. Texts are read only as far as it needs.

use super::{Found, InOrder, Position, view::View};
use crate::{
    error::Result,
    reader::{
        posts::Post,
        search::{Candidates, Effort},
    },
    store::Connection,
};

const LARGEST_BATCH: usize = 4096;

pub fn posts<'a>(
    conn: &Connection,
    view: &View<'a>,
    mut after: Option<Position>,
    count: usize,
    in_order: &InOrder<'_, 'a>,
    mut shown: impl FnMut(&Post<'a>) -> Result<bool>,
) -> Result<Found<'a>> {
    let find =
        |query, effort| Candidates::find(conn, query, &view.scope, effort).map(|it| (query, it));
    let search = view.query.as_ref().map(|query| find(query, Effort::Page));
    let mut search = search.transpose()?;
    // A few to spare cost less than a second batch.
    let (mut found, mut batch, mut tried) = (Vec::new(), count + count / 8, 0);
    loop {
        let matches = search.as_ref().map_or(&view.scope, |(_, it)| &it.matches);
        let next = in_order(matches, after, batch)?;
        let is_last = next.len() < batch;
        for (position, post) in next {
            after = Some(position);
            let confirmed = match &search {
                Some((query, candidates)) => candidates.confirm(conn, query, &post)?,
                None => true,
            };
            if confirmed && shown(&post)? {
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
        if let Some((query, candidates)) = &search
            && candidates.hasty
            && tried > 8 * found.len() + 64
        {
            search = Some(find(*query, Effort::Full)?);
        }
        let needed = (count - found.len()) * tried / found.len().max(1);
        batch = (needed + 8).min(2 * tried).min(LARGEST_BATCH);
    }
}
