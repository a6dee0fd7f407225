//! Where a query's words stand in a post.

use std::{collections::BTreeSet, ops::Range};

use roarfeed_worker::document::plain_text;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Condition, Query,
    term::{Field, Term},
    words::fold_with_origins,
};
use crate::store::texts::Text;

/// How many characters a snippet shows before the first match, and from it on.
const LEAD: usize = 40;
const TAIL: usize = 160;
const MAX_SPELLINGS: usize = 100;

/// All plain text.
#[derive(Serialize, ToSchema)]
pub struct Highlights {
    title: Vec<Segment>,
    author: Vec<Segment>,
    /// The body around its first match, or its start.
    snippet: Vec<Segment>,
    /// The body's matches, as it spells them.
    in_content: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Segment {
    text: String,
    r#match: bool,
}

impl Highlights {
    /// `text` must have its content.
    pub fn new(query: &Query, text: &Text) -> Self {
        let terms = Vec::from_iter(
            query
                .wanted()
                .into_iter()
                .filter_map(|wanted| match wanted {
                    Condition::Text(number) => Some(&query.terms[*number]),
                    _ => None,
                }),
        );
        let whole = |text: &str, field| segments(text, 0..text.len(), &find(&terms, field, text));
        let body = plain_text(text.content.as_deref().unwrap_or_default());
        let found = find(&terms, Field::Any, &body);
        let spellings = BTreeSet::from_iter(found.iter().map(|range| &body[range.clone()]));
        Self {
            title: whole(&text.title, Field::Title),
            author: whole(text.author.as_deref().unwrap_or_default(), Field::Author),
            snippet: snippet(&body, &found),
            in_content: spellings
                .into_iter()
                .take(MAX_SPELLINGS)
                .map(str::to_owned)
                .collect(),
        }
    }
}

/// The bytes of `text` that match, ascending and apart.
fn find(terms: &[&Term], field: Field, text: &str) -> Vec<Range<usize>> {
    let (folded, origins) = fold_with_origins(text);
    let mut found = Vec::new();
    for term in terms
        .iter()
        .filter(|term| [Field::Any, field].contains(&term.field))
    {
        let mut from = 0;
        while let Some(offset) = folded[from..].find(&term.needle) {
            let start = from + offset;
            let known_end = start + term.needle.trim_end().len();
            // The space that ends one match may start the next.
            from = known_end + folded[known_end..].find(' ').unwrap_or_default();
            found.push(origins[start + 1]..origins[from]);
        }
    }
    found.sort_unstable_by_key(|range| range.start);
    found.retain(|range| !range.is_empty());
    found.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    found
}

fn snippet(body: &str, found: &[Range<usize>]) -> Vec<Segment> {
    let first = found.first().map_or(0, |range| range.start);
    // Cut at a space, where the script has one.
    let start = body[..first]
        .char_indices()
        .nth_back(LEAD)
        .map_or(0, |(at, _)| {
            body[at..first].find(' ').map_or(at, |space| at + space + 1)
        });
    let end = body[first..]
        .char_indices()
        .nth(TAIL)
        .map_or(body.len(), |(at, _)| {
            let space = body[first..first + at].rfind(' ');
            first + space.filter(|space| at - space < LEAD).unwrap_or(at)
        });
    let cut = |is_cut: bool| {
        is_cut.then(|| Segment {
            text: "…".into(),
            r#match: false,
        })
    };
    let shown = segments(body, start..end, found);
    cut(start > 0)
        .into_iter()
        .chain(shown)
        .chain(cut(end < body.len()))
        .collect()
}

/// No match starts before `shown` does.
fn segments(text: &str, shown: Range<usize>, found: &[Range<usize>]) -> Vec<Segment> {
    let edges = found
        .iter()
        .flat_map(|range| [(range.start, false), (range.end, true)]);
    let (mut segments, mut start) = (Vec::new(), shown.start);
    for (end, is_match) in edges.chain([(shown.end, false)]) {
        let end = end.min(shown.end);
        if start < end {
            segments.push(Segment {
                text: text[start..end].to_owned(),
                r#match: is_match,
            });
            start = end;
        }
    }
    segments
}
