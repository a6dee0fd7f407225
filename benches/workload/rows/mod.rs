//! The rows of the table. Each is measured by the same code for every server.

mod bench;
pub mod contention;
pub mod groups;
mod import;
mod marks;
mod pages;
mod repoll;
mod rules;
mod search;
mod sync;
mod timelines;

use anyhow::Result;

use crate::corpus::Corpus;
use crate::options::{Group, Options};
use crate::report::{Figure, Row, Target};
use crate::servers::Server;
use bench::Bench;

type Measure = fn(&mut Bench) -> Result<()>;

/// In this order: those above `marks` need everything unread.
const AFTER_IMPORT: &[(Group, Measure)] = &[
    (Group::Counts, pages::counts),
    (Group::Pages, pages::full),
    (Group::Pages, pages::short),
    (Group::Sync, sync::all),
    (Group::Search, search::pages),
    (Group::SecondUser, import::second_user),
    (Group::Marks, marks::one),
    (Group::Marks, marks::all),
    (Group::Marks, marks::page_of_the_few_unread),
    (Group::Memory, memory),
    (Group::NewPosts, repoll::new_posts),
    (Group::Rules, rules::repoll),
    (Group::Timelines, timelines::pages),
];

pub fn measure<S: Server + 'static>(
    options: &Options,
    start: impl Fn() -> Result<S>,
) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    if options.wants_import() {
        let corpus = Corpus::new(options.feeds, options.posts, options);
        let mut bench = Bench::new(Box::new(start()?), corpus)?;
        import::first_user(&mut bench)?;
        for (group, measure) in AFTER_IMPORT {
            if options.wants(*group) {
                measure(&mut bench)?;
            }
        }
        rows.append(&mut bench.rows);
    }
    if options.wants(Group::Unchanged) {
        let corpus = Corpus::new(options.unchanged_feeds, 1, options);
        let mut bench = Bench::new(Box::new(start()?), corpus)?;
        repoll::unchanged(&mut bench)?;
        rows.append(&mut bench.rows);
    }
    Ok(rows)
}

fn memory(bench: &mut Bench) -> Result<()> {
    let work = "Memory after use, without the page cache";
    let bytes = bench.server.memory()?;
    bench.record(work, Figure::Bytes(bytes), Target::Ahead(8.0));
    Ok(())
}
