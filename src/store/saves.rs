//! Stars and labels on posts. Either one saves the post: it is never pruned, and its text is kept.

use std::collections::{BTreeMap, HashMap};

use roaring::RoaringBitmap;
use rusqlite::{Connection, Result};

use super::sql::Sql;
use crate::{
    ids::{LabelId, PostId, SubscriptionId, UserId},
    time::Timestamp,
};

/// A star is stored as this label, which no row of `labels` has.
pub const STAR: LabelId = LabelId(0);

/// A subscription's saved posts, by label.
pub type Saved = BTreeMap<LabelId, RoaringBitmap>;

/// Those subscriptions that have any.
pub fn of_user(conn: &Connection, user: UserId) -> Result<HashMap<SubscriptionId, Saved>> {
    let sql = "SELECT s.id, label_id, seq
               FROM subscriptions s CROSS JOIN saves ON subscription_id = s.id WHERE user_id = ?1";
    let mut statement = conn.prepare_cached(sql)?;
    let mut rows = statement.query([user])?;
    let mut saved = HashMap::<_, Saved>::new();
    while let Some(row) = rows.next()? {
        let (subscription, label, seq) = row.try_into()?;
        saved
            .entry(subscription)
            .or_default()
            .entry(label)
            .or_default()
            .insert(seq);
    }
    Ok(saved)
}

pub fn by_label(conn: &Connection, subscription: SubscriptionId) -> Result<Saved> {
    let mut statement =
        conn.prepare_cached("SELECT label_id, seq FROM saves WHERE subscription_id = ?1")?;
    let mut rows = statement.query([subscription])?;
    let mut saved = Saved::new();
    while let Some(row) = rows.next()? {
        saved.entry(row.get(0)?).or_default().insert(row.get(1)?);
    }
    Ok(saved)
}

/// The posts that were given the label at `since` or later, and still have it.
pub fn made_since(
    conn: &Connection,
    subscription: SubscriptionId,
    label: LabelId,
    since: Timestamp,
) -> Result<RoaringBitmap> {
    conn.prepare_cached(
        "SELECT seq FROM saves WHERE subscription_id = ?1 AND label_id = ?2 AND at >= ?3",
    )?
    .query_map((subscription, label, since), |row| row.get::<_, u32>(0))?
    .collect()
}

/// Whether the post has a star or any label.
pub fn is_saved(conn: &Connection, subscription: SubscriptionId, id: PostId) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM saves INDEXED BY saves_by_text
                              WHERE text_id = ?2 AND subscription_id = ?1)";
    conn.value(sql, (subscription, id))
}

/// The posts that have the label, and had another text when they got it.
pub fn with_own_text(
    conn: &Connection,
    subscription: SubscriptionId,
    label: LabelId,
) -> Result<Vec<PostId>> {
    let sql = "SELECT text_id FROM saves CROSS JOIN saved_texts USING (text_id, revision)
               WHERE subscription_id = ?1 AND label_id = ?2";
    conn.all(sql, (subscription, label), |row| row.get(0))
}

/// False if the post had the label already.
pub fn insert(
    conn: &Connection,
    subscription: SubscriptionId,
    label: LabelId,
    seq: u32,
    now: Timestamp,
) -> Result<bool> {
    let sql = "INSERT OR IGNORE INTO saves (subscription_id, label_id, seq, text_id, revision, at)
               SELECT s.id, ?2, p.seq, t.id, t.revision, ?4
               FROM subscriptions s JOIN posts p USING (feed_id) JOIN post_texts t ON t.id = p.id
               WHERE s.id = ?1 AND p.seq = ?3";
    Ok(conn.run(sql, (subscription, label, seq, now))? > 0)
}

/// False if the post did not have the label.
pub fn delete(
    conn: &Connection,
    subscription: SubscriptionId,
    label: LabelId,
    seq: u32,
) -> Result<bool> {
    let sql = "DELETE FROM saves WHERE subscription_id = ?1 AND label_id = ?2 AND seq = ?3";
    Ok(conn.run(sql, (subscription, label, seq))? > 0)
}
