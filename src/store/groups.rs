//! Groups, and the feeds that they grant.

use rusqlite::{Connection, Result, Row};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::sql::{Sql, stored_as_text};
use crate::ids::{FeedId, GroupId, UserId};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    /// By invitation.
    Private,
    /// Anyone on this server may join.
    Listed,
}

stored_as_text!(Visibility { Private = "private", Listed = "listed" });

pub struct GroupRow {
    pub id: GroupId,
    pub name: String,
    pub visibility: Visibility,
    pub version: i64,
}

pub fn insert(conn: &Connection, name: &str, visibility: Visibility) -> Result<GroupId> {
    conn.value(
        "INSERT INTO groups (name, visibility) VALUES (?1, ?2) RETURNING id",
        (name, visibility),
    )
}

/// A group that is listed, or that the user is in or invited to.
pub fn get(conn: &Connection, user: UserId, id: GroupId) -> Result<Option<GroupRow>> {
    let sql = "SELECT id, name, visibility, version FROM groups WHERE id = ?2 AND
               (visibility = 'listed' OR id IN (SELECT group_id FROM members WHERE user_id = ?1))";
    conn.first(sql, (user, id), group)
}

pub fn list(conn: &Connection, user: UserId) -> Result<Vec<GroupRow>> {
    let sql = "SELECT id, name, visibility, version FROM groups
               WHERE visibility = 'listed' OR id IN (SELECT group_id FROM members WHERE user_id = ?1)
               ORDER BY name COLLATE NOCASE, id";
    conn.all(sql, [user], group)
}

pub fn update(conn: &Connection, id: GroupId, name: &str, visibility: Visibility) -> Result<()> {
    let sql = "UPDATE groups SET name = ?2, visibility = ?3 WHERE id = ?1";
    conn.run(sql, (id, name, visibility)).map(drop)
}

pub fn delete(conn: &Connection, id: GroupId) -> Result<()> {
    conn.run("DELETE FROM groups WHERE id = ?1", [id]).map(drop)
}

pub fn note_edit(conn: &Connection, id: GroupId) -> Result<()> {
    conn.run(
        "UPDATE groups SET edited = 1 WHERE id = ?1 AND edited = 0",
        [id],
    )
    .map(drop)
}

/// Whether this transaction has edited the folder of a group that is at another version.
pub fn edited_other_than(conn: &Connection, version: i64) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM groups WHERE edited = 1 AND version <> ?1)";
    conn.value(sql, [version])
}

/// Gives each edited group its next version, and returns them.
pub fn take_edited(conn: &Connection) -> Result<Vec<GroupId>> {
    let sql = "UPDATE groups SET edited = 0, version = version + 1 WHERE edited = 1 RETURNING id";
    conn.all(sql, (), |row| row.get(0))
}

pub fn granted(conn: &Connection, id: GroupId) -> Result<Vec<FeedId>> {
    conn.all(
        "SELECT feed_id FROM grants WHERE group_id = ?1",
        [id],
        |row| row.get(0),
    )
}

pub fn grants(conn: &Connection, id: GroupId, feed: FeedId) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM grants WHERE group_id = ?1 AND feed_id = ?2)";
    conn.value(sql, (id, feed))
}

pub fn grant(conn: &Connection, id: GroupId, feed: FeedId) -> Result<()> {
    conn.run("INSERT INTO grants VALUES (?1, ?2)", (id, feed))
        .map(drop)
}

pub fn revoke(conn: &Connection, id: GroupId, feed: FeedId) -> Result<()> {
    conn.run(
        "DELETE FROM grants WHERE group_id = ?1 AND feed_id = ?2",
        (id, feed),
    )
    .map(drop)
}

fn group(row: &Row) -> Result<GroupRow> {
    let (id, name, visibility, version) = row.try_into()?;
    Ok(GroupRow {
        id,
        name,
        visibility,
        version,
    })
}
