use rusqlite::{Connection, Result};

use super::sql::Sql;
use crate::ids::{FeedId, PostId, RuleId, UserId};

#[derive(Clone)]
pub struct Rule {
    pub query: String,
    pub action: Action,
    pub enabled: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Read,
    Star,
    Label(String),
}

impl Action {
    fn columns(&self) -> (&str, Option<&str>) {
        match self {
            Self::Read => ("read", None),
            Self::Star => ("star", None),
            Self::Label(name) => ("label", Some(name)),
        }
    }
}

/// Oldest first.
pub fn list(conn: &Connection, user: UserId) -> Result<Vec<(RuleId, Rule)>> {
    let sql = "SELECT id, query, action = 'star', label, enabled FROM rules
               WHERE user_id = ?1 ORDER BY id";
    conn.all(sql, [user], |row| {
        let (id, query, stars, label, enabled): (_, _, bool, Option<String>, _) = row.try_into()?;
        let unlabelled = if stars { Action::Star } else { Action::Read };
        let action = label.map_or(unlabelled, Action::Label);
        Ok((
            id,
            Rule {
                query,
                action,
                enabled,
            },
        ))
    })
}

pub fn count(conn: &Connection, user: UserId) -> Result<u32> {
    conn.value("SELECT count(*) FROM rules WHERE user_id = ?1", [user])
}

pub fn insert(conn: &Connection, user: UserId, rule: &Rule) -> Result<RuleId> {
    let sql = "INSERT INTO rules (user_id, query, action, label, enabled)
               VALUES (?1, ?2, ?3, ?4, ?5) RETURNING id";
    let (action, label) = rule.action.columns();
    conn.value(sql, (user, &rule.query, action, label, rule.enabled))
}

pub fn update(conn: &Connection, user: UserId, id: RuleId, rule: &Rule) -> Result<()> {
    let sql = "UPDATE rules SET (query, action, label, enabled) = (?3, ?4, ?5, ?6)
               WHERE user_id = ?1 AND id = ?2";
    let (action, label) = rule.action.columns();
    conn.run(sql, (user, id, &rule.query, action, label, rule.enabled))
        .map(drop)
}

pub fn delete(conn: &Connection, user: UserId, id: RuleId) -> Result<bool> {
    let sql = "DELETE FROM rules WHERE user_id = ?1 AND id = ?2";
    Ok(conn.run(sql, (user, id))? > 0)
}

/// The users who have a rule and a subscription to the feed, retired or not, each with the version
/// of their tree.
pub fn owners(conn: &Connection, feed: FeedId) -> Result<Vec<(UserId, i64)>> {
    let sql = "SELECT user_id, (SELECT tree_version FROM users WHERE id = user_id)
               FROM subscriptions s WHERE EXISTS (SELECT 1 FROM rules) AND feed_id = ?1
                   AND EXISTS (SELECT 1 FROM rules WHERE user_id = s.user_id AND enabled)";
    conn.all(sql, [feed], |row| row.try_into())
}

/// The users who have a rule, and a backlog above the id `after`.
pub fn owners_of_backlogs(conn: &Connection, after: PostId) -> Result<Vec<UserId>> {
    let sql = "SELECT DISTINCT s.user_id
               FROM arrivals a NOT INDEXED CROSS JOIN subscriptions s ON s.id = a.subscription_id
               WHERE a.first_id > ?1 AND EXISTS (SELECT 1 FROM rules WHERE user_id = s.user_id AND enabled)";
    conn.all(sql, [after], |row| row.get(0))
}
