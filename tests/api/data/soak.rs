//! `kill -9` at random moments. `ROARFEED_SOAK_ROUNDS` sets how often, and `ROARFEED_SOAK_SEED`
//! which writes and delays are drawn.
//!
//! Each kind of write is sent one at a time, so only the last is in doubt: it must have happened
//! whole or not at all.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use fastrand::Rng;
use reqwest::{Method, RequestBuilder};
use tokio::{sync::Barrier, time::sleep};

use super::*;
use crate::harness::{Publisher, Server, ids, strings};

/// Then the database is replaced, so that a round's time does not grow.
const ROUNDS_PER_DATABASE: u64 = 10;
const LATEST_KILL_MS: u64 = 150;
const SERVE: &[&str] = &["serve"];

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn killed_processes_lose_and_double_nothing() {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (rounds, seed) = (
        setting("ROARFEED_SOAK_ROUNDS", 4),
        setting("ROARFEED_SOAK_SEED", 1),
    );
    let (mut random, mut tally) = (Rng::with_seed(seed), Tally::default());
    for first in (0..rounds).step_by(ROUNDS_PER_DATABASE as usize) {
        let mut world = World::new().await;
        for round in first..rounds.min(first + ROUNDS_PER_DATABASE) {
            println!("seed {seed}, round {round}");
            world = world.crash_and_verify(&mut random, &mut tally).await;
        }
    }
    println!("{tally:?}");
}

#[derive(Debug, Default)]
struct Tally {
    acknowledged_writes: usize,
    kills_before_all_posts_were_stored: usize,
}

/// Ann marks posts and moves folders, Bob imports, and Cat follows the feeds that grow.
struct World {
    server: Server,
    publisher: Publisher,
    users: [Client; 3],
    marks: Marks,
    tree: Tree,
    imports: Imports,
    /// By feed, how many posts it has published.
    published: [i64; 3],
}

impl World {
    async fn new() -> Self {
        let (server, publisher) = (Instance::new().serve(SERVE).await, Publisher::start().await);
        let users = [
            server.user("ann").await,
            server.user("bob").await,
            server.user("cat").await,
        ];
        let [ann, _, cat] = &users;
        ann.subscribe(&publisher.publish("still", &numbered("still", 0..30)), &[])
            .await;
        for n in 0..8 {
            ann.folder(&n.to_string(), None).await;
        }
        for name in ["0", "1", "2"] {
            cat.subscribe(&publisher.publish(name, &numbered(name, 0..1)), &[])
                .await;
        }
        Self {
            marks: Marks::read(ann).await,
            tree: Tree::read(ann).await,
            imports: Imports::default(),
            published: [1; 3],
            server,
            publisher,
            users,
        }
    }

    async fn crash_and_verify(mut self, random: &mut Rng, tally: &mut Tally) -> Self {
        for (feed, count) in self.published.iter_mut().enumerate() {
            // Now and then more than one transaction takes.
            let new = if random.u8(..15) == 0 {
                300
            } else {
                random.i64(1..20)
            };
            let items = numbered(&feed.to_string(), (*count - 5).max(0)..*count + new);
            self.publisher.publish(&feed.to_string(), &items);
            *count += new;
        }
        let [ann, bob, _] = &self.users;
        let (under_way, publisher) = (Barrier::new(4), &self.publisher);
        let delays = [(); 2].map(|()| Duration::from_millis(random.u64(..LATEST_KILL_MS)));
        let (marks, tree, imports, ()) = tokio::join!(
            write(self.marks, ann, publisher, random.fork(), &under_way),
            write(self.tree, ann, publisher, random.fork(), &under_way),
            write(self.imports, bob, publisher, random.fork(), &under_way),
            async {
                under_way.wait().await;
                let mut poller = self.server.spawn(&["refresh"]);
                let kill_poller = async {
                    sleep(delays[0]).await;
                    poller.kill().await;
                };
                let kill_server = async {
                    sleep(delays[1]).await;
                    self.server.process.kill().await;
                };
                tokio::join!(kill_poller, kill_server);
            }
        );
        tally.acknowledged_writes += marks.count + tree.count + imports.count;

        let server = self.server.restart_as(SERVE).await;
        let users = self.users.map(|user| server.as_holder_of(&user));
        let [ann, bob, cat] = &users;
        assert_sound(&server).await;
        let (marks, tree) = (marks.verify(ann).await, tree.verify(ann).await);
        let imports = imports.verify(bob).await;

        let feeds = self.published.iter().enumerate();
        let titles =
            feeds.flat_map(|(feed, &count)| (0..count).map(move |n| format!("{feed} {n}")));
        let titles = Vec::from_iter(BTreeSet::from_iter(titles));
        tally.kills_before_all_posts_were_stored +=
            usize::from(cat.unread().await < titles.len() as u64);
        server.refresh().await;
        let mut stored = cat.titles("status=unread&limit=200").await;
        stored.sort();
        assert_eq!(stored, titles);
        // So that the feeds to poll do not pile up.
        let imported = json!({ "ids": ids(&bob.subscriptions().await) });
        assert_eq!(
            bob.unread().await,
            imports.feeds.len() as u64 * POSTS_PER_IMPORTED_FEED as u64
        );
        bob.post("/subscriptions/unsubscribe", imported).await;
        Self {
            server,
            users,
            marks,
            tree,
            imports: Imports::default(),
            ..self
        }
    }
}

/// Some state that a client can read, and change at random.
trait Model: Clone + PartialEq + std::fmt::Debug {
    async fn read(client: &Client) -> Self;
    /// Changes the model, and returns the request that does the same to the server.
    fn change(
        &mut self,
        client: &Client,
        publisher: &Publisher,
        random: &mut Rng,
    ) -> RequestBuilder;
}

struct Written<M> {
    acknowledged: M,
    in_doubt: M,
    count: usize,
}

/// Writes until the server is gone, which is no sooner than after the first.
async fn write<M: Model>(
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
    async fn verify(self, client: &Client) -> M {
        let stored = M::read(client).await;
        if stored != self.in_doubt {
            assert_eq!(stored, self.acknowledged);
        }
        stored
    }
}

/// By post, whether it is read and whether it is starred.
#[derive(Clone, Debug, PartialEq)]
struct Marks(BTreeMap<i64, (bool, bool)>);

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
struct Tree(Vec<(Option<i64>, i64)>);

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

const POSTS_PER_IMPORTED_FEED: i64 = 2;

/// The sorted addresses of the feeds that OPML files brought.
#[derive(Clone, Debug, Default, PartialEq)]
struct Imports {
    feeds: Vec<String>,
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
