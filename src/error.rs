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
    Internal(#[from] anyhow::Error),
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Internal(error.into())
    }
}
