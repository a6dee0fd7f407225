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

/// Whether each of the user's feeds has an icon. Left out if it is time to look for one.
pub fn have_icons(
    conn: &Connection,
    user: UserId,
    now: Timestamp,
) -> Result<HashMap<FeedId, bool>> {
    let sql = "SELECT feed_id, media_type IS NOT NULL
               FROM subscriptions CROSS JOIN icons USING (feed_id)
               WHERE user_id = ?1 AND (media_type IS NOT NULL OR expires > ?2)";
    let rows: Vec<(_, _)> = conn.all(sql, (user, now), |row| row.try_into())?;
    Ok(HashMap::from_iter(rows))
}
