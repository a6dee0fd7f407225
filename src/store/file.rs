//! The database's files, as the file system sees them.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::ensure;

/// `path` with `suffix` added to its name, which is how SQLite names its side files.
pub fn beside(path: &Path, suffix: &str) -> PathBuf {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut name = real.into_os_string();
    name.push(suffix);
    name.into()
}

/// The file holds private addresses and reading habits. SQLite gives its side files the same mode.
pub fn create_private(path: &Path) -> io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    if let Some(directory) = path.parent() {
        fs::create_dir_all(directory)?;
    }
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(path).map(drop)
}

/// A file that was copied into place has whatever mode the copy gave it.
pub fn make_private(path: &Path) {
    #[cfg(unix)]
    for file in ["", "-wal", "-shm"].map(|suffix| beside(path, suffix)) {
        use std::os::unix::fs::PermissionsExt;
        let mode = fs::metadata(&file).map_or(0, |file| file.permissions().mode());
        if mode & 0o077 != 0
            && let Err(error) = fs::set_permissions(&file, PermissionsExt::from_mode(mode & 0o700))
        {
            tracing::warn!("others can read {}: {error}", file.display());
        }
    }
}

/// SQLite would replay the log of the database that a backup replaced, and so destroy the backup.
///
/// Call this before any connection is open, as closing a file drops the process's locks on it.
pub fn refuse_stray_log(path: &Path) -> anyhow::Result<()> {
    /// The header's byte that is 1 in a backup, and 2 from before a database first has a log.
    const FORMAT: usize = 18;
    let log = beside(path, "-wal");
    if fs::metadata(&log).is_ok_and(|log| log.len() > 0) {
        let mut header = [0; FORMAT + 1];
        let read = File::open(path).and_then(|mut file| file.read_exact(&mut header));
        ensure!(
            read.is_err() || header[FORMAT] != 1,
            "it is a restored backup, but {} belongs to the database that it replaced. Stop \
             Roarfeed and move that file away",
            log.display()
        );
    }
    Ok(())
}
