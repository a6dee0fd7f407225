//! One poll of one feed: fetch it, and parse it if it has changed.

use std::time::{Duration, SystemTime};

use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use crate::document::{self, Document};
use crate::fetch::{Fault, Fetcher, Request, Response, Room, Validators};
use crate::{FeedUrl, compute};

pub const MAX_FEED_BYTES: usize = 64 << 20;

const ACCEPT: &str = "application/atom+xml, application/rss+xml, application/feed+json, \
    application/xml;q=0.9, text/xml;q=0.9, */*;q=0.8";

/// What tells one version of a feed's document from another.
#[derive(Clone, Debug, Default)]
pub struct Version {
    pub validators: Validators,
    /// Of the body, for publishers whose validators are missing or change for nothing.
    pub hash: Option<i64>,
}

/// What a successful poll learnt, besides the posts.
#[derive(Clone, Debug)]
pub struct Success {
    pub requested: SystemTime,
    pub version: Version,
    pub moved_to: Option<FeedUrl>,
    pub max_age: Option<Duration>,
}

pub(crate) enum Polled {
    Unchanged(Success),
    Changed(Success, Box<Document>, Room),
}

pub(crate) async fn poll(fetcher: &Fetcher, url: &Url, last: Version) -> Result<Polled, Fault> {
    let response = fetcher.get(&request(url, last.validators.clone())).await?;
    if response.not_modified {
        return Ok(Polled::Unchanged(Success {
            requested: response.requested,
            version: last,
            moved_to: None,
            max_age: response.max_age,
        }));
    }
    compute(move || {
        let success = Success::of(&response);
        if success.version.hash == last.hash {
            return Ok(Polled::Unchanged(success));
        }
        let content_type = response.content_type.as_deref();
        let document = document::parse(&response.body, content_type, &response.url)
            .map_err(Fault::Unreadable)?;
        Ok(Polled::Changed(success, document.into(), response.room))
    })
    .await
}

pub(crate) fn request(url: &Url, validators: Validators) -> Request<'_> {
    Request {
        url,
        accept: ACCEPT,
        max_bytes: MAX_FEED_BYTES,
        validators,
    }
}

impl Success {
    pub(crate) fn of(response: &Response) -> Self {
        Self {
            requested: response.requested,
            version: Version {
                validators: response.validators.clone(),
                hash: Some(xxh3_64(&response.body).cast_signed()),
            },
            moved_to: response.moved_to.clone(),
            max_age: response.max_age,
        }
    }
}
