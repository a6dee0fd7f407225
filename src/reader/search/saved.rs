//! Saved searches.

use crate::{
    error::{Error, Result},
    ids::{FolderId, SearchId, UserId},
    names,
    reader::{library::Library, query::Query},
    store::{
        Connection,
        searches::{self, SearchRow},
    },
};

pub const MAX_SEARCHES: usize = 200;

pub struct Edit<'a> {
    pub name: Option<&'a str>,
    pub query: Option<&'a str>,
    pub parent: Option<Option<FolderId>>,
    /// `Some(None)` is last.
    pub before: Option<Option<SearchId>>,
}

/// In display order.
pub fn list(conn: &Connection, library: &Library) -> Result<Vec<SearchRow>> {
    let mut rows = searches::list(conn, library.user)?;
    for row in &mut rows {
        row.parent = row.parent.filter(|&id| library.tree.folder(id).is_ok());
    }
    Ok(rows)
}

pub fn create(
    conn: &Connection,
    library: &Library,
    name: &str,
    query: &str,
    parent: Option<FolderId>,
) -> Result<SearchRow> {
    let name = check_name(name)?;
    Query::parse(query, library)?;
    parent.map(|id| library.tree.folder(id)).transpose()?;
    if searches::list(conn, library.user)?.len() >= MAX_SEARCHES {
        return Err(Error::Invalid(format!(
            "You can save at most {MAX_SEARCHES} searches."
        )));
    }
    Ok(SearchRow {
        id: searches::insert(conn, library.user, parent, name, query)?,
        parent,
        name: name.to_owned(),
        query: query.to_owned(),
    })
}

pub fn edit(conn: &Connection, library: &Library, id: SearchId, edit: &Edit) -> Result<SearchRow> {
    let mut rows = searches::list(conn, library.user)?;
    let old_place = place_of(&rows, id)?;
    let mut row = rows.remove(old_place);
    if let Some(name) = edit.name {
        check_name(name)?.clone_into(&mut row.name);
    }
    if let Some(query) = edit.query {
        Query::parse(query, library)?;
        query.clone_into(&mut row.query);
    }
    if let Some(parent) = edit.parent {
        parent.map(|id| library.tree.folder(id)).transpose()?;
        row.parent = parent;
    }
    let place = match edit.before {
        Some(Some(before)) if before != id => place_of(&rows, before)?,
        Some(None) => rows.len(),
        _ => old_place,
    };
    rows.insert(place, row);
    searches::update(conn, library.user, &rows)?;
    Ok(list(conn, library)?.swap_remove(place))
}

pub fn delete(conn: &Connection, user: UserId, id: SearchId) -> Result<()> {
    let deleted = searches::delete(conn, user, id)?;
    deleted.then_some(()).ok_or(Error::NotFound("saved search"))
}

fn place_of(rows: &[SearchRow], id: SearchId) -> Result<usize> {
    let place = rows.iter().position(|row| row.id == id);
    place.ok_or(Error::NotFound("saved search"))
}

fn check_name(name: &str) -> Result<&str> {
    names::check("A saved search's name", name)
}
