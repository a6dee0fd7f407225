//! Polls feeds as they fall due, many at once, under leases that other processes respect.

mod queue;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::FutureExt;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};
use url::Url;

use self::queue::Queue;
use crate::document::Document;
use crate::fetch::{Fault, Fetcher};
use crate::poll::{Polled, Success, Version, poll};

/// How long a claim lasts without renewal, and so how long a killed worker's feeds wait.
pub const LEASE: Duration = Duration::from_secs(10);
const RENEW_EVERY: Duration = Duration::from_secs(2);
const LOOK_EVERY: Duration = Duration::from_millis(500);
const MOST_AT_ONCE: usize = 512;
const SLOWED_HOST_GAP: Duration = Duration::from_secs(1);

/// All that the worker knows of storage. Recording or ingesting a poll ends its lease.
pub trait Storage: Send + Sync + 'static {
    /// The feeds that want polling, the most urgent first.
    fn due(&self) -> impl Future<Output = Result<Vec<Due>>> + Send;
    /// Leases what it can of `feeds`, with an answer for each.
    fn claim(&self, feeds: &[Due]) -> impl Future<Output = Result<Vec<Claimed>>> + Send;
    fn renew_leases(&self) -> impl Future<Output = Result<()>> + Send;
    fn release_leases(&self) -> impl Future<Output = Result<()>> + Send;
    /// Records polls that brought no new document.
    fn record(&self, outcomes: &[Outcome]) -> impl Future<Output = Result<()>> + Send;
    fn ingest(
        &self,
        feed: i64,
        document: Document,
        success: &Success,
    ) -> impl Future<Output = Result<()>> + Send;
}

pub struct Due {
    pub id: i64,
    pub host: String,
}

pub type Claimed = Result<Claim, Refusal>;

pub enum Refusal {
    NotDue,
    HostBusy,
}

pub struct Claim {
    pub url: Url,
    pub last: Version,
}

pub struct Outcome {
    pub feed: Due,
    pub result: Result<Success, Fault>,
}

pub struct Scheduler<S> {
    storage: Arc<S>,
    fetcher: Arc<Fetcher>,
    queue: Queue,
    polls: JoinSet<Finished>,
    /// Kept until they are stored, however often that fails.
    unrecorded: Vec<Outcome>,
    next_renewal: Instant,
    tally: Tally,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub polled: u64,
    pub failed: u64,
}

enum Finished {
    Ingested(Due),
    Unrecorded(Box<Outcome>),
}

impl<S: Storage> Scheduler<S> {
    pub fn new(storage: S, fetcher: Arc<Fetcher>) -> Self {
        Self {
            storage: Arc::new(storage),
            fetcher,
            queue: Queue::default(),
            polls: JoinSet::new(),
            unrecorded: Vec::new(),
            next_renewal: Instant::now(),
            tally: Tally::default(),
        }
    }

    /// Polls until it is dropped. `wake` makes it look for due feeds at once.
    pub async fn run(&mut self, wake: &Notify) -> ! {
        loop {
            if let Err(error) = self.work_until_next_look(wake).await {
                tracing::error!("polling is held up: {error:#}");
                sleep(RENEW_EVERY).await;
            }
        }
    }

    /// Polls each of `feeds` once.
    pub async fn run_through(&mut self, feeds: Vec<Due>, progress: impl Fn(Tally)) -> Result<()> {
        self.queue.refill(feeds);
        loop {
            self.advance().await?;
            progress(self.tally);
            if self.polls.is_empty() && !self.queue.has_ready() {
                return Ok(());
            }
            self.wait(self.next_renewal).await;
        }
    }

    /// Abandons the polls under way, and leaves their feeds to any other worker.
    pub async fn stop(mut self) -> Result<Tally> {
        self.polls.shutdown().await;
        self.record().await?;
        self.storage.release_leases().await?;
        Ok(self.tally)
    }

