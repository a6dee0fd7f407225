//! After any joins, leaves, moves and subscriptions, each user sees what a plain model allows.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Client, Item, Publisher, Server, strings};

const NAMES: [&str; 4] = ["ann", "bob", "cat", "dan"];
const FEEDS: usize = 5;

#[derive(Default)]
struct Group {
    id: Value,
    folder: i64,
    owner: usize,
    /// Whether each member may edit.
    members: BTreeMap<usize, bool>,
    feeds: BTreeSet<usize>,
}

struct World {
    rng: Rng,
    clients: Vec<Client>,
    urls: Vec<String>,
    /// By user and feed: the direct grants, and whether the feed is at the user's top level.
    direct: BTreeMap<(usize, usize), bool>,
    groups: Vec<Group>,
}

impl World {
    fn groups_with(&self, user: usize, feed: usize) -> Vec<usize> {
        let has = |group: &Group| group.members.contains_key(&user) && group.feeds.contains(&feed);
        (0..self.groups.len())
            .filter(|&index| has(&self.groups[index]))
            .collect()
    }

    fn sees(&self, user: usize, feed: usize) -> bool {
        self.direct.contains_key(&(user, feed)) || !self.groups_with(user, feed).is_empty()
    }

    /// The path of a subscription that the model says the user has.
    async fn subscription(&self, user: usize, feed: usize) -> String {
        let subscriptions = self.clients[user].subscriptions().await;
        let found = subscriptions
            .iter()
            .find(|each| each["title"].as_str() == Some(&feed.to_string()));
        format!("/subscriptions/{}", found.unwrap()["id"])
    }

    async fn found(&mut self, owner: usize) {
        let client = &self.clients[owner];
        let folder = client.folder(&self.rng.u32(..).to_string(), None).await;
        let group = client
            .post(
                "/groups",
                json!({ "name": "Group", "folder_id": folder, "visibility": "listed" }),
            )
            .await;
        self.groups.push(Group {
            id: group["id"].clone(),
            folder,
            owner,
            members: [(owner, true)].into(),
            ..Group::default()
        });
    }

    async fn change_membership(&mut self, user: usize, index: usize) {
        let (client, group) = (&self.clients[user], &mut self.groups[index]);
        let path = format!("/groups/{}", group.id);
        let member = format!("{path}/members/{}", NAMES[user]);
        if user == group.owner {
            if self.rng.u8(..4) == 0 {
                client.delete(&path).await;
                let group = self.groups.remove(index);
                client.delete(&format!("/folders/{}", group.folder)).await;
                for feed in group.feeds {
                    self.direct
                        .entry((user, feed))
                        .and_modify(|at_top| *at_top = true);
                }
            }
        } else if group.members.remove(&user).is_some() {
            client.delete(&member).await;
        } else {
            let editor = self.rng.bool();
            if editor {
                self.clients[group.owner]
                    .send(Method::PUT, &member, json!({ "role": "editor" }))
                    .await
                    .ok();
            }
            client.post(&format!("{path}/join"), Value::Null).await;
            group.members.insert(user, editor);
        }
    }

    async fn subscribe(&mut self, user: usize, feed: usize) {
        self.clients[user].subscribe(&self.urls[feed], &[]).await;
        self.direct.entry((user, feed)).or_insert(true);
    }

    async fn move_into(&mut self, user: usize, feed: usize, index: usize) {
        let (is_direct, sources) = (
            self.direct.contains_key(&(user, feed)),
            self.groups_with(user, feed),
        );
        let edits = |index: &usize| self.groups[*index].members.get(&user) == Some(&true);
        let is_there = sources.contains(&index);
        let leaves = Vec::from_iter(sources.iter().copied().filter(|&other| other != index));
        let allowed = match is_direct {
            true => is_there || edits(&index),
            false => is_there && leaves.iter().all(edits),
        };
        let body = json!({ "folder_ids": [self.groups[index].folder] });
        let reply = self.clients[user]
            .send(Method::PATCH, &self.subscription(user, feed).await, body)
            .await;
        assert_eq!(reply.status == 200, allowed, "{}", reply.text);
        if allowed {
            for other in Vec::from_iter(leaves.into_iter().filter(edits)) {
                self.groups[other].feeds.remove(&feed);
            }
            self.groups[index].feeds.insert(feed);
            self.direct
                .entry((user, feed))
                .and_modify(|at_top| *at_top &= is_there);
        }
    }

