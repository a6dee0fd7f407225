//! Who may see and edit a folder: its tree is the user's own, or that of a group they are in.

use crate::{
    error::{Error, Result},
    ids::{FolderId, GroupId, UserId},
    store::{
        Connection,
        folders::{self, FolderRow},
        groups,
        members::{self, Role},
    },
};

pub const READ_ONLY: Error =
    Error::Forbidden("Only the group's editors can change what its folder holds.");

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Own,
    Shared(GroupId, Role),
}

impl Access {
    pub fn can_edit(self) -> bool {
        !matches!(self, Self::Shared(_, Role::Reader))
    }
}

/// `None` if the user may not see the folder.
pub fn to(conn: &Connection, user: UserId, folder: &FolderRow) -> Result<Option<Access>> {
    if folders::root(conn, user)?.id == folder.root {
        return Ok(Some(Access::Own));
    }
    let group = folders::by_id(conn, folder.root)?.and_then(|root| root.group);
    let member = group
        .map(|group| members::get(conn, group, user))
        .transpose()?
        .flatten();
    Ok(member
        .filter(|member| member.is_active())
        .map(|member| Access::Shared(member.group, member.role)))
}

/// Any row that the user may see, the hidden ones too.
pub fn find(conn: &Connection, user: UserId, id: FolderId) -> Result<Option<FolderRow>> {
    match folders::by_id(conn, id)? {
        Some(folder) if to(conn, user, &folder)?.is_some() => Ok(Some(folder)),
        _ => Ok(None),
    }
}

/// Comes before every change to what a folder holds. A group's members follow in `arranging`.
pub fn begin_edit(conn: &Connection, user: UserId, folder: &FolderRow) -> Result<()> {
    match to(conn, user, folder)?.ok_or(Error::NotFound("folder"))? {
        Access::Own => Ok(()),
        Access::Shared(_, Role::Reader) => Err(READ_ONLY),
        Access::Shared(group, _) => Ok(groups::note_edit(conn, group)?),
    }
}
