use roaring::RoaringBitmap;
use rusqlite::{Connection, Result};

use super::sql::Sql;
use crate::{ids::SubscriptionId, time::Timestamp};

pub fn seqs(conn: &Connection, subscription: SubscriptionId) -> Result<RoaringBitmap> {
    conn.prepare_cached("SELECT seq FROM stars WHERE subscription_id = ?1")?
        .query_map([subscription], |row| row.get::<_, u32>(0))?
        .collect()
}

/// False if the post was starred already.
pub fn insert(
    conn: &Connection,
    subscription: SubscriptionId,
    seq: u32,
    now: Timestamp,
) -> Result<bool> {
    let sql = "INSERT OR IGNORE INTO stars (subscription_id, seq, text_id, revision, at)
               SELECT s.id, p.seq, t.id, t.revision, ?3
               FROM subscriptions s JOIN posts p USING (feed_id) JOIN post_texts t ON t.id = p.id
               WHERE s.id = ?1 AND p.seq = ?2";
    Ok(conn.run(sql, (subscription, seq, now))? > 0)
}

/// False if the post was not starred.
pub fn delete(conn: &Connection, subscription: SubscriptionId, seq: u32) -> Result<bool> {
    let sql = "DELETE FROM stars WHERE subscription_id = ?1 AND seq = ?2";
    Ok(conn.run(sql, (subscription, seq))? > 0)
}
