//! Only those whose feed is still in the group's folder are listed or counted.

use rusqlite::{Connection, Result};

use super::{
    members::MemberRow,
    sql::{Sql, unless_duplicate},
};
use crate::{
    ids::{FeedId, GroupId, RecommendationId, UserId},
    time::Timestamp,
};

pub struct RecommendationRow {
    pub id: RecommendationId,
    pub user: UserId,
    pub user_name: String,
    pub feed: FeedId,
    pub seq: u32,
    pub note: String,
    pub at: Timestamp,
}

/// `None` if this member has recommended the post already.
pub fn insert(
    conn: &Connection,
    member: &MemberRow,
    feed: FeedId,
    seq: u32,
    note: &str,
    now: Timestamp,
) -> Result<Option<RecommendationId>> {
    let sql = "INSERT INTO recommendations (group_id, user_id, feed_id, seq, note, at)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6) RETURNING id";
    unless_duplicate(conn.value(sql, (member.group, member.user, feed, seq, note, now)))
}

/// Latest first.
pub fn before(
    conn: &Connection,
    group: GroupId,
    before: RecommendationId,
    limit: u32,
) -> Result<Vec<RecommendationRow>> {
    let sql = "SELECT r.id, user_id, name, feed_id, seq, note, at FROM recommendations r
               CROSS JOIN grants USING (group_id, feed_id) JOIN users ON users.id = user_id
               WHERE group_id = ?1 AND r.id < ?2 ORDER BY r.id DESC LIMIT ?3";
    conn.all(sql, (group, before, limit), |row| {
        let (id, user, user_name, feed, seq, note, at) = row.try_into()?;
        Ok(RecommendationRow {
            id,
            user,
            user_name,
            feed,
            seq,
            note,
            at,
        })
    })
}

pub fn count_unread(conn: &Connection, member: &MemberRow) -> Result<u32> {
    let sql = "SELECT count(*) FROM recommendations CROSS JOIN grants USING (group_id, feed_id)
               WHERE group_id = ?1 AND id > ?2 AND user_id <> ?3";
    conn.value(sql, (member.group, member.read_up_to, member.user))
}

pub fn author(conn: &Connection, group: GroupId, id: RecommendationId) -> Result<Option<UserId>> {
    let sql = "SELECT user_id FROM recommendations WHERE group_id = ?1 AND id = ?2";
    conn.first(sql, (group, id), |row| row.get(0))
}

pub fn delete(conn: &Connection, id: RecommendationId) -> Result<()> {
    conn.run("DELETE FROM recommendations WHERE id = ?1", [id])
        .map(drop)
}
