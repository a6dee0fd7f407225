use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::Context;
use clap::Args;
use roarfeed_worker::opml::MAX_BYTES;

use super::{print, progress_bar};
use crate::{app::App, reader::opml};

#[derive(Args)]
pub struct Import {
    #[arg(long, value_name = "NAME")]
    user: String,
    /// The OPML file, or - for standard input
    file: PathBuf,
}

#[derive(Args)]
pub struct Export {
    #[arg(long, value_name = "NAME")]
    user: String,
}

pub async fn import(app: &App, import: Import) -> anyhow::Result<()> {
    let user = app.accounts.named(&import.user).await?;
    let file =
        read(&import.file).with_context(|| format!("cannot read {}", import.file.display()))?;
    let bar = progress_bar("Importing");
    let progress = |done: usize, total: usize| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    };
    let summary = opml::import(&app.reader, user.id, &file, progress).await?;
    bar.finish_and_clear();

    for problem in &summary.problems {
        let line = problem
            .line
            .map(|line| format!("line {line}: "))
            .unwrap_or_default();
        eprintln!("{line}{:?}: {}", problem.title, problem.reason);
    }
    print(&format!(
        "Feeds added: {}. Already followed: {}. Folders added: {}. Problems: {}.\n",
        summary.added,
        summary.existing,
        summary.folders,
        summary.problems.len()
    ))?;
    if summary.added > 0 {
        eprintln!("A running server fetches new feeds by itself; `roarfeed refresh` does it now.");
    }
    Ok(())
}

pub async fn export(app: &App, export: Export) -> anyhow::Result<()> {
    let user = app.accounts.named(&export.user).await?;
    print(
        &app.reader
            .view(user.id, |_, library| opml::export(library))
            .await?,
    )
}

/// Stops one byte past the limit, which is enough for the file to be refused.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(File::open(path)?),
    };
    let mut bytes = Vec::new();
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
