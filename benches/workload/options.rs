use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser};
use clap::{Args, Parser, ValueEnum};

use crate::shapes::SHAPES;

/// Measures Roarfeed, and Miniflux if given, and prints a Markdown table.
#[derive(Parser)]
pub struct Options {
    /// The groups of rows to measure besides the import's [default: all but shapes and capacity]
    #[arg(value_enum)]
    groups: Vec<Group>,

    /// The Roarfeed binary
    #[arg(long, env = "BENCH_ROARFEED", default_value = env!("CARGO_BIN_EXE_roarfeed"))]
    pub roarfeed: PathBuf,

    /// The Miniflux binary; without it, Roarfeed runs alone
    #[arg(long, env = "BENCH_MINIFLUX")]
    pub miniflux: Option<PathBuf>,

    /// Feeds in the imported file
    #[arg(long, default_value_t = 500, value_parser = count())]
    pub feeds: usize,

    /// Posts in each feed
    #[arg(long, default_value_t = 200, value_parser = count())]
    pub posts: usize,

    /// The least size of a body
    #[arg(long, default_value_t = 2_500, value_parser = count())]
    pub body_bytes: usize,

    /// Folders in the imported file
    #[arg(long, default_value_t = 20, value_parser = count())]
    pub folders: usize,

    /// Feeds in the `unchanged` group
    #[arg(long, default_value_t = 10_000, value_parser = count())]
    pub unchanged_feeds: usize,

    /// Members in the `sharing` group
    #[arg(long, default_value_t = 1_000, value_parser = count())]
    pub members: usize,

    /// Divides the feeds and posts of the `shapes` group
    #[arg(long, default_value_t = 1, value_parser = count())]
    pub shrink: usize,

    /// A shape to time [default: all]
    #[arg(long = "shape", value_name = "NAME")]
    #[arg(value_parser = PossibleValuesParser::new(SHAPES.iter().map(|shape| shape.name)))]
    pub shapes: Vec<String>,

    /// Decides every word, and which feed has which post
    #[arg(long, default_value_t = 1)]
    pub seed: u64,

    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,

    #[command(flatten, next_help_heading = "The `capacity` group")]
    pub capacity: Capacity,
}

#[derive(Args)]
pub struct Capacity {
    #[arg(long, default_value_t = 10_000, value_parser = count())]
    pub users: usize,

    /// Each user's subscriptions
    #[arg(long, default_value_t = 200, value_parser = count())]
    pub subscriptions: usize,

    /// The feeds that the subscriptions are drawn from
    #[arg(long, default_value_t = 20_000, value_parser = count())]
    pub archive_feeds: usize,

    /// The posts of all those feeds together
    #[arg(long, default_value_t = 10_000_000, value_parser = count())]
    pub archive_posts: usize,

    /// Keeps the seeded database in this directory, or uses the one that is there
    #[arg(long, value_name = "DIRECTORY")]
    pub keep: Option<PathBuf>,

    /// Requests a second, when paced
    #[arg(long, default_value_t = 5_000, value_parser = count())]
    pub rate: usize,

    /// New posts a second
    #[arg(long, default_value_t = 200, value_parser = count())]
    pub ingest_rate: usize,

    #[arg(long, default_value_t = 64, value_parser = count())]
    pub connections: usize,

    /// The length of each of the four measurements
    #[arg(long, default_value_t = 15, value_parser = count())]
    pub seconds: usize,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Group {
    /// The import alone
    Import,
    /// Unread counts
    Counts,
    /// Pages of posts, with everything unread
    Pages,
    /// The Google Reader and Fever APIs
    Sync,
    /// Searches, and counts with saved searches
    Search,
    /// A second user imports the same file
    SecondUser,
    /// Marking read, and a page when nearly all is read
    Marks,
    /// Memory after the groups above
    Memory,
    /// A re-poll in which each feed has one new post
    NewPosts,
    /// Such re-polls for 100 users who have rules
    Rules,
    /// Fair and folded pages
    Timelines,
    /// A re-poll of many feeds that answer 304, on a database of its own and without the import
    Unchanged,
    /// A group with many members, on a database of its own and without the import
    Sharing,
    /// Marks while another user imports, on a database of its own
    Contention,
    /// Every route and command, on libraries of awkward shapes
    Shapes,
    /// Mixed requests from many users over a large archive, while the worker ingests
    Capacity,
}

impl Options {
    pub fn wants(&self, group: Group) -> bool {
        let by_default = !matches!(group, Group::Shapes | Group::Capacity);
        self.groups.contains(&group) || (self.groups.is_empty() && by_default)
    }

    pub fn wants_import(&self) -> bool {
        use Group::*;
        let stands_alone =
            |&group| matches!(group, Unchanged | Sharing | Contention | Shapes | Capacity);
        self.groups.is_empty() || !self.groups.iter().all(stands_alone)
    }
}

fn count() -> RangedU64ValueParser<usize> {
    (1..).into()
}
