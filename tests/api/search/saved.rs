use reqwest::Method;
use serde_json::{Value, json};

use super::post;
use crate::harness::{Client, Publisher, Server, strings};

async fn save(client: &Client, name: &str, query: &str) -> i64 {
    let saved = client
        .post("/searches", json!({ "name": name, "q": query }))
        .await;
    saved["id"].as_i64().unwrap()
}

async fn listed(client: &Client) -> Vec<Value> {
    client.get("/searches").await["searches"]
        .as_array()
        .unwrap()
        .clone()
}

#[tokio::test]
async fn counts_follow_every_kind_of_change() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let folder = ann.folder("Pets", None).await;
    let mut items = vec![post("A", 0, "black cat"), post("B", 1, "cat, black")];
    let subscription = ann
        .subscribe(&publisher.publish("feed", &items), &[folder])
        .await;
    let subscription = format!("/subscriptions/{subscription}");
    let mut ids = Vec::new();
    for query in [
        "\"black cat\"",
        "cat is:starred",
        "folder:pets",
        "feed:mine",
    ] {
        ids.push(save(&ann, query, query).await.to_string());
    }
    let counts = async || {
        let counts = ann.get("/counts").await;
        Vec::from_iter(
            ids.iter()
                .map(|id| counts["searches"][id].as_u64().unwrap()),
        )
    };
    assert_eq!(counts().await, [1, 0, 2, 0]);

    let marked = ann
        .post("/posts/mark-read", json!({ "q": "\"black cat\"" }))
        .await;
    assert_eq!(counts().await, [0, 0, 1, 0]);
    ann.undo(&marked).await;
    assert_eq!(counts().await, [1, 0, 2, 0]);
    ann.set(&[ann.post_id("B").await], "starred", true).await;
    assert_eq!(counts().await, [1, 1, 2, 0]);

    items[1].html = "now a black cat".into();
    publisher.publish("feed", &items);
    server.refresh().await;
    assert_eq!(counts().await, [2, 1, 2, 0]);
    items.push(post("C", 2, "another black cat"));
    publisher.publish("feed", &items);
    server.refresh().await;
    assert_eq!(counts().await, [3, 1, 3, 0]);

    ann.patch(&subscription, json!({ "title": "Mine" })).await;
    assert_eq!(counts().await, [3, 1, 3, 3]);
    ann.patch(&subscription, json!({ "folder_ids": [] })).await;
    assert_eq!(counts().await, [3, 1, 0, 3]);
    ann.patch(&format!("/searches/{}", ids[0]), json!({ "q": "another" }))
        .await;
    assert_eq!(counts().await, [1, 1, 0, 3]);
    ann.delete(&subscription).await;
    assert_eq!(counts().await, [0, 1, 0, 0]);
}

#[tokio::test]
async fn saved_searches_are_arranged_and_say_when_they_break() {
    let server = Server::start().await;
    let ann = server.user("ann").await;
    let folder = ann.folder("Pets", None).await;
    let first = save(&ann, "First", "folder:pets").await;
    let second = format!("/searches/{}", save(&ann, "Second", "dog").await);
    ann.patch(
        &second,
        json!({ "name": "Dogs", "parent_id": folder, "before_id": first }),
    )
    .await;
    let searches = listed(&ann).await;
    assert_eq!(strings(&searches, "name"), ["Dogs", "First"]);
    assert_eq!(searches[0]["parent_id"], folder);

    for bad in [
        json!({ "name": "x", "q": "(" }),
        json!({ "name": "x", "q": " " }),
        json!({ "name": "", "q": "x" }),
    ] {
        ann.send(Method::POST, "/searches", bad.clone())
            .await
            .problem(400);
        ann.send(Method::PATCH, &second, bad).await.problem(400);
    }
    assert_eq!(listed(&ann).await, searches);

    let deleted = ann.delete(&format!("/folders/{folder}")).await;
    let without_folder = listed(&ann).await;
    assert!(without_folder[0]["parent_id"].is_null());
    assert!(
        without_folder[1]["problem"]
            .as_str()
            .unwrap()
            .contains("`pets`")
    );
    assert_eq!(ann.get("/counts").await["searches"][first.to_string()], 0);
    ann.undo(&deleted).await;
    assert_eq!(listed(&ann).await, searches);

    ann.patch(&second, json!({ "before_id": null })).await;
    assert_eq!(strings(&listed(&ann).await, "name"), ["First", "Dogs"]);
    ann.delete(&second).await;
    assert_eq!(strings(&listed(&ann).await, "name"), ["First"]);
}
