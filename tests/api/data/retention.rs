use reqwest::Method;
use roarfeed::time::DAY;

use super::*;
use crate::{
    events::Events,
    harness::{Publisher, Server, eventually, ids},
    sync::app::App,
};

const PRUNE: &[&str] = &["prune", "--retention-days", "60"];
const PRUNE_UNREAD: &[&str] = &["prune", "--retention-days", "60", "--prune-unread"];

/// Moves all that has happened into the past.
fn wait(instance: &Instance, days: i64) {
    let sql = format!(
        "BEGIN IMMEDIATE; UPDATE arrivals SET arrived = arrived - {0};
         UPDATE journal SET at = at - {0}; UPDATE undos SET at = at - {0}; COMMIT",
        days * DAY
    );
    instance.sql().execute_batch(&sql).unwrap();
}

async fn titles(client: &Client, query: &str) -> Vec<String> {
    let mut titles = client.titles(query).await;
    titles.sort();
    titles
}

#[tokio::test]
async fn nothing_is_deleted_until_an_admin_sets_an_age() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    ann.subscribe(&publisher.publish("news", &numbered("News", 0..3)), &[])
        .await;
    mark_all_read(&ann).await;
    wait(&server, 5000);
    let server = server.restart().await;
    assert_has(
        &refusal(&server, &["prune"]).await,
        "ROARFEED_RETENTION_DAYS",
    );
    refusal(&server, &["prune", "--retention-days", "0"]).await;
    let count = server.run(&[PRUNE, &["--dry-run"]].concat()).await;
    assert_eq!(count, "Posts to prune: 3\n");
    assert_eq!(server.as_holder_of(&ann).posts("").await.len(), 3);

    let server = server
        .restart_as(&["serve", "--retention-days", "60"])
        .await;
    let ann = server.as_holder_of(&ann);
    eventually("pruning", async || {
        ann.posts("").await.is_empty().then_some(())
    })
    .await;
}

#[tokio::test]
async fn what_anybody_still_wants_is_spared() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let (ann, bob) = (server.user("ann").await, server.user("bob").await);
    let cat = server.user("cat").await;
    let mut items = Item::each(&[
        "plain",
        "starred",
        "labelled",
        "recommended",
        "unread",
        "retired",
        "marked",
    ]);
    let (url, folder) = (
        publisher.publish("news", &items),
        ann.folder("Club", None).await,
    );
    ann.subscribe(&url, &[folder]).await;
    let group = share(&ann, "Club", folder).await;
    bob.subscribe(&url, &[]).await;
    let leaving = cat.subscribe(&url, &[]).await;
    mark_all_read(&ann).await;
    mark_all_read(&bob).await;
    ann.set(&[ann.post_id("starred").await], "starred", true)
        .await;
    label(&bob, bob.post_id("labelled").await, "Keep").await;
    let recommendation = json!({ "post_id": ann.post_id("recommended").await });
    ann.post(&format!("{group}/recommendations"), recommendation)
        .await;
    bob.set(&[bob.post_id("unread").await], "read", false).await;
    bob.set(&[bob.post_id("marked").await], "read", false).await;
    // What Cat left unread holds nothing back once undo is out of reach, but her star does.
    cat.set(&[cat.post_id("retired").await], "starred", true)
        .await;
    cat.delete(&format!("/subscriptions/{leaving}")).await;
    ann.subscribe(&publisher.publish("later", &numbered("later", 0..1)), &[])
        .await;

    wait(&server, 59);
    assert_eq!(server.run(PRUNE_UNREAD).await, "Posts pruned: 0\n");
    wait(&server, 2);
    items.push(Item::new("young", -999));
    publisher.publish("news", &items);
    server.refresh().await;
    bob.set(
        &[bob.post_id("marked").await, bob.post_id("young").await],
        "read",
        true,
    )
    .await;
    assert_eq!(server.run(PRUNE).await, "Posts pruned: 1\n");
    let mut spared = vec![
        "labelled",
        "marked",
        "recommended",
        "retired",
        "starred",
        "unread",
        "young",
    ];
    assert_eq!(titles(&bob, "").await, spared);

    server.run(PRUNE_UNREAD).await;
    spared.retain(|title| *title != "unread");
    assert_eq!(titles(&ann, "").await, spared);
    assert_eq!(titles(&cat, "starred=true").await, ["retired"]);
    assert_sound(&server).await;
}

