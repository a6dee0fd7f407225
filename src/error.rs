use std::io::{self, ErrorKind};

use rusqlite::ErrorCode;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request failed. Every message but `Internal`'s is meant for the person who made it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    /// `span` counts the query's characters.
    #[error("{message}")]
    Query {
        message: String,
        span: std::ops::Range<usize>,
    },
    #[error("{0}")]
    Unauthorized(&'static str),
    #[error("{0}")]
    Forbidden(&'static str),
    /// Names the kind of thing. Somebody else's is not found either.
    #[error("There is no such {0}.")]
    NotFound(&'static str),
    #[error("{0}")]
    Conflict(String),
    #[error(
        "This has changed since that version. Load it again, and repeat the change if it still applies."
    )]
    Stale,
    #[error("Too many failed logins. Try again in {seconds} seconds.")]
    Throttled { seconds: u64 },
    #[error(transparent)]
    Disk(DiskFault),
    #[error(transparent)]
    Internal(#[from] anyhow::Error),
}

/// Lasts until an admin sees to it, after which the same request succeeds.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum DiskFault {
    #[error(
        "The server's disk is full, or a limit on its use is reached. Nothing can be saved for now."
    )]
    Full,
    #[error("The server's disk is read-only. Nothing can be saved for now.")]
    ReadOnly,
    #[error("The server's disk reported an input or output error.")]
    Failing,
}

impl Error {
    /// For a failure to write one of the server's own files.
    pub fn of_writing(error: io::Error) -> Self {
        let internal = |error| {
            anyhow::Error::new(error)
                .context("cannot write a file")
                .into()
        };
        DiskFault::of(&error).map_or_else(|| internal(error), Self::Disk)
    }
}

impl DiskFault {
    fn of(error: &io::Error) -> Option<Self> {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                Some(Self::Full)
            }
            ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied => Some(Self::ReadOnly),
            _ => None,
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Disk(match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => DiskFault::Full,
            Some(ErrorCode::ReadOnly) => DiskFault::ReadOnly,
            // SQLite has just made the call that failed, on this thread.
            Some(ErrorCode::SystemIoFailure) => {
                DiskFault::of(&io::Error::last_os_error()).unwrap_or(DiskFault::Failing)
            }
            _ => return Self::Internal(error.into()),
        })
    }
}
