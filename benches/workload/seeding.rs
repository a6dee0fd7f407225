//! Fills a database straight through Roarfeed's library, which is far quicker than polling.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use fastrand::Rng;
use roarfeed::ids::{FeedId, UserId};
use roarfeed::reader::{folders, siblings};
use roarfeed::store::ingest::{self, Prepared};
use roarfeed::store::{Connection, Store, credentials, feeds, index, saves, subscriptions, users};
use roarfeed::time::{DAY, Timestamp};
use roarfeed_worker::document::{self, Document};
use roaring::RoaringBitmap;
use sha2::{Digest, Sha256};
use tokio::runtime::Runtime;

use crate::corpus::folder_name;
use crate::documents;
use crate::prose::Prose;
use crate::publishers::Publishers;
use crate::servers::DATABASE;

const SPAN: i64 = 365 * DAY;
const POSTS_PER_POLL: u32 = 20;
/// A feed's last polls bring one post each, as those of a running server do.
const SINGLE_POLLS: u32 = 5;
const POSTS_PER_TRANSACTION: usize = 400_000;

pub struct Seeder {
    store: Store,
    runtime: Runtime,
}

/// Feeds with short posts, spread over the last year.
#[derive(Clone, Copy, PartialEq)]
pub struct Archive {
    pub feeds: usize,
    pub posts_per_feed: u32,
    /// Only so many feeds have texts of their own. The others repeat them, so the posts are then
    /// left out of the search index and the story keys.
    pub originals: usize,
}

/// A subscription to be.
#[derive(Default)]
pub struct Followed {
    pub feed: usize,
    pub read: RoaringBitmap,
    pub starred: RoaringBitmap,
}

impl Seeder {
    pub fn open(directory: &Path) -> Result<Self> {
        let seeder = Self {
            store: Store::open(&directory.join(DATABASE))?,
            runtime: Runtime::new()?,
        };
        // Up to 1 GB, so that a transaction writes each page once.
        seeder.write(|conn| Ok(conn.pragma_update(None, "cache_size", -1_000_000)?))?;
        Ok(seeder)
    }

    pub fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let transaction = self.store.ingest(|conn| Ok(work(conn)?));
        Ok(self.runtime.block_on(transaction)?)
    }

    /// Into an empty database, each feed by turns. No feed is left due.
    pub fn add_archive(&self, archive: Archive, sites: &Publishers, seed: u64) -> Result<()> {
        let rng = &mut Rng::with_seed(seed);
        let prose = Prose::new(rng);
        let mut document = |feed, dates: Vec<Timestamp>| -> Result<Document> {
            let xml =
                documents::short_posts(feed, &sites.site(feed), dates.into_iter(), &prose, rng);
            Ok(document::parse(
                xml.as_bytes(),
                None,
                &sites.address(feed).parse()?,
            )?)
        };
        let total = archive.posts_per_feed;
        let listed = (total.saturating_sub(POSTS_PER_POLL)..total).collect();
        self.write(|conn| {
            for feed in 0..archive.feeds {
                let id = feeds::find_or_insert(conn, &sites.address(feed))?;
                ingest::describe(conn, id, &document(feed, Vec::new())?, &listed, 0)?;
            }
            let polled = "UPDATE feeds SET last_poll = ?1, last_success = ?1, next_poll = ?1 + ?2";
            Ok(conn.execute(polled, (Timestamp::now(), DAY))?)
        })?;

        let (start, step) = (Timestamp::now().plus(-SPAN), SPAN / i64::from(total));
        let slot = |seq: u32| start.plus(i64::from(seq) * step);
        let mut jitter = Rng::with_seed(seed);
        let mut poll_all = |conn: &Connection, seqs: &Range<u32>| -> Result<()> {
            let mut originals = Vec::new();
            for feed in 0..archive.originals {
                let dates = seqs.clone().map(|seq| slot(seq).plus(jitter.i64(0..=step)));
                let items = document(feed, dates.collect())?.items;
                let posts: Result<Vec<_>, _> = items.iter().map(Prepared::new).collect();
                originals.push(posts?);
            }
            for (feed, posts) in (0..archive.feeds).zip(originals.iter().cycle()) {
                ingest::add(conn, feed_id(feed), posts, slot(seqs.end))?;
            }
            Ok(())
        };
        let at_once = POSTS_PER_TRANSACTION.div_ceil(archive.feeds * POSTS_PER_POLL as usize);
        for polls in polls(total).chunks(at_once) {
            eprintln!(
                "  seeding from post {}",
                polls[0].start as usize * archive.feeds
            );
            self.write(|conn| {
                polls.iter().try_for_each(|seqs| poll_all(conn, seqs))?;
                if archive.originals < archive.feeds {
                    leave_unindexed(conn)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// An admin who can get in with `token`, and has followed the feeds from their first posts.
/// The folders form chains of `depth`, and share the subscriptions evenly.
pub fn add_user(
    conn: &Connection,
    (name, token): (&str, &str),
    (folder_count, depth): (usize, usize),
    followed: &[Followed],
) -> Result<UserId> {
    let now = Timestamp::now();
    let user = users::insert(conn, name, None, true, now)?.context("the name is taken")?;
    roarfeed::store::folders::insert_root(conn, user)?;
    let hashes = credentials::Hashes {
        secret: Sha256::digest(token).into(),
        fever_key: None,
    };
    credentials::insert(conn, user, credentials::Kind::Token, "Seeded", &hashes, now)?;

    let (mut rows, mut last) = (Vec::new(), None);
    for folder in 0..folder_count {
        let parent = last.filter(|_| folder % depth > 0);
        let id = folders::create(conn, user, parent, &folder_name(folder))?;
        rows.push(folders::get(conn, user, id)?);
        last = Some(id);
    }
    for (nth, each) in followed.iter().enumerate() {
        let feed = feed_id(each.feed);
        let id = subscriptions::insert(conn, user, feed, &each.read)?;
        subscriptions::set_grants(conn, id, true, true)?;
        siblings::place(conn, &rows[nth * folder_count / followed.len()], feed, None)?;
        for seq in &each.starred {
            saves::insert(conn, id, saves::STAR, seq, now)?;
        }
    }
    Ok(user)
}

pub fn feed_id(feed: usize) -> FeedId {
    FeedId(feed as i64 + 1)
}

/// The seqs that each poll of a feed brought.
fn polls(total: u32) -> Vec<Range<u32>> {
    let singles = total.saturating_sub(SINGLE_POLLS);
    let starts = (0..singles).step_by(POSTS_PER_POLL as usize);
    let bounds = Vec::from_iter(starts.chain(singles..=total));
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

fn leave_unindexed(conn: &Connection) -> Result<()> {
    for feed in index::queue(conn)?.into_keys() {
        index::set_queued(conn, feed, &RoaringBitmap::new())?;
    }
    Ok(conn.execute_batch("DELETE FROM new_story_keys")?)
}
