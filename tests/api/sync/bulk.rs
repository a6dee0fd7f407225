//! An app's "mark all read" reaches the browser, and can be undone there.

use serde_json::{Value, json};

use super::{ALL, READ, World, app::list, feed, label};
use crate::events::Events;

impl World {
    async fn actions(&self) -> Vec<Value> {
        list(&self.ann.get("/undo").await, "actions")
    }

    async fn undo(&self, action: &Value) {
        self.ann.undo(&json!({ "undo": action["id"] })).await;
    }
}

#[tokio::test]
async fn the_browser_hears_of_each_kind_and_undoes_it() {
    let world = World::new().await;
    let World { ann, app, .. } = &world;
    let id = world.follow_many("news", 30, &[]).await;
    let ids = app.ids(&[]).await;
    let mut events = Events::open(ann).await;
    let state = Some(("state".to_owned(), json!({ "subscription_ids": [id] })));
    app.tag(&ids[..1], &[("a", READ)]).await;
    assert_eq!(events.next().await, state);
    assert_eq!(ann.titles("order=recent").await, ["news 29"]);

    for way in 0..3 {
        match way {
            0 => app.write("mark-all-as-read", &[("s", ALL)]).await,
            1 => app.tag(&ids, &[("a", READ)]).await,
            _ => _ = app.fever("mark=group&as=read&id=0").await,
        }
        assert_eq!(events.next().await, state);
        let (name, action) = events.next().await.unwrap();
        let said = json!([name, action["kind"], action["posts"], action["token"]]);
        assert_eq!(said, json!(["undo", "mark-read", 29, "Phone"]));
        assert_eq!(ann.unread().await, 0);
        world.undo(&action).await;
        assert_eq!(events.next().await, state);
        assert_eq!(app.ids(&[("xt", READ)]).await, ids[1..]);
    }
}

#[tokio::test]
async fn a_burst_is_one_action_and_idle_marks_push_nothing_out() {
    let world = World::new().await;
    let World { ann, app, .. } = &world;
    let mut feeds = Vec::new();
    for n in 0..23 {
        feeds.push(world.follow_many(&format!("feed{n}"), 2, &[]).await);
    }
    let in_browser = ann
        .post("/posts/mark-read", json!({ "subscription": feeds[0] }))
        .await;
    app.write("mark-all-as-read", &[("s", &feed(feeds[1]))])
        .await;
    world.wait_two_days();
    for &id in feeds.iter().chain(&feeds) {
        app.write("mark-all-as-read", &[("s", &feed(id))]).await;
    }

    let actions = world.actions().await;
    assert_eq!(
        Vec::from_iter(actions.iter().map(|it| &it["posts"])),
        [42, 2, 2]
    );
    world.undo(&actions[0]).await;
    assert_eq!(ann.unread().await, 42);
    ann.undo(&in_browser).await;
    assert_eq!(ann.unread().await, 44);
}

#[tokio::test]
async fn a_folder_covers_its_own_feeds_and_an_apps_deletions_can_be_undone() {
    let world = World::new().await;
    let World { ann, app, .. } = &world;
    let tech = ann.folder("Tech", None).await;
    let rust = ann.folder("Rust", Some(tech)).await;
    let own = world.follow("own", &["Own"], &[tech]).await;
    world.follow("nested", &["Nested"], &[rust]).await;
    assert_eq!(app.titles(&[("s", &label("Tech"))]).await, ["Own"]);
    app.write("mark-all-as-read", &[("s", &label("Tech"))])
        .await;
    app.fever(&format!("mark=group&as=read&id={tech}")).await;
    assert_eq!(ann.titles("status=unread").await, ["Nested"]);

    let before = app.filing().await;
    app.write(
        "subscription/edit",
        &[("ac", "unsubscribe"), ("s", &feed(own))],
    )
    .await;
    app.write("disable-tag", &[("s", &label("Tech"))]).await;
    assert_eq!(json!(app.filing().await), json!({ "nested": ["Rust"] }));
    let actions = world.actions().await;
    for (action, kind) in actions.iter().zip(["delete-folder", "unsubscribe"]) {
        assert_eq!(action["kind"], kind);
        world.undo(action).await;
    }
    assert_eq!(app.filing().await, before);
}

#[tokio::test]
async fn a_feed_that_an_app_has_dropped_arrives_anew_when_it_comes_back() {
    let world = World::new().await;
    let World { ann, app, .. } = &world;
    let id = world.follow("news", &["First"], &[]).await;
    for in_app in [true, false] {
        let since = format!("since_id={}", ann.post_id("First").await);
        if in_app {
            app.write(
                "subscription/edit",
                &[("ac", "unsubscribe"), ("s", &feed(id))],
            )
            .await;
        } else {
            ann.delete(&format!("/subscriptions/{id}")).await;
            world.wait_two_days();
        }
        world.undo(&world.actions().await[0]).await;
        assert_eq!(app.fever_list("items", &since).await.len(), 1);
    }
}
