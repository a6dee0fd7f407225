//! A compact copy of one moment of the database, which gets its name only once it is whole.

use std::{
    fs::{self, File},
    path::{self, Path, PathBuf},
};

use anyhow::{Context, ensure};
use rusqlite::Connection;
use tempfile::NamedTempFile;

use super::file;
use crate::error::Error;

/// Removed again if it is dropped.
pub struct Backup {
    /// Readable by its owner only.
    partial: NamedTempFile,
    path: PathBuf,
}

impl Backup {
    pub fn write(conn: &Connection, path: &Path) -> anyhow::Result<Self> {
        // SQLite would take a relative name that starts with "file:" for an address.
        let path = path::absolute(path)?;
        // A log left there would be replayed onto the copy.
        for taken in [path.clone(), file::beside(&path, "-wal")] {
            ensure!(
                fs::symlink_metadata(&taken).is_err(),
                "{} exists already, and was left untouched",
                taken.display()
            );
        }
        let partial = tempfile::Builder::new()
            .prefix(".roarfeed-partial-")
            .tempfile_in(path.parent().context("that is no file's name")?)?;
        let name = partial.path().as_os_str().as_encoded_bytes();
        conn.execute("VACUUM INTO CAST(?1 AS TEXT)", [name])
            .map_err(Error::from)?;
        partial.as_file().sync_all()?;
        Ok(Self { partial, path })
    }

    pub fn keep(self) -> anyhow::Result<PathBuf> {
        let Self { partial, path } = self;
        partial.persist_noclobber(&path).map_err(|it| it.error)?;
        if let Some(directory) = path.parent().filter(|_| cfg!(unix)) {
            File::open(directory)?.sync_all()?;
        }
        Ok(path)
    }
}
