//! Joins the worker to the store, and holds the rules about fetching that every protocol shares.

mod downloads;
mod full_text;
mod icons;
mod ingest;
mod outcomes;
mod settings;
mod storage;
pub mod subscribe;

use std::{sync::Arc, time::Duration};

use roarfeed_worker::{
    fetch::Fetcher,
    scheduler::{Scheduler, Tally},
};
use tokio::sync::{Notify, OnceCell};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use self::storage::{Claims, WorkerStorage};
pub use self::{
    full_text::Failed,
    icons::SiteIcon,
    settings::{Settings, networks},
};
use crate::{
    error::Result,
    ids::FeedId,
    reader::rules::intake::Rulebooks,
    store::{Store, leases, polls},
    time::Timestamp,
};

pub struct Polling {
    store: Arc<Store>,
    settings: Settings,
    rulebooks: Arc<Rulebooks>,
    fetcher: OnceCell<Arc<Fetcher>>,
    wake: Notify,
    downloads: Arc<downloads::Downloads>,
    icon_searches: icons::Searches,
}

impl Polling {
    pub fn new(store: Arc<Store>, settings: Settings) -> Arc<Self> {
        Arc::new(Self {
            store,
            settings,
            rulebooks: Arc::default(),
            fetcher: OnceCell::new(),
            wake: Notify::new(),
            downloads: Arc::default(),
            icon_searches: icons::Searches::default(),
        })
    }

    /// Polls feeds as they fall due, and fetches the full texts that are queued.
    pub async fn work(self: &Arc<Self>, stopping: &CancellationToken) -> anyhow::Result<()> {
        let mut scheduler = self.scheduler(Claims::WhenDue).await?;
        let _pages = AbortOnDropHandle::new(tokio::spawn(self.clone().keep_fetching_full_texts()));
        stopping
            .run_until_cancelled(scheduler.run(&self.wake))
            .await;
        scheduler.stop().await.map(drop)
    }

    /// Polls every feed once. `progress` is told how many are done, and of how many.
    pub async fn poll_all(
        &self,
        stopping: &CancellationToken,
        progress: impl Fn(u64, u64),
    ) -> anyhow::Result<Tally> {
        let feeds = self
            .store
            .read(|conn| Ok(leases::due_or_not(conn)?))
            .await?;
        let total = feeds.len() as u64;
        let mut scheduler = self.scheduler(Claims::Regardless).await?;
        let polls = scheduler.run_through(feeds, |tally| progress(tally.polled, total));
        let finished = stopping.run_until_cancelled(polls).await;
        let tally = scheduler.stop().await;
        finished.transpose().and(tally)
    }

    /// Puts feeds at the front, gone ones too. One that was refreshed just now waits its turn.
    pub async fn refresh(&self, feeds: &[FeedId]) -> Result<()> {
        let gap = self.settings.intervals().between_refreshes();
        let now = Timestamp::now();
        let hurry = self.store.write(|conn| {
            let hurry = |&feed| polls::hurry(conn, feed, gap, now);
            Ok(feeds.iter().try_for_each(hurry)?)
        });
        hurry.await?;
        self.wake();
        Ok(())
    }

    /// Makes this process's worker look for due feeds now, and not at its next glance.
    pub fn wake(&self) {
        self.wake.notify_one();
    }

    /// Made on first use, as most commands fetch nothing and certificates are slow to load.
    pub async fn fetcher(&self) -> anyhow::Result<&Arc<Fetcher>> {
        let make = async || {
            // The usual 1,024 files are few for hundreds of polls beside a server's own clients.
            if let Err(error) = rlimit::increase_nofile_limit(1 << 16) {
                tracing::warn!("cannot raise the limit on open files: {error}");
            }
            let settings = &self.settings;
            let timeout = Duration::from_secs(settings.fetch_timeout);
            Fetcher::new(&settings.allow_networks, settings.proxy_url()?, timeout).map(Arc::new)
        };
        self.fetcher.get_or_try_init(make).await
    }

    async fn scheduler(&self, claims: Claims) -> anyhow::Result<Scheduler<WorkerStorage>> {
        let storage = WorkerStorage::new(
            self.store.clone(),
            self.rulebooks.clone(),
            self.settings.intervals(),
            claims,
        );
        Ok(Scheduler::new(storage, self.fetcher().await?.clone()))
    }
}
