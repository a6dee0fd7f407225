//! Folders' paths and sibling keys, against their parents.

use std::collections::HashSet;

use fractional_index::FractionalIndex;
use rusqlite::{Connection, Result};

use super::{Faults, Remedy};
use crate::{
    ids::FolderId,
    store::{folders, placements, sql::Sql},
};

pub(super) fn check(conn: &Connection, faults: &mut Faults) -> Result<()> {
    let mut unreached: i64 = conn.value("SELECT count(*) FROM folders", ())?;
    let roots = "SELECT id FROM folders WHERE parent_id IS NULL";
    for root in conn.all(roots, (), |row| row.get(0))? {
        let mut fault = |folder: FolderId, what: &str| {
            faults.add(format!("Folder {folder}: {what}"), Remedy::RenewPaths(root));
        };
        let top = folders::by_id(conn, root)?.into_iter();
        let mut unvisited = Vec::from_iter(top.map(|top| (top, String::new())));
        while let Some((folder, path)) = unvisited.pop() {
            unreached -= 1;
            if folder.root != root || folder.path != path {
                fault(folder.id, "its path does not follow from its parent's");
            }
            let children = folders::children(conn, folder.id)?;
            let feeds = placements::within(conn, folder.id)?;
            let mut keys =
                (children.iter().map(|it| it.key())).chain(feeds.iter().map(|it| &*it.key));
            let mut taken = HashSet::new();
            if !keys.all(|key| is_key(key) && taken.insert(key)) {
                fault(folder.id, "the order of its contents is damaged");
            }
            let strays =
                "SELECT count(*) > 0 FROM placements WHERE folder_id = ?1 AND root_id <> ?2";
            if conn.value(strays, (folder.id, root))? {
                fault(folder.id, "a feed in it is filed under another tree");
            }
            unvisited.extend(children.into_iter().map(|child| {
                let path = folder.child_path(child.key());
                (child, path)
            }));
        }
    }
    if unreached > 0 {
        faults.add(format!("Folders that are in no tree: {unreached}"), None);
    }
    Ok(())
}

/// Moves a folder to a path that no other has or will be given.
pub fn park(conn: &Connection, id: FolderId) -> Result<()> {
    conn.run("UPDATE folders SET path = '!' || id WHERE id = ?1", [id])
        .map(drop)
}

pub fn set_place(conn: &Connection, id: FolderId, root: FolderId, path: &str) -> Result<()> {
    let sql = "UPDATE folders SET root_id = ?2, path = ?3 WHERE id = ?1";
    conn.run(sql, (id, root, path)).map(drop)
}

fn is_key(key: &str) -> bool {
    hex::decode(key).is_ok_and(|bytes| FractionalIndex::from_bytes(bytes).is_ok())
}
