//! Mistakes that servers of the Fever API are known to make, and whom each one breaks.

use reqwest::Method;
use serde_json::json;

use super::World;
use crate::harness::{Reply, ids};

/// ReadYou's whole sync would fail.
#[tokio::test]
async fn every_feed_is_in_a_group() {
    let world = World::new().await;
    let folder = world.ann.folder("News", None).await;
    let filed = world.follow("filed", &["Filed"], &[folder]).await;
    let loose = world.follow("loose", &["Loose"], &[]).await;
    let reply = world.app.fever("groups").await;
    let top = reply["groups"][1]["id"].as_i64().unwrap();
    assert!(top > 0 && top != folder);
    let members = [(folder, filed), (top, loose)];
    let members =
        members.map(|(group, feed)| json!({ "group_id": group, "feed_ids": feed.to_string() }));
    assert_eq!(reply["feeds_groups"], json!(members));
    world
        .app
        .fever(&format!("mark=group&as=read&id={top}"))
        .await;
    assert_eq!(world.ann.titles("status=unread").await, ["Filed"]);
}

/// NewsFlash sends nothing else.
#[tokio::test]
async fn the_key_may_come_as_multipart() {
    let world = World::new().await;
    let key = &world.app.fever_key;
    let body = format!(
        "--x\r\nContent-Disposition: form-data; name=\"api_key\"\r\n\r\n{key}\r\n--x--\r\n"
    );
    let request = world.app.http.bare(Method::POST, "/fever/?api");
    let request = request.header("content-type", "multipart/form-data; boundary=x");
    assert_eq!(Reply::to(request.body(body)).await.ok()["auth"], 1);
}

/// NewsFlash's library would panic.
#[tokio::test]
async fn lists_of_ids_have_no_stray_commas_and_follow_a_mark() {
    let world = World::new().await;
    world.follow("news", &["First", "Second"], &[]).await;
    let reply = world
        .app
        .fever("unread_item_ids&saved_item_ids&links")
        .await;
    let lists = json!([
        reply["unread_item_ids"],
        reply["saved_item_ids"],
        reply["links"]
    ]);
    assert_eq!(lists, json!(["1,2", "", []]));
    for (state, list, expected) in [
        ("read", "unread_item_ids", "2"),
        ("unread", "unread_item_ids", "1,2"),
        ("saved", "saved_item_ids", "1"),
        ("saved", "saved_item_ids", "1"),
        ("unsaved", "saved_item_ids", ""),
    ] {
        assert_eq!(
            world.app.fever(&format!("mark=item&as={state}&id=1")).await[list],
            expected
        );
    }
}

/// Reeder would repeat one request for ever, and ReadYou would skip posts.
#[tokio::test]
async fn pages_follow_since_id_and_max_id() {
    let world = World::new().await;
    let folder = world.ann.folder("B", None).await;
    let a = world.follow_many("a", 40, &[]).await;
    world.follow_many("b", 40, &[folder]).await;
    let (up, down) = (
        |a, b| Vec::from_iter(a..=b),
        |a, b| Vec::from_iter((b..=a).rev()),
    );
    for (query, expected) in [
        ("", up(1, 50)),
        ("since_id=", up(1, 50)),
        ("since_id=50", up(51, 80)),
        ("since_id=99999999999999999999", vec![]),
        ("max_id=0", down(80, 31)),
        ("max_id=9007199254740991", down(80, 31)),
        ("max_id=31", down(30, 1)),
        ("with_ids=", vec![]),
        ("with_ids=3,999,7,", vec![3, 7]),
        (&format!("group_ids={folder}"), up(41, 80)),
        (
            &format!("group_ids={folder}&feed_ids={a}&max_id=60"),
            down(59, 10),
        ),
    ] {
        assert_eq!(
            ids(&world.app.fever_list("items", query).await),
            expected,
            "{query}"
        );
    }
    assert_eq!(world.app.fever("items").await["total_items"], 80);
}

/// Everything would come back unread after "mark all read".
#[tokio::test]
async fn group_zero_is_everything() {
    let world = World::new().await;
    world
        .follow("filed", &["Filed"], &[world.ann.folder("News", None).await])
        .await;
    world.follow("loose", &["Loose"], &[]).await;
    for idle in [
        "mark=group&as=read&id=-1",
        "mark=group&as=unread&id=0",
        "unread_recently_read=1",
    ] {
        world.app.fever(idle).await;
    }
    assert_eq!(world.ann.unread().await, 2);
    world.app.fever("mark=group&as=read&id=0").await;
    assert_eq!(world.ann.unread().await, 0);
}
