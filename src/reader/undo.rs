//! Bulk actions record the steps that reverse them.

use std::collections::BTreeSet;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::{
    access, arranging,
    folders::{self, Edit},
    grants, labels,
    marks::{self, JOURNAL_SECONDS},
    siblings::{self, Sibling},
};
use crate::{
    error::{Error, Result},
    ids::{CredentialId, FeedId, FolderId, LabelId, PostId, SubscriptionId, UndoId, UserId},
    store::{
        self, Connection,
        folders::FolderRow,
        journal, placements, saves, texts,
        undos::{self, Action, ActionKind},
    },
    time::Timestamp,
};

const KEPT: u32 = 20;
/// An app's like requests that follow each other within this many seconds are one action.
const BURST_SECONDS: i64 = 5;
/// For this long after an action in the browser, no app is taken to have synced.
const UNSYNCED_SECONDS: i64 = 60;

/// Stored as JSON, and taken last to first. A step that later changes have overtaken does nothing.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Step {
    /// Takes back the journal's entry of that version.
    Unmark {
        version: i64,
    },
    Revive {
        feed: FeedId,
        seen: PostId,
    },
    Place {
        feed: FeedId,
        folder: FolderId,
        /// The tree that the folder was in then.
        root: FolderId,
        before: Option<Sibling>,
    },
    Unplace {
        feed: FeedId,
        folder: FolderId,
    },
    RestoreFolder {
        folder: FolderId,
        parent: FolderId,
        before: Option<Sibling>,
    },
    MoveFolder {
        folder: FolderId,
        from: FolderId,
        to: FolderId,
        before: Option<Sibling>,
    },
    RestoreLabel {
        label: LabelId,
        name: String,
    },
    /// Holds the saved text itself, as one that no star or label names may be deleted.
    RestoreText {
        subscription: SubscriptionId,
        post: PostId,
        title: String,
        content: String,
    },
    Rename {
        folder: FolderId,
        name: String,
    },
}

/// Reverses a bulk action, once.
pub fn undo(conn: &Connection, user: UserId, id: UndoId, now: Timestamp) -> Result<()> {
    let action = undos::take(conn, user, id, now.plus(-JOURNAL_SECONDS))?;
    let action = action.ok_or(Error::NotFound("action to undo"))?;
    let mut steps: Vec<Step> =
        serde_json::from_str(&action.steps).context("an undo record is damaged")?;
    // An app that has seen a feed go has dropped its posts, and takes them only under new ids.
    if action.by_app || action.at < now.plus(-UNSYNCED_SECONDS) {
        for step in &mut steps {
            if let Step::Revive { seen, .. } = step {
                *seen = PostId(0);
            }
        }
    }
    // The journal describes marks, so they need not pass for a change to the tree.
    if let [Step::Unmark { version }] = steps[..] {
        return marks::take_back(conn, user, version, now);
    }
    arranging(conn, user, |conn| {
        let mut moved = BTreeSet::new();
        for step in steps.iter().rev() {
            moved.extend(take(conn, user, step, now)?);
        }
        moved
            .into_iter()
            .try_for_each(|id| grants::settle(conn, user, id))
    })
}

/// The actions that can still be undone, latest first.
pub fn list(conn: &Connection, user: UserId, now: Timestamp) -> Result<Vec<Action>> {
    Ok(undos::list(conn, user, now.plus(-JOURNAL_SECONDS))?)
}

/// Notes which token, if any, made an action. Returns `id`.
pub fn credit(conn: &Connection, id: UndoId, credential: CredentialId) -> Result<UndoId> {
    undos::set_token(conn, id, credential)?;
    Ok(id)
}

/// As [`credit`], for a sync app. Some send one tap as a request for each feed, which would leave
/// only the last feeds undoable and push out everything else, so a burst becomes one action.
pub fn credit_app(
    conn: &Connection,
    id: UndoId,
    token: CredentialId,
    now: Timestamp,
) -> Result<()> {
    credit(conn, id, token)?;
    if let Some(earlier) = undos::set_app(conn, id, token, now.plus(-BURST_SECONDS))? {
        undos::merge(conn, earlier, id)?;
    }
    Ok(())
}

