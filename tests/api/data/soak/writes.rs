//! Each kind of write is sent one at a time, so only the last is in doubt: it must have happened
//! whole or not at all.

use std::collections::BTreeMap;

use fastrand::Rng;
use reqwest::{Method, RequestBuilder};
use serde_json::json;
use tokio::sync::Barrier;

use crate::{
    data::numbered,
    harness::{Client, Publisher, ids, strings},
};

/// Some state that a client can read, and change at random.
pub trait Model: Clone + PartialEq + std::fmt::Debug {
    async fn read(client: &Client) -> Self;
    /// Changes the model, and returns the request that does the same to the server.
    fn change(
        &mut self,
        client: &Client,
        publisher: &Publisher,
        random: &mut Rng,
    ) -> RequestBuilder;
}

pub struct Written<M> {
    acknowledged: M,
    in_doubt: M,
    pub count: usize,
}

/// Writes until the server is gone, which is no sooner than after the first.
pub async fn write<M: Model>(
    mut acknowledged: M,
    client: &Client,
    publisher: &Publisher,
    mut random: Rng,
    under_way: &Barrier,
) -> Written<M> {
    let mut count = 0;
    loop {
        let mut in_doubt = acknowledged.clone();
        let Ok(reply) = in_doubt.change(client, publisher, &mut random).send().await else {
            assert!(count > 0, "the server stopped by itself");
            return Written {
                acknowledged,
                in_doubt,
                count,
            };
        };
        assert!(reply.status().is_success(), "{:?}", reply.text().await);
        (acknowledged, count) = (in_doubt, count + 1);
        if count == 1 {
            under_way.wait().await;
        }
    }
}

impl<M: Model> Written<M> {
    pub async fn verify(self, client: &Client) -> M {
        let stored = M::read(client).await;
        if stored != self.in_doubt {
            assert_eq!(stored, self.acknowledged);
        }
        stored
    }
}

/// By post, whether it is read and whether it is starred.
#[derive(Clone, Debug, PartialEq)]
pub struct Marks(BTreeMap<i64, (bool, bool)>);

impl Model for Marks {
    async fn read(client: &Client) -> Self {
        let posts = client.posts("").await;
        let states = posts
            .iter()
            .map(|it| (it["read"] == true, it["starred"] == true));
        Self(ids(&posts).into_iter().zip(states).collect())
    }

    fn change(&mut self, client: &Client, _: &Publisher, random: &mut Rng) -> RequestBuilder {
        if random.u8(..10) == 0 {
            self.0.values_mut().for_each(|(read, _)| *read = true);
            return client
                .request(Method::POST, "/posts/mark-read")
                .json(&json!({}));
        }
        let ids = random.choose_multiple(self.0.keys().copied(), 3);
        let (read, starred) = (random.bool(), random.bool());
        self.0.extend(ids.iter().map(|&id| (id, (read, starred))));
        let body = json!({ "ids": ids, "read": read, "starred": starred });
        client.request(Method::POST, "/posts/state").json(&body)
    }
}

/// Each folder's parent and id, sorted by parent and else in display order.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree(Vec<(Option<i64>, i64)>);

impl Tree {
    fn is_within(&self, folder: Option<i64>, top: i64) -> bool {
        let found = self.0.iter().find(|(_, id)| Some(*id) == folder);
        found.is_some_and(|&(parent, id)| id == top || self.is_within(parent, top))
    }
}

impl Model for Tree {
    async fn read(client: &Client) -> Self {
        let reply = client.get("/folders").await;
        let folders = reply["folders"].as_array().unwrap();
        let parents = folders.iter().map(|it| it["parent_id"].as_i64());
        let mut tree = Vec::from_iter(parents.zip(ids(folders)));
        tree.sort_by_key(|(parent, _)| *parent);
        Self(tree)
    }

    fn change(&mut self, client: &Client, _: &Publisher, random: &mut Rng) -> RequestBuilder {
        let (at, id, parent) = loop {
            let at = random.usize(..self.0.len());
            let (old, id) = self.0[at];
            let new = self.0.get(random.usize(..self.0.len() + 2)).map(|it| it.1);
            if new != old && !self.is_within(new, id) {
                break (at, id, new);
            }
        };
        self.0.remove(at);
        self.0.push((parent, id));
        self.0.sort_by_key(|(parent, _)| *parent);
        let request = client.request(Method::PATCH, &format!("/folders/{id}"));
        request.json(&json!({ "parent_id": parent }))
    }
}

pub const POSTS_PER_IMPORTED_FEED: i64 = 2;

/// The sorted addresses of the feeds that OPML files brought.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Imports {
    pub feeds: Vec<String>,
}

impl Model for Imports {
    async fn read(client: &Client) -> Self {
        let mut feeds = strings(&client.subscriptions().await, "url");
        feeds.sort();
        Self { feeds }
    }

    fn change(
        &mut self,
        client: &Client,
        publisher: &Publisher,
        random: &mut Rng,
    ) -> RequestBuilder {
        let url = publisher.publish(
            "imported",
            &numbered("imported", 0..POSTS_PER_IMPORTED_FEED),
        );
        let new = [(); 2].map(|()| format!("{url}?{}", random.u64(..)));
        let outlines =
            String::from_iter(new.iter().map(|url| format!("<outline xmlUrl='{url}'/>")));
        self.feeds.extend(new);
        self.feeds.sort();
        let file =
            format!("<opml><body><outline text='Imported'>{outlines}</outline></body></opml>");
        client.request(Method::POST, "/opml").body(file)
    }
}
