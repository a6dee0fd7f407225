use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::Context;
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::{passwords, print};
use crate::{
    app::App,
    ids::UserId,
    moving::{self, Account, Progress, Source, Summary},
    reader::opml,
};

/// Between lines of progress, where there is no terminal to draw a bar on.
const REPORT_EVERY: Duration = Duration::from_secs(5);

#[derive(Args)]
pub struct Import {
    #[arg(long, value_name = "NAME")]
    user: String,
    /// OPML, starred items as JSON, or Roarfeed's own export; - is standard input
    #[arg(required_unless_present = "from", conflicts_with = "from")]
    file: Option<PathBuf>,
    /// Import an account of the reader at this address, through its Google Reader API
    #[arg(long, value_name = "ADDRESS", requires = "login")]
    from: Option<String>,
    /// The account's name in that reader
    #[arg(long, value_name = "NAME", requires = "from")]
    login: Option<String>,
    /// Read that account's password from standard input, instead of asking for it
    #[arg(long, requires = "from")]
    password_stdin: bool,
}

#[derive(Args)]
pub struct Export {
    #[arg(long, value_name = "NAME")]
    user: String,
    /// Write posts, their state, labels, saved searches and rules too, as JSON Lines
    #[arg(long)]
    all: bool,
}

pub async fn import(app: &App, import: Import) -> anyhow::Result<()> {
    let user = app.accounts.named(&import.user).await?.id;
    let source = match (&import.from, &import.login) {
        (Some(address), Some(name)) => {
            let password =
                passwords::existing(import.password_stdin, "Password in the other reader: ")?;
            Account::open(app, address, name, &password).await?
        }
        _ => open(app, user, &import.file.unwrap_or_default()).await?,
    };

    let style = ProgressStyle::with_template("Importing {wide_bar} {msg}")?;
    let (bar, mut next_line) = (ProgressBar::new(100).with_style(style), Instant::now());
    let mut posts = 0;
    let report = |Progress { summary, share }: &Progress| {
        posts = posts_in(summary);
        let percent = share.map(|share| (share * 100.0) as u64);
        let part = percent.map(|percent| format!(" ({percent}%)"));
        let message = format!("Posts so far: {posts}{}", part.unwrap_or_default());
        if bar.is_hidden() && posts > 0 && Instant::now() >= next_line {
            eprintln!("{message}");
            next_line = Instant::now() + REPORT_EVERY;
        }
        bar.set_position(percent.unwrap_or(0));
        bar.set_message(message);
    };
    let outcome = moving::import(app, user, source, report).await;
    bar.finish_and_clear();
    if outcome.is_err() && posts > 0 {
        eprintln!("What was imported so far stays, and importing again adds only the rest.");
    }
    tell(&outcome?)
}

pub async fn export(app: &App, export: Export) -> anyhow::Result<()> {
    let user = app.accounts.named(&export.user).await?.id;
    if !export.all {
        let opml = app.reader.view(user, |_, library| opml::export(library));
        return print(&opml.await?);
    }
    let (mut export, mut output) = (moving::Export::new(user), io::stdout());
    while let Some(chunk) = export.next_chunk(&app.reader).await? {
        match output.write_all(&chunk) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            written => written.context("cannot write to standard output")?,
        }
    }
    Ok(())
}

async fn open(app: &App, user: UserId, path: &Path) -> anyhow::Result<Source> {
    if path.as_os_str() == "-" {
        return Ok(moving::file(app, user, io::stdin(), None).await?);
    }
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let length = file.metadata()?.len();
    Ok(moving::file(app, user, file, Some(length)).await?)
}

fn posts_in(summary: &Summary) -> usize {
    summary.posts_added + summary.posts_found + summary.posts_left_out
}

fn tell(summary: &Summary) -> anyhow::Result<()> {
    let tree = &summary.tree;
    for problem in &tree.problems {
        let line = problem.line.map(|line| format!("line {line}: "));
        eprintln!(
            "{}{:?}: {}",
            line.unwrap_or_default(),
            problem.title,
            problem.reason
        );
    }
    print(&format!(
        "Feeds added: {}. Already followed: {}. Folders added: {}. Problems: {}.\n",
        tree.added,
        tree.existing,
        tree.folders,
        tree.problems.len()
    ))?;
    if posts_in(summary) > 0 {
        print(&format!(
            "Posts added: {}. Already here: {}. Starred: {}.\n",
            summary.posts_added, summary.posts_found, summary.starred
        ))?;
    }
    if summary.searches + summary.rules > 0 {
        let Summary {
            searches, rules, ..
        } = summary;
        print(&format!(
            "Saved searches added: {searches}. Rules added: {rules}.\n"
        ))?;
    }
    if summary.posts_left_out > 0 {
        eprintln!(
            "Posts left out: {}. They have no star or label, and their feeds are not followed; \
             import the OPML file, then this again.",
            summary.posts_left_out
        );
    }
    if tree.added > 0 {
        eprintln!("A running server fetches new feeds by itself; `roarfeed refresh` does it now.");
    }
    Ok(())
}
