//! The servers that are measured, each translating the same work into its own API.

mod miniflux;
mod postgres;
mod roarfeed;

use std::collections::HashMap;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use crate::client::{Client, Request};
use crate::corpus::{Corpus, Post, post_at};

pub use miniflux::Miniflux;
pub use roarfeed::{DATABASE, Roarfeed};

/// What concerns one user's data concerns the first user's, unless a client is given.
pub trait Server {
    fn add_user(&mut self, name: &str) -> Result<Client>;
    /// Lets sync apps in, and gives the password that they log in with.
    fn app_password(&self) -> Result<String>;
    /// Subscribes and starts the first fetches.
    fn import(&self, client: &mut Client, opml: &str) -> Result<()>;
    /// Returns once every stored post is in the search index.
    fn wait_for_index(&self) -> Result<()>;
    /// Does whatever upkeep a careful operator would do before timing reads.
    fn settle(&self) -> Result<()>;
    /// Learns the server's names for the corpus's posts and folders.
    fn survey(&self, client: &mut Client, corpus: &Corpus) -> Result<Names>;

    fn health(&self) -> Request;
    fn counts(&self) -> Request;
    /// The unread posts of each feed, from a reply to `counts`.
    fn read_counts(&self, reply: &[u8]) -> Result<Vec<usize>>;
    /// `None` if the server has no such page.
    fn page(&self, names: &Names, page: &Page) -> Option<Request>;
    /// A page of the posts that match. `query` has only letters, spaces and quotes.
    fn search(&self, query: &str, limit: usize) -> Request;
    /// Whether it has Roarfeed's query language, saved searches and rules.
    fn has_queries(&self) -> bool;
    fn set_read(&self, ids: &[i64], read: bool) -> Request;
    fn mark_all_read(&self) -> Request;
    /// A command that polls every feed once, then exits.
    fn refresh(&self) -> Result<Command>;

    fn cpu_time(&self) -> Result<Duration>;
    fn memory(&self) -> Result<u64>;
    /// The bytes of all the database's pages, without its log.
    fn database_size(&self) -> Result<u64>;
}

#[derive(Default)]
pub struct Names {
    pub posts: HashMap<Post, i64>,
    /// By folder name.
    folders: HashMap<String, i64>,
    /// Where the full page of everything that ends with this post continues.
    cursors: HashMap<Post, String>,
}

/// Unread posts with their bodies.
#[derive(Clone, Copy)]
pub struct Page {
    pub limit: usize,
    pub order: Order,
    pub folder: Option<usize>,
    /// The last post of the page before.
    pub after: Option<Post>,
}

#[derive(Clone, Copy)]
pub enum Order {
    Newest,
    Oldest,
    Random { seed: usize },
}

impl Page {
    pub const EVERYTHING: Self = Self {
        limit: 50,
        order: Order::Newest,
        folder: None,
        after: None,
    };
}

/// A page, as either server sends it.
#[derive(Deserialize)]
pub struct Listing {
    #[serde(alias = "entries")]
    pub posts: Vec<Listed>,
    next: Option<String>,
}

#[derive(Deserialize)]
pub struct Listed {
    id: i64,
    url: String,
    #[serde(default)]
    pub content: String,
}

impl Listed {
    pub fn post(&self) -> Result<Post> {
        post_at(&self.url)
    }
}

#[derive(Deserialize)]
struct Folder {
    id: i64,
    #[serde(alias = "title")]
    name: String,
}

fn ids_by_name(folders: Vec<Folder>) -> HashMap<String, i64> {
    let pair = |folder: Folder| (folder.name, folder.id);
    folders.into_iter().map(pair).collect()
}
