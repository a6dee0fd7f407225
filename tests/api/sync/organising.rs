//! Subscriptions, folders and labels, changed from an app.

use reqwest::Method;
use serde_json::json;

use super::{ALL, READ, STARRED, World, app::list, feed, label};
use crate::harness::{Item, Reply, strings};

impl World {
    async fn edit(&self, id: i64, changes: &[(&str, &str)]) {
        let id = feed(id);
        let form = [&[("ac", "edit"), ("s", &id)], changes].concat();
        self.app.write("subscription/edit", &form).await;
    }

    async fn rename(&self, from: &str, to: &str) -> Reply {
        let form = [("s", &*label(from)), ("dest", &*label(to))];
        self.app.post("rename-tag", &form).await
    }

    /// In display order.
    async fn folders(&self) -> Vec<String> {
        strings(&list(&self.ann.get("/folders").await, "folders"), "name")
    }
}

#[tokio::test]
async fn apps_create_rename_and_move_nested_folders() {
    let world = World::new().await;
    let app = &world.app;
    let (a, b) = (
        world.follow("a", &["A"], &[]).await,
        world.follow("b", &["B"], &[]).await,
    );
    world
        .edit(a, &[("a", &label("Tech › Rust")), ("t", "")])
        .await;
    world.edit(b, &[("a", &label("Tech › Rust › Async"))]).await;
    assert_eq!(world.folders().await, ["Tech", "Rust", "Async"]);

    assert_eq!(
        world.rename("Tech › Rust", "Code › Systems").await.text,
        "OK"
    );
    assert_eq!(
        json!(app.filing().await),
        json!({ "a": ["Code › Systems"], "b": ["Code › Systems › Async"] })
    );
    world
        .rename("Code › Systems", "Code › Systems › New › Inner")
        .await
        .problem(400);
    world
        .rename("Code › Systems › Async", "Code › Systems")
        .await
        .problem(409);
    assert_eq!(world.folders().await, ["Tech", "Code", "Systems", "Async"]);

    // “Tech” is still there, but empty, so the app does not know of it.
    assert_eq!(
        world.rename("Code › Systems › Async", "Tech").await.text,
        "OK"
    );
    world
        .edit(a, &[("r", &label("Code › Systems")), ("t", "Renamed")])
        .await;
    assert_eq!(
        json!(app.filing().await),
        json!({ "Renamed": [], "b": ["Tech"] })
    );
}

#[tokio::test]
async fn moving_a_feed_keeps_the_folders_that_the_app_did_not_mean() {
    let world = World::new().await;
    let ann = &world.ann;
    let folders = [ann.folder("One", None).await, ann.folder("Two", None).await];
    let id = world.follow("news", &["First"], &folders).await;
    for (changes, expected) in [
        (&[("a", "One")][..], ["One", "Two"]),
        (&[("a", "Three")], ["Two", "Three"]),
        (&[("a", "One"), ("r", "Three")], ["One", "Two"]),
    ] {
        let labels = Vec::from_iter(changes.iter().map(|(key, name)| (*key, label(name))));
        let changes = Vec::from_iter(labels.iter().map(|(key, id)| (*key, id.as_str())));
        world.edit(id, &changes).await;
        assert_eq!(world.app.filing().await["news"], expected);
    }
}

#[tokio::test]
async fn every_folder_name_makes_the_round_trip() {
    let world = World::new().await;
    let World { ann, app, .. } = &world;
    let names = ["a › b", "›", "a ›", "›› b", "a›b", "a", "b"];
    let id = world.follow("news", &["First"], &[]).await;
    let mut folders = Vec::new();
    for parent in names {
        let parent = ann.folder(parent, None).await;
        folders.push(parent);
        for child in names {
            folders.push(ann.folder(child, Some(parent)).await);
        }
    }
    let tree = world.folders().await;
    ann.patch(
        &format!("/subscriptions/{id}"),
        json!({ "folder_ids": folders }),
    )
    .await;
    let flat = app.labels("folder").await;
    assert_eq!(flat[..2], ["a ›› b", "a ›› b › a ›› b"]);

    for parent in folders.iter().step_by(names.len() + 1) {
        ann.delete(&format!("/folders/{parent}?unsubscribe=true"))
            .await;
    }
    let id = world.follow("news", &["First"], &[]).await;
    for name in &flat {
        world.edit(id, &[("a", &label(name))]).await;
        assert_eq!(app.filing().await["news"], [name.as_str()]);
    }
    assert_eq!(world.folders().await, tree);
}

