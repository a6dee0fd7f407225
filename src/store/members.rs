use rusqlite::{Connection, Result, Row};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::sql::{Sql, stored_as_text};
use crate::ids::{GroupId, RecommendationId, UserId};

/// Each may do what those before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Reader,
    Editor,
    Owner,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum MemberStatus {
    Invited,
    Active,
}

stored_as_text!(Role { Reader = "reader", Editor = "editor", Owner = "owner" });
stored_as_text!(MemberStatus { Invited = "invited", Active = "active" });

pub struct MemberRow {
    pub group: GroupId,
    pub user: UserId,
    pub name: String,
    pub role: Role,
    pub status: MemberStatus,
    pub read_up_to: RecommendationId,
}

impl MemberRow {
    pub fn is_active(&self) -> bool {
        self.status == MemberStatus::Active
    }
}

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT group_id, user_id, name, role, status, read_up_to
                 FROM members JOIN users ON users.id = user_id ",
            $rest
        )
    };
}

pub fn get(conn: &Connection, group: GroupId, user: UserId) -> Result<Option<MemberRow>> {
    conn.first(
        select!("WHERE group_id = ?1 AND user_id = ?2"),
        (group, user),
        member,
    )
}

/// By seniority.
pub fn list(conn: &Connection, group: GroupId) -> Result<Vec<MemberRow>> {
    conn.all(
        select!("WHERE group_id = ?1 ORDER BY members.id"),
        [group],
        member,
    )
}

pub fn owner(conn: &Connection, group: GroupId) -> Result<MemberRow> {
    conn.prepare_cached(select!("WHERE group_id = ?1 AND role = 'owner'"))?
        .query_row([group], member)
}

pub fn of_user(conn: &Connection, user: UserId) -> Result<Vec<MemberRow>> {
    conn.all(select!("WHERE user_id = ?1"), [user], member)
}

/// Invites the user, or changes their role.
pub fn put(conn: &Connection, group: GroupId, user: UserId, role: Role) -> Result<()> {
    let sql = "INSERT INTO members (group_id, user_id, role, status)
               VALUES (?1, ?2, ?3, iif(?3 = 'owner', 'active', 'invited'))
               ON CONFLICT (group_id, user_id) DO UPDATE SET role = excluded.role";
    conn.run(sql, (group, user, role)).map(drop)
}

pub fn activate(conn: &Connection, group: GroupId, user: UserId) -> Result<()> {
    let sql = "UPDATE members SET status = 'active' WHERE group_id = ?1 AND user_id = ?2";
    conn.run(sql, (group, user)).map(drop)
}

pub fn delete(conn: &Connection, group: GroupId, user: UserId) -> Result<()> {
    conn.run(
        "DELETE FROM members WHERE group_id = ?1 AND user_id = ?2",
        (group, user),
    )
    .map(drop)
}

/// Marks the group's recommendations read up to an id, or all that there are.
pub fn read_recommendations(
    conn: &Connection,
    group: GroupId,
    user: UserId,
    up_to: Option<RecommendationId>,
) -> Result<()> {
    let sql = "UPDATE members SET read_up_to = max(read_up_to, (
                   SELECT coalesce(max(id), 0) FROM recommendations
                   WHERE group_id = ?1 AND id <= coalesce(?3, id)))
               WHERE group_id = ?1 AND user_id = ?2";
    conn.run(sql, (group, user, up_to)).map(drop)
}

/// `users::touch_tree`, for everybody who is in the group or invited to it.
pub fn touch_trees(conn: &Connection, group: GroupId) -> Result<()> {
    let sql = "UPDATE users SET version = version + 1, tree_version = version + 1
               WHERE id IN (SELECT user_id FROM members WHERE group_id = ?1)";
    conn.run(sql, [group]).map(drop)
}

fn member(row: &Row) -> Result<MemberRow> {
    let (group, user, name, role, status, read_up_to) = row.try_into()?;
    Ok(MemberRow {
        group,
        user,
        name,
        role,
        status,
        read_up_to,
    })
}
