//! The process's one writing connection, which commits waiting writes together.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::anyhow;
use parking_lot::{FairMutex, FairMutexGuard};
use rusqlite::Connection;

use super::{log, schema, sql::Sql};
use crate::error::{Error, Result};

const LONG_WRITE: Duration = Duration::from_millis(20);

pub struct Writer {
    state: FairMutex<State>,
    has_long_log: Arc<AtomicBool>,
}

struct State {
    conn: Connection,
    /// The open transaction.
    batch: Option<Batch>,
    /// As of the last commit.
    has_long_log: Arc<AtomicBool>,
}

/// How a transaction ended, for all the writes that shared it.
type Batch = Arc<OnceLock<Result<()>>>;

impl Writer {
    pub fn new(conn: Connection) -> Self {
        let has_long_log = Arc::<AtomicBool>::default();
        Self {
            state: FairMutex::new(State {
                conn,
                batch: None,
                has_long_log: has_long_log.clone(),
            }),
            has_long_log,
        }
    }

    /// True once for each commit that left it so.
    pub fn has_long_log(&self) -> bool {
        self.has_long_log.swap(false, Relaxed)
    }

    pub fn commit_with_others<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let mut state = self.state.lock();
        let (batch, value) = state.attempt(work)?;
        // The writes that are already waiting run now, and share the one flush to disk.
        FairMutexGuard::bump(&mut state);
        state.finish(&batch).map(|()| value)
    }

    pub fn commit_alone<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let mut state = self.state.lock();
        state.commit();
        let start = Instant::now();
        let (batch, value) = state.attempt(work)?;
        state.finish(&batch)?;
        drop(state);
        // Another process's writes cannot queue, and get in only through a gap.
        if start.elapsed() > LONG_WRITE {
            thread::sleep(2 * schema::TRY_EVERY);
        }
        Ok(value)
    }

    pub fn between_transactions<T>(&self, work: impl FnOnce(&mut Connection) -> T) -> T {
        let mut state = self.state.lock();
        state.commit();
        work(&mut state.conn)
    }
}

impl State {
    /// Runs one write so that its failure leaves the rest of the batch alone.
    fn attempt<T>(&mut self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<(Batch, T)> {
        // A savepoint copies each page that is changed, so the first write does without.
        let is_first = self.batch.is_none();
        self.conn.run(
            if is_first {
                "BEGIN IMMEDIATE"
            } else {
                "SAVEPOINT write"
            },
            (),
        )?;
        let batch = self.batch.get_or_insert_default().clone();
        let result = catch_unwind(AssertUnwindSafe(|| work(&self.conn)))
            .unwrap_or_else(|_| Err(anyhow!("a write panicked").into()));
        let closing = match (is_first, &result) {
            (true, Ok(_)) => &[][..],
            (true, Err(_)) => {
                self.end_batch(Ok(()));
                &[]
            }
            // SQLite may have given up the whole transaction.
            (false, Err(Error::Disk(fault))) => {
                self.end_batch(Err(Error::Disk(*fault)));
                &[]
            }
            (false, Ok(_)) => &["RELEASE write"],
            (false, Err(_)) => &["ROLLBACK TO write", "RELEASE write"],
        };
        if let Err(error) = closing
            .iter()
            .try_for_each(|sql| self.conn.run(sql, ()).map(drop))
        {
            self.end_batch(Err(error.into()));
        }
        Ok((batch, result?))
    }

    fn finish(&mut self, batch: &Batch) -> Result<()> {
        if batch.get().is_none() {
            self.commit();
        }
        match batch.wait() {
            Ok(()) => Ok(()),
            Err(Error::Disk(fault)) => Err(Error::Disk(*fault)),
            Err(error) => Err(anyhow!("cannot commit: {error:#}").into()),
        }
    }

    fn commit(&mut self) {
        if self.batch.is_some() {
            let outcome = self.conn.run("COMMIT", ());
            self.end_batch(outcome.map(drop).map_err(Error::from));
            self.has_long_log.store(log::is_long(&self.conn), Relaxed);
        }
    }

    /// Rolls back whatever is not committed.
    fn end_batch(&mut self, outcome: Result<()>) {
        if !self.conn.is_autocommit()
            && let Err(error) = self.conn.run("ROLLBACK", ())
        {
            tracing::error!("cannot roll back: {error}");
        }
        if let Some(batch) = self.batch.take() {
            batch.get_or_init(|| outcome);
        }
    }
}
