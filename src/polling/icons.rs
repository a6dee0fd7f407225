//! Site icons, fetched when first shown.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use roarfeed_worker::icon::{self, Icon};
use tokio::{sync::Semaphore, time::timeout};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::Polling;
use crate::{
    error::Result,
    ids::FeedId,
    store::icons::{self, Sources},
    time::{DAY, Timestamp},
};

/// A browser has few connections, and its reader's requests need them too.
const PATIENCE: Duration = Duration::from_secs(1);
const SEARCHES_AT_ONCE: usize = 32;

pub enum SiteIcon {
    Found(Icon),
    None,
    /// Ask again later.
    NotYet,
}

pub struct Searches {
    /// Each token is cancelled when its search ends.
    under_way: Mutex<HashMap<FeedId, CancellationToken>>,
    turns: Semaphore,
}

impl Default for Searches {
    fn default() -> Self {
        Self {
            under_way: Mutex::default(),
            turns: Semaphore::new(SEARCHES_AT_ONCE),
        }
    }
}

impl Polling {
    /// The caller checks that its user may see the feed.
    pub async fn icon(self: &Arc<Self>, feed: FeedId) -> Result<SiteIcon> {
        let read = || self.store.read(move |conn| Ok(icons::get(conn, feed)?));
        let mut stored = read().await?;
        if stored
            .as_ref()
            .is_none_or(|it| it.expires <= Timestamp::now())
        {
            let ended = self.start_icon_search(feed);
            if stored.is_none() && timeout(PATIENCE, ended.cancelled()).await.is_ok() {
                stored = read().await?;
            }
        }
        Ok(match stored {
            Some(stored) => stored.icon.map_or(SiteIcon::None, SiteIcon::Found),
            None => SiteIcon::NotYet,
        })
    }

    fn start_icon_search(self: &Arc<Self>, feed: FeedId) -> CancellationToken {
        let start = || {
            let (polling, ended) = (self.clone(), CancellationToken::new());
            let ending = ended.clone().drop_guard();
            tokio::spawn(async move {
                if let Err(error) = polling.search_for_icon(feed).await {
                    tracing::error!(%feed, "cannot store an icon: {error:#}");
                }
                polling.icon_searches.under_way.lock().remove(&feed);
                drop(ending);
            });
            ended
        };
        let mut under_way = self.icon_searches.under_way.lock();
        under_way.entry(feed).or_insert_with(start).clone()
    }

    async fn search_for_icon(&self, feed: FeedId) -> anyhow::Result<()> {
        let _turn = self.icon_searches.turns.acquire().await;
        let sources = self.store.read(|conn| Ok(icons::sources(conn, feed)?));
        let Some(Sources {
            feed_url,
            site_url,
            icon_url,
        }) = sources.await?
        else {
            return Ok(());
        };
        // Every subscriber sees the icon, so the feed's credentials are not used to fetch it.
        let origin = Url::parse(&feed_url)?.origin().ascii_serialization();
        let site = Url::parse(&site_url.unwrap_or(origin))?;
        let named = icon_url.as_deref().map(Url::parse).transpose()?;
        let icon = icon::find(self.fetcher().await?, named.as_ref(), &site).await;
        let expires = Timestamp::now().plus(if icon.is_some() { 30 * DAY } else { DAY });
        let put = self
            .store
            .ingest(|conn| Ok(icons::put(conn, feed, icon.as_ref(), expires)?));
        Ok(put.await?)
    }
}
