//! Fetches the article on a post's page, once for all users and all processes.

mod outcome;
mod queue;

use std::{pin::pin, sync::Arc, time::Duration};

use anyhow::Context;
use roarfeed_worker::{
    article::{self, NoArticle},
    fetch::host_of,
};
use tokio::time::{sleep, timeout};
use url::Url;

use super::Polling;
use crate::{
    error::Result,
    ids::FeedId,
    store::{
        Connection,
        full_texts::{self, Wanted},
        leases,
    },
    time::Timestamp,
};

/// Short, and renewed, so that a crash holds up the page for seconds only.
const LEASE_SECONDS: i64 = 10;
const RENEW_EVERY: Duration = Duration::from_secs(3);
const ASK_EVERY: Duration = Duration::from_millis(100);

/// What to do about a post whose page failed before.
#[derive(Clone, Copy, PartialEq)]
pub enum Failed {
    Leave,
    Retry,
}

enum Claim {
    Settled,
    Fetch(Wanted, Url),
    /// Somebody else is fetching the page.
    Wait,
}

impl Polling {
    /// Returns once the post has its full text, or a reason why not. The work goes on if the caller
    /// gives up. The caller checks that its user may see the post.
    pub async fn full_text(self: &Arc<Self>, feed: FeedId, seq: u32, failed: Failed) -> Result<()> {
        let polling = self.clone();
        let task = tokio::spawn(async move { polling.settle_full_text(feed, seq, failed).await });
        task.await.context("fetching a page ended early")?
    }

    async fn settle_full_text(&self, feed: FeedId, seq: u32, mut failed: Failed) -> Result<()> {
        loop {
            match self
                .store
                .write(|conn| claim(conn, feed, seq, failed))
                .await?
            {
                Claim::Settled => return Ok(()),
                Claim::Fetch(post, url) => {
                    let article = self.fetch_under_lease(&url).await?;
                    let record = |conn: &Connection| outcome::fetched(conn, &post, &url, article);
                    return self.store.write(record).await;
                }
                Claim::Wait => sleep(ASK_EVERY).await,
            }
            // What that fetch brings is this one's answer too.
            failed = Failed::Leave;
        }
    }

    async fn fetch_under_lease(&self, url: &Url) -> Result<Result<String, NoArticle>> {
        let mut fetch = pin!(article::fetch(self.fetcher().await?, url));
        loop {
            if let Ok(article) = timeout(RENEW_EVERY, &mut fetch).await {
                return Ok(article);
            }
            let until = Timestamp::now().plus(LEASE_SECONDS);
            let renew = |conn: &Connection| Ok(full_texts::lease(conn, url.as_str(), until)?);
            self.store.write(renew).await?;
        }
    }
}

fn claim(conn: &Connection, feed: FeedId, seq: u32, failed: Failed) -> Result<Claim> {
    let (Some(post), now) = (full_texts::wanted(conn, feed, seq)?, Timestamp::now()) else {
        return Ok(Claim::Settled);
    };
    let state = full_texts::state(conn, post.id)?;
    if state == Some(Ok(())) {
        return Ok(Claim::Settled);
    }
    let Some(url) = post.link.as_deref().and_then(article::address) else {
        outcome::no_link(conn, &post)?;
        return Ok(Claim::Settled);
    };
    if full_texts::is_leased(conn, url.as_str(), now)? {
        return Ok(Claim::Wait);
    }
    if state.is_some() && failed == Failed::Leave {
        return Ok(Claim::Settled);
    }
    // A copy from before the post may lack its story: some feeds always link to one page.
    let known = full_texts::of_page(conn, url.as_str(), post.published)?;
    if let Some(known) = known.filter(|_| state.is_none()) {
        outcome::found(conn, &post, known)?;
    } else if leases::paused_hosts(conn, now)?.contains(host_of(&url)) {
        outcome::host_paused(conn, &post, &url)?;
    } else {
        full_texts::lease(conn, url.as_str(), now.plus(LEASE_SECONDS))?;
        return Ok(Claim::Fetch(post, url));
    }
    Ok(Claim::Settled)
}
