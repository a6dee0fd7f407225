//! The process's one writing connection, which commits waiting writes together.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, OnceLock},
};

use anyhow::anyhow;
use parking_lot::{FairMutex, FairMutexGuard};
use rusqlite::Connection;

use super::sql::Sql;
use crate::error::Result;

pub struct Writer(FairMutex<State>);

struct State {
    conn: Connection,
    /// The open transaction.
    batch: Option<Batch>,
}

/// How a transaction ended, for all the writes that shared it.
type Batch = Arc<OnceLock<Result<(), Arc<rusqlite::Error>>>>;

impl Writer {
    pub fn new(conn: Connection) -> Self {
        Self(FairMutex::new(State { conn, batch: None }))
    }

    pub fn commit_with_others<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let mut state = self.0.lock();
        let batch = state.join_batch()?;
        let result = state.attempt(work);
        // The writes that are already waiting run now, and share the one flush to disk.
        FairMutexGuard::bump(&mut state);
        state.finish(&batch, result)
    }

    pub fn commit_alone<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let mut state = self.0.lock();
        state.commit();
        let batch = state.join_batch()?;
        let result = state.attempt(work);
        state.finish(&batch, result)
    }
}

impl State {
    fn join_batch(&mut self) -> Result<Batch> {
        if self.batch.is_none() {
            self.conn.run("BEGIN IMMEDIATE", ())?;
        }
        Ok(self.batch.get_or_insert_default().clone())
    }

    /// Runs one write so that its failure leaves the rest of the batch alone.
    fn attempt<T>(&mut self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let conn = &self.conn;
        conn.run("SAVEPOINT write", ())?;
        let result = catch_unwind(AssertUnwindSafe(|| work(conn)))
            .unwrap_or_else(|_| Err(anyhow!("a write panicked").into()));
        let undone = match result {
            Ok(_) => Ok(0),
            Err(_) => conn.run("ROLLBACK TO write", ()),
        };
        // On a full disk, SQLite may have given up the whole transaction.
        if let Err(error) = undone.and_then(|_| conn.run("RELEASE write", ())) {
            self.end_batch(Err(error));
        }
        result
    }

    fn finish<T>(&mut self, batch: &Batch, result: Result<T>) -> Result<T> {
        if batch.get().is_none() {
            self.commit();
        }
        let value = result?;
        batch.wait().clone().map_err(anyhow::Error::new)?;
        Ok(value)
    }

    fn commit(&mut self) {
        if self.batch.is_some() {
            let outcome = self.conn.run("COMMIT", ());
            self.end_batch(outcome.map(drop));
        }
    }

    fn end_batch(&mut self, outcome: rusqlite::Result<()>) {
        if !self.conn.is_autocommit()
            && let Err(error) = self.conn.run("ROLLBACK", ())
        {
            tracing::error!("cannot roll back: {error}");
        }
        if let Some(batch) = self.batch.take() {
            batch.get_or_init(|| outcome.map_err(Arc::new));
        }
    }
}
