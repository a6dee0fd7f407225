//! The headers that say when to ask again, and how to ask only for news.

use std::time::{Duration, SystemTime};

use reqwest::RequestBuilder;
use reqwest::header::{self, HeaderMap, HeaderName};

/// What a publisher gave to tell this version of a document from later ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Validators {
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

impl Validators {
    pub(super) fn from_headers(headers: &HeaderMap) -> Self {
        let value = |name| text(headers, name).filter(|value| value.len() <= 1024);
        Self {
            etag: value(header::ETAG).map(str::to_owned),
            last_modified: value(header::LAST_MODIFIED).map(str::to_owned),
        }
    }

    pub(super) fn add_to(&self, mut request: RequestBuilder) -> RequestBuilder {
        if let Some(etag) = &self.etag {
            request = request.header(header::IF_NONE_MATCH, etag);
        }
        if let Some(time) = &self.last_modified {
            request = request.header(header::IF_MODIFIED_SINCE, time);
        }
        request
    }
}

pub(super) fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    str::from_utf8(headers.get(name)?.as_bytes()).ok()
}

pub(super) fn max_age(headers: &HeaderMap) -> Option<Duration> {
    let lines = headers.get_all(header::CACHE_CONTROL).iter();
    lines
        .flat_map(|line| line.to_str().unwrap_or_default().split(','))
        .filter_map(|directive| directive.trim().split_once('='))
        .find(|(name, _)| name.eq_ignore_ascii_case("max-age"))
        .and_then(|(_, value)| seconds(value.trim_matches('"')))
}

pub(super) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = text(headers, header::RETRY_AFTER)?;
    seconds(value).or_else(|| {
        let time = httpdate::parse_http_date(value).ok()?;
        time.duration_since(SystemTime::now()).ok()
    })
}

fn seconds(text: &str) -> Option<Duration> {
    text.parse().ok().map(Duration::from_secs)
}
