//! Folders on materialized paths. A subtree is the range from its path to its path and `~`, which
//! sorts after every character of a key.

use rusqlite::{Connection, Params, Result, Row};

use super::sql::{Sql, unless_duplicate};
use crate::ids::{FolderId, GroupId, UserId};

#[derive(Clone, Debug)]
pub struct FolderRow {
    pub id: FolderId,
    pub root: FolderId,
    /// `None` for a root.
    pub parent: Option<FolderId>,
    pub path: String,
    pub name: String,
    /// On a root, the group whose folder it is. On any other, the group whose folder it stands for.
    pub group: Option<GroupId>,
}

impl FolderRow {
    /// 0 for a root.
    pub fn depth(&self) -> usize {
        self.path.matches('/').count()
    }

    /// Its key among its siblings.
    pub fn key(&self) -> &str {
        self.path.rsplit('/').nth(1).unwrap_or_default()
    }

    pub fn child_path(&self, key: &str) -> String {
        format!("{}{key}/", self.path)
    }

    /// True of the folder itself too.
    pub fn contains(&self, other: &Self) -> bool {
        other.root == self.root && other.path.starts_with(&self.path)
    }

    pub fn is_top_level(&self) -> bool {
        self.parent.is_none() && self.group.is_none()
    }

    /// The group whose folder this row stands for in a member's tree.
    pub fn mounts(&self) -> Option<GroupId> {
        self.parent.and(self.group)
    }
}

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT id, root_id, parent_id, path, name, group_id FROM folders ",
            $rest
        )
    };
}

pub fn insert_root(conn: &Connection, user: UserId) -> Result<()> {
    conn.run(
        "INSERT INTO folders (user_id, path, name) VALUES (?1, '', '')",
        [user],
    )?;
    conn.run("UPDATE folders SET root_id = id WHERE user_id = ?1", [user])
        .map(drop)
}

/// `id` is that of a deleted folder which is coming back. `None` if a sibling has the name.
pub fn insert(
    conn: &Connection,
    id: Option<FolderId>,
    parent: &FolderRow,
    key: &str,
    name: &str,
) -> Result<Option<FolderId>> {
    let sql = "INSERT INTO folders (id, root_id, parent_id, path, name) VALUES (?1, ?2, ?3, ?4, ?5)
               RETURNING id";
    unless_duplicate(conn.value(
        sql,
        (id, parent.root, parent.id, parent.child_path(key), name),
    ))
}

/// Whoever's it is: `reader::folders::get` checks that.
pub fn by_id(conn: &Connection, id: FolderId) -> Result<Option<FolderRow>> {
    conn.first(select!("WHERE id = ?1"), [id], folder)
}

pub fn root(conn: &Connection, user: UserId) -> Result<FolderRow> {
    one(conn, select!("WHERE user_id = ?1"), [user])
}

pub fn of_group(conn: &Connection, group: GroupId) -> Result<FolderRow> {
    one(
        conn,
        select!("INDEXED BY group_roots WHERE group_id = ?1 AND parent_id IS NULL"),
        [group],
    )
}

/// The row that stands for a group's folder in an active member's tree.
pub fn mount(conn: &Connection, user: UserId, group: GroupId) -> Result<FolderRow> {
    let sql =
        select!("WHERE group_id = ?2 AND root_id = (SELECT id FROM folders WHERE user_id = ?1)");
    one(conn, sql, (user, group))
}

pub fn child_named(conn: &Connection, parent: FolderId, name: &str) -> Result<Option<FolderRow>> {
    conn.first(
        select!("WHERE parent_id = ?1 AND name = ?2"),
        (parent, name),
        folder,
    )
}

pub fn children(conn: &Connection, parent: FolderId) -> Result<Vec<FolderRow>> {
    conn.all(select!("WHERE parent_id = ?1"), [parent], folder)
}

/// The folder and all below it, in display order.
pub fn subtree(conn: &Connection, top: &FolderRow) -> Result<Vec<FolderRow>> {
    let sql = select!("WHERE root_id = ?1 AND path >= ?2 AND path < ?2 || '~' ORDER BY path");
    conn.all(sql, (top.root, &top.path), folder)
}

/// The highest key below `key` among a folder's subfolders.
pub fn key_before(conn: &Connection, parent: &FolderRow, key: &str) -> Result<Option<String>> {
    let sql = "SELECT substr(path, length(?2) + 1) FROM folders
               WHERE root_id = ?1 AND path > ?2 AND path < ?2 || ?3 ORDER BY path DESC LIMIT 1";
    let below: Option<String> =
        conn.first(sql, (parent.root, &parent.path, key), |row| row.get(0))?;
    Ok(below.and_then(|path| Some(path.split_once('/')?.0.to_owned())))
}

/// The subfolder that follows `key`.
pub fn after(conn: &Connection, parent: &FolderRow, key: &str) -> Result<Option<FolderRow>> {
    let sql = select!(
        "WHERE root_id = ?1 AND path > ?2 || ?3 || '/~' AND path < ?2 || '~' ORDER BY path LIMIT 1"
    );
    conn.first(sql, (parent.root, &parent.path, key), folder)
}

/// False if a sibling there has the name.
pub fn set_parent_and_name(
    conn: &Connection,
    id: FolderId,
    parent: Option<FolderId>,
    name: &str,
) -> Result<bool> {
    let sql = "UPDATE folders SET parent_id = ?2, name = ?3 WHERE id = ?1";
    Ok(unless_duplicate(conn.run(sql, (id, parent, name)))?.is_some())
}

pub fn set_group(conn: &Connection, id: FolderId, group: Option<GroupId>) -> Result<()> {
    conn.run(
        "UPDATE folders SET group_id = ?2 WHERE id = ?1",
        (id, group),
    )
    .map(drop)
}

/// Moves a whole subtree, from one root and path prefix to another.
pub fn replace_prefix(
    conn: &Connection,
    old: (FolderId, &str),
    new: (FolderId, &str),
) -> Result<()> {
    let sql = "UPDATE folders SET root_id = ?3, path = ?4 || substr(path, length(?2) + 1)
               WHERE root_id = ?1 AND path >= ?2 AND path < ?2 || '~'";
    conn.run(sql, (old.0, old.1, new.0, new.1)).map(drop)
}

pub fn delete(conn: &Connection, id: FolderId) -> Result<()> {
    conn.run("DELETE FROM folders WHERE id = ?1", [id])
        .map(drop)
}

fn one(conn: &Connection, sql: &str, params: impl Params) -> Result<FolderRow> {
    conn.prepare_cached(sql)?.query_row(params, folder)
}

fn folder(row: &Row) -> Result<FolderRow> {
    let (id, root, parent, path, name, group) = row.try_into()?;
    Ok(FolderRow {
        id,
        root,
        parent,
        path,
        name,
        group,
    })
}
