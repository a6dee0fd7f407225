//! Every route and command, on libraries of awkward shapes.

mod script;
mod session;
mod shape;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use roarfeed::time::Timestamp;
use serde_json::Value;
use tempfile::TempDir;

use crate::documents;
use crate::options::Options;
use crate::process::run;
use crate::prose::Prose;
use crate::publishers::Publishers;
use crate::report::{percentile, rounded};
use crate::seeding::{Archive, Followed, Seeder, add_user};
use crate::servers::{DATABASE, Roarfeed, Server};
use script::Round;
use session::{Names, Session};
pub use shape::SHAPES;
use shape::Shape;

/// A round is run this often, or until it has taken this long.
const REPEATS: usize = 5;
const BUDGET: Duration = Duration::from_millis(200);

/// A row's times on one shape, in the order of the calls. Empty if it failed.
type Cell = Vec<Duration>;

pub fn measure(options: &Options) -> Result<()> {
    let (publishers, rounds) = (Publishers::start()?, script::rounds());
    let is_wanted = |name| options.shapes.is_empty() || options.shapes.iter().any(|it| it == name);
    let wanted = Vec::from_iter(SHAPES.iter().filter(|shape| is_wanted(shape.name)));
    let mut columns = Vec::new();
    for shapes in wanted.chunk_by(|a, b| a.archive(options.shrink) == b.archive(options.shrink)) {
        let (archive, template) = (shapes[0].archive(options.shrink), TempDir::new()?);
        seed(options, archive, template.path(), &publishers)?;
        for shape in shapes {
            eprintln!("  {}", shape.name);
            let directory = TempDir::new()?;
            fs::copy(
                template.path().join(DATABASE),
                directory.path().join(DATABASE),
            )?;
            let column = time_shape(options, shape, directory.path(), &publishers, &rounds);
            columns.push(column.context(shape.name)?);
        }
    }
    print(options, &wanted, &rounds, &columns);

    let mut untimed = routes_and_commands(&options.roarfeed)?;
    untimed.retain(|name| !script::covers(name));
    if !untimed.is_empty() {
        println!("Neither timed nor skipped: {}.\n", untimed.join(", "));
    }
    ensure!(
        !columns.iter().flatten().any(Vec::is_empty),
        "some requests failed"
    );
    Ok(())
}

/// Leaves the posts indexed and all in the one file, and each publisher with a new post.
fn seed(
    options: &Options,
    archive: Archive,
    directory: &Path,
    publishers: &Publishers,
) -> Result<()> {
    let seeder = Seeder::open(directory)?;
    seeder.add_archive(archive, publishers, options.seed)?;
    // A server erases the feeds that nobody follows.
    let follow = |feed| Followed {
        feed,
        ..Followed::default()
    };
    let all = Vec::from_iter((0..archive.feeds).map(follow));
    seeder.write(|conn| add_user(conn, ("last", "unused"), (1, 1), &all))?;
    drop(seeder);
    let server = Roarfeed::start_in(&options.roarfeed, directory, &["--no-worker"])?;
    server.wait_for_index()?;
    drop(server);
    // Closing the last connection empties the write-ahead log.
    Seeder::open(directory)?;

    let prose = Prose::new(&mut Rng::with_seed(options.seed));
    let rng = &mut Rng::with_seed(!options.seed);
    let document = |feed| {
        let (site, now) = (publishers.site(feed), [Timestamp::now()].into_iter());
        documents::short_posts(feed, &site, now, &prose, rng)
    };
    publishers.publish_documents((0..archive.feeds).map(document).collect());
    Ok(())
}

