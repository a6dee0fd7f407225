use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    harness::{Client, Item, Publisher, Server},
    requests::operations,
};

/// One of everything that has an id.
struct Belongings {
    folder: i64,
    subscription: i64,
    post: i64,
    undo: Value,
    token: Value,
}

async fn furnish(client: &Client, publisher: &Publisher, name: &str) -> Belongings {
    let folder = client.folder(name, None).await;
    let url = publisher.publish(name, &Item::each(&["Read", "Unread"]));
    client
        .post("/searches", json!({ "name": name, "q": "unread" }))
        .await;
    client
        .post("/rules", json!({ "q": "nothing", "action": "star" }))
        .await;
    Belongings {
        folder,
        subscription: client.subscribe(&url, &[folder]).await,
        post: client.post_id("Unread").await,
        undo: client
            .post("/posts/mark-read", json!({ "older_than": Item::time(1) }))
            .await["undo"]
            .clone(),
        token: client.post("/tokens", json!({ "name": name })).await["id"].clone(),
    }
}

async fn everything(client: &Client) -> Vec<Value> {
    let mut all = vec![client.export().await.into()];
    for path in [
        "/folders",
        "/posts",
        "/counts",
        "/groups",
        "/labels",
        "/searches",
        "/rules",
    ] {
        all.push(client.get(path).await);
    }
    for (path, list) in [("/tokens", "tokens"), ("/sessions", "sessions")] {
        all.push(
            client.get(path).await[list]
                .as_array()
                .unwrap()
                .len()
                .into(),
        );
    }
    all
}

