//! From an address that a person typed to a subscription with its first posts.

use std::{cmp::Reverse, sync::Arc};

use roarfeed_worker::{
    FeedUrl,
    discovery::{self, Download, Miss, NoFeed},
    fetch::Fault,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Polling, ingest};
use crate::{
    error::{Error, Result},
    ids::{FeedId, FolderId, UserId},
    reader::{
        arranging, folders, groups,
        subscriptions::{self, Subscribed},
    },
    store::{
        self, Connection, feeds,
        leases::{self, WorkerId},
        polls,
    },
    time::Timestamp,
};

const PREVIEW_POSTS: usize = 5;

#[derive(Serialize, ToSchema)]
pub struct Preview {
    pub url: String,
    #[schema(required)]
    pub title: Option<String>,
    #[schema(required)]
    site_url: Option<String>,
    /// Up to five, newest first.
    posts: Vec<PreviewPost>,
}

#[derive(Serialize, ToSchema)]
pub struct PreviewPost {
    title: String,
    #[schema(required)]
    published: Option<Timestamp>,
}

pub enum Joined {
    Feed(Subscribed),
    /// The site has several feeds, and none was joined.
    Choice(Vec<Preview>),
}

struct Found {
    url: FeedUrl,
    source: Source,
}

enum Source {
    Held(FeedId),
    Downloaded(Arc<Download>),
}

impl Polling {
    /// The feeds at a feed's or a site's address: one or more.
    pub async fn preview(&self, user: UserId, typed: &str) -> Result<Vec<Preview>> {
        self.previews(&self.discover(user, typed).await?).await
    }

    pub async fn subscribe(
        &self,
        user: UserId,
        typed: &str,
        title: Option<&str>,
        folder_ids: &[FolderId],
        group_version: Option<i64>,
    ) -> Result<Joined> {
        let check_folders = self.store.read(|conn| {
            let check = |&folder| folders::get(conn, user, folder).map(drop);
            folder_ids.iter().try_for_each(check)
        });
        check_folders.await?;
        let found = self.discover(user, typed).await?;
        let [Found { url, source }] = &found[..] else {
            return self.previews(&found).await.map(Joined::Choice);
        };

        // Nothing is written before this, so a refusal leaves nothing behind. The lease keeps
        // workers from a second download, and hands the feed to them should this process die.
        let join = self.store.write(|conn| {
            let now = Timestamp::now();
            let subscribed = arranging(conn, user, |conn| {
                let subscribed = subscriptions::subscribe(conn, user, url, title, folder_ids, now)?;
                groups::refuse_stale_edits(conn, group_version).map(|()| subscribed)
            })?;
            let feed = match source {
                Source::Held(_) => None,
                Source::Downloaded(_) => feeds::find(conn, url.as_str())?,
            };
            if let Some(feed) = feed {
                leases::take(conn, WorkerId(fastrand::i64(..)), feed, now)?;
            }
            Ok((subscribed, feed))
        });
        let (subscribed, feed) = join.await?;
        if let (Some(feed), Source::Downloaded(download)) = (feed, source) {
            self.downloads.forget(url);
            let Download {
                document, success, ..
            } = &**download;
            ingest::ingest(
                &self.store,
                &self.rulebooks,
                feed,
                document,
                success,
                self.settings.intervals(),
            )
            .await?;
        }
        Ok(Joined::Feed(subscribed))
    }

    async fn discover(&self, user: UserId, typed: &str) -> Result<Vec<Found>> {
        let found = discovery::discover(typed, |url| self.open(user, url)).await;
        found.map_err(|why| match why {
            NoFeed::Fault(Fault::Internal) => anyhow::anyhow!("cannot look for feeds").into(),
            why => Error::Invalid(why.to_string()),
        })
    }

    async fn open(&self, user: UserId, url: FeedUrl) -> Result<Found, Miss> {
        let internal = |error: anyhow::Error| {
            tracing::error!("{error:#}");
            Miss::Fault(Fault::Internal)
        };
        let held = self.store.read(|conn| held(conn, user, &url)).await;
        let source = if let Some(feed) = held.map_err(|error| internal(error.into()))? {
            Source::Held(feed)
        } else if let Some(download) = self.downloads.get(&url) {
            Source::Downloaded(download)
        } else {
            let fetcher = self.fetcher().await.map_err(internal)?;
            let download = Arc::new(discovery::download(fetcher, &url).await?);
            self.downloads.keep(url.clone(), download.clone());
            Source::Downloaded(download)
        };
        Ok(Found { url, source })
    }

    async fn previews(&self, found: &[Found]) -> Result<Vec<Preview>> {
        let previews = |conn: &Connection| found.iter().map(|it| it.preview(conn)).collect();
        self.store.read(previews).await
    }
}

/// The feed that subscribing to `url` would join, if it has been fetched and is not gone.
fn held(conn: &Connection, user: UserId, url: &FeedUrl) -> Result<Option<FeedId>> {
    let feed = match store::subscriptions::at_address(conn, user, url.as_str())? {
        Some(own) => Some(own.feed),
        None => feeds::find(conn, url.as_str())?,
    };
    match feed {
        Some(feed) => {
            let schedule = feeds::schedule(conn, feed)?;
            Ok((schedule.last_success.is_some() && !schedule.gone).then_some(feed))
        }
        None => Ok(None),
    }
}

impl Found {
    fn preview(&self, conn: &Connection) -> Result<Preview> {
        let (title, site_url, posts): (_, _, Vec<_>) = match &self.source {
            Source::Held(feed) => {
                let about = feeds::get(conn, *feed)?.about;
                let posts = polls::newest_posts(conn, *feed, PREVIEW_POSTS)?.into_iter();
                let posts = posts.map(|(title, published)| (title, Some(published)));
                (about.title, about.site_url, posts.collect())
            }
            Source::Downloaded(download) => {
                let document = &download.document;
                let mut items: Vec<_> = document.items.iter().rev().collect();
                items.sort_by_key(|item| Reverse(item.published()));
                let posts = items.iter().take(PREVIEW_POSTS);
                let posts =
                    posts.map(|item| (item.title().to_owned(), item.published().map(Timestamp)));
                let site_url = document.site_url.clone().map(String::from);
                (document.title.clone(), site_url, posts.collect())
            }
        };
        let post = |(title, published)| PreviewPost { title, published };
        Ok(Preview {
            url: self.url.as_str().to_owned(),
            title,
            site_url,
            posts: posts.into_iter().map(post).collect(),
        })
    }
}
