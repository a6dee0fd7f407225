//! What one machine can hold: many users' mixed requests over a large archive, while posts arrive.

mod load;
mod population;
mod visitor;

use std::path::Path;
use std::thread::{available_parallelism, scope, sleep};
use std::time::{Duration, Instant};

use anyhow::Result;
use roarfeed::store::arrivals;
use tempfile::TempDir;

use crate::client::Client;
use crate::options::Options;
use crate::process::own_cpu_time;
use crate::publishers::Publishers;
use crate::report::Figure::{self, Bytes, Count, PerSecond, Share, Time};
use crate::report::Target::{self, AtLeast, AtMost};
use crate::report::{self, Row, percentile};
use crate::servers::{Roarfeed, Server};
use load::{Load, Outcome, on_connections};
use visitor::{Kind, Visitor};

/// The ways of choosing users, with how many requests each makes at a stretch.
const WAYS: [(&str, usize); 2] = [("Visits", 20), ("Scattered", 1)];

const GOAL_RATE: Target = AtLeast(PerSecond(5_000.0));
const GOAL_P99: Target = AtMost(Time(Duration::from_millis(20)));
const GOAL_MEMORY: Target = AtMost(Bytes(500_000_000));

pub fn measure(options: &Options) -> Result<()> {
    let scratch = TempDir::new()?;
    let directory = options.capacity.keep.as_deref().unwrap_or(scratch.path());
    let publishers = Publishers::start()?;
    publishers.answer_after(Duration::from_millis(50));

    let start = Instant::now();
    population::provide(options, directory, &publishers)?;
    eprintln!("  the database was ready in {}", Time(start.elapsed()));
    let server = Roarfeed::start_in(&options.roarfeed, directory, &["--no-worker"])?;
    let size = Bytes(server.database_size()?);
    let mut rows = vec![Row::new("Database size", size, Target::None)];
    let (users, connections) = (options.capacity.users, options.capacity.connections);
    let visitors = on_connections(server.address, connections, |client, nth| {
        let arrive = |user| Visitor::arrive(client, population::token(user));
        (nth * users / connections..(nth + 1) * users / connections)
            .map(arrive)
            .collect()
    })?;
    drop(server);

    for way in WAYS {
        rows.extend(measure_way(
            options,
            directory,
            &publishers,
            &visitors,
            way,
        )?);
    }
    report::print(&(population::describe(options) + "."), &rows, &[]);
    Ok(())
}

/// On a server of its own. The paced requests go first, so that no backlog of polls spills into them.
fn measure_way(
    options: &Options,
    directory: &Path,
    publishers: &Publishers,
    visitors: &[Visitor],
    (way, visit_length): (&str, usize),
) -> Result<Vec<Row>> {
    let (rate, length) = (
        options.capacity.rate,
        Duration::from_secs(options.capacity.seconds as u64),
    );
    let warming = length / 3;
    let seconds = (warming + 2 * length).as_secs() as usize + 3;
    population::schedule_posts(options, directory, publishers, seconds)?;
    let server = Roarfeed::start_in(&options.roarfeed, directory, &[])?;
    let load = Load {
        address: server.address,
        connections: options.capacity.connections,
        visitors,
        visit_length,
        seed: options.seed,
        sent: 0.into(),
    };
    let warm_up = watch(&server, || load.run(warming, Some(rate)))?;
    let paced = watch(&server, || load.run(length, Some(rate)))?;
    let flat_out = watch(&server, || load.run(length, None))?;

    let mut rows = Vec::new();
    let mut record = |work: &str, figure, target| {
        rows.push(Row::new(&format!("{way}{work}"), figure, target));
    };
    let pace = format!(", paced at {rate}");
    for (name, run, goal) in [
        (", flat out", &flat_out, GOAL_RATE),
        (&pace, &paced, Target::None),
    ] {
        record(&format!("{name}: requests answered"), run.answered, goal);
        record(
            &format!("{name}: posts ingested"),
            run.ingested,
            Target::None,
        );
        record(
            &format!("{name}: the server's share of the CPU"),
            run.server_cpu,
            Target::None,
        );
        record(
            &format!("{name}: the benchmark's share"),
            run.own_cpu,
            Target::None,
        );
    }
    let overall = [
        ("p50".into(), None, 50, Target::None),
        ("p99".into(), None, 99, GOAL_P99),
    ];
    let by_kind =
        Kind::MIX.map(|(kind, name, _)| (format!("p50 of {name}"), Some(kind), 50, Target::None));
    for (name, only, percent, target) in overall.into_iter().chain(by_kind) {
        let answers = paced.outcomes.iter().flatten();
        let wanted = answers.filter(|(kind, _)| only.is_none_or(|only| only == *kind));
        if let Some(time) = percentile(wanted.map(|(_, time)| *time), percent) {
            record(&format!("{pace}: {name}"), Time(time), target);
        }
    }

    let runs = [warm_up, paced, flat_out];
    let peak = runs.iter().map(|run| run.peak_memory).fold(0, u64::max);
    record(
        ": peak memory, without the page cache",
        Bytes(peak),
        GOAL_MEMORY,
    );
    let client = &mut Client::connect(server.address, String::new())?;
    let sample = visitors.iter().step_by(visitors.len().div_ceil(200));
    let lost = sample.filter_map(|visitor| visitor.check_marks(client).err());
    let outcomes = runs.into_iter().flat_map(|run| run.outcomes);
    let errors = Vec::from_iter(outcomes.filter_map(Result::err).chain(lost));
    for error in errors.iter().take(5) {
        eprintln!("  error: {error:#}");
    }
    record(
        ": errors and wrong replies",
        Count(errors.len()),
        AtMost(Count(0)),
    );
    Ok(rows)
}

struct Run {
    outcomes: Vec<Outcome>,
    answered: Figure,
    ingested: Figure,
    server_cpu: Figure,
    own_cpu: Figure,
    peak_memory: u64,
}

fn watch(server: &Roarfeed, load: impl FnOnce() -> Result<Vec<Outcome>> + Send) -> Result<Run> {
    let posts = || anyhow::Ok(arrivals::last_id(&server.database()?)?.0);
    let (posts_before, server_before, own_before) = (posts()?, server.cpu_time()?, own_cpu_time()?);
    let (start, mut peak_memory) = (Instant::now(), 0);
    let (outcomes, seconds) = scope(|threads| {
        let running = threads.spawn(|| (load(), start.elapsed().as_secs_f64()));
        while !running.is_finished() {
            peak_memory = peak_memory.max(server.process.unshared_memory()?);
            sleep(Duration::from_millis(50));
        }
        anyhow::Ok(running.join().expect("the load does not panic"))
    })?;
    let (outcomes, cores) = (outcomes?, available_parallelism()?.get() as f64);
    let share = |used: Duration| Share(used.as_secs_f64() / seconds / cores);
    Ok(Run {
        server_cpu: share(server.cpu_time()? - server_before),
        own_cpu: share(own_cpu_time()? - own_before),
        ingested: PerSecond((posts()? - posts_before) as f64 / seconds),
        answered: PerSecond(outcomes.iter().flatten().count() as f64 / seconds),
        outcomes,
        peak_memory,
    })
}
