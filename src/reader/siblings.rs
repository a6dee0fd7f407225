//! The order within one folder. Its subfolders and its feeds share one sequence of keys.

use anyhow::Context;
use fractional_index::FractionalIndex;
use serde::{Deserialize, Serialize};

use crate::{
    error::Result,
    ids::{FeedId, FolderId},
    store::{
        Connection,
        folders::{self, FolderRow},
        placements,
    },
};

const MAX_KEY_BYTES: usize = 12;
/// Sorts after every key.
const END: &str = "~";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sibling {
    Folder(FolderId),
    Feed(FeedId),
}

/// What a folder holds, in display order.
pub fn within(conn: &Connection, parent: FolderId) -> Result<Vec<Sibling>> {
    Ok(keyed(conn, parent)?
        .into_iter()
        .map(|(_, sibling)| sibling)
        .collect())
}

/// `None` if it is not in that folder.
fn key_of(conn: &Connection, parent: &FolderRow, sibling: Sibling) -> Result<Option<String>> {
    Ok(match sibling {
        Sibling::Feed(id) => placements::key(conn, parent, id)?,
        Sibling::Folder(id) => folders::by_id(conn, id)?
            .filter(|folder| folder.parent == Some(parent.id))
            .map(|folder| folder.key().to_owned()),
    })
}

/// What follows `key` in a folder.
pub fn after(conn: &Connection, parent: &FolderRow, key: &str) -> Result<Option<Sibling>> {
    let folder = folders::after(conn, parent, key)?;
    let folder = folder.map(|next| (next.key().to_owned(), Sibling::Folder(next.id)));
    let placement = placements::after(conn, parent.id, key)?;
    let placement = placement.map(|next| (next.key, Sibling::Feed(next.feed)));
    let first = folder
        .into_iter()
        .chain(placement)
        .min_by(|a, b| a.0.cmp(&b.0));
    Ok(first.map(|(_, sibling)| sibling))
}

/// Adds a feed to a folder, or moves it within it.
pub fn place(
    conn: &Connection,
    folder: &FolderRow,
    feed: FeedId,
    before: Option<Sibling>,
) -> Result<()> {
    Ok(placements::put(
        conn,
        folder,
        &free_key(conn, folder, before)?,
        feed,
    )?)
}

/// An unused key just ahead of `before`, or last if that is not in the folder.
///
/// This may renew the keys of all that `parent` holds, so paths read earlier from below it go stale.
pub fn free_key(conn: &Connection, parent: &FolderRow, before: Option<Sibling>) -> Result<String> {
    if let Some(key) = key_ahead_of(conn, parent, before)? {
        return Ok(key);
    }
    renew_keys(conn, parent)?;
    Ok(key_ahead_of(conn, parent, before)?.context("fresh keys left no room")?)
}

/// `None` when the key would be too long.
fn key_ahead_of(
    conn: &Connection,
    parent: &FolderRow,
    before: Option<Sibling>,
) -> Result<Option<String>> {
    let upper = before
        .map(|sibling| key_of(conn, parent, sibling))
        .transpose()?
        .flatten();
    let bound = upper.as_deref().unwrap_or(END);
    let lower = folders::key_before(conn, parent, bound)?
        .max(placements::key_before(conn, parent.id, bound)?);
    let parse = |key: Option<String>| {
        let index = key
            .map(|key| FractionalIndex::from_string(&key))
            .transpose();
        index.context("a sibling key is damaged")
    };
    let key = FractionalIndex::new(parse(lower)?.as_ref(), parse(upper)?.as_ref());
    // The library miscounts between two keys that share a zero byte, so none is ever stored.
    let usable = |key: &FractionalIndex| key.len() <= MAX_KEY_BYTES && !key.contains(&0);
    Ok(key.filter(usable).map(|key| key.to_string()))
}

fn renew_keys(conn: &Connection, parent: &FolderRow) -> Result<()> {
    let siblings = keyed(conn, parent.id)?;
    // Paths are unique, so the subfolders wait under a prefix that no key has.
    let parked = format!("{}!", parent.path);
    placements::clear(conn, parent.id)?;
    for ((old, sibling), new) in siblings.iter().zip(spread_keys(siblings.len())) {
        match *sibling {
            Sibling::Feed(id) => placements::put(conn, parent, &new, id)?,
            Sibling::Folder(_) => {
                let (old, new) = (parent.child_path(old), format!("{parked}{new}/"));
                folders::replace_prefix(conn, (parent.root, &old), (parent.root, &new))?;
            }
        }
    }
    Ok(folders::replace_prefix(
        conn,
        (parent.root, &parked),
        (parent.root, &parent.path),
    )?)
}

/// Short ascending keys from the middle of the range, with a gap after each.
pub fn spread_keys(count: usize) -> impl Iterator<Item = String> {
    const BASE: usize = 64;
    let width = count.max(1).ilog(BASE) + 1;
    (0..count).map(move |n| {
        let digits = (0..width).rev().map(|place| n / BASE.pow(place) % BASE);
        let bytes = digits.map(|digit| (BASE + 2 * digit) as u8);
        hex::encode(Vec::from_iter(
            bytes.chain(FractionalIndex::default().iter().copied()),
        ))
    })
}

fn keyed(conn: &Connection, parent: FolderId) -> Result<Vec<(String, Sibling)>> {
    let folders = folders::children(conn, parent)?.into_iter();
    let placements = placements::within(conn, parent)?.into_iter();
    let mut siblings: Vec<_> = folders
        .map(|folder| (folder.key().to_owned(), Sibling::Folder(folder.id)))
        .chain(placements.map(|placed| (placed.key, Sibling::Feed(placed.feed))))
        .collect();
    siblings.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(siblings)
}
