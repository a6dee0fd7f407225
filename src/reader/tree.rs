//! A user's folders in memory, for reading. `folders` changes them.

use std::collections::{HashMap, HashSet};

use super::siblings::{self, Sibling};
use crate::{
    error::{Error, Result},
    ids::{FeedId, FolderId, GroupId, SubscriptionId, UserId},
    store::{
        Connection,
        folders::{self, FolderRow},
        subscriptions::SubscriptionRow,
    },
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
    /// Set on a group's folder and all below it.
    pub group: Option<GroupId>,
    /// In display order.
    pub children: Vec<Child>,
    /// The subscriptions of the whole subtree and their archives, each once, as ascending indexes
    /// into the library's.
    pub covers: Vec<usize>,
}

#[derive(Clone, Copy)]
pub enum Child {
    Folder(FolderId),
    Subscription(SubscriptionId),
}

impl Tree {
    /// `subscriptions` are the library's, in its order.
    pub fn load(
        conn: &Connection,
        user: UserId,
        subscriptions: &[SubscriptionRow],
    ) -> Result<Self> {
        let mut tree = Self {
            folders: Vec::new(),
            positions: HashMap::new(),
        };
        let rows = || subscriptions.iter().enumerate();
        let archives: HashMap<_, _> = rows()
            .filter_map(|(index, row)| Some((row.part_of?, index)))
            .collect();
        let by_feed = rows().map(|(index, row)| {
            let archive = archives.get(&row.id).copied();
            (row.feed, (index, archive, row.id))
        });
        tree.add(
            conn,
            folders::root(conn, user)?,
            None,
            None,
            &by_feed.collect(),
        )?;
        Ok(tree)
    }

    /// Adds a folder and its subtree, with a group's folder in the place of its mount.
    fn add(
        &mut self,
        conn: &Connection,
        row: FolderRow,
        parent_id: Option<FolderId>,
        group: Option<GroupId>,
        subscriptions: &HashMap<FeedId, (usize, Option<usize>, SubscriptionId)>,
    ) -> Result<&Folder> {
        let id = match row.mounts() {
            Some(group) => folders::of_group(conn, group)?.id,
            None => row.id,
        };
        let (position, group, shown_id) = (
            self.folders.len(),
            group.or(row.group),
            row.parent.map(|_| id),
        );
        self.positions.insert(id, position);
        self.folders.push(Folder {
            id,
            parent_id,
            name: row.name,
            group,
            children: Vec::new(),
            covers: Vec::new(),
        });

        let (mut children, mut covers) = (Vec::new(), Vec::new());
        for sibling in siblings::within(conn, id)? {
            match sibling {
                Sibling::Folder(child) => {
                    let child = self.add(
                        conn,
                        super::folders::row(conn, child)?,
                        shown_id,
                        group,
                        subscriptions,
                    )?;
                    children.push(Child::Folder(child.id));
                    covers.extend(&child.covers);
                }
                Sibling::Feed(feed) => {
                    let &(index, archive, id) = subscriptions
                        .get(&feed)
                        .ok_or(Error::NotFound("subscription"))?;
                    children.push(Child::Subscription(id));
                    covers.push(index);
                    covers.extend(archive);
                }
            }
        }
        covers.sort_unstable();
        covers.dedup();
        let folder = &mut self.folders[position];
        (folder.children, folder.covers) = (children, covers);
        Ok(folder)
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
                Child::Folder(id) => {
                    pending.extend(self.folders[self.positions[&id]].children.iter().rev())
                }
                Child::Subscription(id) => ordered.extend(seen.insert(id).then_some(id)),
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
            Child::Subscription(id) => Some(id),
            Child::Folder(_) => None,
        })
    }

    pub fn subfolders(&self) -> impl Iterator<Item = FolderId> {
        self.children.iter().filter_map(|child| match *child {
            Child::Folder(id) => Some(id),
            Child::Subscription(_) => None,
        })
    }
}
