//! Mends the faults that `store::check` has a remedy for.

use std::{collections::BTreeSet, sync::Arc};

use crate::{
    error::{Error, Result},
    ids::FolderId,
    reader::{
        search::indexer,
        siblings::{self, Sibling},
    },
    store::{
        Connection, Store,
        check::{self, Remedy},
        folders, index, placements, users,
    },
};

pub async fn apply(store: &Arc<Store>, remedies: &BTreeSet<Remedy>) -> Result<()> {
    let mend = store.write(|conn| {
        for remedy in remedies {
            match *remedy {
                Remedy::Reindex => check::reindex(conn)?,
                Remedy::SummariseFeed(feed) => check::summarise_feed(conn, feed)?,
                Remedy::TrimRead(subscription) => check::trim_read(conn, subscription)?,
                Remedy::DropEntry(user, version, subscription) => {
                    check::drop_entry(conn, user, version, subscription)?;
                }
                Remedy::RenewPaths(root) => renew_paths(conn, root)?,
                Remedy::RebuildSearch => index::clear(conn)?,
            }
        }
        // A running server may have cached what was damaged.
        let touch = |user: &users::User| users::touch_tree(conn, user.id);
        Ok(users::list(conn)?.iter().try_for_each(touch)?)
    });
    mend.await?;
    if remedies.contains(&Remedy::RebuildSearch) {
        // Until it is whole, searches read the texts, and a server's indexer goes on with it.
        if let Err(error) = indexer::catch_up(store).await {
            tracing::warn!("cannot finish the search index: {error:#}");
        }
    }
    Ok(())
}

/// Gives a whole tree fresh keys, by its folders' parents and in the order that it has.
fn renew_paths(conn: &Connection, root: FolderId) -> Result<()> {
    let (mut tree, mut unvisited) = (Vec::new(), vec![root]);
    while let Some(folder) = unvisited.pop() {
        let contents = siblings::within(conn, folder)?;
        unvisited.extend(folders::children(conn, folder)?.iter().map(|it| it.id));
        check::park(conn, folder)?;
        tree.push((folder, contents));
    }
    check::set_place(conn, root, root, "")?;
    for (parent, contents) in tree {
        let parent = folders::by_id(conn, parent)?.ok_or(Error::NotFound("folder"))?;
        placements::clear(conn, parent.id)?;
        for (sibling, key) in contents.iter().zip(siblings::spread_keys(contents.len())) {
            match *sibling {
                Sibling::Feed(id) => placements::put(conn, &parent, &key, id)?,
                Sibling::Folder(id) => check::set_place(conn, id, root, &parent.child_path(&key))?,
            }
        }
    }
    Ok(())
}
