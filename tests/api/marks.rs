use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Item, Publisher, Server, ids};

#[tokio::test]
async fn marking_all_spares_what_the_listing_did_not_show() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let (ann, bob) = (server.user("ann").await, server.user("bob").await);
    let held = publisher.publish("held", &Item::each(&["Backlog"]));
    bob.subscribe(&held, &[]).await;
    ann.subscribe(
        &publisher.publish("news", &Item::each(&["One", "Two"])),
        &[],
    )
    .await;
    let first = ann.get("/posts?limit=1").await;

    publisher.publish("news", &[Item::new("Back-dated", -5)]);
    server.refresh().await;
    ann.subscribe(&held, &[]).await;
    let second = ann
        .get(&format!(
            "/posts?limit=1&cursor={}",
            first["next"].as_str().unwrap()
        ))
        .await;
    assert_eq!(second["up_to"], first["up_to"]);

    assert_eq!(
        ann.post("/posts/mark-read", json!({ "up_to": first["up_to"] }))
            .await["marked"],
        2
    );
    assert_eq!(ann.titles("status=unread").await, ["Backlog", "Back-dated"]);
}

#[tokio::test]
async fn the_last_twenty_bulk_marks_undo_once_each() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let items = Vec::from_iter((0..22).map(|hour| Item::new(&hour.to_string(), hour)));
    ann.subscribe(&publisher.publish("news", &items), &[]).await;
    ann.set(&[ann.post_id("7").await], "read", true).await;
    let mut marks = Vec::new();
    // One of these changes nothing, and so does not count.
    for hour in 1..=22 {
        marks.push(
            ann.post(
                "/posts/mark-read",
                json!({ "older_than": Item::time(hour) }),
            )
            .await,
        );
    }

    for mark in &marks[1..] {
        ann.undo(mark).await;
    }
    for spent in &marks[..2] {
        ann.send(
            Method::POST,
            &format!("/undo/{}", spent["undo"]),
            Value::Null,
        )
        .await
        .problem(404);
    }
    assert_eq!(ann.titles("status=read").await, ["7", "0"]);
}

#[tokio::test]
async fn marks_made_at_once_all_survive_a_crash() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let items = Vec::from_iter((0..100).map(|hour| Item::new(&hour.to_string(), hour)));
    ann.subscribe(&publisher.publish("news", &items), &[]).await;
    let posts = ids(&ann.posts("").await);

    // Every third request fails, and must take none of the writes around it along.
    let mark = async |(index, &id): (usize, &i64)| {
        let ids = if index % 3 == 0 {
            vec![id, 999]
        } else {
            vec![id]
        };
        let body = json!({ "ids": ids, "read": true, "starred": true });
        (ann.send(Method::POST, "/posts/state", body).await.status == 204).then_some(id)
    };
    let acknowledged = Vec::from_iter(
        join_all(posts.iter().enumerate().map(mark))
            .await
            .into_iter()
            .flatten(),
    );
    assert_eq!(acknowledged.len(), 66);

    let server = server.restart().await;
    let ann = server.client_of("ann").await;
    assert_eq!(ann.unread().await, 34);
    assert_eq!(
        ids(&ann.posts("status=read&starred=true").await),
        acknowledged
    );
}

#[tokio::test]
async fn the_text_that_was_starred_outlives_an_edit() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let (ann, bob) = (server.user("ann").await, server.user("bob").await);
    let original = Item::new("Frank", 0);
    let url = publisher.publish("news", std::slice::from_ref(&original));
    ann.subscribe(&url, &[]).await;
    bob.subscribe(&url, &[]).await;
    let id = ann.post_id("Frank").await;
    ann.set(&[id], "starred", true).await;

    for title in ["Softened", "Retracted"] {
        publisher.publish(
            "news",
            &[Item {
                title: title.into(),
                html: "No comment.".into(),
                ..original.clone()
            }],
        );
        server.refresh().await;
    }

    let post = ann.get(&format!("/posts/{id}")).await;
    assert_eq!(post["title"], "Retracted");
    assert_eq!(
        post["saved"],
        json!({ "title": "Frank", "content": "<p>All about Frank.</p>" })
    );
    assert_eq!(bob.get(&format!("/posts/{id}")).await.get("saved"), None);
}

#[tokio::test]
async fn the_journal_forgets_after_thirty_days() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    ann.subscribe(&publisher.publish("old", &Item::each(&["Old"])), &[])
        .await;
    ann.subscribe(&publisher.publish("new", &Item::each(&["New"])), &[])
        .await;
    let (old, new) = (ann.post_id("Old").await, ann.post_id("New").await);
    ann.set(&[old], "read", true).await;
    server
        .sql()
        .execute("UPDATE journal SET at = at - 31 * 86400", ())
        .unwrap();

    for n in 0..65 {
        ann.set(&[new], "read", n % 2 == 0).await;
    }

    assert_eq!(ann.unread().await, 0);
    assert_eq!(ann.titles("order=recent").await, ["New"]);
    let entries = server
        .sql()
        .query_one("SELECT count(*) FROM journal", (), |row| row.get(0));
    assert_eq!(entries, Ok(65));
}