pub(super) fn record(
    conn: &Connection,
    user: UserId,
    steps: &[Step],
    now: Timestamp,
) -> Result<UndoId> {
    let kind = steps.last().map(|step| match step {
        Step::Unmark { .. } => ActionKind::MarkRead,
        Step::RestoreFolder { .. } => ActionKind::DeleteFolder,
        Step::RestoreLabel { .. } => ActionKind::DeleteLabel,
        _ => ActionKind::Unsubscribe,
    });
    record_as(conn, user, kind, steps, now)
}

pub(super) fn record_as(
    conn: &Connection,
    user: UserId,
    kind: Option<ActionKind>,
    steps: &[Step],
    now: Timestamp,
) -> Result<UndoId> {
    let entries = match steps
        .iter()
        .find(|step| matches!(step, Step::Unmark { .. }))
    {
        Some(&Step::Unmark { version }) => journal::from_version(conn, user, version)?,
        _ => Vec::new(),
    };
    let posts = entries.iter().map(|entry| entry.seqs.len() as i64).sum();
    let steps = serde_json::to_string(steps).context("cannot write an undo record")?;
    let id = undos::insert(conn, user, kind, posts, &steps, now)?;
    undos::keep_latest(conn, user, KEPT)?;
    Ok(id)
}

/// Returns the feed whose folders the step may have changed.
fn take(conn: &Connection, user: UserId, step: &Step, now: Timestamp) -> Result<Option<FeedId>> {
    let find = |id| access::find(conn, user, id);
    let root = store::folders::root(conn, user)?;
    match *step {
        Step::Unmark { version } => marks::take_back(conn, user, version, now)?,
        Step::Revive { feed, seen } => {
            grants::give(conn, user, feed, seen, now)?;
            return Ok(Some(feed));
        }
        Step::Place {
            feed,
            folder,
            root: tree,
            before,
        } => {
            let is_own =
                store::subscriptions::to_feed(conn, user, feed)?.is_some_and(|row| row.direct);
            // A folder may have changed trees since, and undo must never share a feed anew.
            let may_enter = |folder: &FolderRow| match folder.root == root.id {
                true => is_own,
                false => folder.root == tree,
            };
            if let Some(folder) = find(folder)?.filter(may_enter) {
                access::begin_edit(conn, user, &folder)?;
                siblings::place(conn, &folder, feed, before)?;
            }
            return Ok(Some(feed));
        }
        Step::Unplace { feed, folder } => {
            if let Some(folder) = find(folder)? {
                access::begin_edit(conn, user, &folder)?;
                placements::delete(conn, &folder, feed)?;
            }
        }
        Step::RestoreFolder {
            folder,
            parent,
            before,
        } => {
            folders::restore(conn, user, folder, &find(parent)?.unwrap_or(root), before)?;
        }
        Step::MoveFolder {
            folder,
            from,
            to,
            before,
        } => {
            if let Some(folder) = find(folder)?.filter(|folder| folder.parent == Some(from)) {
                folders::move_to(
                    conn,
                    user,
                    folder.id,
                    &folder.name,
                    &folders::row(conn, to)?,
                    before,
                )?;
            }
        }
        Step::RestoreLabel { label, ref name } => {
            labels::insert(conn, Some(label), user, name)?;
        }
        Step::RestoreText {
            subscription,
            post,
            ref title,
            ref content,
        } => {
            if saves::is_saved(conn, subscription, post)? {
                texts::keep_copy(conn, subscription, post, title, content)?;
            }
        }
        Step::Rename { folder, ref name } => {
            folders::edit(
                conn,
                user,
                folder,
                &Edit {
                    name: Some(name),
                    ..Edit::default()
                },
            )?;
        }
    }
    Ok(None)
}
