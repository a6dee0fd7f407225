//! Random polls, marks, undos and subscriptions agree with plain sets, in counts and in every page.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::harness::{Client, Item, Publisher, Server, ids, strings};

const FEEDS: usize = 4;
/// How many of its latest posts a feed's document lists.
const LISTED: usize = 12;

/// A feed, and the post's number within it.
type Post = (usize, usize);

struct World {
    rng: Rng,
    server: Server,
    publisher: Publisher,
    urls: Vec<String>,
    /// All that each feed has published, and which of it the server has seen.
    published: Vec<Vec<Item>>,
    stored: BTreeSet<Post>,
    listed: BTreeSet<Post>,
    users: Vec<User>,
}

struct User {
    client: Client,
    /// Holds the even feeds.
    folder: i64,
    /// By feed: the id, and whether it is followed now.
    subscriptions: BTreeMap<usize, (i64, bool)>,
    read: BTreeSet<Post>,
    starred: BTreeSet<Post>,
    undos: Vec<(Value, BTreeSet<Post>)>,
}

impl User {
    fn follows(&self, feed: usize) -> bool {
        self.subscriptions
            .get(&feed)
            .is_some_and(|&(_, active)| active)
    }

    fn set_read(&mut self, posts: &BTreeSet<Post>, read: bool) -> BTreeSet<Post> {
        let changed = BTreeSet::from_iter(
            posts
                .iter()
                .copied()
                .filter(|post| self.read.contains(post) != read),
        );
        self.read = &self.read ^ &changed;
        for (_, undoable) in &mut self.undos {
            *undoable = &*undoable - &changed;
        }
        changed
    }
}

fn post_of(title: &str) -> Post {
    let (feed, number) = title.split_once('-').unwrap();
    (feed.parse().unwrap(), number.parse().unwrap())
}

impl World {
    fn hour(&self, (feed, number): Post) -> i64 {
        self.published[feed][number].hour
    }

    fn publish(&mut self, feed: usize) {
        for _ in 0..self.rng.usize(..LISTED / 2) {
            // Dates tie, and run against the order of arrival.
            let item = Item::new(
                &format!("{feed}-{}", self.published[feed].len()),
                self.rng.i64(0..40),
            );
            self.published[feed].push(item);
        }
        let items = &self.published[feed];
        self.urls[feed] = self.publisher.publish(
            &feed.to_string(),
            &items[items.len().saturating_sub(LISTED)..],
        );
    }

    fn note_fetch(&mut self, feed: usize) {
        let count = self.published[feed].len();
        self.listed.retain(|post| post.0 != feed);
        self.listed
            .extend((count.saturating_sub(LISTED)..count).map(|number| (feed, number)));
        self.stored.extend(&self.listed);
    }

    async fn poll(&mut self) {
        for feed in 0..FEEDS {
            // A feed that nobody follows stands still, so that rejoining it finds nothing new.
            if self.users.iter().any(|user| user.follows(feed)) {
                self.publish(feed);
                self.note_fetch(feed);
            }
        }
        self.server.refresh().await;
    }

    async fn toggle_subscription(&mut self, who: usize) {
        let feed = self.rng.usize(..FEEDS);
        self.note_fetch(feed);
        let user = &mut self.users[who];
        if user.follows(feed) {
            let (id, _) = user.subscriptions[&feed];
            user.client.delete(&format!("/subscriptions/{id}")).await;
            user.subscriptions.insert(feed, (id, false));
            user.undos.push((Value::Null, BTreeSet::new()));
            return;
        }
        let folders = Vec::from_iter(feed.is_multiple_of(2).then_some(user.folder));
        let id = user.client.subscribe(&self.urls[feed], &folders).await;
        if user.subscriptions.insert(feed, (id, true)).is_none() {
            user.read.extend(
                (&self.stored - &self.listed)
                    .into_iter()
                    .filter(|post| post.0 == feed),
            );
        }
    }

    /// Every kind of selection that the user can make, with the posts that it should hold.
    fn selections(&self, who: usize) -> Vec<(Value, BTreeSet<Post>)> {
        let user = &self.users[who];
        let such = |test: &dyn Fn(usize) -> bool| {
            BTreeSet::from_iter(
                self.stored
                    .iter()
                    .copied()
                    .filter(|post| user.follows(post.0) && test(post.0)),
            )
        };
        let mut selections = vec![
            (json!({}), such(&|_| true)),
            (
                json!({ "folder": user.folder }),
                such(&|feed| feed.is_multiple_of(2)),
            ),
            (json!({ "starred": true }), user.starred.clone()),
        ];
        for (&feed, (id, _)) in user.subscriptions.iter().filter(|(_, (_, active))| *active) {
            selections.push((json!({ "subscription": id }), such(&|other| other == feed)));
        }
        selections
    }

