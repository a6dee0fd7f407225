use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Item, Publisher, Server, ids};

#[tokio::test]
async fn a_second_subscriber_gets_the_current_document_at_once_under_new_ids() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let (ann, bob) = (server.user("ann").await, server.user("bob").await);
    let items = Item::each(&["Archived", "Second", "Third"]);
    let url = publisher.publish("news", &items[..2]);
    ann.subscribe(&url, &[]).await;
    publisher.publish("news", &items[1..]);
    server.refresh().await;
    let highest = bob.get("/posts").await["up_to"].as_i64().unwrap();

    bob.subscribe(&url, &[]).await;

    assert_eq!(publisher.downloads("news"), 2);
    assert_eq!(bob.titles("status=unread").await, ["Third", "Second"]);
    assert_eq!(bob.titles("status=read").await, ["Archived"]);
    let backlog = ids(&bob.posts("status=unread&order=oldest").await);
    assert_eq!(backlog, [highest + 1, highest + 2]);
    bob.set(&backlog[..1], "read", true).await;
    assert_eq!((ann.unread().await, bob.unread().await), (3, 1));
    ann.send(Method::GET, &format!("/posts/{}", backlog[0]), Value::Null)
        .await
        .problem(404);
    let stored = server
        .sql()
        .query_one("SELECT count(*) FROM post_texts", (), |row| row.get(0));
    assert_eq!(stored, Ok(3));
}

#[tokio::test]
async fn unsubscribing_keeps_the_stars_and_subscribing_again_brings_back_the_rest() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let url = publisher.publish("news", &Item::each(&["Read", "Starred", "Unread"]));
    let subscription = ann.subscribe(&url, &[]).await;
    let unread = ann.post_id("Unread").await;
    ann.set(&[ann.post_id("Read").await], "read", true).await;
    ann.set(&[ann.post_id("Starred").await], "starred", true)
        .await;
    let before = ann.posts("").await;

    let reply = ann.delete(&format!("/subscriptions/{subscription}")).await;
    assert_eq!(
        ann.get("/counts").await,
        json!({ "total": 0, "folders": {}, "subscriptions": {}, "searches": {} })
    );
    assert!(ann.posts("").await.is_empty() && ann.subscriptions().await.is_empty());
    let starred = ann.posts("starred=true").await;
    assert_eq!(
        (starred.len(), &starred[0]["feed_title"]),
        (1, &json!("news"))
    );
    ann.get(&format!("/posts/{}", starred[0]["id"])).await;
    ann.send(Method::GET, &format!("/posts/{unread}"), Value::Null)
        .await
        .problem(404);

    ann.undo(&reply).await;
    assert_eq!(ann.posts("").await, before);

    ann.delete(&format!("/subscriptions/{subscription}")).await;
    assert_eq!(ann.subscribe(&url, &[]).await, subscription);
    assert_eq!(ann.titles("status=unread").await, ["Unread", "Starred"]);
    assert!(ann.post_id("Unread").await > unread);
    assert_eq!(
        ann.get(&format!("/posts/{unread}")).await["title"],
        "Unread"
    );
}

#[tokio::test]
async fn a_title_is_the_users_own_else_the_feeds_else_the_host() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let (ann, bob) = (server.user("ann").await, server.user("bob").await);
    let url = format!("{}?key=secret", publisher.publish("news", &[]));
    ann.import(format!(
        "<opml><body><outline xmlUrl='{url}'/></body></opml>"
    ))
    .await
    .ok();
    assert_eq!(ann.subscriptions().await[0]["title"], "127.0.0.1");
    server.refresh().await;
    bob.subscribe(&url, &[]).await;

    let path = format!("/subscriptions/{}", ann.subscriptions().await[0]["id"]);
    assert_eq!(
        ann.patch(&path, json!({ "title": "Mine" })).await["title"],
        "Mine"
    );
    assert_eq!(
        ann.patch(&path, json!({ "folder_ids": [] })).await["title"],
        "Mine"
    );
    assert_eq!(bob.subscriptions().await[0]["title"], "news");
    assert_eq!(
        ann.patch(&path, json!({ "title": null })).await["title"],
        "news"
    );
}

#[tokio::test]
async fn activity_counts_posts_by_week() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let items =
        [100, 80, 3, 2].map(|days| Item::new(&days.to_string(), Item::this_hour() - days * 24));
    let id = ann.subscribe(&publisher.publish("news", &items), &[]).await;
    let weeks = &ann.get("/subscriptions/activity").await["weeks"];
    assert_eq!(
        weeks[id.to_string()],
        json!([1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2])
    );

    let quiet = ann
        .subscribe(&publisher.publish("quiet", &items[..1]), &[])
        .await;
    ann.post("/subscriptions/unsubscribe", json!({ "ids": [id] }))
        .await;
    assert_eq!(
        ann.get("/subscriptions/activity").await["weeks"],
        json!({ quiet.to_string(): vec![0; 12] })
    );
}
