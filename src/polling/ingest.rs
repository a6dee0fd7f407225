//! Stores a document in short transactions, oldest posts first.
//!
//! Each transaction checks that the feed is as it was when the items were recognised, and otherwise
//! they are recognised again. So a crash, or two workers on one feed, neither loses nor doubles a post.

use std::{io, sync::Arc, time::SystemTime};

use anyhow::{Context, anyhow};
use chrono::{DateTime, Utc};
use roarfeed_worker::{
    compute,
    document::{Document, Identity, Recognised},
    intervals::Intervals,
    poll::{Success, Version},
};
use roaring::RoaringBitmap;

use super::outcomes;
use crate::{
    error::Result,
    ids::FeedId,
    moving,
    reader::rules::intake::{Incoming, Rulebooks, Verdicts},
    store::{
        Connection, Store, feeds,
        ingest::{self, Prepared},
    },
    time::Timestamp,
};

const CHUNK_POSTS: usize = 256;
/// While people are writing too, as each of them may have to wait for a chunk.
const BRIEF_CHUNK_POSTS: usize = 32;
/// What most polls bring, and too little to be worth a commit of its own.
const FEW_POSTS: usize = 4;
const CHUNK_BYTES: usize = 1 << 20;
/// Each retry means that another worker has stored a chunk, so this is never reached by chance.
const MOST_ATTEMPTS: usize = 1000;

/// What is left to store of a document.
struct Job<'a> {
    feed: FeedId,
    document: &'a Document,
    success: &'a Success,
    intervals: Intervals,
    revision: i64,
    /// The document's posts that have a seq so far.
    listed: RoaringBitmap,
}

#[derive(Default)]
struct Chunk {
    new: Vec<Prepared>,
    edited: Vec<(u32, Prepared)>,
    reidentified: Vec<(u32, Identity)>,
    /// The first item that is left for the next chunk.
    rest: Option<usize>,
}

enum Step {
    From(usize),
    Done,
    /// The feed has changed since the items were recognised.
    Stale,
}

pub async fn ingest(
    store: &Store,
    rulebooks: &Rulebooks,
    feed: FeedId,
    document: &Arc<Document>,
    success: &Success,
    intervals: Intervals,
) -> Result<()> {
    for _ in 0..MOST_ATTEMPTS {
        let recognise = store.read_aside(|conn| {
            let verdicts = ingest::recognise(conn, feed, &document.items)?;
            Ok((ingest::revision(conn, feed)?, Arc::new(verdicts)))
        });
        let (revision, verdicts) = recognise.await?;
        let known = verdicts.iter().filter_map(|verdict| match *verdict {
            Recognised::New => None,
            Recognised::Unchanged(seq)
            | Recognised::Reidentified(seq)
            | Recognised::Edited(seq) => Some(seq),
        });
        let listed = known.collect();
        let mut job = Job {
            feed,
            document,
            success,
            intervals,
            revision,
            listed,
        };
        let mut step = Step::From(0);
        while let Step::From(first) = step {
            let (document, verdicts) = (document.clone(), verdicts.clone());
            let most = if store.is_in_use() {
                BRIEF_CHUNK_POSTS
            } else {
                CHUNK_POSTS
            };
            let chunk = compute(move || Chunk::prepare(&document, &verdicts, first, most)).await;
            let chunk = chunk.context("cannot compress a post")?;
            let judge = store.read_aside(|conn| rulebooks.judge(conn, &job.incoming(&chunk)));
            let rulings = judge.await?;
            let write = |conn: &Connection| job.write(conn, &chunk, rulings);
            step = match chunk.posts() <= FEW_POSTS {
                true => store.note(write).await?,
                false => store.ingest(write).await?,
            };
        }
        if let Step::Done = step {
            return Ok(());
        }
    }
    Err(anyhow!("feed {feed} kept changing while a poll was being stored").into())
}

impl Chunk {
    fn posts(&self) -> usize {
        self.new.len() + self.edited.len() + self.reidentified.len()
    }

    fn prepare(
        document: &Document,
        verdicts: &[Recognised],
        first: usize,
        most: usize,
    ) -> io::Result<Self> {
        let (mut chunk, mut bytes) = (Self::default(), 0);
        for (index, (item, verdict)) in document.items.iter().zip(verdicts).enumerate().skip(first)
        {
            if let Recognised::Unchanged(_) = verdict {
                continue;
            }
            if chunk.posts() >= most || bytes >= CHUNK_BYTES {
                chunk.rest = Some(index);
                break;
            }
            if let Recognised::Reidentified(seq) = *verdict {
                chunk.reidentified.push((seq, item.identity()));
                continue;
            }
            let post = Prepared::new(item)?;
            bytes += post.bytes();
            match *verdict {
                Recognised::Edited(seq) => chunk.edited.push((seq, post)),
                _ => chunk.new.push(post),
            }
        }
        Ok(chunk)
    }
}

impl Job<'_> {
    fn incoming<'a>(&'a self, chunk: &'a Chunk) -> Incoming<'a> {
        Incoming {
            feed: self.feed,
            title: self.document.title.as_deref(),
            posts: &chunk.new,
        }
    }

    fn write(&mut self, conn: &Connection, chunk: &Chunk, rulings: Verdicts) -> Result<Step> {
        let (feed, now) = (self.feed, Timestamp::now());
        if ingest::revision(conn, feed)? != self.revision {
            return Ok(Step::Stale);
        }
        // A document that another has overtaken may still add posts, but it undoes nothing. A time
        // in the future is only a clock that was set back.
        let (requested, stored) = (
            millis(self.success.requested),
            ingest::requested_ms(conn, feed)?,
        );
        let overtaken = requested < stored && stored <= millis(SystemTime::now());

        let added = ingest::add(conn, feed, &chunk.new, now)?;
        rulings.carry_out(conn, &self.incoming(chunk), &added, now)?;
        moving::adopt(conn, feed, &added)?;
        self.listed |= added;
        if !overtaken {
            for (seq, post) in &chunk.edited {
                ingest::edit(conn, feed, *seq, post)?;
            }
            for &(seq, identity) in &chunk.reidentified {
                ingest::set_identity(conn, feed, seq, identity)?;
            }
            let (live, listed_before) = feeds::live_and_listed(conn, feed)?;
            let listed = match chunk.rest.is_some() || self.document.cut_off {
                true => &self.listed | listed_before,
                false => self.listed.clone(),
            };
            ingest::describe(conn, feed, self.document, &(listed & live), requested)?;
        }
        self.revision = ingest::revision(conn, feed)?;
        if let Some(rest) = chunk.rest {
            return Ok(Step::From(rest));
        }

        let mut success = self.success.clone();
        if overtaken || self.document.cut_off {
            // The next poll must read the whole document.
            success.version = Version::default();
        }
        outcomes::success(conn, feed, &success, self.intervals, now)?;
        Ok(Step::Done)
    }
}

fn millis(time: SystemTime) -> i64 {
    DateTime::<Utc>::from(time).timestamp_millis()
}
