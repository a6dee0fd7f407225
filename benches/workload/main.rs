//! Runs one workload over HTTP against the `roarfeed` binary, and against Miniflux if given one.
//! `docs/performance.md` describes the method.

mod client;
mod corpus;
mod documents;
mod options;
mod process;
mod prose;
mod publishers;
mod report;
mod rows;
mod servers;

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

    eprintln!("Roarfeed");
    let mut roarfeed = rows::measure(&options, || Roarfeed::start(&options.roarfeed))
        .context("measuring Roarfeed")?;

    if options.wants(Group::Sharing) {
        let server = Roarfeed::start(&options.roarfeed)?;
        roarfeed.extend(rows::groups::measure(&options, server).context("measuring a group")?);
    }

    let miniflux = match &options.miniflux {
        Some(binary) => {
            eprintln!("Miniflux");
            rows::measure(&options, || Miniflux::start(binary)).context("measuring Miniflux")
        }
        None => Ok(Vec::new()),
    };

    // The peer's failure must not cost Roarfeed's figures.
    report::print(&options, &roarfeed, miniflux.as_deref().unwrap_or_default());
    miniflux.map(drop)
}
