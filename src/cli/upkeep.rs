use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use clap::Args;

use super::print;
use crate::{
    store::{
        self, Store,
        backup::Backup,
        check::{self, Fault, Remedy},
    },
    upkeep::{self, repair, retention::Retention},
};

const FAULTS_SHOWN: usize = 100;

#[derive(Args)]
pub struct BackUp {
    /// Where to write the copy. It must not exist
    file: PathBuf,
}

#[derive(Args)]
pub struct Check {
    /// Rebuild what is damaged, where it can be derived from the rest
    #[arg(long)]
    repair: bool,
}

#[derive(Args)]
pub struct Prune {
    /// Only count the posts
    #[arg(long)]
    dry_run: bool,
}

pub fn back_up(database: &Path, BackUp { file }: BackUp) -> anyhow::Result<()> {
    let (conn, _) = store::open_as_it_is(database)?;
    let kept = Backup::write(&conn, &file).and_then(Backup::keep);
    kept.with_context(|| format!("cannot back up to {}", file.display()))?;
    eprintln!("Backed up {} to {}.", database.display(), file.display());
    Ok(())
}

pub async fn check(database: &Path, Check { repair }: Check) -> anyhow::Result<()> {
    let mut tried = BTreeSet::new();
    loop {
        let (faults, remedies) = inspect(database)?;
        if faults.is_empty() {
            return print(&format!("{} is sound.\n", database.display()));
        }
        for fault in faults.iter().take(FAULTS_SHOWN) {
            print(&format!("{}\n", fault.what))?;
        }
        // Mending one fault may bring others into view.
        if repair && !remedies.is_subset(&tried) {
            print("Mending.\n")?;
            repair::apply(&Store::open(database)?.into(), &remedies).await?;
            tried.extend(remedies);
            continue;
        }
        let advice = match repair || remedies.is_empty() {
            true => "They cannot be mended: restore a backup",
            false if faults.iter().all(|it| it.remedy.is_some()) => {
                "`roarfeed check --repair` mends them"
            }
            false => "`roarfeed check --repair` mends some; for the rest, restore a backup",
        };
        bail!("faults found: {}. {advice}", faults.len());
    }
}

pub async fn prune(store: &Store, retention: Retention, prune: Prune) -> anyhow::Result<()> {
    ensure!(
        retention.retention_days.is_some(),
        "posts are kept for ever: give --retention-days or set ROARFEED_RETENTION_DAYS"
    );
    print(&match prune.dry_run {
        true => format!(
            "Posts to prune: {}\n",
            retention.count_expired(store).await?
        ),
        false => format!("Posts pruned: {}\n", upkeep::prune(store, retention).await?),
    })
}

/// The faults of one moment, and the remedies that are safe to try.
fn inspect(database: &Path) -> anyhow::Result<(Vec<Fault>, BTreeSet<Remedy>)> {
    let (mut conn, is_current) = store::open_as_it_is(database)?;
    let snapshot = conn.transaction()?;
    let mut faults = check::storage(&snapshot);
    // Writing to a broken file could spread the damage.
    if faults.iter().any(|fault| fault.remedy.is_none()) {
        return Ok((faults, BTreeSet::new()));
    }
    if !is_current {
        eprintln!("An older Roarfeed wrote this file, so only SQLite's own check applies.");
    } else if faults.is_empty() {
        faults = check::contents(&snapshot);
    }
    let remedies = faults.iter().filter_map(|fault| fault.remedy).collect();
    Ok((faults, remedies))
}
