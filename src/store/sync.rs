//! Questions that only sync apps ask.

use std::collections::HashMap;

use roaring::RoaringBitmap;
use rusqlite::{Connection, Result};

use super::sql::{Sql, bitmap};
use crate::{
    ids::{FeedId, SubscriptionId, UserId},
    time::Timestamp,
};

/// The posts that were marked read or unread at `since` or later, as far as the journal reaches.
pub fn marked_since(
    conn: &Connection,
    user: UserId,
    since: Timestamp,
) -> Result<HashMap<SubscriptionId, RoaringBitmap>> {
    let mut statement = conn.prepare_cached(
        "SELECT at, subscription_id, seqs FROM journal
         WHERE user_id = ?1 AND label_id IS NULL ORDER BY version DESC",
    )?;
    let mut rows = statement.query([user])?;
    let mut marked = HashMap::<_, RoaringBitmap>::new();
    while let Some(row) = rows.next()?
        && row.get::<_, Timestamp>(0)? >= since
    {
        *marked.entry(row.get(1)?).or_default() |= bitmap(row, 2)?;
    }
    Ok(marked)
}

/// `None` if it is time to look for one.
pub fn has_icon(conn: &Connection, feed: FeedId, now: Timestamp) -> Result<Option<bool>> {
    let sql = "SELECT media_type IS NOT NULL FROM icons
               WHERE feed_id = ?1 AND (media_type IS NOT NULL OR expires > ?2)";
    conn.first(sql, (feed, now), |row| row.get(0))
}
