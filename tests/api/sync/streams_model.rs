//! After random polls, marks and subscriptions, every stream agrees with `/api/v1`, page by page.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use serde_json::Value;

use super::{ALL, READ, STARRED, World, feed, numbered};
use crate::harness::ids;

const FEEDS: [&str; 3] = ["a", "b", "c"];

#[tokio::test]
async fn streams_agree_with_timelines() {
    for seed in 0..2 {
        run(Rng::with_seed(seed)).await;
    }
}

async fn run(mut rng: Rng) {
    let world = World::new().await;
    let World {
        server,
        publisher,
        ann,
        app,
    } = &world;
    // Bob's subscriptions make each of Ann's a backlog, and keep the feeds polled when she leaves.
    let bob = server.user("bob").await;
    let mut lengths = [3; FEEDS.len()];
    let urls = FEEDS.map(|name| publisher.publish(name, &numbered(name, 3)));
    for url in &urls {
        bob.subscribe(url, &[]).await;
    }
    let (mut following, mut highest) = (HashMap::new(), 0);
    let mut unread_before = BTreeSet::new();
    for _ in 0..12 {
        let since = world.wait_two_days().to_string();
        for (name, length) in FEEDS.iter().zip(&mut lengths) {
            *length += rng.i64(0..3);
            publisher.publish(name, &numbered(name, *length)[*length as usize - 3..]);
        }
        server.refresh().await;
        let toggled = rng.usize(..FEEDS.len());
        match following.remove(&toggled) {
            Some(id) => _ = ann.delete(&format!("/subscriptions/{id}")).await,
            None => _ = following.insert(toggled, ann.subscribe(&urls[toggled], &[]).await),
        }
        let unread = sorted(&ann.posts("status=unread").await);
        let fresh = Vec::from_iter(
            unread
                .iter()
                .copied()
                .filter(|id| !unread_before.contains(id)),
        );
        assert!(
            fresh.iter().all(|&id| id > highest),
            "{fresh:?} lie behind {highest}"
        );

        let all = sorted(&ann.posts("").await);
        let mut newly = HashMap::new();
        for (state, query) in [("read", "status=read"), ("starred", "starred=true")] {
            let had = sorted(&ann.posts(query).await);
            let (set, clear): (Vec<_>, Vec<_>) = all
                .iter()
                .copied()
                .filter(|_| rng.bool())
                .collect::<Vec<_>>()
                .into_iter()
                .partition(|_| rng.bool());
            ann.set(&set, state, true).await;
            ann.set(&clear, state, false).await;
            newly.insert(
                query,
                Vec::from_iter(set.into_iter().filter(|id| !had.contains(id))),
            );
        }

        let one = following
            .values()
            .min()
            .map(|&id| (feed(id), format!("subscription={id}&status=unread")));
        let mut views = vec![
            (vec![("s", ALL)], ""),
            (vec![("s", ALL), ("xt", READ)], "status=unread"),
            (vec![("s", READ)], "status=read"),
            (vec![("s", STARRED)], "starred=true"),
            (
                vec![("s", STARRED), ("it", READ)],
                "starred=true&status=read",
            ),
            (vec![("s", ALL), ("xt", STARRED)], "starred=false"),
        ];
        views.extend(
            one.iter()
                .map(|(id, query)| (vec![("s", &**id), ("xt", READ)], &**query)),
        );
        for (mut query, timeline) in views {
            let (expected, size) = (
                sorted(&ann.posts(timeline).await),
                rng.usize(2..9).to_string(),
            );
            query.push(("n", &size));
            assert!(
                app.ids(&query).await.iter().rev().eq(&expected),
                "{query:?}"
            );
            query.push(("r", "o"));
            assert_eq!(app.ids(&query).await, expected, "{query:?}");
            if let Some(newly) = newly.get(timeline) {
                query.push(("ot", &since));
                let later = expected
                    .into_iter()
                    .filter(|id| *id > highest || newly.contains(id));
                let (got, later) = (app.ids(&query).await, Vec::from_iter(later));
                assert!(
                    later
                        .iter()
                        .filter(|id| fresh.contains(id) || newly.contains(id))
                        .all(|id| got.contains(id))
                );
                assert!(got.iter().all(|id| later.contains(id)), "{got:?} {later:?}");
            }
        }
        let unread = sorted(&ann.posts("status=unread").await);
        assert_eq!(app.fever_ids("unread_item_ids").await, unread);
        unread_before = BTreeSet::from_iter(unread);
        highest = all.into_iter().fold(highest, i64::max);
    }
}

fn sorted(posts: &[Value]) -> Vec<i64> {
    Vec::from_iter(BTreeSet::from_iter(ids(posts)))
}
