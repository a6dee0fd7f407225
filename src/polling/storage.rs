//! The store as the worker sees it.

use std::sync::Arc;

use anyhow::Result;
use roarfeed_worker::{
    document::Document,
    intervals::Intervals,
    poll::Success,
    scheduler::{Claimed, Due, Outcome, Refusal, Storage},
};

use super::{ingest, outcomes};
use crate::{
    ids::FeedId,
    reader::rules::intake::Rulebooks,
    store::{
        Connection, Store,
        leases::{self, WorkerId},
    },
    time::Timestamp,
};

pub struct WorkerStorage {
    store: Arc<Store>,
    rulebooks: Arc<Rulebooks>,
    intervals: Intervals,
    claims: Claims,
    worker: WorkerId,
}

#[derive(PartialEq)]
pub enum Claims {
    WhenDue,
    /// Due, leased or not.
    Regardless,
}

impl WorkerStorage {
    pub fn new(
        store: Arc<Store>,
        rulebooks: Arc<Rulebooks>,
        intervals: Intervals,
        claims: Claims,
    ) -> Self {
        Self {
            store,
            rulebooks,
            intervals,
            claims,
            worker: WorkerId(fastrand::i64(..)),
        }
    }

    async fn write<T>(
        &self,
        work: impl FnOnce(&Connection, Timestamp) -> rusqlite::Result<T>,
    ) -> Result<T> {
        Ok(self
            .store
            .ingest(|conn| Ok(work(conn, Timestamp::now())?))
            .await?)
    }
}

impl Storage for WorkerStorage {
    async fn due(&self) -> Result<Vec<Due>> {
        let due = self.store.read(|conn| {
            let now = Timestamp::now();
            let mut feeds = leases::due(conn, now)?;
            let paused = leases::paused_hosts(conn, now)?;
            feeds.retain(|feed| !paused.contains(&feed.host));
            Ok(feeds)
        });
        Ok(due.await?)
    }

    async fn claim(&self, feeds: &[Due]) -> Result<Vec<Claimed>> {
        self.write(|conn, now| {
            let claim = |Due { id, host }: &Due| {
                if self.claims == Claims::WhenDue {
                    if leases::is_host_busy(conn, host, now)? {
                        return Ok(Err(Refusal::HostBusy));
                    } else if !leases::is_due(conn, FeedId(*id), now)? {
                        return Ok(Err(Refusal::NotDue));
                    }
                }
                Ok(leases::take(conn, self.worker, FeedId(*id), now)?.ok_or(Refusal::NotDue))
            };
            feeds.iter().map(claim).collect()
        })
        .await
    }

    async fn renew_leases(&self) -> Result<()> {
        self.write(|conn, now| leases::renew(conn, self.worker, now))
            .await
    }

    async fn release_leases(&self) -> Result<()> {
        self.write(|conn, _| leases::end_all(conn, self.worker))
            .await
    }

    async fn record(&self, outcomes: &[Outcome]) -> Result<()> {
        self.write(|conn, now| {
            outcomes
                .iter()
                .try_for_each(|Outcome { feed, result }| match result {
                    Ok(success) => {
                        outcomes::success(conn, FeedId(feed.id), success, self.intervals, now)
                    }
                    Err(fault) => outcomes::failure(conn, feed, fault, self.intervals, now),
                })
        })
        .await
    }

    async fn ingest(&self, feed: i64, document: Document, success: &Success) -> Result<()> {
        let document = Arc::new(document);
        Ok(ingest::ingest(
            &self.store,
            &self.rulebooks,
            FeedId(feed),
            &document,
            success,
            self.intervals,
        )
        .await?)
    }
}
