//! `kill -9` at random moments. `ROARFEED_SOAK_ROUNDS` sets how often, and `ROARFEED_SOAK_SEED`
//! which writes and delays are drawn.

mod history;
mod writes;

use std::{collections::BTreeSet, time::Duration};

use fastrand::Rng;
use tokio::{sync::Barrier, time::sleep};

use self::{history::History, writes::*};
use super::*;
use crate::harness::{Publisher, Server, ids};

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
    let history = History::new().await;
    for first in (0..rounds).step_by(ROUNDS_PER_DATABASE as usize) {
        let mut world = World::new().await;
        for round in first..rounds.min(first + ROUNDS_PER_DATABASE) {
            println!("seed {seed}, round {round}");
            world = world
                .crash_and_verify(&history, &mut random, &mut tally)
                .await;
        }
    }
    println!("{tally:?}");
}

#[derive(Debug, Default)]
struct Tally {
    acknowledged_writes: usize,
    kills_before_all_posts_were_stored: usize,
    kills_amid_a_history: usize,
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

    async fn crash_and_verify(
        mut self,
        history: &History,
        random: &mut Rng,
        tally: &mut Tally,
    ) -> Self {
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
        let (name, is_live) = (format!("new{}", random.u64(..)), random.bool());
        let newcomer = self.server.user(&name).await;
        let [ann, bob, _] = &self.users;
        let (under_way, publisher) = (Barrier::new(4), &self.publisher);
        let delays = [(); 3].map(|()| Duration::from_millis(random.u64(..LATEST_KILL_MS)));
        let (marks, tree, imports, ()) = tokio::join!(
            write(self.marks, ann, publisher, random.fork(), &under_way),
            write(self.tree, ann, publisher, random.fork(), &under_way),
            write(self.imports, bob, publisher, random.fork(), &under_way),
            async {
                under_way.wait().await;
                let importer = match is_live {
                    true => {
                        history.start_from_account(&newcomer).await;
                        None
                    }
                    false => Some(history.start_from_file(&self.server, &name)),
                };
                let kill_importer = async {
                    if let Some(mut importer) = importer {
                        sleep(delays[2]).await;
                        importer.kill().await;
                    }
                };
                let mut poller = self.server.spawn(&["refresh"]);
                let kill_poller = async {
                    sleep(delays[0]).await;
                    poller.kill().await;
                };
                let kill_server = async {
                    sleep(delays[1]).await;
                    self.server.process.kill().await;
                };
                tokio::join!(kill_importer, kill_poller, kill_server);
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
        let newcomer = server.as_holder_of(&newcomer);
        tally.kills_amid_a_history += usize::from(history.is_partly_with(&newcomer).await);
        match is_live {
            true => history.finish_from_account(&server, &name).await,
            false => history.finish_from_file(&server, &name).await,
        }
        server.refresh().await;
        history.assert_is_with(&newcomer).await;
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
