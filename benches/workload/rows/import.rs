use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::bench::{Bench, unread};
use crate::client::Client;
use crate::report::Figure::{Bytes, Time};
use crate::report::Target::{self, Ahead};
use crate::servers::Server;

/// An import that shows no new post for this long has failed.
const PATIENCE: Duration = Duration::from_secs(60);

pub fn first_user(bench: &mut Bench) -> Result<()> {
    bench.publishers.answer_after(Duration::from_millis(50));
    let (opml, total) = (bench.publishers.opml(&bench.corpus), bench.corpus.total());
    let cpu_before = bench.server.cpu_time()?;
    let start = Instant::now();
    let readable = import(&*bench.server, &mut bench.client, &opml, total)?;
    bench.server.wait_for_index()?;
    let took = start.elapsed();
    let cpu = bench.server.cpu_time()? - cpu_before;
    bench.record("Import until all is readable", Time(readable), Target::None);
    bench.record(
        "Import until all is readable and indexed",
        Time(took),
        Ahead(10.0),
    );
    bench.record("Its CPU time", Time(cpu), Ahead(12.0));

    bench.server.settle()?;
    let size = bench.server.database_size()?;
    bench.record("Database size", Bytes(size), Ahead(4.0));

    bench.names = bench.server.survey(&mut bench.client, &bench.corpus)?;
    let listed = bench.names.posts.len();
    ensure!(listed == total, "{listed} of {total} posts are listed");
    Ok(())
}

pub fn second_user(bench: &mut Bench) -> Result<()> {
    let (opml, total) = (bench.publishers.opml(&bench.corpus), bench.corpus.total());
    let mut client = bench.server.add_user("second")?;
    let size_before = bench.server.database_size()?;
    let took = import(&*bench.server, &mut client, &opml, total)?;
    let work = "A second user imports the same file";
    bench.record(work, Time(took), Ahead(1_000.0));

    bench.server.settle()?;
    let growth = bench.server.database_size()?.saturating_sub(size_before);
    bench.record("The database's growth", Bytes(growth), Ahead(2_000.0));
    Ok(())
}

/// The time from sending the file until the counts show all its posts.
pub fn import(
    server: &dyn Server,
    client: &mut Client,
    opml: &str,
    total: usize,
) -> Result<Duration> {
    let start = Instant::now();
    server.import(client, opml)?;
    let (mut most, mut last_progress) = (0, Instant::now());
    loop {
        let arrived = unread(server, client)?;
        if arrived == total {
            return Ok(start.elapsed());
        }
        if arrived > most {
            (most, last_progress) = (arrived, Instant::now());
        }
        let stalled = last_progress.elapsed() > PATIENCE;
        ensure!(!stalled, "the import ended with {arrived} of {total} posts");
        // Asks ever more rarely, so as to cost the server little and be at most 2% late.
        sleep(start.elapsed() / 50);
    }
}
