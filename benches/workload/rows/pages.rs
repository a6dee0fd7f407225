use std::collections::HashSet;

use anyhow::{Context, Result, ensure};

use super::bench::Bench;
use crate::corpus::{Corpus, Post};
use crate::report::Target::{self, Ahead, Within};
use crate::servers::{Listed, Listing, Order, Page};

const EVERYTHING: &str = "Page of everything";
const HEALTH: &str = "`/healthz`";

pub fn counts(bench: &mut Bench) -> Result<()> {
    let work = "Unread counts of all feeds and folders";
    let expected: Vec<_> = bench.corpus.feeds.iter().map(Vec::len).collect();
    for reply in bench.time(work, Ahead(30.0), |bench, _| Some(bench.server.counts()))? {
        let counts = bench.server.read_counts(&reply)?;
        ensure!(counts == expected, "wrong unread counts: {counts:?}");
    }
    Ok(())
}

pub fn full(bench: &mut Bench) -> Result<()> {
    let (folders, total) = (bench.corpus.folders, bench.corpus.total());
    let page = Page::EVERYTHING;
    let mut row = |work, target, nth: &dyn Fn(usize) -> Option<Page>| {
        time_pages(bench, work, target, nth, |_| true)
    };
    row(EVERYTHING, Ahead(200.0), &|_| Some(page))?;
    row("Page of a folder", Ahead(75.0), &|n| {
        let folder = Some(n % folders);
        Some(Page { folder, ..page })
    })?;
    row("Page of the oldest", Target::None, &|_| {
        let order = Order::Oldest;
        Some(Page { order, ..page })
    })?;
    let shuffled = |seed| {
        Some(Page {
            order: Order::Random { seed },
            ..page
        })
    };
    row("Page in random order", Within(3.0, EVERYTHING), &|_| {
        shuffled(0)
    })?;
    row(
        "The same, with a new seed each time",
        Target::None,
        &shuffled,
    )?;
    row("Each next page from halfway down", Target::None, &|n| {
        let skipped = (total / page.limit / 2 + 1 + n) * page.limit;
        let after = (skipped < total).then(|| total - skipped);
        after.map(|_| Page { after, ..page })
    })
}

pub fn short(bench: &mut Bench) -> Result<()> {
    bench.time(HEALTH, Target::None, |bench, _| Some(bench.server.health()))?;

    let folders = bench.corpus.folders;
    let page = Page {
        limit: 20,
        ..Page::EVERYTHING
    };
    let mut row = |work, target, nth: &dyn Fn(usize) -> Option<Page>| {
        time_pages(bench, work, target, nth, |_| true)
    };
    row("20 posts of everything", Within(3.5, HEALTH), &|_| {
        Some(page)
    })?;
    row("20 posts of a folder", Within(5.0, HEALTH), &|n| {
        let folder = Some(n % folders);
        Some(Page { folder, ..page })
    })
}

/// Times the pages `nth(0)`, `nth(1)`…, and checks each against the posts that are `eligible`.
pub fn time_pages(
    bench: &mut Bench,
    work: &str,
    target: Target,
    nth: impl Fn(usize) -> Option<Page>,
    eligible: impl Fn(Post) -> bool,
) -> Result<()> {
    let replies = bench.time(work, target, |bench, n| {
        bench.server.page(&bench.names, &nth(n)?)
    })?;
    for (reply, page) in replies.iter().zip((0..).map_while(nth)) {
        check(&bench.corpus, &page, &eligible, reply).context(work.to_owned())?;
    }
    Ok(())
}

fn check(
    corpus: &Corpus,
    page: &Page,
    eligible: impl Fn(Post) -> bool,
    reply: &[u8],
) -> Result<()> {
    let Listing { posts, .. } = serde_json::from_slice(reply)?;
    let whole = |listed: &Listed| listed.content.len() >= corpus.body_bytes;
    ensure!(posts.iter().all(whole), "a body is missing or cut short");
    let got: Vec<Post> = posts.iter().map(Listed::post).collect::<Result<_>>()?;

    let in_view = |&post: &Post| {
        eligible(post)
            && page.folder.is_none_or(|it| it == corpus.folder_of(post))
            && page.after.is_none_or(|after| post < after)
    };
    let view = || corpus.newest_first().filter(in_view);
    let right = match page.order {
        Order::Newest => view().take(page.limit).eq(got.iter().copied()),
        Order::Oldest => view().rev().take(page.limit).eq(got.iter().copied()),
        Order::Random { .. } => {
            let distinct: HashSet<_> = got.iter().copied().filter(in_view).collect();
            let full = distinct.len() == got.len() && got.len() == view().take(page.limit).count();
            // In a short list, order may be chance.
            full && (got.len() < 20 || !(got.is_sorted() || got.iter().rev().is_sorted()))
        }
    };
    ensure!(right, "wrong posts: {got:?}");
    Ok(())
}
