//! Making, renaming and moving folders.

mod deletion;
pub mod flat;

pub(super) use self::deletion::restore;
pub use self::deletion::{Contents, delete};
use super::{
    access, grants, groups,
    siblings::{self, Sibling},
    subscriptions::NOT_OWN,
};
use crate::{
    error::{Error, Result},
    ids::{FeedId, FolderId, GroupId, SubscriptionId, UserId},
    names,
    store::{
        self, Connection,
        folders::{self, FolderRow},
        placements,
    },
};

pub const MAX_DEPTH: usize = 32;

/// What to change about a folder. An inner `None` is the top level, or the last place.
#[derive(Default)]
pub struct Edit<'a> {
    pub name: Option<&'a str>,
    pub parent: Option<Option<FolderId>>,
    pub before: Option<Option<FolderId>>,
}

pub struct Description {
    pub parent: Option<FolderId>,
    pub name: String,
    pub group: Option<GroupId>,
    pub subscriptions: Vec<SubscriptionId>,
}

/// A folder that the user is shown.
pub fn get(conn: &Connection, user: UserId, id: FolderId) -> Result<FolderRow> {
    let folder = access::find(conn, user, id)?;
    let shown = folder.filter(|folder| !folder.is_top_level() && folder.mounts().is_none());
    shown.ok_or(Error::NotFound("folder"))
}

pub fn get_or_root(conn: &Connection, user: UserId, id: Option<FolderId>) -> Result<FolderRow> {
    match id {
        Some(id) => get(conn, user, id),
        None => Ok(folders::root(conn, user)?),
    }
}

/// One folder as the user's tree shows it, without reading the tree.
pub fn describe(conn: &Connection, user: UserId, id: FolderId) -> Result<Description> {
    let folder = get(conn, user, id)?;
    let group = row(conn, folder.root)?.group;
    let placed = as_child(conn, user, folder)?;
    let parent = Some(parent_of(conn, &placed)?).filter(|parent| !parent.is_top_level());
    let mut subscriptions = Vec::new();
    for placement in placements::within(conn, id)? {
        subscriptions
            .extend(store::subscriptions::to_feed(conn, user, placement.feed)?.map(|row| row.id));
    }
    Ok(Description {
        parent: parent.map(|parent| parent.id),
        name: placed.name,
        group,
        subscriptions,
    })
}

/// Makes a folder, placed last.
pub fn create(
    conn: &Connection,
    user: UserId,
    parent: Option<FolderId>,
    name: &str,
) -> Result<FolderId> {
    let parent = get_or_root(conn, user, parent)?;
    access::begin_edit(conn, user, &parent)?;
    insert(conn, None, &parent, None, check_name(name)?)
}

/// Also tells whether the folder is new.
pub fn find_or_create(
    conn: &Connection,
    user: UserId,
    parent: Option<FolderId>,
    name: &str,
) -> Result<(FolderId, bool)> {
    match folders::child_named(conn, get_or_root(conn, user, parent)?.id, name.trim())? {
        Some(FolderRow {
            group: Some(group), ..
        }) => Ok((folders::of_group(conn, group)?.id, false)),
        Some(folder) => Ok((folder.id, false)),
        None => Ok((create(conn, user, parent, name)?, true)),
    }
}

/// Any member may place a group's folder in their own tree. Its name is the group's.
pub fn edit(conn: &Connection, user: UserId, id: FolderId, edit: &Edit) -> Result<()> {
    let shown = get(conn, user, id)?;
    let folder = as_child(conn, user, shown.clone())?;
    let name = edit.name.map_or(Ok(folder.name.as_str()), check_name)?;
    let parent = match edit.parent {
        Some(parent) => get_or_root(conn, user, parent)?,
        None => parent_of(conn, &folder)?,
    };
    let sibling = |id| match as_child(conn, user, get(conn, user, id)?)? {
        sibling if sibling.parent == Some(parent.id) => Ok(Sibling::Folder(sibling.id)),
        _ => Err(Error::Invalid(
            "`before_id` must be a folder with the parent that this one will have.".into(),
        )),
    };
    let before = edit.before.flatten().map(sibling).transpose()?;

    if edit.before.is_some() || folder.parent != Some(parent.id) {
        move_to(conn, user, folder.id, name, &parent, before)?;
    } else {
        access::begin_edit(conn, user, &parent)?;
        attach(conn, folder.id, &parent, name)?;
    }
    if shown.group.is_some() && name != folder.name {
        access::begin_edit(conn, user, &shown)?;
        groups::rename_folder(conn, &shown, name)?;
    }
    Ok(())
}

