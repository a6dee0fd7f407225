//! Which folders subscriptions sit in, and where.

use rusqlite::{Connection, Result, Row};

use super::sql::Sql;
use crate::ids::{FolderId, SubscriptionId};

pub struct Placement {
    pub folder: FolderId,
    pub key: String,
    pub subscription: SubscriptionId,
}

/// Adds the subscription to the folder, or moves it within it.
pub fn put(
    conn: &Connection,
    folder: FolderId,
    key: &str,
    subscription: SubscriptionId,
) -> Result<()> {
    let sql = "INSERT INTO placements (folder_id, key, subscription_id) VALUES (?1, ?2, ?3)
               ON CONFLICT (subscription_id, folder_id) DO UPDATE SET key = excluded.key";
    conn.run(sql, (folder, key, subscription)).map(drop)
}

pub fn key(
    conn: &Connection,
    folder: FolderId,
    subscription: SubscriptionId,
) -> Result<Option<String>> {
    let sql = "SELECT key FROM placements WHERE folder_id = ?1 AND subscription_id = ?2";
    conn.first(sql, (folder, subscription), |row| row.get(0))
}

pub fn of(conn: &Connection, subscription: SubscriptionId) -> Result<Vec<Placement>> {
    let sql = "SELECT folder_id, key, subscription_id FROM placements WHERE subscription_id = ?1";
    conn.all(sql, [subscription], placement)
}

/// In display order.
pub fn within(conn: &Connection, folder: FolderId) -> Result<Vec<Placement>> {
    let sql =
        "SELECT folder_id, key, subscription_id FROM placements WHERE folder_id = ?1 ORDER BY key";
    conn.all(sql, [folder], placement)
}

pub fn key_before(conn: &Connection, folder: FolderId, key: &str) -> Result<Option<String>> {
    let sql = "SELECT max(key) FROM placements WHERE folder_id = ?1 AND key < ?2";
    conn.value(sql, (folder, key))
}

pub fn after(conn: &Connection, folder: FolderId, key: &str) -> Result<Option<Placement>> {
    let sql = "SELECT folder_id, key, subscription_id FROM placements
               WHERE folder_id = ?1 AND key > ?2 ORDER BY key LIMIT 1";
    conn.first(sql, (folder, key), placement)
}

pub fn delete(conn: &Connection, folder: FolderId, subscription: SubscriptionId) -> Result<()> {
    let sql = "DELETE FROM placements WHERE folder_id = ?1 AND subscription_id = ?2";
    conn.run(sql, (folder, subscription)).map(drop)
}

pub fn clear(conn: &Connection, folder: FolderId) -> Result<()> {
    conn.run("DELETE FROM placements WHERE folder_id = ?1", [folder])
        .map(drop)
}

fn placement(row: &Row) -> Result<Placement> {
    let (folder, key, subscription) = row.try_into()?;
    Ok(Placement {
        folder,
        key,
        subscription,
    })
}
