use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Client, Item, Publisher, Server, strings};

async fn names(client: &Client, query: &str) -> Vec<String> {
    strings(
        client.get(&format!("/folders?{query}")).await["folders"]
            .as_array()
            .unwrap(),
        "name",
    )
}

#[tokio::test]
async fn a_subtree_lists_either_way_with_parents_first() {
    let server = Server::start().await;
    let ann = server.user("ann").await;
    let tech = ann.folder("Tech", None).await;
    ann.folder("Food", None).await;
    let rust = ann.folder("Rust", Some(tech)).await;
    ann.folder("Go", Some(tech)).await;
    ann.folder("Tools", Some(rust)).await;

    assert_eq!(
        names(&ann, "").await,
        ["Tech", "Rust", "Tools", "Go", "Food"]
    );
    assert_eq!(
        names(&ann, "order=reverse").await,
        ["Food", "Tech", "Go", "Rust", "Tools"]
    );
    assert_eq!(
        names(&ann, &format!("root={rust}")).await,
        ["Rust", "Tools"]
    );
    assert_eq!(
        names(&ann, &format!("root={tech}&order=reverse")).await,
        ["Tech", "Go", "Rust", "Tools"]
    );
}

#[tokio::test]
async fn impossible_trees_are_refused_in_plain_words() {
    let server = Server::start().await;
    let ann = server.user("ann").await;
    let mut chain = Vec::new();
    for _ in 0..32 {
        chain.push(ann.folder("Deep", chain.last().copied()).await);
    }
    let other = ann.folder("Other", None).await;
    ann.folder("Other", Some(other)).await;
    ann.folder("Deep", Some(other)).await;
    let before = ann.get("/folders").await;

    let (top, other) = (
        format!("/folders/{}", chain[0]),
        format!("/folders/{other}"),
    );
    for (method, path, body, status, words) in [
        (
            Method::POST,
            "/folders",
            json!({ "name": "x", "parent_id": chain[31] }),
            400,
            "32 deep",
        ),
        (
            Method::PATCH,
            &other,
            json!({ "parent_id": chain[30] }),
            400,
            "32 deep",
        ),
        (
            Method::PATCH,
            &top,
            json!({ "parent_id": chain[0] }),
            400,
            "into itself",
        ),
        (
            Method::PATCH,
            &top,
            json!({ "parent_id": chain[5] }),
            400,
            "into itself",
        ),
        (
            Method::PATCH,
            &other,
            json!({ "before_id": chain[5] }),
            400,
            "before_id",
        ),
        (
            Method::POST,
            "/folders",
            json!({ "name": " Other " }),
            409,
            "already has",
        ),
        (
            Method::PATCH,
            &top,
            json!({ "name": "Other" }),
            409,
            "already has",
        ),
        (Method::DELETE, &other, Value::Null, 409, "“Deep”"),
        (
            Method::POST,
            "/folders",
            json!({ "name": " " }),
            400,
            "empty",
        ),
        (
            Method::POST,
            "/folders",
            json!({ "name": "a\nb" }),
            400,
            "line breaks",
        ),
        (
            Method::POST,
            "/folders",
            json!({ "name": "é".repeat(501) }),
            400,
            "500",
        ),
    ] {
        let detail = ann.send(method, path, body).await.problem(status);
        assert!(detail.contains(words), "{detail}");
    }
    assert_eq!(ann.get("/folders").await, before);
}

#[tokio::test]
async fn a_thousand_inserts_at_one_spot_keep_their_order_and_short_keys() {
    let server = Server::start().await;
    let ann = server.user("ann").await;
    let first = ann.folder("first", None).await;
    let last = ann.folder("last", None).await;
    ann.folder("inner", Some(last)).await;

    // Each goes between the two before it, then each ahead of all: the two ways to use keys up.
    let mut expected = vec![(first, "first".to_owned()), (last, "last".to_owned())];
    for n in 0..1300 {
        let index = if n < 1000 {
            expected.len().div_ceil(2)
        } else {
            0
        };
        let id = ann.folder(&n.to_string(), None).await;
        ann.patch(
            &format!("/folders/{id}"),
            json!({ "before_id": expected[index].0 }),
        )
        .await;
        expected.insert(index, (id, n.to_string()));
    }

    let expected = expected
        .into_iter()
        .map(|(_, name)| name)
        .chain(["inner".to_owned()]);
    assert_eq!(names(&ann, "").await, Vec::from_iter(expected));
    let longest = "SELECT max(length(path)) FROM folders WHERE name <> 'inner'";
    assert!(
        server
            .sql()
            .query_one(longest, (), |row| row.get::<_, i64>(0))
            .unwrap()
            <= 25
    );
}

#[tokio::test]
async fn a_folder_counts_each_subscription_once_and_keeps_its_own_order() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let outer = ann.folder("Outer", None).await;
    let inner = ann.folder("Inner", Some(outer)).await;
    let a = ann
        .subscribe(
            &publisher.publish("a", &Item::each(&["a1", "a2"])),
            &[outer, inner],
        )
        .await;
    let b = ann
        .subscribe(
            &publisher.publish("b", &Item::each(&["b1"])),
            &[outer, inner],
        )
        .await;

    let counts = json!({
        "total": 3,
        "searches": {},
        "folders": { outer.to_string(): 3, inner.to_string(): 3 },
        "subscriptions": { a.to_string(): 2, b.to_string(): 1 },
    });
    assert_eq!(ann.get("/counts").await, counts);

    let position = json!({ "folder_id": inner, "before_id": a });
    ann.send(
        Method::PUT,
        &format!("/subscriptions/{b}/position"),
        position,
    )
    .await
    .ok();
    let folders = &ann.get("/folders").await["folders"];
    assert_eq!(folders[0]["subscription_ids"], json!([a, b]));
    assert_eq!(folders[1]["subscription_ids"], json!([b, a]));
}
