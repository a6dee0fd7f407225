//! Importing saved searches and rules. A query that does not work is kept all the same, as it was
//! where it came from, and is shown with its fault.

use super::{
    Summary,
    format::{self, Search},
};
use crate::{
    error::{Error, Result},
    ids::{FolderId, UserId},
    names,
    reader::{
        arranging, labels, library::Library, query::MAX_CHARS, rules::keep,
        search::saved::MAX_SEARCHES,
    },
    store::{
        Connection,
        rules::{self, Action, Rule},
        searches,
    },
};

pub fn search(
    conn: &Connection,
    library: &Library,
    search: &Search,
    summary: &mut Summary,
) -> Result<()> {
    let (user, query) = (library.user, checked(&search.q)?);
    let name = names::check("A saved search's name", &search.name)?;
    let (held, parent) = (
        searches::list(conn, user)?,
        folder_at(library, &search.folder),
    );
    let shown_in = |id: Option<FolderId>| id.filter(|&id| library.tree.folder(id).is_ok());
    let mut rows = held.iter();
    if rows.any(|row| (&*row.name, &*row.query, shown_in(row.parent)) == (name, query, parent)) {
        return Ok(());
    }
    if held.len() >= MAX_SEARCHES {
        let limit = format!("You can save at most {MAX_SEARCHES} searches.");
        return Err(Error::Invalid(limit));
    }
    summary.searches += 1;
    let insert = |conn: &_| Ok(searches::insert(conn, user, parent, name, query)?);
    arranging(conn, user, insert).map(drop)
}

pub fn rule(
    conn: &Connection,
    user: UserId,
    rule: &format::Rule,
    summary: &mut Summary,
) -> Result<()> {
    let rule = Rule {
        query: checked(&rule.q)?.to_owned(),
        action: match &rule.action {
            format::Action::Read => Action::Read,
            format::Action::Star => Action::Star,
            format::Action::Label(name) => Action::Label(labels::check_name(name)?.into()),
        },
        enabled: rule.enabled,
    };
    let held = rules::list(conn, user)?;
    let mut rules = held.iter();
    if rules.any(|(_, held)| (&held.query, &held.action) == (&rule.query, &rule.action)) {
        return Ok(());
    }
    summary.rules += 1;
    arranging(conn, user, |conn| keep(conn, user, &rule)).map(drop)
}

fn checked(query: &str) -> Result<&str> {
    if query.trim().is_empty() || query.chars().count() > MAX_CHARS {
        let limit = format!("A query must have 1 to {MAX_CHARS} characters.");
        return Err(Error::Invalid(limit));
    }
    Ok(query)
}

/// As far along `path` as there are folders.
fn folder_at(library: &Library, path: &[String]) -> Option<FolderId> {
    path.iter().fold(None, |parent, name| {
        let mut folders = library.tree.named().iter();
        let found = folders.find(|folder| folder.parent_id == parent && folder.name == *name);
        found.map(|folder| folder.id).or(parent)
    })
}
