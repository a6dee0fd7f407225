use std::collections::HashSet;
use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;

use super::bench::{BUDGET, Bench, SAMPLES};
use super::pages::time_pages;
use crate::corpus::{Corpus, Post};
use crate::report::Target::{self, Ahead};
use crate::servers::Page;

pub fn one(bench: &mut Bench) -> Result<()> {
    let posts = scattered(&bench.corpus, SAMPLES);
    let replies = bench.time("Mark one read, durably", Ahead(5.0), |bench, n| {
        let id = bench.names.posts[posts.get(n)?];
        Some(bench.server.set_read(&[id], true))
    })?;
    bench.expect_unread(bench.corpus.total() - replies.len())?;
    mark_unread(bench, &posts)
}

/// Leaves everything read.
pub fn all(bench: &mut Bench) -> Result<()> {
    let everything: Vec<_> = bench.corpus.newest_first().collect();
    let mut times = Vec::new();
    let start = Instant::now();
    loop {
        bench.expect_unread(everything.len())?;
        times.push(bench.client.send(&bench.server.mark_all_read())?.took);
        bench.expect_unread(0)?;
        if times.len() == SAMPLES || start.elapsed() > BUDGET {
            break;
        }
        mark_unread(bench, &everything)?;
    }
    let work = format!("Mark {} read", everything.len());
    bench.record_median(&work, times, Ahead(5_000.0));
    Ok(())
}

pub fn page_of_the_few_unread(bench: &mut Bench) -> Result<()> {
    let unread = scattered(&bench.corpus, bench.corpus.total() / 100);
    mark_unread(bench, &unread)?;
    bench.server.settle()?;
    let unread: HashSet<_> = unread.into_iter().collect();
    time_pages(
        bench,
        "Page of everything, 99% read",
        Target::None,
        |_| Some(Page::EVERYTHING),
        |post| unread.contains(&post),
    )
}

fn scattered(corpus: &Corpus, count: usize) -> Vec<Post> {
    let mut posts: Vec<_> = corpus.newest_first().collect();
    Rng::with_seed(!corpus.seed).shuffle(&mut posts);
    posts.truncate(count);
    posts
}

fn mark_unread(bench: &mut Bench, posts: &[Post]) -> Result<()> {
    let ids: Vec<_> = posts.iter().map(|post| bench.names.posts[post]).collect();
    for ids in ids.chunks(10_000) {
        bench.client.send(&bench.server.set_read(ids, false))?;
    }
    Ok(())
}
