use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::bench::Bench;
use super::import::import;
use crate::client::Request;
use crate::corpus::{Corpus, Post};
use crate::documents::Texts;
use crate::report::Figure;
use crate::report::Target::{self, Ahead, Within};
use crate::servers::{Listed, Listing, Page};

/// How many words or phrases a row takes in turn.
const VARIETY: usize = 20;
const SAMPLE: usize = 3_000;

/// Things to search for, chosen by how many of the newest posts have them.
pub struct Vocabulary {
    /// By how near they come to being in 1% of posts.
    pub rare: Vec<String>,
    commonest: String,
    /// Pairs of words that 1% of posts have.
    phrases: Vec<String>,
}

impl Vocabulary {
    pub fn of(corpus: &Corpus) -> Self {
        let texts = Texts::new(corpus);
        let (mut words, mut pairs) = (BTreeMap::new(), HashMap::new());
        for post in corpus.newest_first().take(SAMPLE) {
            let text = texts.words(post);
            let sequence = Vec::from_iter(text.split_whitespace());
            for word in BTreeSet::from_iter(sequence.iter().filter(|&&word| word != "/")) {
                *words.entry(word.to_string()).or_default() += 1;
            }
            for pair in BTreeSet::from_iter(sequence.windows(2).filter(|pair| !pair.contains(&"/")))
            {
                *pairs.entry(pair.join(" ")).or_default() += 1;
            }
        }
        let one_percent = corpus.total().min(SAMPLE).div_ceil(100);
        let nearest = |counts: Vec<(String, usize)>, wanted: usize| {
            let mut ranked = Vec::from_iter(
                counts
                    .into_iter()
                    .map(|(text, count)| (count.abs_diff(wanted), text)),
            );
            ranked.sort();
            Vec::from_iter(ranked.into_iter().map(|(_, text)| text).take(100 * VARIETY))
        };
        let words = Vec::from_iter(words);
        Self {
            commonest: nearest(words.clone(), SAMPLE).remove(0),
            rare: nearest(words, one_percent),
            phrases: nearest(Vec::from_iter(pairs), one_percent),
        }
    }
}

pub fn pages(bench: &mut Bench) -> Result<()> {
    let vocabulary = Vocabulary::of(&bench.corpus);
    let rare = &vocabulary.rare[..VARIETY];
    let first = bench.client.send(&bench.server.search(&rare[0], 50))?.took;
    bench.record(
        "The first search after the import",
        Figure::Time(first),
        Target::None,
    );
    time_searches(bench, "Page of a search", Ahead(12.0), rare, 50, |_| true)?;
    if !bench.server.has_queries() {
        return Ok(());
    }
    let health = "`/healthz`, beside the searches";
    bench.time(health, Target::None, |bench, _| Some(bench.server.health()))?;
    time_searches(
        bench,
        "20 posts of a search",
        Within(7.0, health),
        rare,
        20,
        |_| true,
    )?;
    kinds(bench, &vocabulary, "", "Plain page", |_| true)?;

    let followed = |feed: usize| feed.is_multiple_of(100);
    let posts = bench
        .corpus
        .feeds
        .iter()
        .enumerate()
        .filter(|(feed, _)| followed(*feed));
    let posts = BTreeSet::from_iter(posts.flat_map(|(_, posts)| posts.iter().copied()));
    let mut client = bench.server.add_user("few")?;
    let opml = bench.publishers.opml_of(&bench.corpus, followed);
    import(&*bench.server, &mut client, &opml, posts.len())?;
    let first_user = std::mem::replace(&mut bench.client, client);
    let (whose, plain) = (
        ", following 1% of the feeds",
        "Plain page, following 1% of the feeds",
    );
    kinds(bench, &vocabulary, whose, plain, |post| {
        posts.contains(&post)
    })?;
    bench.client = first_user;
    saved(bench, &vocabulary)
}

fn kinds(
    bench: &mut Bench,
    vocabulary: &Vocabulary,
    whose: &str,
    plain: &'static str,
    followed: impl Fn(Post) -> bool,
) -> Result<()> {
    super::pages::time_pages(
        bench,
        plain,
        Target::None,
        |_| Some(Page::EVERYTHING),
        &followed,
    )?;
    for (kind, searches) in [
        ("A rare word", &vocabulary.rare[..VARIETY]),
        (
            "The commonest word",
            std::slice::from_ref(&vocabulary.commonest),
        ),
        ("A phrase", &vocabulary.phrases[..VARIETY]),
    ] {
        time_searches(
            bench,
            &format!("{kind}{whose}"),
            Within(10.0, plain),
            searches,
            50,
            &followed,
        )?;
    }
    Ok(())
}

