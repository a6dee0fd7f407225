//! Runs one workload over HTTP against the `roarfeed` binary, and against Miniflux if given one.
//! `docs/performance.md` describes the method.

mod capacity;
mod client;
mod corpus;
mod documents;
mod options;
mod process;
mod prose;
mod publishers;
mod report;
mod rows;
mod seeding;
mod servers;
mod shapes;

use anyhow::{Context, Result};
use clap::Parser;

use options::{Group, Options};
use servers::{Miniflux, Roarfeed};

fn main() -> Result<()> {
    // `cargo test --all-targets` runs this program too, but without this flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let options = Options::parse();
    compare(&options)?;
    if options.wants(Group::Shapes) {
        shapes::measure(&options).context("measuring shapes")?;
    }
    if options.wants(Group::Capacity) {
        capacity::measure(&options).context("measuring capacity")?;
    }
    Ok(())
}

/// Prints the table of the groups that publishers fill.
fn compare(options: &Options) -> Result<()> {
    eprintln!("Roarfeed");
    let mut roarfeed = rows::measure(options, || Roarfeed::start(&options.roarfeed))
        .context("measuring Roarfeed")?;

    if options.wants(Group::Sharing) {
        let server = Roarfeed::start(&options.roarfeed)?;
        roarfeed.extend(rows::groups::measure(options, server).context("measuring a group")?);
    }
    if options.wants(Group::Contention) {
        let server = Roarfeed::start(&options.roarfeed)?;
        roarfeed.extend(rows::contention::measure(options, server).context("marking")?);
    }
    if roarfeed.is_empty() {
        return Ok(());
    }

    let miniflux = match &options.miniflux {
        Some(binary) => {
            eprintln!("Miniflux");
            rows::measure(options, || Miniflux::start(binary)).context("measuring Miniflux")
        }
        None => Ok(Vec::new()),
    };

    let title = format!(
        "{} feeds of {} posts in {} folders, seed {}.",
        options.feeds, options.posts, options.folders, options.seed
    );
    // The peer's failure must not cost Roarfeed's figures.
    report::print(&title, &roarfeed, miniflux.as_deref().unwrap_or_default());
    miniflux.map(drop)
}
