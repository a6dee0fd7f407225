use reqwest::Method;
use serde_json::json;

use crate::harness::{Item, Publisher, Server};

#[tokio::test]
async fn labels_are_added_read_by_renamed_deleted_and_restored() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let url = publisher.publish("food", &Item::each(&["Soup", "Bread", "Gossip"]));
    let subscription = ann.subscribe(&url, &[]).await;
    let (soup, bread) = (ann.post_id("Soup").await, ann.post_id("Bread").await);

    ann.post(
        "/posts/state",
        json!({ "ids": [soup, bread], "add_labels": ["Recipes", "2"] }),
    )
    .await;
    ann.post(
        "/posts/state",
        json!({ "ids": [soup], "remove_labels": ["2", "Unknown"], "read": true }),
    )
    .await;
    let labels = ann.get("/labels").await;
    let expected = json!([
        { "id": 2, "name": "2", "posts": 1, "unread": 1 },
        { "id": 1, "name": "Recipes", "posts": 2, "unread": 1 },
    ]);
    assert_eq!(labels["labels"], expected);
    assert_eq!(
        ann.get(&format!("/posts/{bread}")).await["labels"],
        json!(["2", "Recipes"])
    );
    assert_eq!(ann.titles("label=Recipes").await, ["Bread", "Soup"]);
    assert_eq!(ann.titles("label=1&status=read").await, ["Soup"]);

    ann.delete(&format!("/subscriptions/{subscription}")).await;
    assert_eq!(ann.titles("label=Recipes").await, ["Bread", "Soup"]);
    let deletion = ann.delete("/labels/1").await;
    ann.send(Method::GET, &format!("/posts/{soup}"), json!(null))
        .await
        .problem(404);
    ann.undo(&deletion).await;
    assert_eq!(ann.get("/labels").await, labels);

    ann.send(Method::PATCH, "/labels/1", json!({ "name": "2" }))
        .await
        .problem(409);
    ann.patch("/labels/1", json!({ "name": "To cook" })).await;
    assert_eq!(
        ann.post("/posts/mark-read", json!({ "label": "To cook" }))
            .await["marked"],
        1
    );
}

#[tokio::test]
async fn undoing_a_deletion_brings_back_the_text_that_was_labelled() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let mut items = Item::each(&["Soup"]);
    ann.subscribe(&publisher.publish("food", &items), &[]).await;
    let soup = ann.post_id("Soup").await;
    ann.post(
        "/posts/state",
        json!({ "ids": [soup], "add_labels": ["Recipes"] }),
    )
    .await;
    items[0].html = "<p>Retracted.</p>".into();
    publisher.publish("food", &items);
    server.refresh().await;

    let deletion = ann.delete("/labels/1").await;
    // That sweeps away the texts which nobody has saved.
    server.user("bob").await;
    server.run(&["user", "remove", "bob"]).await;
    ann.undo(&deletion).await;
    let post = ann.get(&format!("/posts/{soup}")).await;
    assert_eq!(post["saved"]["content"], "<p>All about Soup.</p>");
    assert_eq!(post["content"], "<p>Retracted.</p>");
}
