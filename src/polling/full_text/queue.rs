//! Works through the queued pages: one at a time from each host, and a few hosts at once.

use std::{collections::HashMap, sync::Arc, time::Duration};

use roarfeed_worker::{article, fetch::host_of};
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use super::Failed;
use crate::{
    error::Result,
    polling::Polling,
    store::{
        Connection,
        full_texts::{self, Wanted},
        leases,
    },
    time::Timestamp,
};

const HOSTS_AT_ONCE: usize = 16;
/// A host is asked for one page in this time at most.
const PACE: Duration = Duration::from_millis(500);

impl Polling {
    /// Never returns.
    pub(in crate::polling) async fn keep_fetching_full_texts(self: Arc<Self>) {
        loop {
            if let Err(error) = self.fetch_queued_full_texts().await {
                tracing::error!("cannot read the queue of full texts: {error:#}");
            }
            sleep(2 * PACE).await;
        }
    }

    /// Returns once no page is due.
    pub async fn fetch_queued_full_texts(self: &Arc<Self>) -> Result<()> {
        let mut under_way = HashMap::<String, AbortOnDropHandle<()>>::new();
        loop {
            under_way.retain(|_, task| !task.is_finished());
            for (host, post) in self.store.read(due).await? {
                if under_way.len() < HOSTS_AT_ONCE {
                    under_way.entry(host).or_insert_with(|| self.start(post));
                }
            }
            if under_way.is_empty() {
                return Ok(());
            }
            sleep(PACE).await;
        }
    }

    fn start(self: &Arc<Self>, Wanted { feed, seq, .. }: Wanted) -> AbortOnDropHandle<()> {
        let polling = self.clone();
        AbortOnDropHandle::new(tokio::spawn(async move {
            if let Err(error) = polling.settle_full_text(feed, seq, Failed::Retry).await {
                tracing::error!(%feed, "cannot store a full text: {error:#}");
            }
        }))
    }
}

/// With their hosts, and shuffled, so that no feed's backlog holds up another's.
fn due(conn: &Connection) -> Result<Vec<(String, Wanted)>> {
    let now = Timestamp::now();
    let with_host = |post: Wanted| {
        let url = post.link.as_deref().and_then(article::address);
        (url.as_ref().map_or("", host_of).to_owned(), post)
    };
    let mut posts = Vec::from_iter(full_texts::due(conn, now)?.into_iter().map(with_host));
    let paused = leases::paused_hosts(conn, now)?;
    posts.retain(|(host, _)| !paused.contains(host));
    fastrand::shuffle(&mut posts);
    Ok(posts)
}
