use rusqlite::{Connection, Result, Row};
use serde::Serialize;
use utoipa::ToSchema;

use super::sql::{Sql, unless_duplicate};
use crate::{
    ids::{PostId, UserId},
    time::Timestamp,
};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct User {
    pub id: UserId,
    pub name: String,
    pub admin: bool,
}

/// Together these change whenever anything does that a user can see.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Versions {
    pub user: i64,
    pub tree: i64,
    pub feeds: i64,
    pub last_id: PostId,
}

/// `None` if the name is taken.
pub fn insert(
    conn: &Connection,
    name: &str,
    password_hash: Option<&str>,
    admin: bool,
    now: Timestamp,
) -> Result<Option<UserId>> {
    let sql = "INSERT INTO users (name, password_hash, admin, created) VALUES (?1, ?2, ?3, ?4)
               RETURNING id";
    unless_duplicate(conn.value(sql, (name, password_hash, admin, now)))
}

pub fn get(conn: &Connection, id: UserId) -> Result<Option<User>> {
    conn.first(
        "SELECT id, name, admin FROM users WHERE id = ?1",
        [id],
        user,
    )
}

pub fn by_name(conn: &Connection, name: &str) -> Result<Option<User>> {
    let sql = "SELECT id, name, admin FROM users WHERE name = ?1";
    conn.first(sql, [name], user)
}

pub fn list(conn: &Connection) -> Result<Vec<User>> {
    conn.all("SELECT id, name, admin FROM users ORDER BY name", (), user)
}

pub fn any(conn: &Connection) -> Result<bool> {
    conn.value("SELECT EXISTS (SELECT 1 FROM users)", ())
}

pub fn password_hash(conn: &Connection, id: UserId) -> Result<Option<String>> {
    conn.value(
        "SELECT (SELECT password_hash FROM users WHERE id = ?1)",
        [id],
    )
}

pub fn set_password_hash(conn: &Connection, id: UserId, hash: &str) -> Result<()> {
    let sql = "UPDATE users SET password_hash = ?2 WHERE id = ?1";
    conn.run(sql, (id, hash)).map(drop)
}

pub fn set_admin(conn: &Connection, id: UserId, admin: bool) -> Result<()> {
    let sql = "UPDATE users SET admin = ?2 WHERE id = ?1";
    conn.run(sql, (id, admin)).map(drop)
}

/// Their archive feeds, which may be long, are left for `upkeep` to erase in chunks, under an
/// address that nobody can subscribe to.
pub fn delete(conn: &Connection, id: UserId) -> Result<()> {
    let disown = "UPDATE feeds SET owner_id = NULL, url = 'abandoned:' || id WHERE owner_id = ?1";
    conn.run(disown, [id])?;
    conn.run("DELETE FROM users WHERE id = ?1", [id]).map(drop)
}

pub fn versions(conn: &Connection, id: UserId) -> Result<Option<Versions>> {
    let sql = "SELECT version, tree_version, feeds_version, last_id FROM users, counters
               WHERE id = ?1";
    conn.first(sql, [id], |row| {
        let (user, tree, feeds, last_id) = row.try_into()?;
        Ok(Versions {
            user,
            tree,
            feeds,
            last_id,
        })
    })
}

/// The number for a new entry in the journal.
pub fn next_version(conn: &Connection, id: UserId) -> Result<i64> {
    // `RETURNING` would build a temporary table, which costs more than this second statement.
    conn.run("UPDATE users SET version = version + 1 WHERE id = ?1", [id])?;
    conn.value("SELECT version FROM users WHERE id = ?1", [id])
}

/// Records a change that the journal does not describe.
pub fn touch_tree(conn: &Connection, id: UserId) -> Result<()> {
    let sql = "UPDATE users SET version = version + 1, tree_version = version + 1 WHERE id = ?1";
    conn.run(sql, [id]).map(drop)
}

pub(super) fn user(row: &Row) -> Result<User> {
    let (id, name, admin) = row.try_into()?;
    Ok(User { id, name, admin })
}
