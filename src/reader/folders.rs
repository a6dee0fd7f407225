//! Making, moving and deleting folders.

use super::{
    siblings::{self, Sibling},
    subscriptions,
    undo::{self, Step},
};
use crate::{
    error::{Error, Result},
    ids::{FolderId, UndoId, UserId},
    names,
    store::{
        Connection,
        folders::{self, FolderRow},
        placements,
    },
    time::Timestamp,
};

pub const MAX_DEPTH: usize = 32;
/// Worn by a folder on its way out or back in, so that a subfolder of its name can sit beside it.
const NO_NAME: &str = "";

/// What to change about a folder. An inner `None` is the top level, or the last place.
#[derive(Default)]
pub struct Edit<'a> {
    pub name: Option<&'a str>,
    pub parent: Option<Option<FolderId>>,
    pub before: Option<Option<FolderId>>,
}

/// What becomes of a deleted folder's subfolders and subscriptions.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    HandToParent,
    /// A subscription that also sits in a folder outside the subtree stays there.
    Unsubscribe,
}

pub fn get(conn: &Connection, user: UserId, id: FolderId) -> Result<FolderRow> {
    let folder = folders::get(conn, user, id)?.filter(|folder| folder.parent.is_some());
    folder.ok_or(Error::NotFound("folder"))
}

pub fn get_or_root(conn: &Connection, user: UserId, id: Option<FolderId>) -> Result<FolderRow> {
    match id {
        Some(id) => get(conn, user, id),
        None => Ok(folders::root(conn, user)?),
    }
}

/// Makes a folder, placed last.
pub fn create(
    conn: &Connection,
    user: UserId,
    parent: Option<FolderId>,
    name: &str,
) -> Result<FolderId> {
    let parent = get_or_root(conn, user, parent)?;
    insert(conn, None, &parent, None, check_name(name)?)
}

pub fn find_or_create(
    conn: &Connection,
    user: UserId,
    parent: Option<FolderId>,
    name: &str,
) -> Result<(FolderId, bool)> {
    match folders::child_named(conn, get_or_root(conn, user, parent)?.id, name.trim())? {
        Some(folder) => Ok((folder.id, false)),
        None => Ok((create(conn, user, parent, name)?, true)),
    }
}

pub fn edit(conn: &Connection, user: UserId, id: FolderId, edit: &Edit) -> Result<()> {
    let folder = get(conn, user, id)?;
    let name = edit.name.map_or(Ok(folder.name.as_str()), check_name)?;
    let parent = match edit.parent {
        Some(parent) => get_or_root(conn, user, parent)?,
        None => parent_of(conn, &folder)?,
    };
    let before = edit.before.flatten();
    if let Some(before) = before
        && get(conn, user, before)?.parent != Some(parent.id)
    {
        let fault = "`before_id` must be a folder with the parent that this one will have.";
        return Err(Error::Invalid(fault.into()));
    }
    if edit.before.is_none() && folder.parent == Some(parent.id) {
        return attach(conn, id, &parent, name);
    }
    move_to(conn, id, name, &parent, before.map(Sibling::Folder))
}

pub fn delete(
    conn: &Connection,
    user: UserId,
    id: FolderId,
    contents: Contents,
    now: Timestamp,
) -> Result<UndoId> {
    let mut steps = Vec::new();
    remove(conn, user, id, contents, &mut steps)?;
    undo::record(conn, user, &steps, now)
}

/// Brings a deleted folder back, without its name as yet.
pub(super) fn restore(
    conn: &Connection,
    id: FolderId,
    parent: &FolderRow,
    before: Option<Sibling>,
) -> Result<()> {
    insert(conn, Some(id), parent, before, NO_NAME).map(drop)
}

