//! The query language of searches and rules. `docs/search.md` describes it.

pub mod highlight;
mod lexer;
mod parser;
pub mod term;
mod words;

use roaring::RoaringBitmap;

pub use self::parser::MAX_CHARS;
use self::term::Term;
use super::library::Library;
use crate::{
    error::Result,
    ids::{LabelId, SubscriptionId},
    time::Timestamp,
};

/// A query, with its names of folders and labels looked up in one user's library.
#[derive(PartialEq)]
pub struct Query {
    root: Expression,
    /// Each once. `Condition::Text` counts into these.
    pub terms: Vec<Term>,
}

#[derive(PartialEq)]
enum Expression {
    Is(Condition),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

#[derive(PartialEq)]
pub enum Condition {
    Text(usize),
    From(Source),
    /// Published at this time or later.
    Since(Timestamp),
    Unread,
    Starred,
    /// With any of these, whose names differ only in case or accents.
    Labelled(Vec<LabelId>),
}

/// A condition that all posts of a subscription meet, or none.
#[derive(PartialEq)]
pub enum Source {
    Titled(Term),
    /// Ascending.
    Among(Vec<SubscriptionId>),
}

/// What to take a post for when only its text could tell whether it matches.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    Include,
    Exclude,
}

impl Query {
    pub fn parse(text: &str, library: &Library) -> Result<Self> {
        parser::parse(text, library)
    }

    /// Why a query that was stored no longer works.
    pub fn problem(text: &str, library: &Library) -> Option<String> {
        Self::parse(text, library)
            .err()
            .map(|fault| fault.to_string())
    }

    /// Those of `posts` that match. `meeting` gives those of some posts that meet one condition.
    pub fn select(
        &self,
        posts: &RoaringBitmap,
        doubt: Doubt,
        mut meeting: impl FnMut(&Condition, &RoaringBitmap, Doubt) -> Result<RoaringBitmap>,
    ) -> Result<RoaringBitmap> {
        self.root.select(posts, doubt, &mut meeting)
    }

    /// Whether it asks for starred or labelled posts, which outlive their subscription.
    pub fn wants_saved_posts(&self) -> bool {
        let saves = |wanted| matches!(wanted, &Condition::Starred | &Condition::Labelled(_));
        self.wanted().into_iter().any(saves)
    }

    /// The conditions that count for a post, rather than against it.
    fn wanted(&self) -> Vec<&Condition> {
        let (mut wanted, mut pending) = (Vec::new(), vec![(&self.root, true)]);
        while let Some((expression, positive)) = pending.pop() {
            match expression {
                Expression::Is(condition) => wanted.extend(positive.then_some(condition)),
                Expression::Not(inner) => pending.push((inner, !positive)),
                Expression::All(parts) | Expression::Any(parts) => {
                    pending.extend(parts.iter().map(|part| (part, positive)));
                }
            }
        }
        wanted
    }
}

impl Expression {
    fn select(
        &self,
        posts: &RoaringBitmap,
        doubt: Doubt,
        meeting: &mut impl FnMut(&Condition, &RoaringBitmap, Doubt) -> Result<RoaringBitmap>,
    ) -> Result<RoaringBitmap> {
        if posts.is_empty() {
            return Ok(RoaringBitmap::new());
        }
        match self {
            Self::Is(condition) => meeting(condition, posts, doubt),
            Self::Not(inner) => {
                let opposite = match doubt {
                    Doubt::Include => Doubt::Exclude,
                    Doubt::Exclude => Doubt::Include,
                };
                Ok(posts - inner.select(posts, opposite, meeting)?)
            }
            Self::All(parts) => parts.iter().try_fold(posts.clone(), |left, part| {
                part.select(&left, doubt, meeting)
            }),
            Self::Any(parts) => parts.iter().try_fold(RoaringBitmap::new(), |found, part| {
                Ok(found | part.select(posts, doubt, meeting)?)
            }),
        }
    }
}

impl Source {
    /// All of a subscription's `posts`, or none.
    pub fn select(
        &self,
        subscription: SubscriptionId,
        title: impl FnOnce() -> String,
        posts: &RoaringBitmap,
    ) -> RoaringBitmap {
        let holds = match self {
            Self::Titled(term) => words::fold(&title()).contains(&term.needle),
            Self::Among(subscriptions) => subscriptions.binary_search(&subscription).is_ok(),
        };
        if holds {
            posts.clone()
        } else {
            RoaringBitmap::new()
        }
    }
}
