//! From an account's flat lists of subscriptions and tags to a tree.

use std::{collections::HashSet, sync::Arc};

use roarfeed_worker::opml::{Opml, Outline, Problem};
use serde::Deserialize;

use super::{greader::Mend, parts::Origin};
use crate::{
    greader_ids::label_name,
    reader::folders::{MAX_DEPTH, flat},
};

#[derive(Deserialize)]
pub struct Subscriptions {
    pub subscriptions: Vec<Subscription>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subscription {
    pub id: String,
    url: Option<String>,
    title: Option<String>,
    html_url: Option<String>,
    categories: Option<Vec<Tag>>,
}

#[derive(Deserialize)]
pub struct Tags {
    pub tags: Vec<Tag>,
}

#[derive(Deserialize)]
pub struct Tag {
    id: String,
    r#type: Option<String>,
}

/// What the account says of a feed.
pub struct Feed {
    pub origin: Arc<Origin>,
    pub folders: Vec<String>,
}

impl Feed {
    pub fn new(subscription: &Subscription, mend: Mend) -> Self {
        let url = subscription.url.as_deref();
        let origin = Origin::new(
            url.or(subscription.id.strip_prefix("feed/")),
            subscription.title.as_deref().map(mend).as_deref(),
            subscription.html_url.as_deref(),
        );
        let tags = subscription.categories.iter().flatten();
        let folders = tags.filter_map(|tag| label_name(&tag.id));
        Self {
            origin: origin.into(),
            folders: folders.map(String::from).collect(),
        }
    }
}

/// The names of folders, and those of posts' labels. Not every reader says which is which.
pub fn sort_tags<'a>(tags: &'a [Tag], feeds: &[(&str, Feed)]) -> (Vec<&'a str>, Vec<&'a str>) {
    let holding: HashSet<_> = feeds
        .iter()
        .flat_map(|(_, it)| &it.folders)
        .map(|name| &**name)
        .collect();
    let (mut folders, mut labels) = (Vec::new(), Vec::new());
    for tag in tags {
        match (label_name(&tag.id), tag.r#type.as_deref()) {
            (Some(name), Some("folder")) => folders.push(name),
            (Some(name), None) if holding.contains(name) => folders.push(name),
            (Some(name), Some("tag") | None) => labels.push(name),
            _ => {}
        }
    }
    (folders, labels)
}

/// Feeds come in the account's order, and folders in that of their first feeds. Empty ones follow.
pub fn tree(folders: &[&str], feeds: &[(&str, Feed)]) -> Opml {
    let mut opml = Opml::default();
    for (_, Feed { origin, folders }) in feeds {
        let Some(url) = &origin.url else {
            opml.problems.push(Problem {
                line: 0,
                title: origin.title.clone().unwrap_or_default(),
                reason: "It has no web address, so only its starred and labelled posts came along."
                    .into(),
            });
            continue;
        };
        let outline = Outline::Feed {
            url: url.clone(),
            title: origin.title.clone(),
            site_url: None,
        };
        for name in folders {
            folder_named(&mut opml.outlines, name).push(outline.clone());
        }
        opml.outlines.extend(folders.is_empty().then_some(outline));
    }
    for name in folders {
        folder_named(&mut opml.outlines, name);
    }
    opml
}

/// Makes the folders that are missing on the way.
fn folder_named<'a>(top: &'a mut Vec<Outline>, flat_name: &str) -> &'a mut Vec<Outline> {
    let path = flat::folder_path(flat_name).into_iter().take(MAX_DEPTH + 1);
    path.fold(top, |outlines, name| {
        let is_it =
            |it: &Outline| matches!(it, Outline::Folder { name: held, .. } if *held == name);
        let place = outlines.iter().rposition(is_it).unwrap_or(outlines.len());
        if place == outlines.len() {
            let children = Vec::new();
            outlines.push(Outline::Folder { name, children });
        }
        match &mut outlines[place] {
            Outline::Folder { children, .. } => children,
            Outline::Feed { .. } => unreachable!("only folders were looked for"),
        }
    })
}
