//! Which posts in a user's other feeds are like a post. If one is like another, the reverse holds.

use std::{collections::HashMap, ops::RangeInclusive, rc::Rc};

use roarfeed_worker::story;

use crate::{
    error::Result,
    ids::FeedId,
    reader::{
        library::{Library, Subscription},
        posts::Post,
    },
    store::{
        Connection,
        posts::{self, PostRow},
        stories::{self, Holder, Keys},
    },
    time::DAY,
};

const TITLE_SECONDS: i64 = 3 * DAY;
/// A key that one feed has more often than this is no edit or collision: its texts need not be read.
const MOST_IN_A_FEED: usize = 4;

/// A post, with its link and title as they are compared.
pub struct Telling<'a> {
    pub post: Post<'a>,
    pub url: Option<String>,
    link: Option<String>,
    title: Option<String>,
}

/// Posts, by their seqs.
type Holders<'a> = Rc<[(&'a Subscription, u32)]>;

pub struct Likeness<'c, 'a> {
    conn: &'c Connection,
    keys: Keys<'c>,
    /// In order of feed.
    followed: Vec<&'a Subscription>,
    holders: HashMap<RangeInclusive<i64>, Holders<'a>>,
    tellings: HashMap<(FeedId, u32), Rc<Telling<'a>>>,
}

impl<'c, 'a> Likeness<'c, 'a> {
    pub fn new(conn: &'c Connection, library: &'a Library) -> Result<Self> {
        let mut followed = Vec::from_iter(library.active());
        followed.sort_unstable_by_key(|subscription| subscription.feed.id);
        Ok(Self {
            conn,
            keys: Keys::open(conn)?,
            followed,
            holders: HashMap::new(),
            tellings: HashMap::new(),
        })
    }

    /// `row` saves a look-up.
    pub fn telling(
        &mut self,
        subscription: &'a Subscription,
        seq: u32,
        row: Option<PostRow>,
    ) -> Result<Rc<Telling<'a>>> {
        let feed = subscription.feed.id;
        if let Some(known) = self.tellings.get(&(feed, seq)) {
            return Ok(known.clone());
        }
        let row = row.map_or_else(|| posts::get(self.conn, feed, seq), Ok)?;
        let (title, url) = stories::title_and_url(self.conn, row.id)?;
        let telling = Rc::new(Telling {
            post: Post::new(subscription, row),
            link: url.as_deref().and_then(story::link),
            title: story::title(&title),
            url,
        });
        self.tellings.insert((feed, seq), telling.clone());
        Ok(telling)
    }

    pub fn alike(&mut self, one: &Telling<'a>) -> Result<Vec<Rc<Telling<'a>>>> {
        let mut alike = Vec::new();
        if let Some(link) = &one.link {
            let key = stories::link_key(link);
            alike.extend(self.sharing(one, key..=key, |a, b| a.link == b.link)?);
        }
        if let Some(title) = &one.title {
            // Twice as far, to see whether a twin's own feed repeats the title.
            let key = |seconds| stories::title_key(title, one.post.row.published.plus(seconds));
            let keys = key(-2 * TITLE_SECONDS)..=key(2 * TITLE_SECONDS);
            alike.extend(self.sharing(one, keys, |a, b| {
                let apart = a.post.row.published.0.abs_diff(b.post.row.published.0);
                a.title == b.title && apart <= TITLE_SECONDS as u64
            })?);
        }
        Ok(alike)
    }

    /// A link or title that a feed repeats says nothing about that feed's posts.
    fn sharing(
        &mut self,
        one: &Telling<'a>,
        keys: RangeInclusive<i64>,
        share: impl Fn(&Telling, &Telling) -> bool,
    ) -> Result<Vec<Rc<Telling<'a>>>> {
        let holders = self.holders(keys)?;
        if holders
            .iter()
            .all(|(it, _)| it.id == one.post.subscription.id)
        {
            return Ok(Vec::new());
        }
        let mut alike = Vec::new();
        for of_feed in holders.chunk_by(|a, b| a.0.id == b.0.id) {
            let tellings = of_feed
                .iter()
                .map(|&(subscription, seq)| self.telling(subscription, seq, None));
            let tellings = tellings.collect::<Result<Vec<_>>>()?;
            let is_sole =
                |it: &Telling| tellings.iter().filter(|other| share(it, other)).count() == 1;
            alike.extend(
                tellings
                    .iter()
                    .filter(|it| share(one, it) && is_sole(it))
                    .cloned(),
            );
        }
        let Some(own) = alike.iter().position(|it| it.post.id == one.post.id) else {
            return Ok(Vec::new());
        };
        alike.remove(own);
        Ok(alike)
    }

    /// The user's posts that have one of the keys, each feed's together.
    fn holders(&mut self, keys: RangeInclusive<i64>) -> Result<Holders<'a>> {
        if let Some(known) = self.holders.get(&keys) {
            return Ok(known.clone());
        }
        let mut found = Vec::new();
        let together = |a: &Holder, b: &Holder| (a.key, a.feed) == (b.key, b.feed);
        for run in self.keys.holders(&keys)?.chunk_by(together) {
            if run.len() <= MOST_IN_A_FEED
                && let Ok(index) = self
                    .followed
                    .binary_search_by_key(&run[0].feed, |it| it.feed.id)
            {
                let subscription = self.followed[index];
                let live = run
                    .iter()
                    .filter(|it| subscription.feed.live.contains(it.seq));
                found.extend(live.map(|it| (subscription, it.seq)));
            }
        }
        found.sort_unstable_by_key(|(subscription, seq)| (subscription.id, *seq));
        found.dedup_by_key(|(subscription, seq)| (subscription.id, *seq));
        Ok(self.holders.entry(keys).or_insert(found.into()).clone())
    }
}
