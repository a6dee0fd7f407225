use reqwest::Method;
use serde_json::{Value, json};

use super::{find, post};
use crate::harness::{Client, Item, Publisher, Server};

/// Returns the rule's path.
async fn rule(client: &Client, rule: Value) -> String {
    format!("/rules/{}", client.post("/rules", rule).await["id"])
}

#[tokio::test]
async fn rules_act_on_new_posts_for_their_owner_alone() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let (ann, bob) = (server.user("ann").await, server.user("bob").await);
    let mut items = vec![post("Old ad", 0, "")];
    let url = publisher.publish("feed", &items);
    ann.subscribe(&url, &[]).await;
    bob.subscribe(&url, &[]).await;
    rule(&ann, json!({ "q": "ad", "action": "read" })).await;
    rule(&ann, json!({ "q": "rust", "action": "star" })).await;
    rule(
        &ann,
        json!({ "q": "rust", "action": "label", "label": "Code" }),
    )
    .await;
    rule(
        &ann,
        json!({ "q": "plain", "action": "read", "enabled": false }),
    )
    .await;
    rule(&bob, json!({ "q": "nothing", "action": "read" })).await;
    let version = || {
        let sql = "SELECT version FROM users WHERE name = 'bob'";
        server
            .sql()
            .query_one(sql, (), |row| row.get::<_, i64>(0))
            .unwrap()
    };
    let bobs_version = version();

    items[0].html = "edited".into();
    items.extend([
        post("New ad", 1, ""),
        post("Rust ad", 2, ""),
        post("Plain", 3, ""),
    ]);
    publisher.publish("feed", &items);
    server.refresh().await;
    assert_eq!(find(&ann, "is:read").await, ["New ad", "Rust ad"]);
    assert_eq!(find(&ann, "is:starred label:code").await, ["Rust ad"]);
    assert_eq!(ann.titles("order=recent").await, [""; 0]);
    assert_eq!((bob.unread().await, version()), (4, bobs_version));

    let label = &ann.get("/labels").await["labels"][0]["id"];
    ann.patch(&format!("/labels/{label}"), json!({ "name": "Programs" }))
        .await;
    items.push(post("More rust", 4, ""));
    publisher.publish("feed", &items);
    server.refresh().await;
    assert_eq!(find(&ann, "label:programs").await, ["Rust ad", "More rust"]);
}

#[tokio::test]
async fn a_post_and_its_mark_are_stored_together_or_not_at_all() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    ann.subscribe(&publisher.publish("feed", &[]), &[]).await;
    rule(&ann, json!({ "q": "ad", "action": "read" })).await;
    publisher.publish("feed", &Item::each(&["An ad"]));

    let refuse =
        "CREATE TRIGGER refuse BEFORE INSERT ON journal BEGIN SELECT RAISE(ABORT, 'refused'); END";
    server.sql().execute_batch(refuse).unwrap();
    server.try_run(&["refresh"], b"").await;
    assert_eq!(publisher.downloads("feed"), 2);
    assert_eq!(ann.titles("").await, [""; 0]);

    server.sql().execute_batch("DROP TRIGGER refuse").unwrap();
    server.refresh().await;
    assert_eq!(ann.titles("status=read").await, ["An ad"]);
}

#[tokio::test]
async fn first_posts_meet_the_rules_whether_or_not_the_server_held_the_feed() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let url = publisher.publish("weekly", &Item::each(&["An ad", "News"]));
    for name in ["first", "second"] {
        let user = server.user(name).await;
        let folder = user.folder("Noisy", None).await;
        rule(
            &user,
            json!({ "q": "folder:noisy feed:weekly ad", "action": "read" }),
        )
        .await;
        user.subscribe(&url, &[folder]).await;
        assert_eq!(user.titles("status=unread").await, ["News"], "{name}");
    }
}

#[tokio::test]
async fn a_feed_that_a_group_gains_meets_its_members_rules() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let (ann, bob) = (server.user("ann").await, server.user("bob").await);
    let folder = ann.folder("Shared", None).await;
    let group = json!({ "name": "Club", "folder_id": folder, "visibility": "listed" });
    let group = ann.post("/groups", group).await;
    bob.post(&format!("/groups/{}/join", group["id"]), Value::Null)
        .await;
    rule(&bob, json!({ "q": "ad", "action": "read" })).await;
    let held = ann
        .subscribe(
            &publisher.publish("feed", &Item::each(&["An ad", "News"])),
            &[],
        )
        .await;
    ann.patch(
        &format!("/subscriptions/{held}"),
        json!({ "folder_ids": [folder] }),
    )
    .await;
    assert_eq!(bob.titles("status=unread").await, ["News"]);
    assert_eq!(ann.unread().await, 2);
}

#[tokio::test]
async fn a_rule_is_previewed_applied_and_undone() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    ann.subscribe(
        &publisher.publish("feed", &Item::each(&["Ad 1", "Ad 2", "News"])),
        &[],
    )
    .await;
    let first = json!({ "ids": [ann.post_id("Ad 1").await], "read": true, "starred": true, "add_labels": ["Ads"] });
    ann.post("/posts/state", first).await;
    assert_eq!(
        ann.get("/rules/preview?q=ad").await,
        json!({ "total": 2, "unread": 1 })
    );

    let path = rule(&ann, json!({ "q": "ad", "action": "read" })).await;
    for (action, state) in [
        (json!({ "action": "read" }), "is:read"),
        (json!({ "action": "label", "label": "Ads" }), "label:ads"),
        (json!({ "action": "star" }), "is:starred"),
    ] {
        ann.patch(&path, action).await;
        let applied = ann.post(&format!("{path}/apply"), Value::Null).await;
        assert_eq!(applied["changed"], 1);
        assert_eq!(find(&ann, state).await, ["Ad 1", "Ad 2"]);
        assert_eq!(ann.get("/undo").await["actions"][0]["kind"], "apply-rule");
        ann.undo(&applied).await;
        assert_eq!(find(&ann, state).await, ["Ad 1"]);
    }
    ann.delete(&path).await;
    assert_eq!(ann.get("/rules").await, json!({ "rules": [] }));
}

#[tokio::test]
async fn a_faulty_rule_is_refused_and_one_that_breaks_stops() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    for bad in [
        json!({ "q": "", "action": "read" }),
        json!({ "q": "!", "action": "read" }),
        json!({ "q": "a", "action": "label" }),
        json!({ "q": "a", "action": "label", "label": " " }),
        json!({ "q": "a", "action": "star", "label": "x" }),
    ] {
        ann.send(Method::POST, "/rules", bad).await.problem(400);
    }

    let folder = ann.folder("Important", None).await;
    ann.subscribe(&publisher.publish("feed", &[]), &[folder])
        .await;
    let path = rule(&ann, json!({ "q": "-folder:important", "action": "read" })).await;
    ann.patch(&format!("/folders/{folder}"), json!({ "name": "Vital" }))
        .await;
    publisher.publish("feed", &Item::each(&["News"]));
    server.refresh().await;
    ann.send(Method::POST, &format!("{path}/apply"), Value::Null)
        .await
        .problem(400);
    assert_eq!(ann.unread().await, 1);
    let disabled = ann.patch(&path, json!({ "enabled": false })).await;
    assert!(
        disabled["problem"]
            .as_str()
            .unwrap()
            .contains("`important`")
    );
}
