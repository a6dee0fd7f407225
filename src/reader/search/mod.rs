//! Finding the posts that match a query: by the index where it can tell, and else by their texts.

pub mod indexer;
pub mod saved;
pub mod tallies;

use std::{borrow::Cow, collections::HashMap, ops::ControlFlow};

use roaring::RoaringBitmap;

use super::{
    library::Subscription,
    posts::Post,
    query::{
        Condition, Doubt, Query,
        term::{Folded, Term},
    },
    selection::Matched,
};
use crate::{
    error::Result,
    ids::SubscriptionId,
    store::{
        Connection,
        index::{self, Blocks},
        posts::{self, PostRow},
        texts,
    },
    time::Timestamp,
};

/// After this many hits, a word counts as common if most lay within `NEAR` seqs of the one before.
const SAMPLE: u32 = 1024;
const NEAR: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// Leaves common words to the texts: a page's worth of those is soon read, however many posts
    /// the index would list.
    Page,
    Full,
}

/// The posts that may match a query.
pub struct Candidates<'a> {
    pub matches: Vec<Matched<'a>>,
    /// Whether `Effort::Full` could leave fewer.
    pub hasty: bool,
    /// Those whose texts must decide.
    doubtful: HashMap<SubscriptionId, RoaringBitmap>,
}

/// Exactly those of `scope` that match.
pub fn matches<'a>(
    conn: &Connection,
    query: &Query,
    scope: &[Matched<'a>],
) -> Result<Vec<Matched<'a>>> {
    let Candidates {
        mut matches,
        doubtful,
        ..
    } = Candidates::find(conn, query, scope, Effort::Full)?;
    for Matched { subscription, seqs } in &mut matches {
        let Some(doubtful) = doubtful.get(&subscription.id) else {
            continue;
        };
        for row in posts::with_seqs(conn, subscription.feed.id, doubtful)? {
            if !read_and_match(conn, query, subscription, &row)? {
                seqs.to_mut().remove(row.seq);
            }
        }
    }
    matches.retain(|matched| !matched.seqs.is_empty());
    Ok(matches)
}

impl<'a> Candidates<'a> {
    pub fn find(
        conn: &Connection,
        query: &Query,
        scope: &[Matched<'a>],
        effort: Effort,
    ) -> Result<Self> {
        let blocks = Blocks::of(
            scope
                .iter()
                .map(|each| (each.subscription.feed.id, &*each.seqs)),
        );
        let terms = query.terms.iter();
        let hits: Vec<_> = terms
            .map(|term| look_up(conn, term, &blocks, scope.len(), effort))
            .collect::<Result<_>>()?;
        let suffice = Vec::from_iter(query.terms.iter().map(Term::keys_suffice));
        let (queue, nothing) = (index::queue(conn)?, RoaringBitmap::new());
        let mut candidates = Self {
            matches: Vec::new(),
            hasty: hits.iter().any(Option::is_none),
            doubtful: HashMap::new(),
        };
        let index_decides = !candidates.hasty && !suffice.contains(&false);

        for (
            nth,
            &Matched {
                subscription,
                ref seqs,
            },
        ) in scope.iter().enumerate()
        {
            let unindexed = queue.get(&subscription.feed.id).unwrap_or(&nothing);
            let meeting = |condition: &Condition, posts: &RoaringBitmap, doubt| {
                let with_term = |number: usize| match (&hits[number], doubt) {
                    (None, Doubt::Include) => posts.clone(),
                    (Some(hits), Doubt::Include) => (&hits[nth] & posts) | (unindexed & posts),
                    (Some(hits), Doubt::Exclude) if suffice[number] => {
                        (&hits[nth] & posts) - unindexed
                    }
                    (_, Doubt::Exclude) => RoaringBitmap::new(),
                };
                let since = |time| {
                    Ok(posts::published_since(
                        conn,
                        &subscription.feed,
                        posts,
                        time,
                    )?)
                };
                meeting(condition, subscription, posts, with_term, since)
            };
            let possible = query.select(seqs, Doubt::Include, meeting)?;
            if possible.is_empty() {
                continue;
            }
            if !(index_decides && unindexed.is_empty()) {
                let certain = query.select(&possible, Doubt::Exclude, meeting)?;
                candidates
                    .doubtful
                    .insert(subscription.id, &possible - certain);
            }
            candidates.matches.push(Matched {
                subscription,
                seqs: Cow::Owned(possible),
            });
        }
        Ok(candidates)
    }

    /// Whether one of the candidates does match.
    pub fn confirm(&self, conn: &Connection, query: &Query, post: &Post) -> Result<bool> {
        let doubtful = self.doubtful.get(&post.subscription.id);
        Ok(!doubtful.is_some_and(|seqs| seqs.contains(post.row.seq))
            || read_and_match(conn, query, post.subscription, &post.row)?)
    }
}

/// The posts that have the term's keys, for each of the `feeds`. `None` if that is left unknown.
fn look_up(
    conn: &Connection,
    term: &Term,
    blocks: &Blocks,
    feeds: usize,
    effort: Effort,
) -> Result<Option<Vec<RoaringBitmap>>> {
    if effort == Effort::Page && term.is_vague() {
        return Ok(None);
    }
    let mut hits = vec![RoaringBitmap::new(); feeds];
    let (mut count, mut near, mut previous) = (0, 0, None);
    let scan = index::scan(conn, &term.keys(), blocks, |nth, seq| {
        hits[nth].insert(seq);
        count += 1;
        let before = previous.replace((nth, seq));
        near += u32::from(before.is_some_and(|(feed, last)| feed == nth && seq - last <= NEAR));
        if effort == Effort::Page && count == SAMPLE && near > SAMPLE / 2 {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    })?;
    Ok(scan.is_continue().then_some(hits))
}

pub(super) fn read_and_match(
    conn: &Connection,
    query: &Query,
    subscription: &Subscription,
    row: &PostRow,
) -> Result<bool> {
    let text = Folded::new(&texts::whole(conn, row.id)?);
    let post = RoaringBitmap::from([row.seq]);
    let only_if = |holds: bool| RoaringBitmap::from_iter(holds.then_some(row.seq));
    let found = query.select(&post, Doubt::Include, |condition, post, _| {
        let with_term = |number: usize| only_if(query.terms[number].is_in(&text));
        let since = |time| Ok(only_if(row.published >= time));
        meeting(condition, subscription, post, with_term, since)
    })?;
    Ok(!found.is_empty())
}

/// Those of a subscription's `posts` that meet a condition.
fn meeting(
    condition: &Condition,
    subscription: &Subscription,
    posts: &RoaringBitmap,
    with_term: impl FnOnce(usize) -> RoaringBitmap,
    since: impl FnOnce(Timestamp) -> Result<RoaringBitmap>,
) -> Result<RoaringBitmap> {
    Ok(match condition {
        Condition::Text(number) => with_term(*number),
        Condition::Since(time) => since(*time)?,
        Condition::From(source) => source.select(subscription.id, || subscription.title(), posts),
        Condition::Unread => posts & &subscription.unread,
        Condition::Starred => posts & subscription.starred(),
        Condition::Labelled(labels) => {
            let labelled = labels
                .iter()
                .filter_map(|label| subscription.labelled().get(label));
            labelled.fold(RoaringBitmap::new(), |found, seqs| found | (seqs & posts))
        }
    })
}