/// Moves a folder and its subtree.
pub(super) fn move_to(
    conn: &Connection,
    id: FolderId,
    name: &str,
    parent: &FolderRow,
    before: Option<Sibling>,
) -> Result<()> {
    let key = siblings::free_key(conn, parent, before)?;
    let folder = get(conn, parent.user, id)?;
    if folder.contains(parent) {
        let fault = "A folder cannot move into itself or one of its own subfolders.";
        return Err(Error::Invalid(fault.into()));
    }
    if parent.depth() >= folder.depth() {
        let deepest = folders::subtree(conn, &folder)?
            .iter()
            .map(FolderRow::depth)
            .max();
        check_depth(deepest.unwrap_or_default() - folder.depth() + parent.depth() + 1)?;
    }
    attach(conn, id, parent, name)?;
    Ok(folders::replace_prefix(
        conn,
        parent.user,
        &folder.path,
        &parent.child_path(&key),
    )?)
}

fn remove(
    conn: &Connection,
    user: UserId,
    id: FolderId,
    contents: Contents,
    steps: &mut Vec<Step>,
) -> Result<()> {
    let folder = get(conn, user, id)?;
    let parent = parent_of(conn, &folder)?;
    let here = Some(Sibling::Folder(id));
    attach(conn, id, &parent, NO_NAME)?;
    steps.push(Step::Rename {
        folder: id,
        name: folder.name,
    });

    // Undone in reverse, so each child goes back ahead of the one that followed it.
    let children = siblings::within(conn, id)?;
    for (index, &child) in children.iter().enumerate() {
        let before = children.get(index + 1).copied();
        match (child, contents) {
            (Sibling::Folder(child), Contents::Unsubscribe) => {
                remove(conn, user, child, contents, steps)?
            }
            (Sibling::Folder(child), Contents::HandToParent) => {
                move_to(conn, child, &get(conn, user, child)?.name, &parent, here)?;
                steps.push(Step::MoveFolder {
                    folder: child,
                    from: parent.id,
                    to: id,
                    before,
                });
            }
            (Sibling::Subscription(subscription), _) => {
                placements::delete(conn, id, subscription)?;
                steps.push(Step::Place {
                    subscription,
                    folder: id,
                    before,
                });
                let elsewhere = placements::of(conn, subscription)?;
                let already_shown = match parent.parent {
                    Some(_) => elsewhere.iter().any(|placed| placed.folder == parent.id),
                    None => !elsewhere.is_empty(),
                };
                if contents == Contents::Unsubscribe && elsewhere.is_empty() {
                    subscriptions::retire(conn, user, subscription, steps)?;
                } else if contents == Contents::HandToParent && !already_shown {
                    subscriptions::place(conn, &parent, subscription, here)?;
                    steps.push(Step::Unplace {
                        subscription,
                        folder: parent.id,
                    });
                }
            }
        }
    }

    let before = siblings::after(conn, &parent, get(conn, user, id)?.key())?;
    steps.push(Step::RestoreFolder {
        folder: id,
        parent: parent.id,
        before,
    });
    Ok(folders::delete(conn, id)?)
}

fn insert(
    conn: &Connection,
    id: Option<FolderId>,
    parent: &FolderRow,
    before: Option<Sibling>,
    name: &str,
) -> Result<FolderId> {
    check_depth(parent.depth() + 1)?;
    let key = siblings::free_key(conn, parent, before)?;
    folders::insert(conn, id, parent, &key, name)?.ok_or_else(|| name_taken(parent, name))
}

fn attach(conn: &Connection, id: FolderId, parent: &FolderRow, name: &str) -> Result<()> {
    let attached = folders::set_parent_and_name(conn, id, parent.id, name)?;
    attached
        .then_some(())
        .ok_or_else(|| name_taken(parent, name))
}

fn parent_of(conn: &Connection, folder: &FolderRow) -> Result<FolderRow> {
    let parent = folder.parent.map(|id| folders::get(conn, folder.user, id));
    parent
        .transpose()?
        .flatten()
        .ok_or(Error::NotFound("folder"))
}

fn check_name(name: &str) -> Result<&str> {
    names::check("A folder's name", name)
}

fn check_depth(depth: usize) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(Error::Invalid(format!(
            "Folders can nest at most {MAX_DEPTH} deep."
        )));
    }
    Ok(())
}

fn name_taken(parent: &FolderRow, name: &str) -> Error {
    let place = match parent.parent {
        Some(_) => format!("“{}”", parent.name),
        None => "The top level".to_owned(),
    };
    Error::Conflict(format!(
        "{place} already has a folder named “{name}”. Rename one of the two first."
    ))
}
