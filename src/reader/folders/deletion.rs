//! Deleting a folder, in steps that can be undone.

use super::{attach, get, insert, move_to, parent_of, row};
use crate::{
    error::{Error, Result},
    ids::{FeedId, FolderId, UndoId, UserId},
    reader::{
        access,
        siblings::{self, Sibling},
        subscriptions,
        undo::{self, Step},
    },
    store::{
        Connection,
        folders::{self, FolderRow},
    },
    time::Timestamp,
};

/// Worn by a folder on its way out or back in, so that a subfolder of its name can sit beside it.
const NO_NAME: &str = "";

/// What becomes of a deleted folder's subfolders and subscriptions.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    HandToParent,
    /// A subscription that also sits in a folder outside the subtree stays there.
    Unsubscribe,
}

pub fn delete(
    conn: &Connection,
    user: UserId,
    id: FolderId,
    contents: Contents,
    now: Timestamp,
) -> Result<UndoId> {
    let folder = get(conn, user, id)?;
    access::begin_edit(conn, user, &folder)?;
    if folder.group.is_some() {
        let fault = "This folder is a group's. Leave or delete the group instead.";
        return Err(Error::Conflict(fault.into()));
    }
    let mut deletion = Deletion {
        conn,
        user,
        contents,
        steps: Vec::new(),
    };
    deletion.remove(id)?;
    undo::record(conn, user, &deletion.steps, now)
}

/// Brings a deleted folder back, without its name as yet.
pub(in crate::reader) fn restore(
    conn: &Connection,
    user: UserId,
    id: FolderId,
    parent: &FolderRow,
    before: Option<Sibling>,
) -> Result<()> {
    access::begin_edit(conn, user, parent)?;
    insert(conn, Some(id), parent, before, NO_NAME).map(drop)
}

struct Deletion<'a> {
    conn: &'a Connection,
    user: UserId,
    contents: Contents,
    steps: Vec<Step>,
}

impl Deletion<'_> {
    fn remove(&mut self, id: FolderId) -> Result<()> {
        let conn = self.conn;
        let folder = row(conn, id)?;
        let parent = parent_of(conn, &folder)?;
        attach(conn, id, &parent, NO_NAME)?;
        self.steps.push(Step::Rename {
            folder: id,
            name: folder.name.clone(),
        });

        // Rows are read anew each time, as placing a child in the parent may renew their paths.
        while let Some(child) = siblings::after(conn, &row(conn, id)?, "")? {
            match child {
                Sibling::Folder(child) => self.remove_subfolder(&row(conn, child)?, &parent)?,
                Sibling::Feed(feed) => self.remove_feed(feed, &row(conn, id)?, &parent)?,
            }
        }

        let before = siblings::after(conn, &parent, row(conn, id)?.key())?;
        self.steps.push(Step::RestoreFolder {
            folder: id,
            parent: parent.id,
            before,
        });
        Ok(folders::delete(conn, id)?)
    }

    /// A group's folder is always handed on, as deleting must not be a way to leave a group.
    fn remove_subfolder(&mut self, child: &FolderRow, heir: &FolderRow) -> Result<()> {
        if self.contents == Contents::Unsubscribe && child.mounts().is_none() {
            return self.remove(child.id);
        }
        let folder = parent_of(self.conn, child)?;
        let before = siblings::after(self.conn, &folder, child.key())?;
        self.steps.push(Step::MoveFolder {
            folder: child.id,
            from: heir.id,
            to: folder.id,
            before,
        });
        move_to(
            self.conn,
            self.user,
            child.id,
            &child.name,
            heir,
            Some(Sibling::Folder(folder.id)),
        )
    }

    fn remove_feed(&mut self, feed: FeedId, folder: &FolderRow, heir: &FolderRow) -> Result<()> {
        let (conn, user) = (self.conn, self.user);
        subscriptions::take_out(conn, user, folder, feed, &mut self.steps)?;
        let elsewhere = subscriptions::folders_of(conn, user, feed)?;
        let shown_there = |other: &FolderRow| {
            other.id == heir.id || (heir.is_top_level() && other.root == heir.id)
        };
        match self.contents {
            Contents::Unsubscribe if elsewhere.is_empty() => {
                subscriptions::end_own_grant(conn, user, feed, &mut self.steps)
            }
            Contents::HandToParent if !elsewhere.iter().any(shown_there) => {
                self.steps.push(Step::Unplace {
                    feed,
                    folder: heir.id,
                });
                siblings::place(conn, heir, feed, Some(Sibling::Folder(folder.id)))
            }
            _ => Ok(()),
        }
    }
}
