use rusqlite::{Connection, Result, Row};

use super::{
    sql::{Sql, stored_as_text},
    users::{self, User},
};
use crate::{
    ids::{CredentialId, UserId},
    time::Timestamp,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Token,
    Session,
}

stored_as_text!(Kind { Token = "token", Session = "session" });

#[derive(Clone, Debug)]
pub struct Credential {
    pub id: CredentialId,
    pub name: String,
    pub created: Timestamp,
    pub last_used: Option<Timestamp>,
}

/// Whoever presented a credential.
#[derive(Clone, Debug)]
pub struct Bearer {
    pub user: User,
    pub credential: CredentialId,
    pub last_used: Option<Timestamp>,
}

pub struct Hashes {
    pub secret: [u8; 32],
    pub fever_key: Option<[u8; 32]>,
}

pub fn insert(
    conn: &Connection,
    user: UserId,
    kind: Kind,
    name: &str,
    hashes: &Hashes,
    now: Timestamp,
) -> Result<CredentialId> {
    let sql = "INSERT INTO credentials (user_id, kind, name, hash, fever_hash, created)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6) RETURNING id";
    conn.value(
        sql,
        (user, kind, name, hashes.secret, hashes.fever_key, now),
    )
}

pub fn bearer(conn: &Connection, kind: Kind, hash: &[u8; 32]) -> Result<Option<Bearer>> {
    let sql = "SELECT u.id, u.name, u.admin, c.id, c.last_used
               FROM credentials c JOIN users u ON u.id = c.user_id
               WHERE c.hash = ?1 AND c.kind = ?2";
    conn.first(sql, (hash, kind), bearer_in)
}

pub fn fever_bearer(conn: &Connection, hash: &[u8; 32]) -> Result<Option<Bearer>> {
    let sql = "SELECT u.id, u.name, u.admin, c.id, c.last_used
               FROM credentials c JOIN users u ON u.id = c.user_id WHERE c.fever_hash = ?1";
    conn.first(sql, [hash], bearer_in)
}

pub fn token_hash(conn: &Connection, id: CredentialId) -> Result<Option<(UserId, [u8; 32])>> {
    let sql = "SELECT user_id, hash FROM credentials WHERE id = ?1 AND kind = 'token'";
    conn.first(sql, [id], |row| row.try_into())
}

pub fn exists(conn: &Connection, id: CredentialId) -> Result<bool> {
    conn.value(
        "SELECT EXISTS (SELECT 1 FROM credentials WHERE id = ?1)",
        [id],
    )
}

pub fn list(conn: &Connection, user: UserId, kind: Kind) -> Result<Vec<Credential>> {
    let sql = "SELECT id, name, created, last_used FROM credentials
               WHERE user_id = ?1 AND kind = ?2 ORDER BY id";
    conn.all(sql, (user, kind), |row| {
        let (id, name, created, last_used) = row.try_into()?;
        Ok(Credential {
            id,
            name,
            created,
            last_used,
        })
    })
}

pub fn touch(conn: &Connection, id: CredentialId, now: Timestamp) -> Result<()> {
    let sql = "UPDATE credentials SET last_used = ?2 WHERE id = ?1";
    conn.run(sql, (id, now)).map(drop)
}

pub fn delete(conn: &Connection, user: UserId, kind: Kind, id: CredentialId) -> Result<bool> {
    let sql = "DELETE FROM credentials WHERE user_id = ?1 AND kind = ?2 AND id = ?3";
    Ok(conn.run(sql, (user, kind, id))? > 0)
}

pub fn delete_sessions(
    conn: &Connection,
    user: UserId,
    except: Option<CredentialId>,
) -> Result<()> {
    let sql = "DELETE FROM credentials WHERE user_id = ?1 AND kind = 'session' AND id IS NOT ?2";
    conn.run(sql, (user, except)).map(drop)
}

pub fn delete_idle_sessions(conn: &Connection, user: UserId, since: Timestamp) -> Result<()> {
    let sql = "DELETE FROM credentials WHERE user_id = ?1 AND kind = 'session' AND last_used < ?2";
    conn.run(sql, (user, since)).map(drop)
}

fn bearer_in(row: &Row) -> Result<Bearer> {
    Ok(Bearer {
        user: users::user(row)?,
        credential: row.get(3)?,
        last_used: row.get(4)?,
    })
}
