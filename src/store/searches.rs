//! Saved searches.

use rusqlite::{Connection, Result};

use super::sql::Sql;
use crate::ids::{FolderId, SearchId, UserId};

pub struct SearchRow {
    pub id: SearchId,
    pub parent: Option<FolderId>,
    pub name: String,
    pub query: String,
}

/// In display order.
pub fn list(conn: &Connection, user: UserId) -> Result<Vec<SearchRow>> {
    let sql =
        "SELECT id, parent_id, name, query FROM searches WHERE user_id = ?1 ORDER BY position";
    conn.all(sql, [user], |row| {
        let (id, parent, name, query) = row.try_into()?;
        Ok(SearchRow {
            id,
            parent,
            name,
            query,
        })
    })
}

/// Places it last.
pub fn insert(
    conn: &Connection,
    user: UserId,
    parent: Option<FolderId>,
    name: &str,
    query: &str,
) -> Result<SearchId> {
    let sql = "INSERT INTO searches (user_id, parent_id, position, name, query)
               SELECT ?1, ?2, coalesce(max(position), 0) + 1, ?3, ?4 FROM searches WHERE user_id = ?1
               RETURNING id";
    conn.value(sql, (user, parent, name, query))
}

/// Stores these rows, in this order.
pub fn update(conn: &Connection, user: UserId, searches: &[SearchRow]) -> Result<()> {
    let sql = "UPDATE searches SET (parent_id, position, name, query) = (?3, ?4, ?5, ?6)
               WHERE user_id = ?1 AND id = ?2";
    for (position, row) in (0_i64..).zip(searches) {
        conn.run(
            sql,
            (user, row.id, row.parent, position, &row.name, &row.query),
        )?;
    }
    Ok(())
}

pub fn delete(conn: &Connection, user: UserId, id: SearchId) -> Result<bool> {
    let sql = "DELETE FROM searches WHERE user_id = ?1 AND id = ?2";
    Ok(conn.run(sql, (user, id))? > 0)
}

pub fn any(conn: &Connection, user: UserId) -> Result<bool> {
    conn.value(
        "SELECT EXISTS (SELECT 1 FROM searches WHERE user_id = ?1)",
        [user],
    )
}