    async fn set_state(&mut self, who: usize) {
        let user = &mut self.users[who];
        let count = self.rng.usize(1..15);
        let chosen = self
            .rng
            .choose_multiple(user.client.posts("limit=200").await, count);
        let posts =
            BTreeSet::from_iter(strings(&chosen, "title").iter().map(|title| post_of(title)));
        let (state, value) = (["read", "starred"][self.rng.usize(..2)], self.rng.bool());
        user.client.set(&ids(&chosen), state, value).await;
        match (state, value) {
            ("read", _) => drop(user.set_read(&posts, value)),
            (_, true) => user.starred.extend(posts),
            (_, false) => user.starred = &user.starred - &posts,
        }
    }

    async fn mark_read(&mut self, who: usize) {
        let selections = self.selections(who);
        let (mut body, mut posts) = self.rng.choice(selections).unwrap();
        if self.rng.bool() {
            let hour = self.rng.i64(0..40);
            body["older_than"] = Item::time(hour).into();
            posts.retain(|&post| self.hour(post) < hour);
        }
        if self.rng.bool() {
            body["up_to"] = self.users[who].client.get("/posts?limit=1").await["up_to"].clone();
            self.poll().await;
        }
        let user = &mut self.users[who];
        let reply = user.client.post("/posts/mark-read", body).await;
        let changed = user.set_read(&posts, true);
        assert_eq!(reply["marked"], changed.len());
        user.undos.push((reply, changed));
    }

    async fn undo(&mut self, who: usize) {
        let user = &mut self.users[who];
        user.undos.drain(..user.undos.len().saturating_sub(20));
        if let Some(index) = self
            .rng
            .choice(0..user.undos.len())
            .filter(|&index| !user.undos[index].0.is_null())
        {
            let (reply, posts) = user.undos.remove(index);
            user.client.undo(&reply).await;
            user.set_read(&posts, false);
        }
    }

    async fn check(&mut self, who: usize) {
        let (user, selections) = (&self.users[who], self.selections(who));
        let counts = user.client.get("/counts").await;
        for (selection, posts) in &selections {
            let count = match selection.as_object().unwrap().iter().next() {
                None => &counts["total"],
                Some((kind, _)) if kind == "starred" => continue,
                Some((kind, id)) => &counts[format!("{kind}s")][id.to_string()],
            };
            assert_eq!(*count, (posts - &user.read).len(), "{selection}");
        }

        let (selection, posts) = self.rng.choice(selections).unwrap();
        let (status, posts) = self
            .rng
            .choice([
                ("all", posts.clone()),
                ("unread", &posts - &user.read),
                ("read", &posts & &user.read),
            ])
            .unwrap();
        let order = self.rng.choice(["newest", "oldest", "random"]).unwrap();
        let filter = String::from_iter(
            selection
                .as_object()
                .unwrap()
                .iter()
                .map(|(name, value)| format!("&{name}={value}")),
        );
        let query = format!(
            "status={status}&order={order}&limit={}{filter}",
            self.rng.usize(1..25)
        );
        let shown = user.client.posts(&query).await;
        let mut got = Vec::from_iter(strings(&shown, "title").iter().map(|title| post_of(title)));
        for (post, shown) in got.iter().zip(&shown) {
            assert_eq!(shown["read"], user.read.contains(post), "{query}");
            assert_eq!(shown["starred"], user.starred.contains(post), "{query}");
        }
        let hours = got.iter().map(|&post| self.hour(post));
        assert!(order != "oldest" || hours.clone().is_sorted(), "{query}");
        assert!(order != "newest" || hours.rev().is_sorted(), "{query}");
        got.sort();
        assert_eq!(got, Vec::from_iter(posts), "{query}");
    }
}

async fn run(seed: u64) {
    let mut world = World {
        rng: Rng::with_seed(seed),
        server: Server::start().await,
        publisher: Publisher::start().await,
        urls: vec![String::new(); FEEDS],
        published: vec![Vec::new(); FEEDS],
        stored: BTreeSet::new(),
        listed: BTreeSet::new(),
        users: Vec::new(),
    };
    (0..FEEDS).for_each(|feed| world.publish(feed));
    for name in ["ann", "bob"] {
        let client = world.server.user(name).await;
        let folder = client.folder("Even", None).await;
        let (subscriptions, read, starred, undos) = Default::default();
        world.users.push(User {
            client,
            folder,
            subscriptions,
            read,
            starred,
            undos,
        });
    }
    for _ in 0..120 {
        let who = world.rng.usize(..2);
        match world.rng.u8(..12) {
            0 => world.poll().await,
            1..4 => world.toggle_subscription(who).await,
            4..8 => world.set_state(who).await,
            8..10 => world.mark_read(who).await,
            _ => world.undo(who).await,
        }
        world.check(0).await;
        world.check(1).await;
    }
}

#[tokio::test]
async fn random_reading_agrees_with_plain_sets() {
    for seed in 0..4 {
        println!("seed {seed}");
        run(seed).await;
    }
}
