//! Turning an OPML file's outlines into folders and subscriptions, and back.

use std::collections::HashMap;

use anyhow::Context;
use roarfeed_worker::{
    FeedUrl,
    opml::{self, Opml, Outline},
};
use serde::Serialize;
use tokio::task::block_in_place;
use utoipa::ToSchema;

use super::{
    Reader, arranging,
    folders::{self, MAX_DEPTH},
    library::Library,
    subscriptions,
    tree::{Child, Folder},
};
use crate::{
    error::{Error, Result},
    ids::{FolderId, SubscriptionId, UserId},
    names,
    store::{self, Connection, subscriptions::SubscriptionRow},
    time::Timestamp,
};

/// Outlines per transaction, so that a large import never holds up somebody's mark for long.
const CHUNK: usize = 250;

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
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

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ImportProblem {
    #[schema(required)]
    pub line: Option<usize>,
    pub title: String,
    pub reason: String,
}

pub async fn import(reader: &Reader, user: UserId, file: &[u8]) -> Result<ImportSummary> {
    let file =
        block_in_place(|| opml::read(file)).map_err(|fault| Error::Invalid(fault.to_string()))?;
    add(reader, user, &file, |_, _| Ok(())).await
}

/// Adds what is missing and changes nothing else, so an import can be repeated or resumed.
/// `begun` is called in the transaction that makes the user follow a feed.
pub async fn add(
    reader: &Reader,
    user: UserId,
    file: &Opml,
    begun: impl Fn(&Connection, &SubscriptionRow) -> Result<()>,
) -> Result<ImportSummary> {
    let mut import = Import {
        user,
        open: Vec::new(),
        is_new: HashMap::new(),
        summary: ImportSummary::default(),
    };
    let problems = file.problems.iter().cloned();
    import
        .summary
        .problems
        .extend(problems.map(|problem| ImportProblem {
            line: Some(problem.line).filter(|&line| line > 0),
            title: problem.title,
            reason: problem.reason,
        }));

    let outlines = in_order(&file.outlines);
    for chunk in outlines.chunks(CHUNK) {
        let add = |conn: &Connection| {
            chunk
                .iter()
                .try_for_each(|&(depth, outline)| import.add(conn, depth, outline, &begun))
        };
        reader
            .store
            .ingest(|conn| arranging(conn, user, add))
            .await?;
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
    /// Where the contents go of each folder outline that is open.
    open: Vec<Target>,
    is_new: HashMap<SubscriptionId, bool>,
    summary: ImportSummary,
}

#[derive(Clone, Copy, Default)]
struct Target {
    /// `None` is the top level.
    folder: Option<FolderId>,
    /// The outline names a group's folder, or one below it. A file never adds to those, as that
    /// would publish feeds unasked; what the user does not follow yet goes into `folder`.
    is_shared: bool,
}

impl Import {
    fn add(
        &mut self,
        conn: &Connection,
        depth: usize,
        outline: &Outline,
        begun: impl Fn(&Connection, &SubscriptionRow) -> Result<()>,
    ) -> Result<()> {
        self.open.truncate(depth);
        let target = self.open.last().copied().unwrap_or_default();
        match outline {
            Outline::Feed { url, title, .. } => {
                let title = title.as_deref().and_then(names::fit);
                let followed = store::subscriptions::at_address(conn, self.user, url.as_str())?;
                let stays = target.is_shared && followed.as_ref().is_some_and(|row| row.direct);
                let (title, folder) = (title.as_deref(), target.folder.filter(|_| !stays));
                let subscribed = subscriptions::subscribe(
                    conn,
                    self.user,
                    url,
                    title,
                    folder.as_slice(),
                    Timestamp::now(),
                )?;
                if followed.is_none_or(|row| !row.active) {
                    begun(conn, &subscriptions::get(conn, self.user, subscribed.id)?)?;
                }
                self.is_new
                    .entry(subscribed.id)
                    .or_insert(subscribed.is_new);
            }
            Outline::Folder { name, .. } => {
                let target = match names::fit(name) {
                    Some(name) if !target.is_shared => self.enter(conn, target, depth, name)?,
                    _ => target,
                };
                self.open.push(target);
            }
        }
        Ok(())
    }

    fn enter(
        &mut self,
        conn: &Connection,
        parent: Target,
        depth: usize,
        name: String,
    ) -> Result<Target> {
        if depth >= MAX_DEPTH {
            let reason = format!(
                "Folders can nest at most {MAX_DEPTH} deep, so its feeds went into the folder above."
            );
            let problem = ImportProblem {
                line: None,
                title: name,
                reason,
            };
            self.summary
                .problems
                .extend((depth == MAX_DEPTH).then_some(problem));
            return Ok(parent);
        }
        let (id, is_new) = folders::find_or_create(conn, self.user, parent.folder, &name)?;
        self.summary.folders += usize::from(is_new);
        Ok(match folders::get(conn, self.user, id)?.group {
            Some(_) => Target {
                is_shared: true,
                ..parent
            },
            None => Target {
                folder: Some(id),
                is_shared: false,
            },
        })
    }
}

/// Every outline in the file's order, with how many folders enclose it.
pub fn in_order(outlines: &[Outline]) -> Vec<(usize, &Outline)> {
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
            Child::Folder(id) => {
                let folder = library.tree.folder(id)?;
                let children = outlines_in(library, folder)?;
                outlines.push(Outline::Folder {
                    name: folder.name.clone(),
                    children,
                });
            }
            Child::Subscription(id) => {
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
