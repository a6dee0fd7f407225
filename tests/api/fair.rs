use std::cmp::Reverse;

use serde_json::{Value, json};

use crate::harness::{Client, Item, Publisher, Server, ids, strings};

#[tokio::test]
async fn subscriptions_take_turns_in_any_view() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let folder = ann.folder("Two", None).await;
    let items =
        |posts: &[(&str, i64)]| Vec::from_iter(posts.iter().map(|it| Item::new(it.0, it.1)));
    let monthly = items(&[("rare old sea", 1), ("rare new", 2)]);
    let busy = items(&[("a sea", 10), ("b sea", 11), ("c", 12), ("d sea", 13)]);
    ann.subscribe(&publisher.publish("monthly", &monthly), &[folder])
        .await;
    ann.subscribe(&publisher.publish("busy", &busy), &[folder])
        .await;
    ann.subscribe(&publisher.publish("other", &items(&[("x", 5)])), &[])
        .await;
    ann.set(&[ann.post_id("d sea").await], "read", true).await;

    for (view, expected) in [
        ("", "d sea, x, rare new, c, rare old sea, b sea, a sea"),
        (
            "status=unread",
            "c, x, rare new, b sea, rare old sea, a sea",
        ),
        ("status=read", "d sea"),
        (
            &format!("folder={folder}&status=unread"),
            "c, rare new, b sea, rare old sea, a sea",
        ),
        ("q=sea", "d sea, rare old sea, b sea, a sea"),
        ("q=sea+-%22about+b%22", "d sea, rare old sea, a sea"),
        ("starred=true", ""),
    ] {
        for limit in [1, 2, 50] {
            let titles = ann
                .titles(&format!("order=fair&limit={limit}&{view}"))
                .await;
            assert_eq!(titles.join(", "), expected, "{view}, {limit} at a time");
        }
    }
}

/// Between pages, posts arrive, are marked and are starred. What was in the view from the first page
/// to its own must come once, in the order that one large first page would have given.
#[tokio::test]
async fn pages_neither_skip_nor_repeat_while_posts_arrive_and_are_marked() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let mut rng = fastrand::Rng::with_seed(6);
    let mut feeds = vec![Vec::new(); 4];
    let mut grow = |rng: &mut fastrand::Rng, feed: usize, by| {
        let items: &mut Vec<Item> = &mut feeds[feed];
        for _ in 0..by {
            items.push(Item::new(
                &format!("{feed} {}", items.len()),
                rng.i64(0..40) + items.len() as i64,
            ));
        }
        publisher.publish(&format!("feed{feed}"), items)
    };
    for (feed, posts) in [20, 9, 4, 1].into_iter().enumerate() {
        ann.subscribe(&grow(&mut rng, feed, posts), &[]).await;
    }

    for view in [
        "status=all",
        "status=unread",
        "status=read",
        "starred=true",
        "q=about+is:unread",
    ] {
        let all = ids(&ann.posts("limit=200").await);
        scramble(&ann, &mut rng, &all, 2).await;
        let expected = ann.posts(&format!("order=fair&limit=200&{view}")).await;
        assert_in_rounds(&expected);
        let (mut rest, mut cursor) = (&ids(&expected)[..], String::new());
        loop {
            let in_view = ids(&ann.posts(&format!("limit=200&{view}")).await);
            let page = ann
                .get(&format!("/posts?order=fair&limit=5&{view}{cursor}"))
                .await;
            let listed = ids(page["posts"].as_array().unwrap());
            let due = Vec::from_iter(rest.iter().copied().filter(|id| in_view.contains(id)));
            assert_eq!(listed, due[..due.len().min(5)], "{view}{cursor}");
            assert_eq!(page["next"].is_null(), due.len() <= 5, "{view}{cursor}");
            let Some(next) = page["next"].as_str() else {
                break;
            };
            assert!(next.len() < 60, "{next}");
            cursor = format!("&cursor={next}");
            rest = &rest[rest.iter().position(|&id| id == listed[4]).unwrap() + 1..];

            ann.set(&listed, "read", true).await;
            scramble(&ann, &mut rng, &all, 8).await;
            if rng.bool() {
                let feed = rng.usize(..4);
                grow(&mut rng, feed, 1);
                server.refresh().await;
            }
        }
    }
}

#[tokio::test]
async fn a_made_up_cursor_does_no_harm() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    ann.subscribe(&publisher.publish("feed", &Item::each(&["a", "b"])), &[])
        .await;
    for (number, expected) in [(i64::MAX, 0), (i64::MIN, 2)] {
        let cursor = format!("4.9.{number}.{number}.{number}.{number}");
        let page = ann.get(&format!("/posts?order=fair&cursor={cursor}")).await;
        assert_eq!(
            strings(page["posts"].as_array().unwrap(), "title").len(),
            expected
        );
    }
}

/// Sets and clears both states on about one post in `one_in`.
async fn scramble(client: &Client, rng: &mut fastrand::Rng, all: &[i64], one_in: u8) {
    for (state, value) in [
        ("read", true),
        ("read", false),
        ("starred", false),
        ("starred", true),
    ] {
        let some = Vec::from_iter(all.iter().filter(|_| rng.u8(..one_in) == 0));
        client
            .post("/posts/state", json!({ "ids": some, state: value }))
            .await;
    }
}

fn assert_in_rounds(posts: &[Value]) {
    let age = |post: &Value| Reverse((post["published"].to_string(), post["id"].as_i64()));
    let round = |post: &Value| {
        let own = posts
            .iter()
            .filter(|it| it["subscription_id"] == post["subscription_id"]);
        own.filter(|it| age(it) < age(post)).count()
    };
    assert!(posts.len() > 5 && posts.iter().map(round).is_sorted());
}
