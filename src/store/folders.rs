//! Folders on materialized paths. A subtree is the range from its path to its path and `~`, which
//! sorts after every character of a key.

use rusqlite::{Connection, Result, Row};

use super::sql::{Sql, unless_duplicate};
use crate::ids::{FolderId, UserId};

#[derive(Clone, Debug)]
pub struct FolderRow {
    pub id: FolderId,
    pub user: UserId,
    /// `None` for the root.
    pub parent: Option<FolderId>,
    pub path: String,
    pub name: String,
}

impl FolderRow {
    /// 0 for the root.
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
        other.path.starts_with(&self.path)
    }
}

pub fn insert_root(conn: &Connection, user: UserId) -> Result<()> {
    let sql = "INSERT INTO folders (user_id, path, name) VALUES (?1, '', '')";
    conn.run(sql, [user]).map(drop)
}

/// `id` is that of a deleted folder which is coming back. `None` if a sibling has the name.
pub fn insert(
    conn: &Connection,
    id: Option<FolderId>,
    parent: &FolderRow,
    key: &str,
    name: &str,
) -> Result<Option<FolderId>> {
    let sql = "INSERT INTO folders (id, user_id, parent_id, path, name) VALUES (?1, ?2, ?3, ?4, ?5)
               RETURNING id";
    unless_duplicate(conn.value(
        sql,
        (id, parent.user, parent.id, parent.child_path(key), name),
    ))
}

pub fn root(conn: &Connection, user: UserId) -> Result<FolderRow> {
    let sql =
        "SELECT id, user_id, parent_id, path, name FROM folders WHERE user_id = ?1 AND path = ''";
    conn.prepare_cached(sql)?.query_row([user], folder)
}

pub fn get(conn: &Connection, user: UserId, id: FolderId) -> Result<Option<FolderRow>> {
    let sql =
        "SELECT id, user_id, parent_id, path, name FROM folders WHERE user_id = ?1 AND id = ?2";
    conn.first(sql, (user, id), folder)
}

pub fn child_named(conn: &Connection, parent: FolderId, name: &str) -> Result<Option<FolderRow>> {
    let sql =
        "SELECT id, user_id, parent_id, path, name FROM folders WHERE parent_id = ?1 AND name = ?2";
    conn.first(sql, (parent, name), folder)
}

pub fn children(conn: &Connection, parent: FolderId) -> Result<Vec<FolderRow>> {
    let sql = "SELECT id, user_id, parent_id, path, name FROM folders WHERE parent_id = ?1";
    conn.all(sql, [parent], folder)
}

/// The folder and all below it, in display order.
pub fn subtree(conn: &Connection, top: &FolderRow) -> Result<Vec<FolderRow>> {
    let sql = "SELECT id, user_id, parent_id, path, name FROM folders
               WHERE user_id = ?1 AND path >= ?2 AND path < ?2 || '~' ORDER BY path";
    conn.all(sql, (top.user, &top.path), folder)
}

/// The highest key below `key` among a folder's subfolders.
pub fn key_before(conn: &Connection, parent: &FolderRow, key: &str) -> Result<Option<String>> {
    let sql = "SELECT substr(path, length(?2) + 1) FROM folders
               WHERE user_id = ?1 AND path > ?2 AND path < ?2 || ?3 ORDER BY path DESC LIMIT 1";
    let below: Option<String> =
        conn.first(sql, (parent.user, &parent.path, key), |row| row.get(0))?;
    Ok(below.and_then(|path| Some(path.split_once('/')?.0.to_owned())))
}

/// The subfolder that follows `key`.
pub fn after(conn: &Connection, parent: &FolderRow, key: &str) -> Result<Option<FolderRow>> {
    let sql = "SELECT id, user_id, parent_id, path, name FROM folders
               WHERE user_id = ?1 AND path > ?2 || ?3 || '/~' AND path < ?2 || '~'
               ORDER BY path LIMIT 1";
    conn.first(sql, (parent.user, &parent.path, key), folder)
}

/// False if a sibling there has the name.
pub fn set_parent_and_name(
    conn: &Connection,
    id: FolderId,
    parent: FolderId,
    name: &str,
) -> Result<bool> {
    let sql = "UPDATE folders SET parent_id = ?2, name = ?3 WHERE id = ?1";
    Ok(unless_duplicate(conn.run(sql, (id, parent, name)))?.is_some())
}

/// Moves a whole subtree.
pub fn replace_prefix(conn: &Connection, user: UserId, old: &str, new: &str) -> Result<()> {
    let sql = "UPDATE folders SET path = ?3 || substr(path, length(?2) + 1)
               WHERE user_id = ?1 AND path >= ?2 AND path < ?2 || '~'";
    conn.run(sql, (user, old, new)).map(drop)
}

pub fn delete(conn: &Connection, id: FolderId) -> Result<()> {
    conn.run("DELETE FROM folders WHERE id = ?1", [id])
        .map(drop)
}

fn folder(row: &Row) -> Result<FolderRow> {
    let (id, user, parent, path, name) = row.try_into()?;
    Ok(FolderRow {
        id,
        user,
        parent,
        path,
        name,
    })
}