#[tokio::test]
async fn labels_on_posts_work_in_both_directions_even_beside_a_folder_of_their_name() {
    let world = World::new().await;
    let World { ann, app, .. } = &world;
    let id = world.follow("news", &["First", "Second"], &[]).await;
    let (first, second) = (ann.post_id("First").await, ann.post_id("Second").await);
    app.tag(&[first], &[("a", &label("Later"))]).await;
    assert_eq!(ann.titles("label=Later").await, ["First"]);
    ann.post(
        "/posts/state",
        json!({ "ids": [second], "add_labels": ["Later"] }),
    )
    .await;
    assert_eq!(
        app.fetch(&[second]).await[0]["categories"],
        json!([ALL, label("Later")])
    );

    let folder = ann.folder("Later", None).await;
    world.follow("other", &["Other"], &[folder]).await;
    world.edit(id, &[("a", &label("News"))]).await;
    assert_eq!(app.labels("tag").await, ["Later (label)"]);
    assert_eq!(app.titles(&[("s", &label("Later"))]).await, ["Other"]);
    app.tag(&[first], &[("r", &label("Later"))]).await;
    assert_eq!(
        app.titles(&[("s", &label("Later (label)"))]).await,
        ["Second"]
    );
    let clash = [("i", &*first.to_string()), ("a", &*label("News"))];
    app.post("edit-tag", &clash).await.problem(400);
    world.rename("Later (label)", "News").await.problem(400);

    assert_eq!(world.rename("Later (label)", "Soon").await.text, "OK");
    assert_eq!(ann.titles("label=Soon").await, ["Second"]);
    app.write("disable-tag", &[("t", "Soon")]).await;
    assert!(app.labels("tag").await.is_empty());
    assert_eq!(app.labels("folder").await, ["Later", "News"]);
}

#[tokio::test]
async fn a_name_that_netnewswire_leaves_unescaped_deletes_the_right_folder() {
    let world = World::new().await;
    let mut folders = Vec::new();
    for name in ["R", "R&D", "C", "C++"] {
        folders.push(world.ann.folder(name, None).await);
    }
    world.follow("news", &["First"], &folders).await;
    for name in ["R&D", "C++"] {
        let request = world.app.request(Method::POST, "/reader/api/0/disable-tag");
        assert_eq!(
            Reply::to(request.body(format!("T=x&s={}", label(name))))
                .await
                .text,
            "OK"
        );
    }
    assert_eq!(world.folders().await, ["R", "C"]);
}

#[tokio::test]
async fn apps_subscribe_import_and_export() {
    let world = World::new().await;
    let World { publisher, app, .. } = &world;
    let [a, b, c] = ["a", "b", "c"].map(|name| publisher.publish(name, &Item::each(&[name])));
    let added = app
        .post(
            "subscription/quickadd",
            &[("quickadd", &format!("feed/{a}"))],
        )
        .await
        .ok();
    let id = app.subscriptions().await[0]["id"].clone();
    assert_eq!(
        added,
        json!({ "numResults": 1, "query": a, "streamId": id, "streamName": "a" })
    );
    assert_eq!(app.titles(&[("s", &format!("feed/{a}"))]).await, ["a"]);
    let failed = app
        .post(
            "subscription/quickadd",
            &[("quickadd", &format!("{a}-gone"))],
        )
        .await
        .ok();
    assert!(
        failed["numResults"] == 0 && failed["error"].is_string(),
        "{failed}"
    );

    // RSS Guard puts everything in the query.
    let query = [
        ("ac", "subscribe"),
        ("s", &format!("feed/{b}")),
        ("t", "Bee"),
        ("a", &label("New")),
    ];
    let request = app.request(Method::POST, "/reader/api/0/subscription/edit");
    assert_eq!(Reply::to(request.query(&query).body("T=")).await.text, "OK");
    // Larger than a form may be.
    let opml = format!(
        r#"<opml><body>{}<outline text="c" xmlUrl="{c}"/></body></opml>"#,
        " ".repeat(3 << 20)
    );
    let request = app.request(Method::POST, "/reader/api/0/subscription/import");
    assert_eq!(Reply::to(request.body(opml)).await.text, "OK");
    assert_eq!(
        json!(app.filing().await),
        json!({ "a": [], "Bee": ["New"], "c": [] })
    );
    assert_eq!(
        app.try_get("subscription/export", &[]).await.text,
        world.ann.export().await
    );
}

#[tokio::test]
async fn a_list_is_sent_again_only_when_it_has_changed() {
    let world = World::new().await;
    let id = world.follow("news", &["First"], &[]).await;
    for name in ["tag/list", "subscription/list"] {
        let tag = world.app.try_get(name, &[]).await.headers["etag"].clone();
        let request = || {
            world
                .app
                .request(Method::GET, &format!("/reader/api/0/{name}"))
        };
        let status = async || {
            Reply::to(request().header("if-none-match", &tag))
                .await
                .status
        };
        assert_eq!(status().await, 304);
        world.edit(id, &[("a", &label(name))]).await;
        assert_eq!(status().await, 200);
    }
}

#[tokio::test]
async fn a_star_that_outlives_its_feed_still_has_a_feed_in_the_app() {
    let world = World::new().await;
    let World { ann, app, .. } = &world;
    let id = world.follow("news", &["Kept", "Other"], &[]).await;
    let kept = ann.post_id("Kept").await;
    app.tag(&[kept], &[("a", STARRED), ("a", READ)]).await;
    ann.delete(&format!("/subscriptions/{id}")).await;

    let stand_in = app.subscriptions().await[0]["id"].clone();
    assert_eq!(
        app.items(&[("s", STARRED)]).await[0]["origin"]["streamId"],
        stand_in
    );
    assert_eq!(app.ids(&[("s", stand_in.as_str().unwrap())]).await, [kept]);
    let stand_in = app.fever_list("feeds", "").await[0]["id"].clone();
    assert_eq!(app.fever_list("items", "").await[0]["feed_id"], stand_in);
    assert_eq!(
        app.fever("groups").await["feeds_groups"][0]["feed_ids"],
        stand_in.to_string()
    );
    app.tag(&[kept], &[("r", STARRED)]).await;
    assert!(app.subscriptions().await.is_empty());
}