#[tokio::test]
async fn undo_finds_its_posts_and_a_late_subscriber_gets_the_full_time() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let (ann, bob) = (server.user("ann").await, server.user("bob").await);
    let follow = async |client: &Client, name: &str| {
        client
            .subscribe(&publisher.publish(name, &numbered(name, 0..2)), &[])
            .await
    };
    follow(&ann, "joined").await;
    mark_all_read(&ann).await;
    follow(&ann, "marked").await;
    let dropped = follow(&ann, "dropped").await;
    wait(&server, 100);

    let unsubscribed = ann.delete(&format!("/subscriptions/{dropped}")).await;
    let marked = mark_all_read(&ann).await;
    follow(&bob, "joined").await;
    assert_eq!(server.run(PRUNE).await, "Posts pruned: 0\n");
    ann.undo(&marked).await;
    ann.undo(&unsubscribed).await;
    assert_eq!(ann.unread().await, 4);
    server.run(PRUNE_UNREAD).await;
    assert_eq!(bob.unread().await, 2);

    // With an age below undo's 30 days, undo passes over what is gone.
    let marked = mark_all_read(&ann).await;
    wait(&server, 10);
    server.run(&["prune", "--retention-days", "7"]).await;
    ann.undo(&marked).await;
    assert_eq!(ann.unread().await, 0);
    assert_eq!(titles(&ann, "").await, ["joined 0", "joined 1"]);
    assert_sound(&server).await;
}

#[tokio::test]
async fn undo_finds_the_labelled_posts_of_a_feed_that_was_left_long_ago() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let url = publisher.publish("left", &numbered("Left", 0..2));
    let left = ann.subscribe(&url, &[]).await;
    label(&ann, ann.post_id("Left 0").await, "Keep").await;
    ann.delete(&format!("/subscriptions/{left}")).await;
    ann.subscribe(&publisher.publish("later", &numbered("Later", 0..1)), &[])
        .await;
    wait(&server, 100);

    let deletion = ann.delete("/labels/1").await;
    assert_eq!(server.run(PRUNE).await, "Posts pruned: 1\n");
    ann.undo(&deletion).await;
    assert_eq!(titles(&ann, "label=Keep").await, ["Left 0"]);
}

#[tokio::test]
async fn imported_posts_follow_the_same_rules_from_the_day_of_their_import() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let url = publisher.publish("news", &numbered("News", 0..1));
    let subscription = ann.subscribe(&url, &[]).await;
    for title in ["Read", "Starred", "Unread"] {
        import_post(&server, "ann", &url, title, &["starred", "read"]).await;
    }
    let (read, unread) = (ann.post_id("Read").await, ann.post_id("Unread").await);
    ann.set(&[read, unread], "starred", false).await;
    ann.set(&[unread], "read", false).await;
    assert_eq!(server.run(PRUNE_UNREAD).await, "Posts pruned: 0\n");
    wait(&server, 100);
    assert_eq!(server.run(PRUNE).await, "Posts pruned: 1\n");

    let unsubscribed = ann.delete(&format!("/subscriptions/{subscription}")).await;
    server.run(PRUNE).await;
    ann.undo(&unsubscribed).await;
    assert_eq!(titles(&ann, "").await, ["News 0", "Starred", "Unread"]);
    assert_sound(&server).await;
}

