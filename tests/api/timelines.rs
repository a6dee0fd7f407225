use std::collections::HashSet;

use serde_json::json;

use crate::harness::{Item, Publisher, Server, ids, strings};

fn numbered(prefix: &str, count: i64) -> Vec<Item> {
    (0..count)
        .map(|n| Item::new(&format!("{prefix}{n}"), n / 3))
        .collect()
}

#[tokio::test]
async fn paging_neither_skips_nor_repeats_while_posts_arrive_and_are_marked() {
    for order in ["newest", "oldest", "random"] {
        let (server, publisher) = (Server::start().await, Publisher::start().await);
        let ann = server.user("ann").await;
        for name in ["a", "b", "c"] {
            ann.subscribe(&publisher.publish(name, &numbered(name, 250)), &[])
                .await;
        }
        let at_first = ann.titles("limit=200").await;

        let (mut seen, mut cursor) = (Vec::new(), String::new());
        for round in 0.. {
            let page = ann
                .get(&format!(
                    "/posts?status=unread&order={order}&limit=150{cursor}"
                ))
                .await;
            let posts = page["posts"].as_array().unwrap();
            seen.extend(strings(posts, "title"));
            ann.set(&ids(&posts[..posts.len() / 2]), "read", true).await;
            publisher.publish("a", &[Item::new(&format!("late{round}"), round * 20)]);
            server.refresh().await;
            ann.subscribe(
                &publisher.publish(&format!("new{round}"), &numbered(&format!("n{round}-"), 2)),
                &[],
            )
            .await;
            let Some(next) = page["next"].as_str() else {
                break;
            };
            cursor = format!("&cursor={next}");
        }

        let distinct: HashSet<_> = seen.iter().collect();
        assert_eq!(distinct.len(), seen.len(), "{order} repeated a post");
        assert!(
            at_first.iter().all(|title| distinct.contains(title)),
            "{order} skipped a post"
        );
    }
}

#[tokio::test]
async fn a_shuffle_follows_its_seed_and_favours_neither_places_nor_neighbours() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    ann.subscribe(&publisher.publish("a", &numbered("a", 8)), &[])
        .await;
    ann.subscribe(&publisher.publish("b", &numbered("b", 2)), &[])
        .await;
    let posts = ids(&ann.posts("").await);
    let shuffle = async |seed: u64, limit| {
        ids(&ann
            .posts(&format!("order=random&seed={seed}&limit={limit}"))
            .await)
    };
    assert_eq!(shuffle(1, 10).await, shuffle(1, 3).await);

    let (mut firsts, mut neighbours) = ([0; 10], 0);
    for seed in 0..500 {
        let order = shuffle(seed, 10).await;
        firsts[posts.iter().position(|&id| id == order[0]).unwrap()] += 1;
        neighbours += order
            .windows(2)
            .filter(|pair| pair[0].abs_diff(pair[1]) == 1)
            .count();
    }
    // Four standard deviations around 50 firsts each, and 1.8 neighbours a shuffle.
    assert!(
        firsts.iter().all(|count| (23..=77).contains(count)),
        "{firsts:?}"
    );
    assert!((795..=1005).contains(&neighbours), "{neighbours}");
}

#[tokio::test]
async fn a_few_unread_posts_are_found_behind_a_long_read_archive() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let items = Vec::from_iter((0..400).map(|hour| Item::new(&hour.to_string(), hour)));
    ann.subscribe(&publisher.publish("news", &items), &[]).await;
    let posts = ids(&ann.posts("order=oldest&limit=200").await);
    let unread = [0, 1, 200, 201, 202, 203, 300, 398, 399].map(|index| posts[index]);
    ann.post("/posts/mark-read", json!({})).await;
    ann.set(&unread, "read", false).await;

    assert_eq!(
        ids(&ann.posts("status=unread&order=oldest&limit=2").await),
        unread
    );
    assert!(
        ids(&ann.posts("status=unread&limit=2").await)
            .iter()
            .rev()
            .eq(&unread)
    );
}

#[tokio::test]
async fn recently_read_lists_single_marks_once_and_last_first() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    ann.subscribe(
        &publisher.publish("news", &Item::each(&["A", "B", "C", "D", "E"])),
        &[],
    )
    .await;
    for (title, read) in [
        ("C", true),
        ("A", true),
        ("D", true),
        ("B", true),
        ("C", false),
        ("C", true),
    ] {
        ann.set(&[ann.post_id(title).await], "read", read).await;
    }
    ann.post("/posts/mark-read", json!({})).await;
    ann.set(&[ann.post_id("D").await], "read", false).await;
    assert_eq!(ann.titles("order=recent&limit=1").await, ["C", "B", "A"]);
}

#[tokio::test]
async fn a_post_has_its_documented_shape() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let url = publisher.publish("news", &Item::each(&["Beans"]));
    let subscription = ann.subscribe(&url, &[]).await;
    let mut expected = json!({
        "id": 1, "subscription_id": subscription, "title": "Beans", "url": format!("{url}/Beans"),
        "author": null, "published": "2024-03-01T00:00:00Z", "excerpt": "All about Beans.",
        "thumbnail": null, "read": false, "starred": false, "labels": [], "enclosures": [],
    });
    assert_eq!(
        ann.get("/posts").await,
        json!({ "posts": [expected], "next": null, "up_to": 1 })
    );
    expected["content"] = "<p>All about Beans.</p>".into();
    assert_eq!(ann.get("/posts?content=true").await["posts"][0], expected);
    assert_eq!(ann.get("/posts/1").await, expected);
}
