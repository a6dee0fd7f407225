//! The process's one writing connection, which commits waiting writes together.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::anyhow;
use parking_lot::{Mutex, MutexGuard};
use rusqlite::Connection;

use super::{log, schema, sql::Sql};
use crate::error::{Error, Result};

const LONG_WRITE: Duration = Duration::from_millis(20);
/// A transaction that has been open for this long takes in no more writes.
const LONGEST_BATCH: Duration = Duration::from_millis(5);

pub struct Writer {
    state: Mutex<State>,
    /// The writes that will share a commit, and have yet to run.
    in_line: AtomicUsize,
    has_long_log: Arc<AtomicBool>,
}

struct State {
    conn: Connection,
    /// The open transaction.
    batch: Option<Arc<Batch>>,
    /// As of the last commit.
    has_long_log: Arc<AtomicBool>,
}

/// A transaction, as the writes that share it know it.
struct Batch {
    began: Instant,
    outcome: OnceLock<Result<()>>,
}

impl Writer {
    pub fn new(conn: Connection) -> Self {
        let has_long_log = Arc::<AtomicBool>::default();
        Self {
            state: Mutex::new(State {
                conn,
                batch: None,
                has_long_log: has_long_log.clone(),
            }),
            in_line: AtomicUsize::new(0),
            has_long_log,
        }
    }

    /// True once for each commit that left it so.
    pub fn has_long_log(&self) -> bool {
        self.has_long_log.swap(false, Relaxed)
    }

    pub fn commit_with_others<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.in_line.fetch_add(1, Relaxed);
        let mut state = self.state.lock();
        let attempt = state.attempt(work);
        // The last in line commits for all, so that they share the one flush to disk.
        let is_last = self.in_line.fetch_sub(1, Relaxed) == 1;
        if is_last || state.batch.as_deref().is_some_and(Batch::is_overdue) {
            state.commit();
        }
        drop(state);
        let (batch, value) = attempt?;
        batch.wait().map(|()| value)
    }

    pub fn commit_alone<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let (batch, value) = self.between_batches(|state| {
            let attempt = state.attempt(work);
            state.commit();
            attempt
        })?;
        // Another process's writes cannot queue, and get in only through a gap.
        if batch.began.elapsed() > LONG_WRITE {
            thread::sleep(2 * schema::TRY_EVERY);
        }
        batch.wait().map(|()| value)
    }

    pub fn between_transactions<T>(&self, work: impl FnOnce(&mut Connection) -> T) -> T {
        self.between_batches(|state| work(&mut state.conn))
    }

    fn between_batches<T>(&self, work: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        state.commit();
        let result = work(&mut state);
        // Whoever has waited meanwhile goes ahead of the next such write.
        MutexGuard::unlock_fair(state);
        result
    }
}

impl Batch {
    fn begin() -> Arc<Self> {
        Arc::new(Self {
            began: Instant::now(),
            outcome: OnceLock::new(),
        })
    }

    fn is_overdue(&self) -> bool {
        self.began.elapsed() > LONGEST_BATCH
    }

    fn wait(&self) -> Result<()> {
        match self.outcome.wait() {
            Ok(()) => Ok(()),
            Err(Error::Disk(fault)) => Err(Error::Disk(*fault)),
            Err(error) => Err(anyhow!("cannot commit: {error:#}").into()),
        }
    }
}

impl State {
    /// Runs one write so that its failure leaves the rest of the batch alone.
    fn attempt<T>(
        &mut self,
        work: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<(Arc<Batch>, T)> {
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
        let batch = self.batch.get_or_insert_with(Batch::begin).clone();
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
            batch.outcome.get_or_init(|| outcome);
        }
    }
}
