//! Records what came of a post's page, and whether a worker is to try again.

use anyhow::Context;
use roarfeed_worker::{
    article::NoArticle,
    document::spaced_text,
    fetch::{Fault, host_of},
    intervals::host_pause,
};
use url::Url;

use crate::{
    error::Result,
    store::{
        Connection,
        full_texts::{self, Outcome, Wanted},
        leases, texts,
    },
    time::{HOUR, Timestamp},
};

/// In seconds, after the first and the second fault that may pass.
const WAITS: [i64; 2] = [5 * 60, 2 * HOUR];

pub fn fetched(
    conn: &Connection,
    post: &Wanted,
    url: &Url,
    article: Result<String, NoArticle>,
) -> Result<()> {
    let now = Timestamp::now();
    full_texts::end_lease(conn, url.as_str(), now)?;
    match article {
        Ok(html) => {
            let outcome = Outcome {
                url: Some(url.as_str().into()),
                fetched: now,
                body: Some(texts::compress(&html).context("cannot compress an article")?),
                error: None,
            };
            found(conn, post, outcome)
        }
        Err(NoArticle::Fetch(fault)) if may_pass(&fault) => {
            if fault.slows_host() {
                leases::pause_host(conn, host_of(url), host_pause(fault.retry_after()), now)?;
            }
            failed_for_now(conn, post, url, &fault.to_string())
        }
        Err(reason) => {
            fail(conn, post, Some(url), &reason.to_string())?;
            Ok(full_texts::dequeue(conn, post)?)
        }
    }
}

/// An article that is shorter than the feed's text is a paywall or a notice, and is not shown.
pub fn found(conn: &Connection, post: &Wanted, mut outcome: Outcome) -> Result<()> {
    let length = |html: Option<&str>| {
        let text = spaced_text(html.unwrap_or_default());
        text.split_whitespace().map(str::len).sum::<usize>()
    };
    // It may have been pruned during the fetch.
    if full_texts::wanted(conn, post.feed, post.seq)?.is_none() {
        return Ok(());
    }
    let article = outcome.body.as_deref().map(texts::decompress).transpose();
    let article = article.context("cannot read an article")?;
    if length(article.as_deref()) < length(texts::whole(conn, post.id)?.content.as_deref()) {
        outcome.error = Some("The page has less text than the feed gives.".into());
    }
    full_texts::put(conn, post, &outcome)?;
    Ok(full_texts::dequeue(conn, post)?)
}

pub fn no_link(conn: &Connection, post: &Wanted) -> Result<()> {
    fail(conn, post, None, "The post has no link to a page.")?;
    Ok(full_texts::dequeue(conn, post)?)
}

/// The post keeps its place in the queue, as nothing was tried.
pub fn host_paused(conn: &Connection, post: &Wanted, url: &Url) -> Result<()> {
    fail(
        conn,
        post,
        Some(url),
        "The site has asked for a pause in requests. Try again later.",
    )
}

fn failed_for_now(conn: &Connection, post: &Wanted, url: &Url, reason: &str) -> Result<()> {
    fail(conn, post, Some(url), reason)?;
    let wait = full_texts::failures(conn, post)?.and_then(|count| WAITS.get(count as usize));
    match wait {
        Some(&wait) => full_texts::postpone(conn, post, Timestamp::now().plus(wait))?,
        None => full_texts::dequeue(conn, post)?,
    }
    Ok(())
}

fn fail(conn: &Connection, post: &Wanted, url: Option<&Url>, reason: &str) -> Result<()> {
    let outcome = Outcome {
        url: url.map(|url| url.as_str().into()),
        fetched: Timestamp::now(),
        body: None,
        error: Some(reason.into()),
    };
    Ok(full_texts::put(conn, post, &outcome)?)
}

fn may_pass(fault: &Fault) -> bool {
    match fault {
        Fault::Status { status, .. } => status.is_server_error() || fault.slows_host(),
        Fault::UnknownHost | Fault::Connection(_) | Fault::TimedOut(_) | Fault::Broken => true,
        _ => false,
    }
}