/// A row that is known to exist and to be in a tree that the user sees.
pub(super) fn row(conn: &Connection, id: FolderId) -> Result<FolderRow> {
    folders::by_id(conn, id)?.ok_or(Error::NotFound("folder"))
}

/// Moves a folder and its subtree.
pub(super) fn move_to(
    conn: &Connection,
    user: UserId,
    id: FolderId,
    name: &str,
    parent: &FolderRow,
    before: Option<Sibling>,
) -> Result<()> {
    let key = siblings::free_key(conn, parent, before)?;
    let folder = row(conn, id)?;
    access::begin_edit(conn, user, &folder)?;
    access::begin_edit(conn, user, parent)?;
    if folder.contains(parent) {
        let fault = "A folder cannot move into itself or one of its own subfolders.";
        return Err(Error::Invalid(fault.into()));
    }
    let subtree = folders::subtree(conn, &folder)?;
    let deepest = subtree
        .iter()
        .map(FolderRow::depth)
        .max()
        .unwrap_or_default();
    check_depth(conn, parent, deepest - folder.depth() + 1)?;
    let crossing = match folder.root == parent.root {
        true => Vec::new(),
        false => check_crossing(conn, user, &folder)?,
    };
    attach(conn, id, parent, name)?;
    folders::replace_prefix(
        conn,
        (folder.root, &folder.path),
        (parent.root, &parent.child_path(&key)),
    )?;
    crossing
        .into_iter()
        .try_for_each(|feed| grants::settle(conn, user, feed))
}

/// Checks that the user may take a subtree into another tree, and returns its feeds.
pub(super) fn check_crossing(
    conn: &Connection,
    user: UserId,
    top: &FolderRow,
) -> Result<Vec<FeedId>> {
    if folders::subtree(conn, top)?
        .iter()
        .any(|folder| folder.group.is_some())
    {
        return Err(Error::Conflict(
            "A group's folder cannot be inside a group's folder.".into(),
        ));
    }
    let feeds = placements::feeds_below(conn, top)?;
    for &feed in &feeds {
        store::subscriptions::to_feed(conn, user, feed)?
            .filter(|row| row.direct)
            .ok_or(NOT_OWN)?;
    }
    Ok(feeds)
}

pub(super) fn parent_of(conn: &Connection, folder: &FolderRow) -> Result<FolderRow> {
    row(conn, folder.parent.ok_or(Error::NotFound("folder"))?)
}

/// The row that gives a folder its place in the user's tree.
fn as_child(conn: &Connection, user: UserId, folder: FolderRow) -> Result<FolderRow> {
    Ok(folder
        .group
        .map_or(Ok(folder), |group| folders::mount(conn, user, group))?)
}

fn insert(
    conn: &Connection,
    id: Option<FolderId>,
    parent: &FolderRow,
    before: Option<Sibling>,
    name: &str,
) -> Result<FolderId> {
    check_depth(conn, parent, 1)?;
    let key = siblings::free_key(conn, parent, before)?;
    folders::insert(conn, id, parent, &key, name)?.ok_or_else(|| name_taken(parent, name))
}

fn attach(conn: &Connection, id: FolderId, parent: &FolderRow, name: &str) -> Result<()> {
    let attached = folders::set_parent_and_name(conn, id, Some(parent.id), name)?;
    attached
        .then_some(())
        .ok_or_else(|| name_taken(parent, name))
}

fn check_name(name: &str) -> Result<&str> {
    names::check("A folder's name", name)
}

/// A group's folder is one level, wherever a member has put it.
fn check_depth(conn: &Connection, parent: &FolderRow, levels: usize) -> Result<()> {
    let is_shared = row(conn, parent.root)?.group.is_some();
    if usize::from(is_shared) + parent.depth() + levels > MAX_DEPTH {
        return Err(Error::Invalid(format!(
            "Folders can nest at most {MAX_DEPTH} deep."
        )));
    }
    Ok(())
}

fn name_taken(parent: &FolderRow, name: &str) -> Error {
    let place = match parent.is_top_level() {
        true => "The top level".to_owned(),
        false => format!("“{}”", parent.name),
    };
    Error::Conflict(format!(
        "{place} already has a folder named “{name}”. Rename one of the two first."
    ))
}
