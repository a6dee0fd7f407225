//! Running rules on a poll's new posts. They are matched before the write lock is taken, and acted
//! on in the transaction that stores the posts, so that nobody sees a post before their rules have.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use foldhash::fast::RandomState;
use roaring::RoaringBitmap;

use crate::{
    cache::{self, Cache, Weight},
    error::Result,
    ids::{FeedId, SubscriptionId, UserId},
    reader::{
        library::{Library, Subscription},
        query::{
            Condition, Doubt, Query,
            term::{Folded, Term},
        },
    },
    store::{
        Connection, feeds,
        ingest::Prepared,
        rules::{self, Action},
        subscriptions,
    },
    time::Timestamp,
};

const CACHED_BYTES: u64 = 24 << 20;
/// What a rule or one of its terms takes, roughly.
const TERM_BYTES: usize = 128;

/// Users' rules, parsed.
pub struct Rulebooks(Cache<UserId, Arc<Rulebook>>);

struct Rulebook {
    tree_version: i64,
    rules: Vec<(Query, Action)>,
}

/// Posts that are about to be stored.
pub struct Incoming<'a> {
    pub feed: FeedId,
    /// The title that their document gives the feed.
    pub title: Option<&'a str>,
    pub posts: &'a [Prepared],
}

/// What is to be done for each user, as of a version of their tree.
#[derive(Default)]
pub struct Verdicts(HashMap<(UserId, i64), Option<Verdict>>);

struct Verdict {
    subscription: SubscriptionId,
    /// The posts are numbered from 0.
    actions: BTreeMap<Action, RoaringBitmap>,
}

impl Default for Rulebooks {
    fn default() -> Self {
        Self(cache::of_bytes(CACHED_BYTES))
    }
}

impl Rulebooks {
    /// Needs only a reading connection.
    pub fn judge(&self, conn: &Connection, incoming: &Incoming) -> Result<Verdicts> {
        if incoming.posts.is_empty() {
            return Ok(Verdicts::default());
        }
        let book = |(user, tree_version)| {
            let cached = self.0.get(&user);
            if let Some(book) = cached.filter(|book| book.tree_version == tree_version) {
                return Ok((user, book));
            }
            let book = Rulebook::load(conn, user)?;
            self.0.insert(user, book.clone());
            Ok((user, book))
        };
        let books = rules::owners(conn, incoming.feed)?.into_iter().map(book);
        incoming.judge(conn, &books.collect::<Result<Vec<_>>>()?)
    }
}

impl Verdicts {
    /// Acts on the posts, which have just been given `seqs`.
    pub fn carry_out(
        mut self,
        conn: &Connection,
        incoming: &Incoming,
        seqs: &RoaringBitmap,
        now: Timestamp,
    ) -> Result<()> {
        if seqs.is_empty() {
            return Ok(());
        }
        // Somebody may have subscribed, or changed a rule, since the posts were judged.
        let owners = rules::owners(conn, incoming.feed)?;
        let unjudged = owners.iter().filter(|owner| !self.0.contains_key(owner));
        let books = unjudged.map(|&(user, _)| Ok((user, Rulebook::load(conn, user)?)));
        let late = incoming.judge(conn, &books.collect::<Result<Vec<_>>>()?)?;
        self.0.extend(late.0);

        for owner @ (user, _) in owners {
            let Some(verdict) = self.0.remove(&owner).flatten() else {
                continue;
            };
            for (action, posts) in verdict.actions {
                let seqs = posts.iter().filter_map(|nth| seqs.select(nth)).collect();
                super::act(
                    conn,
                    user,
                    &action,
                    [(verdict.subscription, seqs)].into(),
                    now,
                )?;
            }
        }
        Ok(())
    }
}

impl Rulebook {
    fn load(conn: &Connection, user: UserId) -> Result<Arc<Self>> {
        let library = Library::load(conn, user)?;
        Ok(Arc::new(Self {
            tree_version: library.versions.tree,
            rules: super::working(conn, &library)?,
        }))
    }
}

impl Incoming<'_> {
    fn judge(&self, conn: &Connection, books: &[(UserId, Arc<Rulebook>)]) -> Result<Verdicts> {
        let mut verdicts = Verdicts::default();
        if books.is_empty() {
            return Ok(verdicts);
        }
        let queries = books.iter().flat_map(|(_, book)| &book.rules);
        let texts = Texts::new(self.posts, queries.flat_map(|(query, _)| &query.terms))?;
        let all = RoaringBitmap::from_iter(0..self.posts.len() as u32);
        let now = Timestamp::now();

        for (user, book) in books {
            let verdict = verdicts.0.entry((*user, book.tree_version)).or_default();
            let Some(row) =
                subscriptions::to_feed(conn, *user, self.feed)?.filter(|row| row.active)
            else {
                continue;
            };
            let subscription = row.id;
            let title = match row.title.as_deref().or(self.title) {
                Some(title) => title.to_owned(),
                None => {
                    let feed = Arc::new(feeds::get(conn, self.feed)?);
                    Subscription::new(row, feed, Default::default(), &[]).title()
                }
            };
            let mut actions = BTreeMap::<_, RoaringBitmap>::new();
            for (query, action) in &book.rules {
                let matched = query.select(&all, Doubt::Include, |condition, posts, _| {
                    Ok(match condition {
                        Condition::Text(number) => texts.with(&query.terms[*number], posts),
                        Condition::From(source) => {
                            source.select(subscription, || title.clone(), posts)
                        }
                        Condition::Since(time) => {
                            let is_late =
                                |&nth: &u32| self.posts[nth as usize].published(now) >= *time;
                            posts.iter().filter(is_late).collect()
                        }
                        Condition::Unread => posts.clone(),
                        Condition::Starred | Condition::Labelled(_) => RoaringBitmap::new(),
                    })
                })?;
                if !matched.is_empty() {
                    *actions.entry(action.clone()).or_default() |= matched;
                }
            }
            *verdict = Some(Verdict {
                subscription,
                actions,
            });
        }
        Ok(verdicts)
    }
}

/// The posts' texts, gone through once for the words of all rules together.
struct Texts<'a> {
    folded: Vec<Folded>,
    with_clue: HashMap<&'a str, RoaringBitmap, RandomState>,
}

impl<'a> Texts<'a> {
    fn new(posts: &[Prepared], terms: impl Iterator<Item = &'a Term>) -> Result<Self> {
        let clues = terms.filter_map(Term::clue);
        let mut texts = Self {
            folded: Vec::with_capacity(posts.len()),
            with_clue: clues.map(|clue| (clue, RoaringBitmap::new())).collect(),
        };
        for (nth, post) in (0..).zip(posts) {
            let folded = Folded::new(&post.text()?);
            for word in folded.words() {
                if let Some(posts) = texts.with_clue.get_mut(word) {
                    posts.insert(nth);
                }
            }
            texts.folded.push(folded);
        }
        Ok(texts)
    }

    fn with(&self, term: &Term, among: &RoaringBitmap) -> RoaringBitmap {
        let likely = term.clue().map_or(among, |clue| &self.with_clue[clue]);
        let matches = |&nth: &u32| among.contains(nth) && term.is_in(&self.folded[nth as usize]);
        likely.iter().filter(matches).collect()
    }
}

impl Weight for Rulebook {
    fn bytes(&self) -> usize {
        let terms = self.rules.iter().map(|(query, _)| 1 + query.terms.len());
        TERM_BYTES * terms.sum::<usize>()
    }
}
