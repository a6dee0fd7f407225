//! A user's folders in memory, for reading. `folders` changes them.

use std::collections::{HashMap, HashSet};

use super::siblings::{self, Sibling};
use crate::{
    error::{Error, Result},
    ids::{FolderId, SubscriptionId, UserId},
    store::{Connection, folders},
};

pub struct Tree {
    /// In display order, so the root comes first.
    pub folders: Vec<Folder>,
    positions: HashMap<FolderId, usize>,
}

pub struct Folder {
    pub id: FolderId,
    /// `None` at the top level.
    pub parent_id: Option<FolderId>,
    pub name: String,
    /// In display order.
    pub children: Vec<Sibling>,
    /// The subscriptions of the whole subtree, each once, as ascending indexes into the library's.
    pub covers: Vec<usize>,
}

impl Tree {
    /// `subscriptions` are the library's, in its order.
    pub fn load(conn: &Connection, user: UserId, subscriptions: &[SubscriptionId]) -> Result<Self> {
        let root = folders::root(conn, user)?;
        let mut tree = Self {
            folders: Vec::new(),
            positions: HashMap::new(),
        };
        for row in folders::subtree(conn, &root)? {
            tree.positions.insert(row.id, tree.folders.len());
            tree.folders.push(Folder {
                id: row.id,
                parent_id: row.parent.filter(|&parent| parent != root.id),
                children: siblings::within(conn, row.id)?,
                name: row.name,
                covers: Vec::new(),
            });
        }
        // Backwards, so that a folder's subfolders are done before it.
        for index in (0..tree.folders.len()).rev() {
            let mut covers = Vec::new();
            for child in &tree.folders[index].children {
                match *child {
                    Sibling::Folder(id) => covers.extend(&tree.folder(id)?.covers),
                    Sibling::Subscription(id) => covers.extend(subscriptions.binary_search(&id)),
                }
            }
            covers.sort_unstable();
            covers.dedup();
            tree.folders[index].covers = covers;
        }
        Ok(tree)
    }

    /// Stands for the top level, and is never shown.
    pub fn root(&self) -> &Folder {
        &self.folders[0]
    }

    /// All but the root, in display order.
    pub fn named(&self) -> &[Folder] {
        &self.folders[1..]
    }

    pub fn folder(&self, id: FolderId) -> Result<&Folder> {
        let position = self.positions.get(&id).filter(|&&position| position > 0);
        Ok(&self.folders[*position.ok_or(Error::NotFound("folder"))?])
    }

    /// Every subscription, in the order in which it is first shown.
    pub fn subscriptions(&self) -> Vec<SubscriptionId> {
        let mut seen = HashSet::new();
        let mut ordered = Vec::new();
        let mut pending: Vec<_> = self.root().children.iter().rev().collect();
        while let Some(&child) = pending.pop() {
            match child {
                Sibling::Folder(id) => {
                    pending.extend(self.folders[self.positions[&id]].children.iter().rev())
                }
                Sibling::Subscription(id) => ordered.extend(seen.insert(id).then_some(id)),
            }
        }
        ordered
    }

    /// The folders that each subscription sits in, in display order. None for the top level.
    pub fn folders_by_subscription(&self) -> HashMap<SubscriptionId, Vec<FolderId>> {
        let mut folders = HashMap::<_, Vec<_>>::new();
        for folder in self.named() {
            for subscription in folder.subscriptions() {
                folders.entry(subscription).or_default().push(folder.id);
            }
        }
        folders
    }
}

impl Folder {
    pub fn subscriptions(&self) -> impl Iterator<Item = SubscriptionId> {
        self.children.iter().filter_map(|child| match *child {
            Sibling::Subscription(id) => Some(id),
            Sibling::Folder(_) => None,
        })
    }

    pub fn subfolders(&self) -> impl Iterator<Item = FolderId> {
        self.children.iter().filter_map(|child| match *child {
            Sibling::Folder(id) => Some(id),
            Sibling::Subscription(_) => None,
        })
    }
}
