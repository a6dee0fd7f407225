//! Why a fetch failed, in words for a subscriber. They never quote the address, which may be secret.

use std::error::Error;
use std::io;
use std::time::Duration;

use reqwest::StatusCode;
use rustls::CertificateError;

use crate::document::Unreadable;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error(
        "The address is on a private network. To fetch from there, the server's operator must \
         list that network in ROARFEED_ALLOW_NETWORKS."
    )]
    PrivateNetwork,
    #[error("The site's name could not be found.")]
    UnknownHost,
    #[error("Could not connect to the site: {0}.")]
    Connection(String),
    #[error("The site's certificate {0}.")]
    Certificate(&'static str),
    #[error("The site timed out: no complete answer came within {} seconds.", .0.as_secs())]
    TimedOut(Duration),
    #[error("The site's answer was cut off or garbled.")]
    Broken,
    #[error("The document is too large: the limit is {} MiB.", .0 >> 20)]
    TooLarge(usize),
    #[error("The site redirects in a loop, or too many times.")]
    RedirectLoop,
    #[error("The site redirects to something that is not a web address.")]
    BadRedirect,
    #[error("{} (HTTP {}).", explain(*.status), .status.as_u16())]
    Status {
        status: StatusCode,
        retry_after: Option<Duration>,
    },
    #[error("The site answered, but {0}.")]
    Unreadable(Unreadable),
    #[error("Roarfeed could not process this feed. The server's log says why.")]
    Internal,
}

impl Fault {
    pub fn is_gone(&self) -> bool {
        matches!(self, Self::Status { status, .. } if *status == StatusCode::GONE)
    }

    /// Whether the host as a whole asks for fewer requests.
    pub fn slows_host(&self) -> bool {
        matches!(self, Self::Status { status, .. } if matches!(status.as_u16(), 429 | 503))
    }

    pub fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Status { retry_after, .. } => *retry_after,
            _ => None,
        }
    }
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let causes = || std::iter::successors(Some(&error as &dyn Error), |&error| cause(error));
        if let Some(fault) = causes().find_map(|cause| cause.downcast_ref::<Self>()) {
            return fault.clone();
        }
        match causes().find_map(|cause| cause.downcast_ref()) {
            Some(rustls::Error::InvalidCertificate(flaw)) => Self::Certificate(describe(flaw)),
            Some(_) if error.is_connect() => Self::Connection("it offers no usable HTTPS".into()),
            None if error.is_connect() => {
                let root = causes().last().unwrap_or(&error);
                let kind = root.downcast_ref().map(io::Error::kind);
                Self::Connection(kind.map_or_else(|| root.to_string(), |kind| kind.to_string()))
            }
            _ => Self::Broken,
        }
    }
}

/// `io::Error::source` skips the very error that it wraps.
fn cause<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match error.downcast_ref::<io::Error>() {
        Some(error) => Some(error.get_ref()?),
        None => error.source(),
    }
}

fn describe(flaw: &CertificateError) -> &'static str {
    use CertificateError::*;
    match flaw {
        Expired | ExpiredContext { .. } => "has expired",
        NotValidForName | NotValidForNameContext { .. } => "is for another site",
        UnknownIssuer => "is not signed by an authority that this server trusts",
        _ => "is not valid",
    }
}

fn explain(status: StatusCode) -> &'static str {
    match status.as_u16() {
        401 => "The site wants a valid name and password",
        403 => "The site refuses access",
        404 => "The site has nothing at this address",
        410 => "The publisher says that this feed is gone for good",
        429 => "The site asks for fewer requests",
        503 => "The site is unavailable for now",
        500.. => "The site has a fault of its own",
        _ => "The site gave an unexpected answer",
    }
}
