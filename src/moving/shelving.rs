//! Finding each imported post its place. A post that its feed has is only marked; any other goes
//! into the user's archive of that feed.

use std::collections::{HashMap, HashSet};

use roarfeed_worker::document::Keys;
use roaring::RoaringBitmap;
use url::Url;

use super::{
    Summary,
    homes::Homes,
    marking::{Marks, read_older},
    parts::{Incoming, Origin},
    recognition,
    strays::Strays,
};
use crate::{
    error::{Error, Result},
    ids::{FeedId, SubscriptionId, UserId},
    store::{
        Connection, feeds,
        imports::{self, Note, Shelf},
        ingest, posts, subscriptions, texts, users,
    },
    time::Timestamp,
};

/// How many stored posts get their keys in one transaction.
const KEYED_AT_ONCE: usize = 1_000;

pub struct Shelving {
    user: UserId,
    homes: Homes,
    strays: Strays,
    /// The posts that this import has met, as two of its posts are never the same one.
    taken: HashMap<FeedId, RoaringBitmap>,
    /// When each subscription's newest imported post was published.
    newest: HashMap<SubscriptionId, Timestamp>,
}

impl Shelving {
    pub fn new(conn: &Connection, user: UserId) -> Result<Self> {
        Ok(Self {
            user,
            homes: Homes::new(user),
            strays: Strays::load(conn, user)?,
            taken: HashMap::new(),
            newest: HashMap::new(),
        })
    }

    /// For a subscription that the import has begun: until it ends, it decides what is unread.
    pub fn begin(conn: &Connection, shelf: Shelf) -> Result<()> {
        let note = Note {
            shelf,
            at: Timestamp::now(),
            met: Some(RoaringBitmap::new()),
            read_before: None,
        };
        Ok(imports::put_note(conn, &note)?)
    }

    /// The feed's posts that the other reader lacks, though it has later ones, are those that it
    /// threw away once they were read.
    pub fn finish(&self, conn: &Connection, subscription: SubscriptionId) -> Result<()> {
        let Some(mut note) = imports::note(conn, subscription)? else {
            return Ok(());
        };
        if let Some(met) = note.met.take() {
            note.read_before = self.newest.get(&subscription).copied();
            let unmet = feeds::live(conn, note.shelf.feed)? - met;
            read_older(conn, self.user, &note, &unmet)?;
        }
        Ok(imports::put_note(conn, &note)?)
    }

