//! Moving the write-ahead log into the file. SQLite would do it inside the commit that fills the
//! log, with every other write waiting.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::Duration,
};

use rusqlite::{Connection, Result};
use tokio::{sync::Semaphore, task::spawn_blocking};

use super::{schema, sql::Sql, writer::Writer};

/// In pages. A longer log is moved.
const LONG: i64 = 1_000;
/// So few pages are moved while writes wait, as otherwise they would never be caught up with.
const FEW: i64 = 100;
const PASSES: usize = 4;
/// How long writes wait for the readers of the old log.
const PATIENCE: Duration = Duration::from_millis(5);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(50);

pub struct Log {
    path: PathBuf,
    moving: Arc<Semaphore>,
}

/// What a checkpoint reports.
struct Progress {
    is_blocked: bool,
    pages: i64,
    moved: i64,
}

impl Log {
    pub fn new(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            moving: Arc::new(Semaphore::new(1)),
        }
    }

    /// Starts moving it, unless that is under way.
    pub fn shorten(&self, writer: &Arc<Writer>) {
        let Ok(turn) = self.moving.clone().try_acquire_owned() else {
            return;
        };
        let (path, writer) = (self.path.clone(), writer.clone());
        spawn_blocking(move || {
            let restarted = restart(&path, &writer).unwrap_or_else(|error| {
                tracing::warn!("cannot move the write-ahead log into the database: {error}");
                false
            });
            if !restarted {
                thread::sleep(PAUSE_AFTER_FAILURE);
            }
            drop(turn);
        });
    }
}

pub fn is_long(conn: &Connection) -> bool {
    checkpoint(conn, "PRAGMA wal_checkpoint(NOOP)").is_ok_and(|log| log.pages > LONG)
}

/// False if a reader or another process was in the way. It waits for neither, as writes wait for it.
pub fn empty(conn: &mut Connection) -> Result<bool> {
    finish(conn, "PRAGMA wal_checkpoint(TRUNCATE)", Duration::ZERO)
}

/// Lets the next write start the log anew. False if a long read, such as a backup, still needs it.
fn restart(path: &Path, writer: &Writer) -> Result<bool> {
    let conn = schema::connect(path)?;
    let mut moved = 0;
    for _ in 0..PASSES {
        let log = checkpoint(&conn, "PRAGMA wal_checkpoint(PASSIVE)")?;
        if log.is_blocked || log.moved == moved && log.moved < log.pages {
            return Ok(false);
        }
        if log.pages - moved <= FEW {
            break;
        }
        moved = log.moved;
    }
    writer.between_transactions(|conn| finish(conn, "PRAGMA wal_checkpoint(RESTART)", PATIENCE))
}

fn finish(conn: &mut Connection, sql: &str, patience: Duration) -> Result<bool> {
    conn.busy_timeout(patience)?;
    let log = checkpoint(conn, sql);
    schema::wait_for_other_processes(conn)?;
    Ok(!log?.is_blocked)
}

fn checkpoint(conn: &Connection, sql: &str) -> Result<Progress> {
    let row = conn.first(sql, (), |row| row.try_into())?;
    let (is_blocked, pages, moved) = row.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
    Ok(Progress {
        is_blocked,
        pages,
        moved,
    })
}