#[tokio::test]
async fn pruned_posts_leave_every_view_and_never_return() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let app = App::log_in(&server, "ann", ann.token.as_ref().unwrap()).await;
    let story = |n| {
        Item::new(
            &format!("The same long story is told twice over, part {n}"),
            n,
        )
    };
    let mut items = Vec::from_iter((0..30).map(story));
    ann.subscribe(&publisher.publish("one", &items), &[]).await;
    ann.subscribe(&publisher.publish("two", &items), &[]).await;
    ann.post("/searches", json!({ "name": "Stories", "q": "story" }))
        .await;
    server.run(&["reindex"]).await;
    let all = ids(&ann.posts("order=oldest").await);
    let (mut kept, gone): (Vec<i64>, Vec<i64>) = all.iter().partition(|id| *id % 7 == 0);
    kept.sort();
    ann.set(&kept, "starred", true).await;
    ann.set(&all[..20], "read", true).await;
    wait(&server, 100);

    let queries = [
        "",
        "order=oldest",
        "order=random&seed=1",
        "order=fair",
        "q=story",
        "q=-x",
        "fold=true",
        "content=true",
    ];
    let mut cursors = Vec::new();
    for query in queries {
        ann.posts(query).await;
        let first = ann.get(&format!("/posts?limit=3&{query}")).await;
        cursors.push(first["next"].as_str().unwrap().to_owned());
    }
    let stream = [("s", "user/-/state/com.google/reading-list")];
    assert_eq!(app.ids(&stream).await.len(), 60);
    ann.get("/counts").await;
    let mut events = Events::open(&ann).await;

    server.run(PRUNE_UNREAD).await;
    assert_eq!(events.next().await.unwrap().0, "posts");
    let sorted = |mut ids: Vec<i64>| {
        ids.sort();
        ids
    };
    for (query, cursor) in queries.iter().zip(cursors) {
        assert_eq!(
            sorted(ids(&ann.posts(&format!("limit=3&{query}")).await)),
            kept,
            "{query}"
        );
        let rest = ann.get(&format!("/posts?{query}&cursor={cursor}")).await;
        assert!(
            ids(rest["posts"].as_array().unwrap())
                .iter()
                .all(|id| kept.contains(id))
        );
    }
    let unread = Vec::from_iter(kept.iter().copied().filter(|id| !all[..20].contains(id)));
    let counts = ann.get("/counts").await;
    assert_eq!(
        [&counts["total"], &counts["searches"]["1"]],
        [unread.len(); 2]
    );
    assert_eq!(sorted(app.ids(&stream).await), kept);
    assert_eq!(app.fetch(&all).await.len(), kept.len());
    assert_eq!(sorted(app.fever_ids("unread_item_ids").await), unread);
    assert_eq!(ids(&app.fever_list("items", "since_id=0").await), kept);
    app.tag(&gone, &[("a", "user/-/state/com.google/starred")])
        .await;
    assert_eq!(sorted(app.fever_ids("saved_item_ids").await), kept);
    let path = format!("/posts/{}", gone[0]);
    ann.send(Method::GET, &path, Value::Null).await.problem(404);
    let keyed = "SELECT count(DISTINCT feed_id || ' ' || seq) FROM story_keys";
    assert_eq!(number(&server, keyed), kept.len() as i64);

    items[0].html += "<p>Edited.</p>";
    items.push(Item::new("Fresh", 30));
    publisher.publish("one", &items);
    server.refresh().await;
    kept.push(ann.post_id("Fresh").await);
    assert_eq!(sorted(ids(&ann.posts("").await)), kept);
    assert_eq!(sorted(app.ids(&stream).await), kept);
    assert_sound(&server).await;
}

#[tokio::test]
async fn the_space_goes_back_to_the_disk() {
    let (mut server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let empty = number(&server, "PRAGMA page_count") * number(&server, "PRAGMA page_size");
    ann.subscribe(&publisher.publish("news", &bulky("News", 0..600)), &[])
        .await;
    server.run(&["reindex"]).await;
    server.process.terminate().await;
    let grown = || size(&server.database()) as i64 - empty;
    let before = grown();
    wait(&server, 100);
    assert_eq!(server.run(PRUNE_UNREAD).await, "Posts pruned: 600\n");
    assert!(grown() < before / 10, "{} of {before} bytes", grown());
    assert_sound(&server).await;
}