    /// Stores the batch and empties it, unless the transaction is used up on the keys of posts
    /// that were there before. Then it is to be called again.
    pub fn store(
        &mut self,
        conn: &Connection,
        batch: &mut Vec<Incoming>,
        summary: &mut Summary,
    ) -> Result<()> {
        users::get(conn, self.user)?.ok_or(Error::NotFound("user"))?;
        let (mut allowance, mut seen) = (KEYED_AT_ONCE, HashSet::new());
        for post in &*batch {
            if let Some(home) = self.homes.settle(conn, post)?
                && seen.insert(home.feed)
            {
                allowance -= recognition::catch_up(conn, home.feed, allowance)?;
            }
        }
        if allowance == 0 {
            return Ok(());
        }
        let mut marks = Marks::default();
        let mut groups: Vec<Vec<Incoming>> = Vec::new();
        let mut places = HashMap::new();
        for post in batch.drain(..) {
            let place = *places.entry(post.origin.clone()).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].push(post);
        }
        for posts in groups {
            self.shelve(conn, posts, &mut marks, summary)?;
        }
        marks.apply(conn, self.user)
    }

    /// `posts` have one origin.
    fn shelve(
        &mut self,
        conn: &Connection,
        mut posts: Vec<Incoming>,
        marks: &mut Marks,
        summary: &mut Summary,
    ) -> Result<()> {
        let (origin, now) = (posts[0].origin.clone(), Timestamp::now());
        let home = self.homes.get(&origin);
        let row = home.map(|home| subscriptions::get(conn, self.user, home.subscription));
        let mut strays = vec![None; posts.len()];
        if !row.transpose()?.flatten().is_some_and(|row| row.active) {
            // Of a feed that is not followed, no others could be seen.
            let all = posts.len();
            posts.retain(|post| post.state.is_saved());
            summary.posts_left_out += all - posts.len();
            let stray = |post: &Incoming| self.strays.take(conn, &post.keys, &mut self.taken);
            strays = posts.iter().map(stray).collect::<Result<_>>()?;
        }
        let archive = match home {
            Some(home) => imports::archive_of(conn, home.subscription)?,
            None => imports::lone_archive(conn, self.user, origin.name())?,
        };
        let mut free = Vec::new();
        for shelf in home.into_iter().chain(archive) {
            let live = feeds::live(conn, shelf.feed)?;
            free.push((shelf, live - &*self.taken.entry(shelf.feed).or_default()));
        }
        let keys = Vec::from_iter(posts.iter().map(|post| post.keys));
        let partners = recognition::pair(conn, &keys, strays, free, Keys::COUNT)?;

        let mut note = home.map(|home| touched(conn, home, now)).transpose()?;
        let (mut placed, mut new, mut new_states) = (Vec::new(), Vec::new(), Vec::new());
        for (mut incoming, partner) in posts.into_iter().zip(partners) {
            if let Some(home) = home {
                let published = incoming.post.published(now);
                let newest = self.newest.entry(home.subscription).or_insert(published);
                *newest = published.max(*newest);
            }
            let Some((shelf, seq)) = partner else {
                new.push(incoming.post);
                new_states.push((incoming.keys, incoming.state));
                continue;
            };
            let state = &mut incoming.state;
            if state.is_saved() && state.saved.is_none() {
                let stored = texts::whole(conn, posts::get(conn, shelf.feed, seq)?.id)?;
                state.saved = recognition::text_to_keep(incoming.post.text()?, &stored);
            }
            let met = note.as_mut().and_then(|note| note.met.as_mut());
            if Some(shelf) == home && met.is_some_and(|met| met.insert(seq)) && !state.read {
                marks.unread(shelf, seq);
            }
            placed.push((shelf, seq, incoming.state));
        }
        summary.posts_found += placed.len();
        summary.posts_added += new.len();

        if !new.is_empty() {
            let archive = archive.map_or_else(|| self.new_archive(conn, &origin, home), Ok)?;
            let seqs = ingest::add(conn, archive.feed, &new, now)?;
            let mut keyed = Vec::new();
            for (seq, (keys, state)) in seqs.into_iter().zip(new_states) {
                keyed.push((seq, keys));
                placed.push((archive, seq, state));
            }
            imports::insert_keys(conn, archive.feed, &keyed)?;
        }
        for (shelf, seq, state) in placed {
            self.taken.entry(shelf.feed).or_default().insert(seq);
            summary.starred += usize::from(state.starred);
            marks.add(shelf, seq, state);
        }
        Ok(note.map_or(Ok(()), |note| imports::put_note(conn, &note))?)
    }

    fn new_archive(
        &self,
        conn: &Connection,
        origin: &Origin,
        home: Option<Shelf>,
    ) -> Result<Shelf> {
        let (user, whole) = (self.user, home.map(|home| home.subscription));
        let (title, site) = (origin.name(), origin.site_url.as_ref());
        users::touch_tree(conn, user)?;
        Ok(imports::insert_archive(
            conn,
            user,
            whole,
            title,
            site.map(Url::as_str),
        )?)
    }
}

fn touched(conn: &Connection, shelf: Shelf, at: Timestamp) -> Result<Note> {
    let earlier = imports::note(conn, shelf.subscription)?;
    let (met, read_before) = earlier.map_or((None, None), |note| (note.met, note.read_before));
    Ok(Note {
        shelf,
        at,
        met,
        read_before,
    })
}
