//! Fair and folded pages, for a user of their own, who also follows copies of some feeds.

use std::cmp::Reverse;
use std::mem::replace;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::bench::Bench;
use super::import::import;
use crate::client::Request;
use crate::corpus::{Corpus, Post, post_at};
use crate::report::Target::{self, Within};

const PLAIN: &str = "Page of everything, for the next three rows";
const UNREAD: &str = "/api/v1/posts?status=unread";
const LIMIT: usize = 50;
/// One feed in this many is followed at a second address too.
const COPIED: usize = 10;
const DEEP_PAGES: usize = 100;

#[derive(Deserialize)]
struct Listing {
    posts: Vec<Listed>,
    next: Option<String>,
}

#[derive(Deserialize)]
struct Listed {
    url: String,
    #[serde(default)]
    duplicates: Vec<IgnoredAny>,
}

pub fn pages(bench: &mut Bench) -> Result<()> {
    if !bench.server.has_queries() {
        return Ok(());
    }
    let client = bench.server.add_user("timelines")?;
    let first_user = replace(&mut bench.client, client);
    let mut newest = bench.corpus.feeds.concat();
    newest.sort_by_key(|&post| Reverse(post));
    let opml = bench.publishers.opml(&bench.corpus);
    import(&*bench.server, &mut bench.client, &opml, newest.len())?;
    time(bench, PLAIN, Target::None, "", &newest)?;
    fair(bench)?;
    folded(bench, &newest)?;
    bench.client = first_user;
    Ok(())
}

fn fair(bench: &mut Bench) -> Result<()> {
    let (turns, target) = (turns(&bench.corpus), || Within(3.0, PLAIN));
    time(bench, "Page in fair order", target(), "&order=fair", &turns)?;

    let pages = DEEP_PAGES.min((turns.len() - 1) / LIMIT);
    let mut query = "&order=fair".to_owned();
    for _ in 0..pages {
        let page: Listing = bench
            .client
            .fetch(&Request::get(format!("{UNREAD}{query}")))?;
        query = format!(
            "&order=fair&cursor={}",
            page.next.context("the pages ended early")?
        );
    }
    let work = format!("Page {} in fair order", pages + 1);
    time(bench, &work, target(), &query, &turns[pages * LIMIT..]).map(drop)
}

fn folded(bench: &mut Bench, newest: &[Post]) -> Result<()> {
    let opml = bench
        .publishers
        .opml_of(&bench.corpus, |feed| feed % COPIED == 0);
    let opml = opml.replace("/feed\"", "/feed?copy\"");
    let copied = Vec::from_iter(bench.corpus.feeds.iter().step_by(COPIED).flatten().copied());
    import(
        &*bench.server,
        &mut bench.client,
        &opml,
        newest.len() + copied.len(),
    )?;
    bench.server.wait_for_index()?;

    let work = format!("Folded page, one story in {COPIED} in two feeds");
    for listed in time(bench, &work, Within(3.0, PLAIN), "&fold=true", newest)? {
        let twins = usize::from(copied.contains(&post_at(&listed.url)?));
        ensure!(
            listed.duplicates.len() == twins,
            "{} has the wrong twins",
            listed.url
        );
    }
    Ok(())
}

/// Times one page, which must have the first of `expected`.
fn time(
    bench: &mut Bench,
    work: &str,
    target: Target,
    query: &str,
    expected: &[Post],
) -> Result<Vec<Listed>> {
    let request = || Request::get(format!("{UNREAD}&content=true{query}"));
    let mut posts = Vec::new();
    for reply in bench.time(work, target, |_, _| Some(request()))? {
        posts = serde_json::from_slice::<Listing>(&reply)?.posts;
        let got: Vec<_> = posts
            .iter()
            .map(|it| post_at(&it.url))
            .collect::<Result<_>>()?;
        ensure!(
            got.iter().eq(expected.iter().take(LIMIT)),
            "{work}: wrong posts: {got:?}"
        );
    }
    Ok(posts)
}

fn turns(corpus: &Corpus) -> Vec<Post> {
    let mut turns = Vec::new();
    for posts in &corpus.feeds {
        let rounds = posts.iter().rev().enumerate();
        turns.extend(rounds.map(|(round, &post)| (round, Reverse(posts.last()), post)));
    }
    turns.sort_unstable();
    turns.into_iter().map(|(.., post)| post).collect()
}
