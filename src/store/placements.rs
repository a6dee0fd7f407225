//! Which folders feeds sit in, and where.

use rusqlite::{Connection, Result, Row};

use super::{folders::FolderRow, sql::Sql};
use crate::ids::{FeedId, FolderId, UserId};

pub struct Placement {
    pub folder: FolderId,
    pub key: String,
    pub feed: FeedId,
}

/// Adds the feed to the folder, or moves it within it.
pub fn put(conn: &Connection, folder: &FolderRow, key: &str, feed: FeedId) -> Result<()> {
    let sql = "INSERT INTO placements (root_id, folder_id, key, feed_id) VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT (feed_id, root_id, folder_id) DO UPDATE SET key = excluded.key";
    conn.run(sql, (folder.root, folder.id, key, feed)).map(drop)
}

pub fn key(conn: &Connection, folder: &FolderRow, feed: FeedId) -> Result<Option<String>> {
    let sql = "SELECT key FROM placements WHERE feed_id = ?1 AND root_id = ?2 AND folder_id = ?3";
    conn.first(sql, (feed, folder.root, folder.id), |row| row.get(0))
}

pub fn in_tree(conn: &Connection, root: FolderId, feed: FeedId) -> Result<Vec<Placement>> {
    let sql = "SELECT folder_id, key, feed_id FROM placements WHERE feed_id = ?1 AND root_id = ?2";
    conn.all(sql, (feed, root), placement)
}

/// Where the feed sits in the folders of the user's groups.
pub fn in_groups(conn: &Connection, user: UserId, feed: FeedId) -> Result<Vec<Placement>> {
    let sql = "SELECT p.folder_id, p.key, p.feed_id FROM members m
               CROSS JOIN folders f INDEXED BY group_roots
                   ON f.group_id = m.group_id AND f.parent_id IS NULL
               CROSS JOIN placements p ON p.feed_id = ?2 AND p.root_id = f.id
               WHERE m.user_id = ?1 AND m.status = 'active'";
    conn.all(sql, (user, feed), placement)
}

/// In display order.
pub fn within(conn: &Connection, folder: FolderId) -> Result<Vec<Placement>> {
    let sql = "SELECT folder_id, key, feed_id FROM placements WHERE folder_id = ?1 ORDER BY key";
    conn.all(sql, [folder], placement)
}

/// The feeds of a subtree, each once.
pub fn feeds_below(conn: &Connection, top: &FolderRow) -> Result<Vec<FeedId>> {
    let sql = "SELECT DISTINCT feed_id FROM folders f CROSS JOIN placements ON folder_id = f.id
               WHERE f.root_id = ?1 AND path >= ?2 AND path < ?2 || '~'";
    conn.all(sql, (top.root, &top.path), |row| row.get(0))
}

pub fn key_before(conn: &Connection, folder: FolderId, key: &str) -> Result<Option<String>> {
    conn.value(
        "SELECT max(key) FROM placements WHERE folder_id = ?1 AND key < ?2",
        (folder, key),
    )
}

pub fn after(conn: &Connection, folder: FolderId, key: &str) -> Result<Option<Placement>> {
    let sql = "SELECT folder_id, key, feed_id FROM placements
               WHERE folder_id = ?1 AND key > ?2 ORDER BY key LIMIT 1";
    conn.first(sql, (folder, key), placement)
}

pub fn delete(conn: &Connection, folder: &FolderRow, feed: FeedId) -> Result<()> {
    let sql = "DELETE FROM placements WHERE feed_id = ?1 AND root_id = ?2 AND folder_id = ?3";
    conn.run(sql, (feed, folder.root, folder.id)).map(drop)
}

pub fn clear(conn: &Connection, folder: FolderId) -> Result<()> {
    conn.run("DELETE FROM placements WHERE folder_id = ?1", [folder])
        .map(drop)
}

fn placement(row: &Row) -> Result<Placement> {
    let (folder, key, feed) = row.try_into()?;
    Ok(Placement { folder, key, feed })
}
