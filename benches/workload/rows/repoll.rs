use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::bench::Bench;
use super::import::import;
use crate::process::run;
use crate::publishers::Answers;
use crate::report::{Figure, Target};

pub fn new_posts(bench: &mut Bench) -> Result<()> {
    let took = with_new_posts(bench)?;
    bench.record("Re-poll, one new post in each feed", took, Target::None);
    Ok(())
}

pub fn with_new_posts(bench: &mut Bench) -> Result<Figure> {
    let feeds = bench.corpus.feeds.len();
    let unread_before = bench.unread()?;
    let took = poll_new_posts(bench)?;
    bench.expect_unread(unread_before + feeds)?;
    Ok(took)
}

/// Gives each feed a new post, and times a poll of them all.
pub fn poll_new_posts(bench: &mut Bench) -> Result<Figure> {
    bench.corpus.advance();
    bench.publishers.publish(&bench.corpus);
    let expected = Answers {
        documents: bench.corpus.feeds.len(),
        not_modified: 0,
    };
    refresh(bench, expected)
}

pub fn unchanged(bench: &mut Bench) -> Result<()> {
    let (count, total) = (bench.corpus.feeds.len(), bench.corpus.total());
    let opml = bench.publishers.opml(&bench.corpus);
    import(&*bench.server, &mut bench.client, &opml, total)?;
    // Miniflux shows a feed's posts a moment before it stores the ETag.
    sleep(Duration::from_secs(1));
    bench.server.settle()?;

    bench.publishers.answer_after(Duration::from_millis(200));
    let expected = Answers {
        documents: 0,
        not_modified: count,
    };
    let took = refresh(bench, expected)?;
    bench.expect_unread(total)?;
    let work = format!("Re-poll {count} feeds that answer 304 after 200 ms");
    let per_second = 1_000.0;
    bench.record(&work, took, Target::Rate { count, per_second });
    Ok(())
}

fn refresh(bench: &Bench, expected: Answers) -> Result<Figure> {
    let mut command = bench.server.refresh()?;
    bench.publishers.take_answers();
    let start = Instant::now();
    run(&mut command)?;
    let took = start.elapsed();
    let answers = bench.publishers.take_answers();
    ensure!(answers == expected, "{answers:?}, not {expected:?}");
    Ok(Figure::Time(took))
}