#[tokio::test]
async fn another_users_id_is_not_found_and_changes_nothing() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let (ann, eve) = (server.user("ann").await, server.user("eve").await);
    let Belongings {
        folder,
        subscription,
        post,
        undo,
        token,
    } = furnish(&ann, &publisher, "private").await;
    ann.post(
        "/posts/state",
        json!({ "ids": [post], "add_labels": ["Private"] }),
    )
    .await;
    let group = json!({ "name": "Private", "folder_id": ann.folder("Shared", None).await });
    ann.post("/groups", group).await;
    let own = furnish(&eve, &publisher, "own").await;
    let (own_folder, own_subscription) = (own.folder, own.subscription);
    let url = publisher.publish("other", &[]);
    let as_session = "UPDATE credentials SET kind = 'session' WHERE id = ?1";
    let session = ann.post("/tokens", json!({ "name": "Laptop" })).await["id"]
        .as_i64()
        .unwrap();
    server.sql().execute(as_session, [session]).unwrap();
    let before = (everything(&ann).await, everything(&eve).await);

    let none = Value::Null;
    let attempts = [
        ("GET", format!("/folders?root={folder}"), none.clone()),
        (
            "POST",
            "/folders".into(),
            json!({ "name": "x", "parent_id": folder }),
        ),
        (
            "PATCH",
            format!("/folders/{folder}"),
            json!({ "name": "x" }),
        ),
        (
            "PATCH",
            format!("/folders/{own_folder}"),
            json!({ "name": "x", "parent_id": folder }),
        ),
        (
            "PATCH",
            format!("/folders/{own_folder}"),
            json!({ "before_id": folder }),
        ),
        ("DELETE", format!("/folders/{folder}"), none.clone()),
        (
            "POST",
            "/subscriptions".into(),
            json!({ "url": url, "folder_ids": [folder] }),
        ),
        ("PATCH", format!("/subscriptions/{subscription}"), json!({})),
        (
            "PATCH",
            format!("/subscriptions/{own_subscription}"),
            json!({ "title": "x", "folder_ids": [folder] }),
        ),
        (
            "DELETE",
            format!("/subscriptions/{subscription}"),
            none.clone(),
        ),
        (
            "GET",
            format!("/subscriptions/{subscription}/icon"),
            none.clone(),
        ),
        (
            "PUT",
            format!("/subscriptions/{subscription}/position"),
            json!({}),
        ),
        (
            "PUT",
            format!("/subscriptions/{own_subscription}/position"),
            json!({ "folder_id": folder }),
        ),
        (
            "PUT",
            format!("/subscriptions/{own_subscription}/position"),
            json!({ "folder_id": own_folder, "before_id": subscription }),
        ),
        (
            "POST",
            "/subscriptions/move".into(),
            json!({ "ids": [own_subscription, subscription], "folder_ids": [] }),
        ),
        (
            "POST",
            "/subscriptions/move".into(),
            json!({ "ids": [own_subscription], "folder_ids": [folder] }),
        ),
        (
            "POST",
            "/subscriptions/unsubscribe".into(),
            json!({ "ids": [own_subscription, subscription] }),
        ),
        ("GET", format!("/posts?folder={folder}"), none.clone()),
        (
            "GET",
            format!("/posts?subscription={subscription}&starred=true"),
            none.clone(),
        ),
        ("GET", format!("/posts/{post}"), none.clone()),
        ("POST", format!("/posts/{post}/full-text"), none.clone()),
        (
            "POST",
            "/posts/state".into(),
            json!({ "ids": [own.post, post], "read": true, "starred": true }),
        ),
        (
            "POST",
            "/posts/mark-read".into(),
            json!({ "folder": folder }),
        ),
        (
            "POST",
            "/posts/mark-read".into(),
            json!({ "subscription": subscription }),
        ),
        ("POST", format!("/undo/{undo}"), none.clone()),
        ("POST", "/refresh".into(), json!({ "folder": folder })),
        (
            "POST",
            "/refresh".into(),
            json!({ "subscription": subscription }),
        ),
        ("GET", "/posts?label=Private".into(), none.clone()),
        ("POST", "/posts/mark-read".into(), json!({ "label": 1 })),
        ("PATCH", "/labels/1".into(), json!({ "name": "x" })),
        ("DELETE", "/labels/1".into(), none.clone()),
        (
            "POST",
            "/groups".into(),
            json!({ "name": "x", "folder_id": folder }),
        ),
        ("GET", "/groups/1".into(), none.clone()),
        (
            "PATCH",
            "/groups/1".into(),
            json!({ "visibility": "listed" }),
        ),
        ("DELETE", "/groups/1".into(), none.clone()),
        ("POST", "/groups/1/join".into(), none.clone()),
        (
            "PUT",
            "/groups/1/members/eve".into(),
            json!({ "role": "editor" }),
        ),
        ("DELETE", "/groups/1/members/eve".into(), none.clone()),
        ("GET", "/groups/1/recommendations".into(), none.clone()),
        (
            "POST",
            "/groups/1/recommendations".into(),
            json!({ "post_id": own.post }),
        ),
        (
            "POST",
            "/groups/1/recommendations/mark-read".into(),
            json!({}),
        ),
        ("DELETE", "/groups/1/recommendations/1".into(), none.clone()),
        ("PATCH", "/searches/1".into(), json!({ "name": "x" })),
        ("PATCH", "/searches/2".into(), json!({ "before_id": 1 })),
        (
            "PATCH",
            "/searches/2".into(),
            json!({ "parent_id": folder }),
        ),
        (
            "POST",
            "/searches".into(),
            json!({ "name": "x", "q": "x", "parent_id": folder }),
        ),
        ("DELETE", "/searches/1".into(), none.clone()),
        ("PATCH", "/rules/1".into(), json!({ "enabled": false })),
        ("POST", "/rules/1/apply".into(), none.clone()),
        ("DELETE", "/rules/1".into(), none.clone()),
        ("DELETE", format!("/tokens/{token}"), none.clone()),
        ("DELETE", format!("/sessions/{session}"), none.clone()),
    ];

    let mut tried = BTreeSet::new();
    for (method, path, body) in attempts {
        let detail = eve
            .send(method.parse::<Method>().unwrap(), &path, body)
            .await
            .problem(404);
        assert!(
            detail.starts_with("There is no such"),
            "{method} {path}: {detail}"
        );
        tried.insert(format!("{method} {}", shape(&path)));
    }
    assert_eq!(
        eve.get(&format!("/posts/state?ids={post}")).await,
        json!({ "posts": [] })
    );
    assert_eq!((everything(&ann).await, everything(&eve).await), before);

    // So that a new route cannot be left out. Those of admins name other users by design.
    for (method, path, _) in operations(&server).await {
        let has_id = path.contains('{') && !path.starts_with("/users");
        assert!(
            !has_id || tried.contains(&format!("{method} {}", shape(&path))),
            "{method} {path}"
        );
    }
}

/// A path without its query, and with `_` for each id.
fn shape(path: &str) -> String {
    let segments = path.split('?').next().unwrap().split('/');
    let is_id = |segment: &str| {
        segment == "eve" || segment.starts_with(|c: char| c == '{' || c.is_ascii_digit())
    };
    Vec::from_iter(segments.map(|segment| if is_id(segment) { "_" } else { segment })).join("/")
}