/// Searches for each word or phrase in turn, and checks the pages against the generated texts.
fn time_searches(
    bench: &mut Bench,
    work: &str,
    target: Target,
    searches: &[String],
    limit: usize,
    followed: impl Fn(Post) -> bool,
) -> Result<()> {
    let replies = bench.time(work, target, |bench, n| {
        Some(
            bench
                .server
                .search(&format!("\"{}\"", searches[n % searches.len()]), limit),
        )
    })?;
    let texts = Texts::new(&bench.corpus);
    let needles = Vec::from_iter(searches.iter().map(|words| format!(" {words} ")));
    let mut newest = vec![Vec::new(); needles.len()];
    for post in bench.corpus.newest_first().filter(|&post| followed(post)) {
        let text = texts.words(post);
        for (posts, needle) in newest.iter_mut().zip(&needles) {
            posts.extend((posts.len() < limit && text.contains(needle)).then_some(post));
        }
        if newest.iter().all(|posts| posts.len() == limit) {
            break;
        }
    }
    for (reply, (needle, expected)) in replies.iter().zip(needles.iter().zip(&newest).cycle()) {
        let Listing { posts, .. } = serde_json::from_slice(reply)?;
        let got: Vec<Post> = posts.iter().map(Listed::post).collect::<Result<_>>()?;
        // Miniflux ranks its results, and takes words of one stem for the same.
        let right = if bench.server.has_queries() {
            got == *expected
        } else {
            got.len() >= expected.len()
        };
        ensure!(right, "{work}: wrong posts for{needle}: {got:?}");
    }
    Ok(())
}

fn saved(bench: &mut Bench, vocabulary: &Vocabulary) -> Result<()> {
    let plain = "Counts without saved searches";
    bench.time(plain, Target::None, |bench, _| Some(bench.server.counts()))?;
    let mut searches = vocabulary.rare[..VARIETY - 2].to_vec();
    searches.extend([vocabulary.commonest.clone(), vocabulary.phrases[0].clone()]);
    let mut ids = Vec::new();
    for words in &searches {
        let body = json!({ "name": words, "q": format!("\"{words}\"") });
        let saved: Value = bench
            .client
            .fetch(&Request::json("POST", "/api/v1/searches", body))?;
        ids.push(saved["id"].to_string());
    }
    let first = bench.client.send(&bench.server.counts())?.took;
    bench.record(
        "The first counts with 20 saved searches",
        Figure::Time(first),
        Target::None,
    );
    let work = "Counts with 20 saved searches";
    bench.time(work, Within(3.0, plain), |bench, _| {
        Some(bench.server.counts())
    })?;

    let read = Vec::from_iter(bench.corpus.newest_first().take(200));
    let read_ids = Vec::from_iter(read.iter().map(|post| bench.names.posts[post]));
    let (mut times, mut last) = (Vec::new(), Vec::new());
    for &id in &read_ids {
        bench.client.send(&bench.server.set_read(&[id], true))?;
        let reply = bench.client.send(&bench.server.counts())?;
        times.push(reply.took);
        last = reply.body;
    }
    bench.record_median(
        "The same, each time after a post is read",
        times,
        Within(3.0, plain),
    );

    let (texts, counts) = (
        Texts::new(&bench.corpus),
        serde_json::from_slice::<Value>(&last)?,
    );
    let needles = Vec::from_iter(searches.iter().map(|words| format!(" {words} ")));
    let mut expected = vec![0; needles.len()];
    for text in bench
        .corpus
        .newest_first()
        .skip(read.len())
        .map(|post| texts.words(post))
    {
        for (count, needle) in expected.iter_mut().zip(&needles) {
            *count += u64::from(text.contains(needle));
        }
    }
    for (id, expected) in ids.iter().zip(expected) {
        let count = counts["searches"][id]
            .as_u64()
            .context("a count is missing")?;
        ensure!(
            count == expected,
            "saved search {id} counts {count}, not {expected}"
        );
        bench
            .client
            .send(&Request::empty("DELETE", format!("/api/v1/searches/{id}")))?;
    }
    bench
        .client
        .send(&bench.server.set_read(&read_ids, false))
        .map(drop)
}
