//! What phone and desktop apps ask for. Both servers speak these protocols, so the requests are alike.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use md5::{Digest, Md5};
use serde::Deserialize;

use super::bench::{BUDGET, Bench};
use crate::client::{Client, Request, google_login};
use crate::corpus::{Post, post_at};
use crate::report::Target::{self, Ahead};

const API: &str = "/reader/api/0";
const LISTED: usize = 10_000;
/// The replies are large, and are kept to be checked.
const SAMPLES: usize = 200;

pub fn all(bench: &mut Bench) -> Result<()> {
    let password = bench.server.app_password()?;
    let login = Request::form(
        "/accounts/ClientLogin",
        format!("Email=first&Passwd={password}"),
    );
    let reply = String::from_utf8(bench.client.send(&login)?.body)?;
    let token = reply.lines().find_map(|line| line.strip_prefix("Auth="));
    let credential = google_login(token.context("no token")?);
    let app = bench.client.with_credential(credential)?;

    let own = std::mem::replace(&mut bench.client, app);
    let measured = google_reader(bench).and_then(|()| fever(bench, &password));
    bench.client = own;
    measured
}

fn google_reader(bench: &mut Bench) -> Result<()> {
    let posts: HashMap<i64, Post> = bench
        .names
        .posts
        .iter()
        .map(|(&post, &id)| (id, post))
        .collect();
    let count = LISTED.min(posts.len());
    let work = format!("Google Reader: {count} unread ids");
    let mut ids = Vec::new();
    for reply in bench.time(&work, Ahead(15.0), |_, n| (n < SAMPLES).then(unread_ids))? {
        ids = read_ids(&reply)?;
        let known: HashSet<_> = ids.iter().filter(|id| posts.contains_key(id)).collect();
        ensure!((ids.len(), known.len()) == (count, count), "wrong ids");
    }

    let token = write_token(&mut bench.client)?;
    let mut scattered: Vec<_> = posts.keys().copied().collect();
    scattered.sort_unstable();
    fastrand::Rng::with_seed(bench.corpus.seed).shuffle(&mut scattered);
    for (work, target, ids) in [
        ("Google Reader: 100 posts by id", Ahead(7.0), &ids),
        (
            "Google Reader: 100 scattered posts by id",
            Target::None,
            &scattered,
        ),
    ] {
        let batches: Vec<_> = ids.chunks(100).cycle().take(SAMPLES).collect();
        let replies = bench.time(work, target, |_, n| Some(fetch(&token, batches.get(n)?)))?;
        for (reply, batch) in replies.iter().zip(batches) {
            check_items(reply, batch, &posts, bench.corpus.body_bytes)?;
        }
    }

    let (mut times, start) = (Vec::new(), Instant::now());
    while start.elapsed() < BUDGET {
        times.push(first_sync(
            &mut bench.client,
            &posts,
            bench.corpus.body_bytes,
        )?);
    }
    bench.record_median(
        &format!("A first sync of {count} posts"),
        times,
        Target::None,
    );
    Ok(())
}

/// Capy Reader's, one request at a time. Gives the sum of their times.
fn first_sync(
    client: &mut Client,
    posts: &HashMap<i64, Post>,
    body_bytes: usize,
) -> Result<Duration> {
    let token = write_token(client)?;
    let unread = client.send(&unread_ids())?;
    let mut took = unread.took;
    for list in [
        "subscription/list?",
        "tag/list?",
        "stream/items/ids?s=user/-/state/com.google/starred&",
    ] {
        took += client
            .send(&Request::get(format!("{API}/{list}output=json")))?
            .took;
    }
    for batch in read_ids(&unread.body)?.chunks(250) {
        let reply = client.send(&fetch(&token, batch))?;
        took += reply.took;
        check_items(&reply.body, batch, posts, body_bytes)?;
    }
    Ok(took)
}

fn fever(bench: &mut Bench, password: &str) -> Result<()> {
    #[derive(Deserialize)]
    struct Unread {
        unread_item_ids: String,
    }
    let key = hex::encode(Md5::digest(format!("first:{password}")));
    let request = || Request::form("/fever/?api&unread_item_ids", format!("api_key={key}"));
    let mut expected: Vec<_> = bench.names.posts.values().copied().collect();
    expected.sort_unstable();
    let work = format!("Fever: all {} unread ids", expected.len());
    for reply in bench.time(&work, Ahead(15.0), |_, n| (n < SAMPLES).then(request))? {
        let Unread { unread_item_ids } = serde_json::from_slice(&reply)?;
        let ids = unread_item_ids.split(',').map(str::parse);
        let mut ids: Vec<i64> = ids.collect::<Result<_, _>>()?;
        ids.sort_unstable();
        ensure!(ids == expected, "wrong ids");
    }
    Ok(())
}

fn unread_ids() -> Request {
    let state = "user/-/state/com.google";
    Request::get(format!(
        "{API}/stream/items/ids?output=json&n={LISTED}&s={state}/reading-list&xt={state}/read"
    ))
}

fn write_token(client: &mut Client) -> Result<String> {
    let token = client.send(&Request::get(format!("{API}/token")))?.body;
    Ok(str::from_utf8(&token)?.trim().to_owned())
}

fn fetch(token: &str, ids: &[i64]) -> Request {
    let ids: String = ids.iter().map(|id| format!("&i={id}")).collect();
    Request::form(
        &format!("{API}/stream/items/contents?output=json"),
        format!("T={token}{ids}"),
    )
}

fn read_ids(reply: &[u8]) -> Result<Vec<i64>> {
    #[derive(Deserialize)]
    struct Refs<'a> {
        #[serde(rename = "itemRefs", borrow)]
        refs: Vec<Ref<'a>>,
    }
    #[derive(Deserialize)]
    struct Ref<'a> {
        id: &'a str,
    }
    let Refs { refs } = serde_json::from_slice(reply)?;
    refs.iter().map(|it| Ok(it.id.parse()?)).collect()
}

fn check_items(
    reply: &[u8],
    ids: &[i64],
    posts: &HashMap<i64, Post>,
    body_bytes: usize,
) -> Result<()> {
    let reply: serde_json::Value = serde_json::from_slice(reply)?;
    let mut got = Vec::new();
    for item in reply["items"].as_array().context("no items")? {
        let body = item["summary"]["content"].as_str().unwrap_or_default();
        ensure!(body.len() >= body_bytes, "a body is missing or cut short");
        got.push(post_at(
            item["canonical"][0]["href"].as_str().unwrap_or_default(),
        )?);
    }
    let mut expected: Vec<_> = ids.iter().map(|id| posts[id]).collect();
    got.sort_unstable();
    expected.sort_unstable();
    ensure!(got == expected, "wrong posts: {got:?}");
    Ok(())
}
