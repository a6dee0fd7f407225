//! The address of a feed, checked once.

use std::fmt;

use url::Url;

const MAX_BYTES: usize = 4096;

/// An http or https address with no fragment. It may hold secrets, so it has no `Display`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FeedUrl(Url);

/// Why a text is not a feed's address. It never quotes the text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BadAddress {
    #[error("the address is empty")]
    Empty,
    #[error("the address is longer than {MAX_BYTES} bytes")]
    TooLong,
    #[error("the address does not start with http:// or https://")]
    NotHttp,
    #[error("the address is malformed: {0}")]
    Malformed(url::ParseError),
}

impl FeedUrl {
    /// Also reads `feed://host/path` and `feed:https://host/path`.
    pub fn parse(text: &str) -> Result<Self, BadAddress> {
        let text = text.trim();
        if text.is_empty() {
            return Err(BadAddress::Empty);
        }
        let parsed = match text.split_at_checked("feed:".len()) {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("feed:") => {
                let rest = rest.trim_start_matches('/');
                match Url::parse(rest) {
                    Ok(url) if url.has_host() => Ok(url),
                    _ => Url::parse(&format!("http://{rest}")),
                }
            }
            _ => Url::parse(text),
        };
        let mut url = parsed.map_err(|error| match error {
            url::ParseError::RelativeUrlWithoutBase => BadAddress::NotHttp,
            other => BadAddress::Malformed(other),
        })?;
        url.set_fragment(None);
        if !matches!(url.scheme(), "http" | "https") {
            Err(BadAddress::NotHttp)
        } else if url.as_str().len() > MAX_BYTES {
            Err(BadAddress::TooLong)
        } else {
            Ok(Self(url))
        }
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub fn url(&self) -> &Url {
        &self.0
    }
}

impl fmt::Debug for FeedUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = self.0.origin().ascii_serialization();
        write!(f, "{origin}{}", self.0.path())
    }
}
