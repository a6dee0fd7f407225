//! What one user asks for, and what the replies must say.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use parking_lot::Mutex;
use roarfeed::time::{DAY, Timestamp};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::client::{Client, Request, bearer, google_login};
use crate::documents::SHORT_BODY_BYTES;

const PAGE: usize = 20;
const POSTS_BY_ID: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Counts,
    Page,
    Mark,
    UnreadIds,
    PostsById,
}

impl Kind {
    /// With its name, and how many of 100 requests are of it.
    pub const MIX: [(Self, &str, usize); 5] = [
        (Self::Counts, "counts", 30),
        (Self::Page, "a page", 25),
        (Self::Mark, "a mark", 25),
        (Self::UnreadIds, "unread ids", 10),
        (Self::PostsById, "posts by id", 10),
    ];
}

pub struct Visitor {
    token: String,
    folders: Vec<i64>,
    /// Posts that pages gave and that are not marked yet, the next to be read last.
    unread: Mutex<Vec<i64>>,
    marked: Mutex<Vec<i64>>,
}

impl Visitor {
    /// Learns the user's folders and a first page.
    pub fn arrive(client: &mut Client, token: String) -> Result<Self> {
        client.set_credential(bearer(&token));
        let visitor = Self {
            token,
            folders: ids_in(&client.send(&Request::get("/api/v1/folders"))?.body)?,
            unread: Mutex::default(),
            marked: Mutex::default(),
        };
        visitor.page(client, None, false)?;
        Ok(visitor)
    }

    /// Gives the kind that was sent: with no post at hand to name, it is a page. Only with `check`
    /// is the reply parsed.
    pub fn ask(&self, client: &mut Client, kind: Kind, check: bool, rng: &mut Rng) -> Result<Kind> {
        client.set_credential(match kind {
            Kind::UnreadIds | Kind::PostsById => google_login(&self.token),
            _ => bearer(&self.token),
        });
        let mut unread = self.unread.lock();
        let named = match kind {
            Kind::Mark => Vec::from_iter(unread.pop()),
            Kind::PostsById => unread.iter().take(POSTS_BY_ID).copied().collect(),
            _ => Vec::new(),
        };
        drop(unread);
        match kind {
            Kind::Counts => counts(client, check)?,
            Kind::UnreadIds => unread_ids(client, check)?,
            Kind::Page => {
                let folder = rng.choice(&self.folders).filter(|_| rng.bool());
                self.page(client, folder.copied(), check)?
            }
            _ if named.is_empty() => {
                client.set_credential(bearer(&self.token));
                return self.page(client, None, check).map(|()| Kind::Page);
            }
            Kind::Mark => {
                let body = json!({ "ids": named, "read": true });
                client.send(&Request::json("POST", "/api/v1/posts/state", body))?;
                self.marked.lock().extend(named);
            }
            Kind::PostsById => posts_by_id(client, named, check)?,
        }
        Ok(kind)
    }

    /// The last post that the server said it had marked must be read.
    pub fn check_marks(&self, client: &mut Client) -> Result<()> {
        if let Some(id) = self.marked.lock().last() {
            client.set_credential(bearer(&self.token));
            let post: Value = client.fetch(&Request::get(format!("/api/v1/posts/{id}")))?;
            ensure!(post["read"] == true, "the mark of post {id} was lost");
        }
        Ok(())
    }

    fn page(&self, client: &mut Client, folder: Option<i64>, check: bool) -> Result<()> {
        let within = folder.map(|id| format!("&folder={id}")).unwrap_or_default();
        let path = format!("/api/v1/posts?status=unread&content=true&limit={PAGE}{within}");
        let reply = client.send(&Request::get(path))?.body;
        let ids = ids_in(&reply)?;
        if check {
            check_page(&reply, &ids)?;
        }
        if !ids.is_empty() {
            *self.unread.lock() = ids.into_iter().rev().collect();
        }
        Ok(())
    }
}

fn counts(client: &mut Client, check: bool) -> Result<()> {
    #[derive(Deserialize)]
    struct Counts {
        total: usize,
        folders: HashMap<i64, usize>,
        subscriptions: HashMap<i64, usize>,
    }
    let reply = client.send(&Request::get("/api/v1/counts"))?;
    if check {
        let counts: Counts = serde_json::from_slice(&reply.body)?;
        let sums = [counts.folders, counts.subscriptions].map(|it| it.values().sum::<usize>());
        ensure!(sums == [counts.total; 2], "counts do not add up");
    }
    Ok(())
}

fn check_page(reply: &[u8], ids: &[i64]) -> Result<()> {
    #[derive(Deserialize)]
    struct Page {
        posts: Vec<Post>,
        next: Option<String>,
    }
    #[derive(Deserialize)]
    struct Post {
        id: i64,
        published: Timestamp,
        read: bool,
        content: String,
    }
    let Page { posts, next } = serde_json::from_slice(reply)?;
    let is_sound = |post: &Post| !post.read && post.content.len() >= SHORT_BODY_BYTES;
    ensure!(posts.iter().all(is_sound), "a post is read or has no body");
    ensure!(posts.iter().map(|post| &post.id).eq(ids), "misread ids");
    ensure!(posts.len() == PAGE || next.is_none(), "a page is short");
    let is_ordered = posts.iter().rev().is_sorted_by_key(|post| post.published);
    ensure!(is_ordered, "a page is out of order");
    Ok(())
}

fn unread_ids(client: &mut Client, check: bool) -> Result<()> {
    let state = "user/-/state/com.google";
    let since = Timestamp::now().plus(-DAY).0;
    let reply = client.send(&Request::get(format!(
        "/reader/api/0/stream/items/ids?output=json&s={state}/reading-list&xt={state}/read&ot={since}"
    )))?;
    if check {
        let ids = listed_ids(&reply.body, "itemRefs", 10)?;
        ensure!(ids.is_sorted_by(|a, b| a > b), "ids are out of order");
    }
    Ok(())
}

fn posts_by_id(client: &mut Client, mut ids: Vec<i64>, check: bool) -> Result<()> {
    let form = Vec::from_iter(ids.iter().map(|id| format!("i={id}"))).join("&");
    let path = "/reader/api/0/stream/items/contents?output=json";
    let reply = client.send(&Request::form(path, form))?;
    if check {
        let mut given = listed_ids(&reply.body, "items", 16)?;
        given.sort_unstable();
        ids.sort_unstable();
        ensure!(given == ids, "asked for posts {ids:?} and got {given:?}");
    }
    Ok(())
}

/// The ids in a list of Google Reader's, short or long.
fn listed_ids(reply: &[u8], list: &str, radix: u32) -> Result<Vec<i64>> {
    let reply: Value = serde_json::from_slice(reply)?;
    let id = |item: &Value| {
        let digits = item["id"].as_str()?.rsplit('/').next()?;
        i64::from_str_radix(digits, radix).ok()
    };
    let ids = || {
        reply[list]
            .as_array()?
            .iter()
            .map(id)
            .collect::<Option<_>>()
    };
    ids().with_context(|| format!("malformed `{list}`"))
}

/// Without parsing the JSON, which would take the processors from the server.
fn ids_in(reply: &[u8]) -> Result<Vec<i64>> {
    let id = |rest: &str| Ok(rest.split([',', '}']).next().unwrap_or(rest).parse()?);
    str::from_utf8(reply)?
        .split("\"id\":")
        .skip(1)
        .map(id)
        .collect()
}