    async fn work_until_next_look(&mut self, wake: &Notify) -> Result<()> {
        self.queue.refill(self.storage.due().await?);
        let next_look = Instant::now() + LOOK_EVERY;
        while Instant::now() < next_look {
            self.advance().await?;
            tokio::select! {
                () = self.wait(next_look) => {}
                () = wake.notified() => break,
            }
        }
        Ok(())
    }

    /// Waits for a poll to finish, unless there is one to start.
    async fn wait(&mut self, until: Instant) {
        if self.queue.has_ready() && self.polls.len() < MOST_AT_ONCE {
            return;
        }
        tokio::select! {
            Some(Ok(finished)) = self.polls.join_next() => self.collect(finished),
            () = sleep_until(until) => {}
        }
    }

    /// Whatever finished during the last round's commits shares the next round's.
    async fn advance(&mut self) -> Result<()> {
        while let Some(finished) = self.polls.try_join_next() {
            self.collect(finished?);
        }
        self.record().await?;
        if Instant::now() >= self.next_renewal {
            if !self.polls.is_empty() {
                self.storage.renew_leases().await?;
            }
            self.next_renewal = Instant::now() + RENEW_EVERY;
        }
        self.start().await
    }

    fn collect(&mut self, finished: Finished) {
        self.tally.polled += 1;
        match finished {
            Finished::Ingested(feed) => self.queue.finish(feed.host),
            Finished::Unrecorded(outcome) => {
                if let Err(fault) = &outcome.result {
                    tracing::info!(feed = outcome.feed.id, "{fault}");
                    self.tally.failed += 1;
                    if fault.slows_host() {
                        self.queue.slow_down(&outcome.feed.host);
                    }
                }
                self.unrecorded.push(*outcome);
            }
        }
    }

    async fn record(&mut self) -> Result<()> {
        if !self.unrecorded.is_empty() {
            self.storage.record(&self.unrecorded).await?;
        }
        for outcome in self.unrecorded.drain(..) {
            self.queue.finish(outcome.feed.host);
        }
        Ok(())
    }

    async fn start(&mut self) -> Result<()> {
        let feeds = self.queue.take(MOST_AT_ONCE - self.polls.len());
        if feeds.is_empty() {
            return Ok(());
        }
        let mut claims = self.storage.claim(&feeds).await.map(Vec::into_iter);
        for feed in feeds {
            match claims.as_mut().ok().and_then(Iterator::next) {
                Some(Ok(claim)) => self.spawn(feed, claim),
                Some(Err(Refusal::NotDue)) => self.queue.finish(feed.host),
                Some(Err(Refusal::HostBusy)) | None => self.queue.give_up(&feed.host),
            }
        }
        claims.map(drop)
    }

    fn spawn(&mut self, feed: Due, claim: Claim) {
        let (storage, fetcher) = (self.storage.clone(), self.fetcher.clone());
        let slowed = self.queue.is_slowed(&feed.host);
        self.polls.spawn(async move {
            if slowed {
                sleep(SLOWED_HOST_GAP).await;
            }
            let work = AssertUnwindSafe(poll_and_ingest(&*storage, &fetcher, feed.id, claim));
            let result = work.catch_unwind().await.unwrap_or(Err(Fault::Internal));
            match result.transpose() {
                Some(result) => Finished::Unrecorded(Outcome { feed, result }.into()),
                None => Finished::Ingested(feed),
            }
        });
    }
}

/// Gives what is left to record.
async fn poll_and_ingest(
    storage: &impl Storage,
    fetcher: &Fetcher,
    feed: i64,
    claim: Claim,
) -> Result<Option<Success>, Fault> {
    match poll(fetcher, &claim.url, claim.last).await? {
        Polled::Unchanged(success) => Ok(Some(success)),
        Polled::Changed(success, document, _room) => {
            let stored = storage.ingest(feed, *document, &success).await;
            stored.map(|()| None).map_err(|error| {
                tracing::error!(feed, "cannot store a poll: {error:#}");
                Fault::Internal
            })
        }
    }
}
