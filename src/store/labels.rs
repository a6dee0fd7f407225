//! The names of labels. `saves` says which posts have them.

use rusqlite::{Connection, Result};

use super::sql::{Sql, unless_duplicate};
use crate::ids::{LabelId, UserId};

#[derive(Clone, Debug)]
pub struct Label {
    pub id: LabelId,
    pub name: String,
}

/// `id` is that of a deleted label which is coming back. `None` if the name is taken.
pub fn insert(
    conn: &Connection,
    id: Option<LabelId>,
    user: UserId,
    name: &str,
) -> Result<Option<LabelId>> {
    let sql = "INSERT INTO labels (id, user_id, name) VALUES (?1, ?2, ?3) RETURNING id";
    unless_duplicate(conn.value(sql, (id, user, name)))
}

pub fn find(conn: &Connection, user: UserId, name: &str) -> Result<Option<LabelId>> {
    let sql = "SELECT id FROM labels WHERE user_id = ?1 AND name = ?2";
    conn.first(sql, (user, name), |row| row.get(0))
}

/// By name.
pub fn list(conn: &Connection, user: UserId) -> Result<Vec<Label>> {
    let sql = "SELECT id, name FROM labels WHERE user_id = ?1 ORDER BY name COLLATE NOCASE";
    conn.all(sql, [user], |row| {
        Ok(Label {
            id: row.get(0)?,
            name: row.get(1)?,
        })
    })
}

/// False if the name is taken.
pub fn rename(conn: &Connection, id: LabelId, name: &str) -> Result<bool> {
    let sql = "UPDATE labels SET name = ?2 WHERE id = ?1";
    Ok(unless_duplicate(conn.run(sql, (id, name)))?.is_some())
}

pub fn delete(conn: &Connection, id: LabelId) -> Result<()> {
    conn.run("DELETE FROM labels WHERE id = ?1", [id]).map(drop)
}
