//! A group's folder is a tree of its own. Each active member has a mount for it, and a
//! subscription to each of its feeds.

use std::collections::BTreeSet;

use anyhow::Context;

use crate::{
    error::{Error, Result},
    ids::{FolderId, GroupId, UserId},
    reader::{
        folders::{check_crossing, parent_of},
        grants, siblings, subscriptions,
    },
    store::{
        self, Connection,
        folders::{self, FolderRow},
        groups,
        members::{self, MemberRow},
        placements, users,
    },
};

/// Lets the members of each group that this transaction has edited follow the edit.
pub fn follow_edits(conn: &Connection) -> Result<()> {
    for group in groups::take_edited(conn)? {
        let held = BTreeSet::from_iter(placements::feeds_below(
            conn,
            &folders::of_group(conn, group)?,
        )?);
        let granted = BTreeSet::from_iter(groups::granted(conn, group)?);
        let changed = &held ^ &granted;
        let members = if changed.is_empty() {
            Vec::new()
        } else {
            members::list(conn, group)?
        };
        for feed in changed {
            match held.contains(&feed) {
                true => groups::grant(conn, group, feed)?,
                false => groups::revoke(conn, group, feed)?,
            }
            for member in members.iter().filter(|member| member.is_active()) {
                grants::settle(conn, member.user, feed)?;
            }
        }
        members::touch_trees(conn, group)?;
    }
    Ok(())
}

/// A member who has another folder of that name beside it sees it with a number.
pub fn rename_folder(conn: &Connection, shared: &FolderRow, name: &str) -> Result<()> {
    let group = shared.group.ok_or(Error::NotFound("group"))?;
    folders::set_parent_and_name(conn, shared.id, None, name)?;
    for member in members::list(conn, group)?
        .iter()
        .filter(|member| member.is_active())
    {
        let mount = folders::mount(conn, member.user, group)?;
        let name = free_name(conn, parent_of(conn, &mount)?.id, name, Some(mount.id))?;
        folders::set_parent_and_name(conn, mount.id, mount.parent, &name)?;
    }
    Ok(())
}

/// Makes a subtree the group's, and leaves a mount in its place.
pub fn share(conn: &Connection, user: UserId, group: GroupId, folder: &FolderRow) -> Result<()> {
    if folder.root != folders::root(conn, user)?.id {
        return Err(Error::Conflict("That folder is shared already.".into()));
    }
    let feeds = check_crossing(conn, user, folder)?;
    let parent = parent_of(conn, folder)?;
    folders::replace_prefix(conn, (folder.root, &folder.path), (folder.id, ""))?;
    folders::set_parent_and_name(conn, folder.id, None, &folder.name)?;
    folders::set_group(conn, folder.id, Some(group))?;
    mount(conn, group, &parent, folder.key(), &folder.name)?;
    Ok(feeds
        .into_iter()
        .try_for_each(|feed| groups::grant(conn, group, feed))?)
}

/// Ends a group that only its owner is left in. Its folder takes the place of the mount.
pub fn unshare(conn: &Connection, owner: UserId, group: GroupId) -> Result<()> {
    let (shared, mount) = (
        folders::of_group(conn, group)?,
        folders::mount(conn, owner, group)?,
    );
    let feeds = placements::feeds_below(conn, &shared)?;
    for &feed in &feeds {
        if !store::subscriptions::to_feed(conn, owner, feed)?.is_some_and(|row| row.direct) {
            let folders = subscriptions::folders_of(conn, owner, feed)?;
            for folder in folders.iter().filter(|folder| folder.root == shared.id) {
                placements::delete(conn, folder, feed)?;
            }
        }
    }
    folders::set_group(conn, shared.id, None)?;
    groups::delete(conn, group)?;
    folders::set_parent_and_name(conn, shared.id, mount.parent, &mount.name)?;
    folders::replace_prefix(conn, (shared.id, ""), (mount.root, &mount.path))?;
    feeds
        .into_iter()
        .try_for_each(|feed| grants::settle(conn, owner, feed))
}

pub fn admit(conn: &Connection, user: UserId, group: GroupId) -> Result<()> {
    let root = folders::root(conn, user)?;
    let key = siblings::free_key(conn, &root, None)?;
    mount(
        conn,
        group,
        &root,
        &key,
        &folders::of_group(conn, group)?.name,
    )?;
    settle_all(conn, user, group)
}

pub fn part(conn: &Connection, member: &MemberRow) -> Result<()> {
    let MemberRow { user, group, .. } = *member;
    members::delete(conn, group, user)?;
    if member.is_active() {
        folders::delete(conn, folders::mount(conn, user, group)?.id)?;
        settle_all(conn, user, group)?;
    }
    Ok(users::touch_tree(conn, user)?)
}

fn settle_all(conn: &Connection, user: UserId, group: GroupId) -> Result<()> {
    groups::granted(conn, group)?
        .into_iter()
        .try_for_each(|feed| grants::settle(conn, user, feed))
}

fn mount(
    conn: &Connection,
    group: GroupId,
    parent: &FolderRow,
    key: &str,
    name: &str,
) -> Result<()> {
    let name = free_name(conn, parent.id, name, None)?;
    let id = folders::insert(conn, None, parent, key, &name)?.context("a free name was taken")?;
    Ok(folders::set_group(conn, id, Some(group))?)
}

/// `name`, or `name (2)` and so on if a subfolder other than `own` has it.
fn free_name(
    conn: &Connection,
    parent: FolderId,
    name: &str,
    own: Option<FolderId>,
) -> Result<String> {
    let (mut candidate, mut number) = (name.to_owned(), 1);
    while folders::child_named(conn, parent, &candidate)?.is_some_and(|other| Some(other.id) != own)
    {
        number += 1;
        candidate = format!("{name} ({number})");
    }
    Ok(candidate)
}
