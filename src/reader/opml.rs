//! Turning an OPML file's outlines into folders and subscriptions, and back.

use std::collections::HashMap;

use anyhow::Context;
use roarfeed_worker::{
    FeedUrl,
    opml::{self, Outline},
};
use serde::Serialize;
use tokio::task::block_in_place;
use utoipa::ToSchema;

use super::{
    Reader, arranging,
    folders::{self, MAX_DEPTH},
    library::Library,
    siblings::Sibling,
    subscriptions,
    tree::Folder,
};
use crate::{
    error::{Error, Result},
    ids::{FolderId, SubscriptionId, UserId},
    names,
    store::Connection,
    time::Timestamp,
};

/// Outlines per transaction, so that a large import never holds up somebody's mark for long.
const CHUNK: usize = 250;

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct ImportSummary {
    /// New subscriptions.
    pub added: usize,
    /// Feeds that were followed already.
    pub existing: usize,
    /// New folders.
    pub folders: usize,
    /// The outlines that could not be imported as they are.
    pub problems: Vec<ImportProblem>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ImportProblem {
    #[schema(required)]
    pub line: Option<usize>,
    pub title: String,
    pub reason: String,
}

/// Adds what is missing and changes nothing else, so an import can be repeated or resumed.
/// `progress` is told how many outlines are done, and of how many.
pub async fn import(
    reader: &Reader,
    user: UserId,
    file: &[u8],
    mut progress: impl FnMut(usize, usize),
) -> Result<ImportSummary> {
    let file =
        block_in_place(|| opml::read(file)).map_err(|fault| Error::Invalid(fault.to_string()))?;
    let mut import = Import {
        user,
        open: Vec::new(),
        is_new: HashMap::new(),
        summary: ImportSummary::default(),
    };
    let problems = file.problems.into_iter();
    import
        .summary
        .problems
        .extend(problems.map(|problem| ImportProblem {
            line: Some(problem.line),
            title: problem.title,
            reason: problem.reason,
        }));

    let outlines = in_order(&file.outlines);
    for (index, chunk) in outlines.chunks(CHUNK).enumerate() {
        let add = |conn: &Connection| {
            chunk
                .iter()
                .try_for_each(|&(depth, outline)| import.add(conn, depth, outline))
        };
        reader
            .store
            .ingest(|conn| arranging(conn, user, add))
            .await?;
        progress(index * CHUNK + chunk.len(), outlines.len());
    }

    let added = import.is_new.values().filter(|&&is_new| is_new).count();
    Ok(ImportSummary {
        added,
        existing: import.is_new.len() - added,
        ..import.summary
    })
}

pub fn export(library: &Library) -> Result<String> {
    Ok(opml::write(&outlines_in(library, library.tree.root())?))
}

struct Import {
    user: UserId,
    /// For each folder outline that is open, the folder that takes its contents.
    open: Vec<Option<FolderId>>,
    is_new: HashMap<SubscriptionId, bool>,
    summary: ImportSummary,
}

impl Import {
    fn add(&mut self, conn: &Connection, depth: usize, outline: &Outline) -> Result<()> {
        self.open.truncate(depth);
        let parent = self.open.last().copied().flatten();
        match outline {
            Outline::Feed { url, title, .. } => {
                let title = title.as_deref().and_then(names::fit);
                let (title, now) = (title.as_deref(), Timestamp::now());
                let subscribed =
                    subscriptions::subscribe(conn, self.user, url, title, parent.as_slice(), now)?;
                self.is_new
                    .entry(subscribed.id)
                    .or_insert(subscribed.is_new);
            }
            Outline::Folder { name, .. } => {
                let folder = match names::fit(name) {
                    Some(name) if depth < MAX_DEPTH => {
                        let (id, is_new) = folders::find_or_create(conn, self.user, parent, &name)?;
                        self.summary.folders += usize::from(is_new);
                        Some(id)
                    }
                    Some(title) if depth == MAX_DEPTH => {
                        let reason = format!(
                            "Folders can nest at most {MAX_DEPTH} deep, so its feeds went into the folder above."
                        );
                        self.summary.problems.push(ImportProblem {
                            line: None,
                            title,
                            reason,
                        });
                        parent
                    }
                    _ => parent,
                };
                self.open.push(folder);
            }
        }
        Ok(())
    }
}

/// Every outline in the file's order, with how many folders enclose it.
fn in_order(outlines: &[Outline]) -> Vec<(usize, &Outline)> {
    let mut ordered = Vec::new();
    let mut pending: Vec<_> = outlines.iter().rev().map(|outline| (0, outline)).collect();
    while let Some((depth, outline)) = pending.pop() {
        ordered.push((depth, outline));
        if let Outline::Folder { children, .. } = outline {
            pending.extend(children.iter().rev().map(|child| (depth + 1, child)));
        }
    }
    ordered
}

fn outlines_in(library: &Library, folder: &Folder) -> Result<Vec<Outline>> {
    let mut outlines = Vec::new();
    for child in &folder.children {
        match *child {
            Sibling::Folder(id) => {
                let folder = library.tree.folder(id)?;
                let children = outlines_in(library, folder)?;
                outlines.push(Outline::Folder {
                    name: folder.name.clone(),
                    children,
                });
            }
            Sibling::Subscription(id) => {
                let subscription = library.subscription(id)?;
                let about = &subscription.feed.about;
                if let Some(url) = &about.url {
                    outlines.push(Outline::Feed {
                        url: FeedUrl::parse(url).context("a stored address is damaged")?,
                        title: Some(subscription.title()),
                        site_url: about.site_url.clone(),
                    });
                }
            }
        }
    }
    Ok(outlines)
}
