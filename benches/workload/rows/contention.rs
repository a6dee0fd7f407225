//! One person marks posts while another's import keeps the writer busy.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::Value;

use super::bench::Bench;
use super::import::import;
use crate::client::{Client, Request};
use crate::corpus::Corpus;
use crate::options::Options;
use crate::report::{Figure::Time, Row, Target, percentile};
use crate::servers::Server;

const MARK_EVERY: Duration = Duration::from_millis(10);

pub fn measure(options: &Options, server: impl Server + 'static) -> Result<Vec<Row>> {
    let corpus = Corpus::new(options.feeds, options.posts, options);
    let mut bench = Bench::new(Box::new(server), corpus)?;
    let one_feed = bench.publishers.opml_of(&bench.corpus, |feed| feed == 0);
    import(&*bench.server, &mut bench.client, &one_feed, options.posts)?;
    let page: Value = bench.client.fetch(&Request::get("/api/v1/posts"))?;
    let post = page["posts"][0]["id"].as_i64().context("no post")?;
    let marks = [true, false].map(|read| bench.server.set_read(&[post], read));

    let mut importer = bench.server.add_user("importer")?;
    bench.publishers.answer_after(Duration::from_millis(50));
    let (opml, total) = (bench.publishers.opml(&bench.corpus), bench.corpus.total());
    let done = AtomicBool::new(false);
    let times = scope(|threads| {
        let marker = threads.spawn(|| mark_until(&done, &mut bench.client, &marks));
        let imported = import(&*bench.server, &mut importer, &opml, total)
            .and_then(|_| bench.server.wait_for_index());
        done.store(true, Relaxed);
        imported.and(marker.join().expect("marking does not panic"))
    })?;
    bench.expect_unread(options.posts - times.len() % 2)?;

    for (name, percent) in [("median", 50), ("p99", 99), ("worst", 100)] {
        let time = percentile(times.clone(), percent).context("no mark was made")?;
        let work = format!("A mark while another user imports: {name}");
        bench.record(&work, Time(time), Target::None);
    }
    Ok(bench.rows)
}

/// Times run from when a mark was due, so that a stall counts for every mark that it holds up.
fn mark_until(done: &AtomicBool, client: &mut Client, marks: &[Request]) -> Result<Vec<Duration>> {
    let (mut times, mut due) = (Vec::new(), Instant::now());
    for mark in marks.iter().cycle().take_while(|_| !done.load(Relaxed)) {
        due += MARK_EVERY;
        sleep(due.saturating_duration_since(Instant::now()));
        client.send(mark)?;
        times.push(due.elapsed());
    }
    Ok(times)
}
