use rusqlite::{Connection, Result};

use super::sql::Sql;
use crate::{
    ids::{UndoId, UserId},
    time::Timestamp,
};

pub fn insert(conn: &Connection, user: UserId, steps: &str, now: Timestamp) -> Result<UndoId> {
    let sql = "INSERT INTO undos (user_id, at, steps) VALUES (?1, ?2, ?3) RETURNING id";
    conn.value(sql, (user, now, steps))
}

pub fn keep_latest(conn: &Connection, user: UserId, count: u32) -> Result<()> {
    let sql = "DELETE FROM undos WHERE id IN
               (SELECT id FROM undos WHERE user_id = ?1 ORDER BY id DESC LIMIT -1 OFFSET ?2)";
    conn.run(sql, (user, count)).map(drop)
}

/// Removes an action made since a time, and returns its steps.
pub fn take(
    conn: &Connection,
    user: UserId,
    id: UndoId,
    since: Timestamp,
) -> Result<Option<String>> {
    let sql = "DELETE FROM undos WHERE user_id = ?1 AND id = ?2 AND at >= ?3 RETURNING steps";
    conn.first(sql, (user, id, since), |row| row.get(0))
}
