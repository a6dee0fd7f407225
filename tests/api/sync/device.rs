//! The state that a sync app keeps, and the steps that its syncs are made of.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{
    ALL, App, READ, STARRED, World,
    app::{Pairs, id_of, list, long_id, numbers},
    feed,
};
use crate::harness::{ids, strings};

/// How an app spells ids, and how it marks a feed read.
#[derive(Clone, Copy, PartialEq)]
pub enum Writes {
    LongIds,
    ShortIds,
    BareHex,
    MarkAll,
    MarkAllByLastSync,
    Fever,
}

#[derive(Debug, PartialEq)]
pub struct Post {
    feed: i64,
    title: String,
    pub read: bool,
    starred: bool,
}

/// What an app keeps.
pub struct Device {
    pub app: App,
    writes: Writes,
    /// The folders of each.
    pub feeds: BTreeMap<i64, Vec<String>>,
    pub posts: BTreeMap<i64, Post>,
    pub last_sync: Option<i64>,
}

impl Device {
    pub fn new(app: &App, writes: Writes) -> Self {
        let (feeds, posts, last_sync) = Default::default();
        Self {
            app: app.clone(),
            writes,
            feeds,
            posts,
            last_sync,
        }
    }

    /// Gets the subscriptions, after the `others`.
    pub async fn lists(&mut self, others: &[&str]) {
        for endpoint in others {
            assert_eq!(self.app.try_get(endpoint, &[]).await.status, 200);
        }
        let subscriptions = self.app.subscriptions().await.into_iter();
        let filed = |it: Value| {
            (
                feed_number(&it["id"]),
                strings(&list(&it, "categories"), "label"),
            )
        };
        self.feeds = subscriptions.map(filed).collect();
    }

    /// Takes the state of its posts from the two lists. Returns the ids in either.
    pub async fn states(&mut self, query: Pairs<'_>) -> Vec<i64> {
        let unread = self
            .app
            .ids(&[query, &[("s", ALL), ("xt", READ)]].concat())
            .await;
        let starred = self.app.ids(&[query, &[("s", STARRED)]].concat()).await;
        self.apply(unread, starred)
    }

    fn apply(&mut self, unread: Vec<i64>, starred: Vec<i64>) -> Vec<i64> {
        for (id, post) in &mut self.posts {
            (post.read, post.starred) = (!unread.contains(id), starred.contains(id));
        }
        [unread, starred].concat()
    }

    pub async fn fetch(&mut self, mut ids: Vec<i64>, batch: usize) {
        ids.retain(|id| !self.posts.contains_key(id));
        for batch in ids.chunks(batch) {
            self.keep(self.app.fetch(&self.spell(batch)).await);
        }
    }

    pub async fn contents(&mut self, stream: &str, query: Pairs<'_>) {
        self.keep(
            self.app
                .pages(&format!("stream/contents/{stream}"), query, "items")
                .await,
        );
    }

    pub fn keep(&mut self, items: Vec<Value>) {
        for item in items {
            let has = |state: &str| list(&item, "categories").contains(&state.into());
            let post = Post {
                feed: feed_number(&item["origin"]["streamId"]),
                title: item["title"].as_str().unwrap().into(),
                read: has(READ),
                starred: has(STARRED),
            };
            self.posts.insert(id_of(&item), post);
        }
    }

    pub async fn fever_lists(&mut self) -> Vec<i64> {
        let groups = self.app.fever_list("groups", "").await;
        let feeds = self.app.fever("feeds").await;
        self.feeds = ids(&list(&feeds, "feeds"))
            .into_iter()
            .map(|id| (id, Vec::new()))
            .collect();
        for (members, title) in list(&feeds, "feeds_groups")
            .iter()
            .zip(strings(&groups, "title"))
        {
            for id in numbers(&members["feed_ids"])
                .into_iter()
                .filter(|_| title != "Unfiled")
            {
                self.feeds.get_mut(&id).unwrap().push(title.clone());
            }
        }
        let unread = self.app.fever_ids("unread_item_ids").await;
        self.apply(unread, self.app.fever_ids("saved_item_ids").await)
    }

    pub async fn fever_items(&mut self, query: &str) -> Vec<i64> {
        let items = self.app.fever_list("items", query).await;
        for (id, item) in ids(&items).into_iter().zip(&items) {
            let post = Post {
                feed: item["feed_id"].as_i64().unwrap(),
                title: item["title"].as_str().unwrap().into(),
                read: item["is_read"] == 1,
                starred: item["is_saved"] == 1,
            };
            self.posts.insert(id, post);
        }
        ids(&items)
    }

    pub async fn set(&self, id: i64, state: &str, on: bool) {
        if self.writes == Writes::Fever {
            let (un, state) = (
                if on { "" } else { "un" },
                if state == READ { "read" } else { "saved" },
            );
            self.app
                .fever(&format!("mark=item&as={un}{state}&id={id}"))
                .await;
        } else {
            let change = [(if on { "a" } else { "r" }, state), ("T", "x")];
            self.app.tag(&self.spell(&[id]), &change).await;
        }
    }

    pub async fn read_feed(&self, id: i64) {
        let (app, stream, last_sync) = (&self.app, feed(id), self.last_sync.unwrap());
        match self.writes {
            Writes::Fever => {
                _ = app
                    .fever(&format!("mark=feed&as=read&id={id}&before={last_sync}"))
                    .await
            }
            Writes::MarkAll => app.write("mark-all-as-read", &[("s", &stream)]).await,
            Writes::MarkAllByLastSync => {
                app.write(
                    "mark-all-as-read",
                    &[("s", &stream), ("ts", &format!("{last_sync}000000"))],
                )
                .await
            }
            _ => {
                let posts = self.posts.iter().filter(|(_, post)| post.feed == id);
                let ids = Vec::from_iter(posts.map(|(&id, _)| id));
                app.tag(&self.spell(&ids), &[("a", READ)]).await
            }
        }
    }

    fn spell(&self, ids: &[i64]) -> Vec<String> {
        let spell = |&id| match self.writes {
            Writes::LongIds => long_id(id),
            Writes::BareHex => format!("{id:016x}"),
            _ => id.to_string(),
        };
        ids.iter().map(spell).collect()
    }

    pub fn highest_id(&self) -> i64 {
        self.posts.keys().copied().max().unwrap_or_default()
    }

    /// An app may lack posts that are read and not starred, but nothing else.
    pub async fn expect_state_of(&self, world: &World) {
        let posts = world.ann.posts("limit=200").await;
        let posts = ids(&posts).into_iter().zip(posts.iter().map(|post| Post {
            feed: post["subscription_id"].as_i64().unwrap(),
            title: post["title"].as_str().unwrap().into(),
            read: post["read"] == true,
            starred: post["starred"] == true,
        }));
        let needed =
            posts.filter(|(id, post)| !post.read || post.starred || self.posts.contains_key(id));
        assert_eq!(self.posts, needed.collect());

        let subscriptions = world.ann.subscriptions().await;
        let folders = subscriptions
            .iter()
            .map(|it| vec!["Tech › Rust".to_owned(); list(it, "folder_ids").len()]);
        assert_eq!(
            self.feeds,
            ids(&subscriptions).into_iter().zip(folders).collect()
        );
    }
}

fn feed_number(id: &Value) -> i64 {
    id.as_str()
        .unwrap()
        .strip_prefix("feed/")
        .unwrap()
        .parse()
        .unwrap()
}
