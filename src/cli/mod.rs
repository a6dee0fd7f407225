//! The command line. Results go to standard output; progress and logs to standard error.

mod logging;
mod memory;
mod moving;
#[cfg(unix)]
mod packaged;
mod passwords;
mod polling;
mod serve;
mod signals;
mod tokens;
mod upkeep;
mod users;

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Context;
use clap::{CommandFactory, Parser, Subcommand};
use indicatif::{ProgressBar, ProgressStyle};

use crate::{api, app::App, reader::search::indexer, store::Store, upkeep::retention::Retention};

/// A self-hosted, multi-user RSS aggregator and web reader. With no command, it serves.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    /// The SQLite file [default: roarfeed.db in the user's data directory]
    #[arg(long, env = "ROARFEED_DATABASE", global = true, value_name = "FILE")]
    database: Option<PathBuf>,

    #[command(flatten)]
    logging: logging::Settings,

    #[command(flatten, next_help_heading = "Serving")]
    serve: serve::Settings,

    #[command(flatten, next_help_heading = "Polling")]
    polling: crate::polling::Settings,

    #[command(flatten, next_help_heading = "Retention")]
    retention: Retention,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the reader and the APIs, and poll feeds
    Serve,
    /// Poll feeds, beside a server on the same database
    Worker,
    /// Poll every feed now, then exit
    Refresh,
    /// Manage accounts
    #[command(subcommand)]
    User(users::Command),
    /// Manage tokens for scripts and apps
    #[command(subcommand)]
    Token(tokens::Command),
    /// Import OPML, starred items, an export, or an account of another reader
    Import(moving::Import),
    /// Write a user's folders and subscriptions as OPML, or with --all everything
    Export(moving::Export),
    /// Copy the database, even while it is in use
    Backup(upkeep::BackUp),
    /// Verify the database, and exit with 0 if it is sound
    Check(upkeep::Check),
    /// Delete the posts that have passed the retention age, now
    Prune(upkeep::Prune),
    /// Build the search index anew
    Reindex,
    /// Print the API's OpenAPI document
    Openapi,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a directory
    Man { directory: PathBuf },
}

#[cfg(unix)]
impl Command {
    fn has_database(&self) -> bool {
        !matches!(
            self,
            Self::Openapi | Self::Completions { .. } | Self::Man { .. }
        )
    }

    fn fetches(&self) -> bool {
        matches!(self, Self::Serve | Self::Worker | Self::Refresh)
    }
}

pub async fn run() -> anyhow::Result<()> {
    let cli = Cli::parse();
    let command = cli.command.unwrap_or(Command::Serve);
    #[cfg(unix)]
    if cli.database.is_none() && command.has_database() {
        packaged::join_service(command.fetches())?;
    }
    logging::start(&cli.logging);

    let database = cli.database.map_or_else(default_database, Ok)?;
    cli.polling.check()?;
    let open = || Store::open(&database).map(|store| App::new(store, cli.polling));
    memory::keep_trimmed();
    signals::survive_file_size_limit()?;
    match command {
        Command::Serve => {
            let app = open()?;
            let _pruning = crate::upkeep::spawn(app.store.clone(), cli.retention);
            serve::run(app, &database, cli.serve).await
        }
        Command::Worker => polling::work(&*open()?).await,
        Command::Refresh => polling::refresh(&*open()?).await,
        Command::User(command) => users::run(&*open()?, command).await,
        Command::Token(command) => tokens::run(&*open()?, command).await,
        Command::Import(import) => moving::import(&*open()?, import).await,
        Command::Export(export) => moving::export(&*open()?, export).await,
        Command::Backup(backup) => upkeep::back_up(&database, backup),
        Command::Check(check) => upkeep::check(&database, check).await,
        Command::Prune(prune) => upkeep::prune(&open()?.store, cli.retention, prune).await,
        Command::Reindex => Ok(indexer::rebuild(&open()?.store).await?),
        Command::Openapi => print(&api::v1::DOCUMENT),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "roarfeed", &mut script);
            print(str::from_utf8(&script)?)
        }
        Command::Man { directory } => clap_mangen::generate_to(Cli::command(), &directory)
            .with_context(|| format!("cannot write into {}", directory.display())),
    }
}

fn default_database() -> anyhow::Result<PathBuf> {
    let directory =
        dirs::data_dir().context("this user has no data directory: set ROARFEED_DATABASE")?;
    Ok(directory.join("roarfeed.db"))
}

/// Unlike `print!`, does not panic when standard output is full or closed.
fn print(text: &str) -> anyhow::Result<()> {
    let mut output = io::stdout().lock();
    match output
        .write_all(text.as_bytes())
        .and_then(|()| output.flush())
    {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Drawn only when standard error is a terminal.
fn progress_bar(doing: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len}");
    ProgressBar::no_length()
        .with_prefix(doing)
        .with_style(style.expect("the template is valid"))
}