/// Gives the cells of start-up and of the steps that are shown.
fn time_shape(
    options: &Options,
    shape: &Shape,
    directory: &Path,
    publishers: &Publishers,
    rounds: &[Round],
) -> Result<Vec<Cell>> {
    let unread = shape.add_users(directory, shape.archive(options.shrink), options.seed)?;
    // Without the worker, so that no row's polls fall into another's time.
    let start = || Roarfeed::start_in(&options.roarfeed, directory, &["--no-worker"]);
    let mut names = Names::survey(&start()?, directory)?;
    let prose = Prose::new(&mut Rng::with_seed(options.seed));
    names.set("unread", unread);
    names.set("address", publishers.address(0));
    names.set("common", prose.word(1));
    // About 1% of short posts have it.
    names.set("rare", prose.word(500));

    let start_up = |_| {
        let began = Instant::now();
        start().map(|_server| began.elapsed())
    };
    let mut cells = vec![(0..REPEATS).map(start_up).collect::<Result<_>>()?];
    let server = start()?;
    let mut session = Session::new(&server, names, directory)?;
    for (number, round) in rounds.iter().enumerate() {
        let times = time_round(&mut session, number, round).unwrap_or_else(|error| {
            eprintln!("  error: {error:#}");
            vec![Cell::new(); round.steps.len()]
        });
        let steps = round.steps.iter().zip(times);
        cells.extend(
            steps
                .filter(|(step, _)| step.is_shown)
                .map(|(_, cell)| cell),
        );
    }
    Ok(cells)
}

fn time_round(session: &mut Session, number: usize, round: &Round) -> Result<Vec<Cell>> {
    let (mut cells, start) = (vec![Cell::new(); round.steps.len()], Instant::now());
    for repeat in 0..if round.once { 1 } else { REPEATS } {
        session.names.set("n", number * REPEATS + repeat);
        for (step, cell) in round.steps.iter().zip(&mut cells) {
            cell.push(session.time(step).context(step.request)?);
        }
        if start.elapsed() > BUDGET {
            break;
        }
    }
    Ok(cells)
}

fn print(options: &Options, shapes: &[&Shape], rounds: &[Round], columns: &[Vec<Cell>]) {
    println!(
        "Medians in ms, with the first call in brackets where it was much slower. Seed {}, at 1/{} size.\n",
        options.seed, options.shrink
    );
    let names = Vec::from_iter(shapes.iter().map(|shape| shape.name));
    println!("| Request | {} |", names.join(" | "));
    println!("| --- |{}", " ---: |".repeat(names.len()));
    let steps = rounds
        .iter()
        .flat_map(|round| &round.steps)
        .filter(|step| step.is_shown);
    let labels = steps.map(|step| format!("{} `{}`", step.caller, step.request));
    for (row, label) in ["Start-up".into()].into_iter().chain(labels).enumerate() {
        let cells = Vec::from_iter(columns.iter().map(|column| show(&column[row])));
        println!("| {label} | {} |", cells.join(" | "));
    }
    println!();
}

fn show(cell: &Cell) -> String {
    let ms = |time: Duration| rounded(time.as_secs_f64() * 1e3);
    // Of an even number of times, the lower middle one.
    match percentile(cell.clone(), 49) {
        None => "failed".into(),
        Some(median) if cell[0] > (3 * median).max(median + Duration::from_millis(1)) => {
            format!("{} ({})", ms(median), ms(cell[0]))
        }
        Some(median) => ms(median),
    }
}

/// As the binary's OpenAPI document and its help list them.
fn routes_and_commands(binary: &Path) -> Result<Vec<String>> {
    let document: Value = run(Command::new(binary).arg("openapi"))?.parse()?;
    let mut names = commands(binary, "")?;
    for (path, methods) in document["paths"].as_object().context("no paths")? {
        let methods = methods.as_object().context("no methods")?.keys();
        names.extend(methods.map(|method| format!("{} {path}", method.to_uppercase())));
    }
    Ok(names)
}

fn commands(binary: &Path, parent: &str) -> Result<Vec<String>> {
    let help = run(Command::new(binary)
        .args(parent.split_whitespace())
        .arg("-h"))?;
    let Some((_, list)) = help.split_once("Commands:\n") else {
        return Ok(vec![parent.trim().to_owned()]);
    };
    let children = list
        .lines()
        .map_while(|line| line.split_whitespace().next());
    let mut names = Vec::new();
    for child in children.filter(|&child| child != "help") {
        names.extend(commands(binary, &format!("{parent} {child}"))?);
    }
    Ok(names)
}