    async fn unsubscribe(&mut self, user: usize, feed: usize) {
        let reply = self.clients[user]
            .send(
                Method::DELETE,
                &self.subscription(user, feed).await,
                Value::Null,
            )
            .await;
        let direct = self.direct.remove(&(user, feed));
        let mut changed = direct.is_some();
        for group in self
            .groups
            .iter_mut()
            .filter(|group| group.members.get(&user) == Some(&true))
        {
            changed |= direct != Some(true) && group.feeds.remove(&feed);
        }
        assert_eq!(reply.status, if changed { 200 } else { 403 });
    }

    async fn step(&mut self) {
        let (user, feed) = (self.rng.usize(..NAMES.len()), self.rng.usize(..FEEDS));
        match (self.rng.choice(0..self.groups.len()), self.rng.u8(..10)) {
            (_, 0..3) if self.groups.len() < 2 => self.found(user).await,
            (Some(group), 0..3) => self.change_membership(user, group).await,
            (Some(group), 3..7) if self.sees(user, feed) => self.move_into(user, feed, group).await,
            (_, 7..9) if self.sees(user, feed) => self.unsubscribe(user, feed).await,
            _ => self.subscribe(user, feed).await,
        }
        for (user, feed) in Vec::from_iter(self.direct.keys().copied()) {
            if self.groups_with(user, feed).is_empty() {
                self.direct.insert((user, feed), true);
            }
        }
    }

    async fn check(&self, user: usize) {
        let client = &self.clients[user];
        let sorted = |mut titles: Vec<String>| {
            titles.sort();
            titles
        };
        let titles = |feeds: &dyn Fn(usize) -> bool| {
            Vec::from_iter(
                (0..FEEDS)
                    .filter(|&feed| feeds(feed))
                    .map(|feed| feed.to_string()),
            )
        };
        let visible = titles(&|feed| self.sees(user, feed));
        assert_eq!(sorted(client.titles("").await), visible);
        assert_eq!(client.unread().await, visible.len() as u64);

        let mut with_address = client.subscriptions().await;
        with_address.retain(|each| each["url"].is_string());
        assert_eq!(
            sorted(strings(&with_address, "title")),
            titles(&|feed| self.direct.contains_key(&(user, feed)))
        );
        for group in self
            .groups
            .iter()
            .filter(|group| group.members.contains_key(&user))
        {
            let shown = client.titles(&format!("folder={}", group.folder)).await;
            assert_eq!(sorted(shown), titles(&|feed| group.feeds.contains(&feed)));
        }
    }
}

#[tokio::test]
async fn random_sharing_agrees_with_a_plain_model() {
    for seed in 0..3 {
        println!("seed {seed}");
        let (server, publisher) = (Server::start().await, Publisher::start().await);
        let urls = (0..FEEDS)
            .map(|feed| publisher.publish(&feed.to_string(), &Item::each(&[&feed.to_string()])));
        let mut world = World {
            rng: Rng::with_seed(seed),
            clients: Vec::new(),
            urls: urls.collect(),
            direct: BTreeMap::new(),
            groups: Vec::new(),
        };
        for name in NAMES {
            world.clients.push(server.user(name).await);
        }
        for _ in 0..150 {
            world.step().await;
            for user in 0..NAMES.len() {
                world.check(user).await;
            }
        }
    }
}
