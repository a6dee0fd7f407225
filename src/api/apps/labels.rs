//! Apps know one flat list of names, which folders and the labels of posts must share.

use std::collections::HashMap;

use crate::{
    ids::{FolderId, LabelId, SubscriptionId},
    reader::{
        folders::flat::{SEPARATOR, escape},
        library::Library,
        streams::Stream,
    },
};

/// Every name is given to one thing only.
pub struct FlatLabels {
    /// Only those that hold feeds of their own, in display order: apps cannot show the others.
    pub folders: Vec<FlatFolder>,
    pub labels: Vec<(LabelId, String)>,
    streams: HashMap<String, Stream>,
}

pub struct FlatFolder {
    pub id: FolderId,
    pub name: String,
    pub subscriptions: Vec<SubscriptionId>,
}

impl FlatLabels {
    pub fn of(library: &Library) -> Self {
        let mut flat = Self {
            folders: Vec::new(),
            labels: Vec::new(),
            streams: HashMap::new(),
        };
        let mut paths = HashMap::<_, String>::new();
        for folder in library.tree.named() {
            let parent = folder.parent_id.and_then(|id| paths.get(&id));
            let above = parent.map(|path| format!("{path}{SEPARATOR}"));
            let path = above.unwrap_or_default() + &escape(&folder.name);
            let (id, subscriptions) = (folder.id, Vec::from_iter(folder.subscriptions()));
            if !subscriptions.is_empty() {
                let name = flat.claim(path.clone(), " (folder)", Stream::Folder(Some(id)));
                flat.folders.push(FlatFolder {
                    id,
                    name,
                    subscriptions,
                });
            }
            paths.insert(id, path);
        }
        for label in library.labels.iter() {
            let mut name = label.name.clone();
            // NewsFlash tells a post's state by the last word of each of its categories.
            if matches!(name.rsplit('/').next(), Some("read" | "starred")) {
                name += " (label)";
            }
            let name = flat.claim(name, " (label)", Stream::Label(label.id));
            flat.labels.push((label.id, name));
        }
        // An app may still show a folder that it has just emptied.
        for (id, path) in paths {
            flat.streams.entry(path).or_insert(Stream::Folder(Some(id)));
        }
        flat
    }

    pub fn stream(&self, name: &str) -> Stream {
        self.streams.get(name).copied().unwrap_or(Stream::Nothing)
    }

    pub fn folder(&self, name: &str) -> Option<FolderId> {
        match self.stream(name) {
            Stream::Folder(id) => id,
            _ => None,
        }
    }

    pub fn lists_folder(&self, name: &str) -> bool {
        self.folders.iter().any(|folder| folder.name == name)
    }

    pub fn lists_folder_or_its_parent(&self, name: &str) -> bool {
        let parent = name.rsplit_once(SEPARATOR).map(|(parent, _)| parent);
        self.lists_folder(name) || parent.is_some_and(|parent| self.lists_folder(parent))
    }

    fn claim(&mut self, mut name: String, suffix: &str, stream: Stream) -> String {
        while self.streams.contains_key(&name) {
            name += suffix;
        }
        self.streams.insert(name.clone(), stream);
        name
    }
}
