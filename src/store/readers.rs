//! The reading connections: as many as were needed lately, as each holds a cache of pages.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use rusqlite::Connection;

use super::{schema, sql::Sql};
use crate::error::Result;

const LONGEST_REST: Duration = Duration::from_secs(2);

pub struct Readers {
    path: PathBuf,
    /// With the time since which each has rested, the latest last.
    idle: Mutex<VecDeque<(Connection, Instant)>>,
}

impl Readers {
    pub fn new(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            idle: Mutex::default(),
        }
    }

    pub fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        // The last one used has the warmest cache.
        let idle = self.idle.lock().pop_back();
        let conn = idle.map_or_else(|| schema::open_reader(&self.path), |(conn, _)| Ok(conn))?;
        conn.run("BEGIN", ())?;
        let result = work(&conn);
        conn.run("COMMIT", ())?;
        drop(self.put_back(conn));
        result
    }

    /// Returns the connections that have rested too long, to be closed outside the lock.
    fn put_back(&self, conn: Connection) -> Vec<(Connection, Instant)> {
        let (mut idle, now) = (self.idle.lock(), Instant::now());
        idle.push_back((conn, now));
        let rested = idle.partition_point(|&(_, since)| now - since > LONGEST_REST);
        idle.drain(..rested).collect()
    }
}
