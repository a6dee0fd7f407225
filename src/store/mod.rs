//! All SQL: plain functions over a connection, whose transaction the caller owns through [`Store`].

pub mod arrivals;
pub mod backup;
pub mod census;
pub mod check;
pub mod credentials;
pub mod feeds;
mod file;
pub mod folders;
pub mod full_texts;
pub mod groups;
pub mod icons;
pub mod imports;
pub mod index;
pub mod ingest;
pub mod journal;
pub mod labels;
pub mod leases;
mod log;
pub mod members;
pub mod placements;
pub mod polls;
pub mod posts;
pub mod pruning;
mod readers;
pub mod recommendations;
pub mod rules;
pub mod saves;
mod schema;
pub mod searches;
pub mod space;
mod sql;
pub mod stories;
pub mod subscriptions;
pub mod sync;
pub mod texts;
pub mod undos;
pub mod users;
mod writer;

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Context;
use parking_lot::Mutex;
pub use rusqlite::Connection;
use tokio::{sync::Semaphore, task::block_in_place};

use self::{log::Log, readers::Readers, writer::Writer};
use crate::error::Result;

const READERS: usize = 8;
/// The most of them that polls may take.
const READERS_ASIDE: usize = 2;
/// The most writes that share one commit. Each holds a thread while it waits.
const WRITERS: usize = 64;
/// The most small writes of the worker's that may be among them.
const NOTES: usize = 8;
const LATELY: Duration = Duration::from_secs(1);
const LOG_ATTEMPTS: usize = 20;

/// The database: one writer and a pool of readers.
///
/// Work runs on the calling thread, which first hands its other tasks to another. That keeps SQLite
/// off the async threads as `spawn_blocking` would, without two thread wake-ups in each request.
pub struct Store {
    readers: Readers,
    // After the readers, so that it closes last and removes the write-ahead log.
    writer: Arc<Writer>,
    log: Log,
    reading: Semaphore,
    reading_aside: Semaphore,
    writing: Semaphore,
    ingesting: Semaphore,
    noting: Semaphore,
    last_write: Mutex<Option<Instant>>,
}

impl Store {
    /// Opens the file, making and migrating it if need be.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let conn = schema::open(path).with_context(|| cannot_open(path))?;
        Ok(Self {
            readers: Readers::new(path),
            writer: Arc::new(Writer::new(conn)),
            log: Log::new(path),
            reading: Semaphore::new(READERS),
            reading_aside: Semaphore::new(READERS_ASIDE),
            writing: Semaphore::new(WRITERS),
            ingesting: Semaphore::new(1),
            noting: Semaphore::new(NOTES),
            last_write: Mutex::default(),
        })
    }

    /// Runs `work` on one snapshot of the database.
    pub async fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let _turn = self.reading.acquire().await;
        block_in_place(|| self.readers.read(work))
    }

    /// A read that nobody is waiting for. These queue apart, so that a wave of polls holds up nobody.
    pub async fn read_aside<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let _turn = self.reading_aside.acquire().await;
        self.read(work).await
    }

    /// Runs `work` whole or not at all, and returns once it is on disk.
    pub async fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        *self.last_write.lock() = Some(Instant::now());
        self.share_commit(work).await
    }

    /// A write that nobody is waiting for. These queue apart, so a person's waits for one at most.
    pub async fn ingest<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let _turn = self.ingesting.acquire().await;
        self.commit(|writer| writer.commit_alone(work))
    }

    /// Whether other writes are waiting, so that a long one should end early.
    pub fn is_awaited(&self) -> bool {
        self.writing.available_permits() < WRITERS
    }

    /// Whether somebody has just made a change, and so is likely to make another.
    pub fn is_in_use(&self) -> bool {
        self.last_write
            .lock()
            .is_some_and(|time| time.elapsed() < LATELY)
    }

    /// A small write that nobody is waiting for. A few at a time share people's commits.
    pub async fn note<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let _turn = self.noting.acquire().await;
        self.share_commit(work).await
    }

    /// Clears stray copies of deleted rows, if the file is small enough for that to be brief.
    pub async fn scrub(&self) -> Result<()> {
        let _turn = self.ingesting.acquire().await;
        Ok(block_in_place(|| {
            self.writer.between_transactions(space::rewrite_if_small)
        })?)
    }

    /// Moves the write-ahead log into the file and empties it, which is when the file shrinks. If
    /// readers keep that from happening, as a backup does, SQLite catches up by itself later.
    pub async fn empty_log(&self) -> Result<()> {
        let _turn = self.ingesting.acquire().await;
        for _ in 0..LOG_ATTEMPTS {
            if block_in_place(|| self.writer.between_transactions(log::empty))? {
                break;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Ok(())
    }

    async fn share_commit<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let _turn = self.writing.acquire().await;
        self.commit(|writer| writer.commit_with_others(work))
    }

    fn commit<T>(&self, commit: impl FnOnce(&Writer) -> T) -> T {
        let result = block_in_place(|| commit(&self.writer));
        if self.writer.has_long_log() {
            self.log.shorten(&self.writer);
        }
        result
    }
}

/// Opens a database without making, migrating or changing it. Also says if its schema is current.
pub fn open_as_it_is(path: &Path) -> anyhow::Result<(Connection, bool)> {
    schema::open_as_it_is(path).with_context(|| cannot_open(path))
}

fn cannot_open(path: &Path) -> String {
    format!("cannot open the database {}", path.display())
}
