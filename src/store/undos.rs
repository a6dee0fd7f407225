use rusqlite::{Connection, Result};
use serde::Serialize;
use utoipa::ToSchema;

use super::sql::{Sql, stored_as_text};
use crate::{
    ids::{CredentialId, UndoId, UserId},
    time::Timestamp,
};

/// A bulk action that can be undone.
#[derive(Serialize, ToSchema)]
pub struct Action {
    pub id: UndoId,
    pub at: Timestamp,
    pub kind: ActionKind,
    /// How many posts it changed.
    pub posts: i64,
    /// The name of the token that made it. Null: a browser did.
    #[schema(required)]
    pub token: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ActionKind {
    MarkRead,
    Unsubscribe,
    DeleteFolder,
    DeleteLabel,
    ApplyRule,
}

stored_as_text!(ActionKind {
    MarkRead = "mark-read",
    Unsubscribe = "unsubscribe",
    DeleteFolder = "delete-folder",
    DeleteLabel = "delete-label",
    ApplyRule = "apply-rule",
});

/// `kind` is `None` for an action that changed nothing.
pub fn insert(
    conn: &Connection,
    user: UserId,
    kind: Option<ActionKind>,
    posts: i64,
    steps: &str,
    now: Timestamp,
) -> Result<UndoId> {
    let sql = "INSERT INTO undos (user_id, at, kind, posts, steps) VALUES (?1, ?2, ?3, ?4, ?5)
               RETURNING id";
    conn.value(sql, (user, now, kind, posts, steps))
}

/// Counts apart the actions that changed nothing, so that they push out no others.
pub fn keep_latest(conn: &Connection, user: UserId, count: u32) -> Result<()> {
    let sql = "DELETE FROM undos WHERE id IN
               (SELECT id FROM (SELECT id, rank() OVER (PARTITION BY kind IS NULL ORDER BY id DESC) AS nth
                                FROM undos WHERE user_id = ?1)
                WHERE nth > ?2)";
    conn.run(sql, (user, count)).map(drop)
}

pub fn set_token(conn: &Connection, id: UndoId, credential: CredentialId) -> Result<()> {
    let sql = "UPDATE undos SET token = c.name FROM credentials c
               WHERE undos.id = ?1 AND c.id = ?2 AND c.kind = 'token'";
    conn.run(sql, (id, credential)).map(drop)
}

/// Notes that a sync app made an action. Returns the user's action before it, if that is of the
/// same kind and app and was made since a time.
pub fn set_app(
    conn: &Connection,
    id: UndoId,
    app: CredentialId,
    since: Timestamp,
) -> Result<Option<UndoId>> {
    conn.run("UPDATE undos SET app = ?2 WHERE id = ?1", (id, app))?;
    let sql = "SELECT earlier.id FROM undos later JOIN undos earlier USING (kind, app)
               WHERE later.id = ?1 AND earlier.at >= ?2 AND earlier.id =
                   (SELECT max(id) FROM undos
                    WHERE user_id = later.user_id AND id < later.id AND kind IS NOT NULL)";
    conn.first(sql, (id, since), |row| row.get(0))
}

/// The actions made since a time that changed something, latest first.
pub fn list(conn: &Connection, user: UserId, since: Timestamp) -> Result<Vec<Action>> {
    let sql = "SELECT id, at, kind, posts, token FROM undos
               WHERE user_id = ?1 AND at >= ?2 AND kind IS NOT NULL ORDER BY id DESC";
    conn.all(sql, (user, since), |row| {
        let (id, at, kind, posts, token) = row.try_into()?;
        Ok(Action {
            id,
            at,
            kind,
            posts,
            token,
        })
    })
}

/// Makes `earlier` the first part of `later`.
pub fn merge(conn: &Connection, earlier: UndoId, later: UndoId) -> Result<()> {
    // Two arrays, neither of them empty, joined as text.
    let sql = "UPDATE undos SET posts = e.posts + undos.posts,
                   steps = substr(e.steps, 1, length(e.steps) - 1) || ',' || substr(undos.steps, 2)
               FROM undos e WHERE e.id = ?1 AND undos.id = ?2";
    conn.run(sql, (earlier, later))?;
    conn.run("DELETE FROM undos WHERE id = ?1", [earlier])
        .map(drop)
}

pub struct Taken {
    pub steps: String,
    pub at: Timestamp,
    pub by_app: bool,
}

/// Removes an action made since a time.
pub fn take(
    conn: &Connection,
    user: UserId,
    id: UndoId,
    since: Timestamp,
) -> Result<Option<Taken>> {
    let sql = "DELETE FROM undos WHERE user_id = ?1 AND id = ?2 AND at >= ?3
               RETURNING steps, at, app IS NOT NULL";
    conn.first(sql, (user, id, since), |row| {
        let (steps, at, by_app) = row.try_into()?;
        Ok(Taken { steps, at, by_app })
    })
}
