//! The export file: one JSON record a line. `docs/moving.md` describes it, and released versions
//! must go on being read.

use roarfeed_worker::document::Enclosure;
use serde::{Deserialize, Serialize};

use crate::time::Timestamp;

pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Record {
    Roarfeed { version: u32 },
    Tree(Vec<Node>),
    Label(String),
    Feed(Feed),
    Post(Box<Post>),
    Search(Search),
    Rule(Rule),
    End {},
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a node needs `url`, or `folder` and `children`")]
pub enum Node {
    Folder {
        folder: String,
        children: Vec<Node>,
    },
    Subscription {
        url: String,
        title: Option<String>,
        #[serde(default)]
        full_text: bool,
    },
}

/// Where the posts after it came from.
#[derive(Serialize, Deserialize)]
pub struct Feed {
    pub url: Option<String>,
    pub title: Option<String>,
    pub site_url: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Post {
    pub title: String,
    pub url: Option<String>,
    pub author: Option<String>,
    pub published: Timestamp,
    #[serde(default)]
    pub read: bool,
    #[serde(default)]
    pub starred: bool,
    #[serde(default)]
    pub labels: Vec<String>,
    pub thumbnail: Option<String>,
    #[serde(default)]
    pub enclosures: Vec<Enclosure>,
    pub content: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<SavedText>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedText {
    pub title: String,
    pub content: String,
}

#[derive(Serialize, Deserialize)]
pub struct Search {
    pub name: String,
    pub q: String,
    /// Names, from the top level down.
    #[serde(default)]
    pub folder: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Rule {
    pub q: String,
    pub action: Action,
    pub enabled: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Read,
    Star,
    Label(String),
}
