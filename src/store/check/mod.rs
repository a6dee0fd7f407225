//! Finds what is wrong with a database, and says of each fault whether it can be mended.

mod feeds;
mod state;
mod trees;

use rusqlite::{Connection, Result};

pub use self::{
    feeds::summarise_feed,
    state::{drop_entry, trim_read},
    trees::{park, set_place},
};
use super::sql::Sql;
use crate::ids::{FeedId, FolderId, SubscriptionId, UserId};

pub struct Fault {
    /// Names things by id, as a name or an address may be private.
    pub what: String,
    /// `None`: only a backup helps.
    pub remedy: Option<Remedy>,
}

/// In the order in which they must be applied.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remedy {
    Reindex,
    SummariseFeed(FeedId),
    TrimRead(SubscriptionId),
    DropEntry(UserId, i64, SubscriptionId),
    RenewPaths(FolderId),
    RebuildSearch,
}

#[derive(Default)]
struct Faults(Vec<Fault>);

impl Faults {
    fn add(&mut self, what: String, remedy: impl Into<Option<Remedy>>) {
        let remedy = remedy.into();
        self.0.push(Fault { what, remedy });
    }

    /// Whatever stops a part from being checked is a fault too.
    fn look(&mut self, part: &str, check: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = check(self) {
            self.add(format!("{part} cannot be read: {error}"), None);
        }
    }
}

/// The faults of the file itself. While it has any, its tables cannot be trusted.
pub fn storage(conn: &Connection) -> Vec<Fault> {
    let mut faults = Faults::default();
    faults.look("SQLite: the file", |faults| {
        let lines = conn.all("PRAGMA integrity_check", (), |row| row.get::<_, String>(0))?;
        for line in lines.iter().filter(|line| *line != "ok") {
            let remedy = if line.to_lowercase().contains("fts5") {
                Some(Remedy::RebuildSearch)
            } else {
                let of_index = ["missing from index", "entries in index"];
                let of_index = of_index.iter().any(|words| line.contains(words));
                of_index.then_some(Remedy::Reindex)
            };
            faults.add(format!("SQLite: {}", line.replace('\n', " ")), remedy);
        }
        Ok(())
    });
    faults.0
}

/// Where the tables disagree with each other.
pub fn contents(conn: &Connection) -> Vec<Fault> {
    let mut faults = Faults::default();
    faults.look("The references", |faults| references(conn, faults));
    faults.look("The feeds", |faults| feeds::check(conn, faults));
    faults.look("The read state", |faults| state::check(conn, faults));
    faults.look("The folders", |faults| trees::check(conn, faults));
    faults.0
}

pub fn reindex(conn: &Connection) -> Result<()> {
    conn.execute_batch("REINDEX")
}

fn references(conn: &Connection, faults: &mut Faults) -> Result<()> {
    let sql = r#"SELECT "table", parent, count(*) FROM pragma_foreign_key_check GROUP BY 1, 2
                 UNION ALL SELECT 'saves', 'posts', count(*) FROM saves
                     JOIN subscriptions s ON s.id = subscription_id LEFT JOIN posts p USING (feed_id, seq)
                     WHERE p.id IS NOT text_id HAVING count(*) > 0"#;
    for row in conn.all(sql, (), |row| row.try_into())? {
        let (table, parent, count): (String, String, i64) = row;
        let what = format!("Table {table}: rows that refer to missing {parent}: {count}");
        faults.add(what, None);
    }
    Ok(())
}
