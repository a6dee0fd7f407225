use super::*;
use crate::{
    harness::{Publisher, Server, eventually},
    polling::{
        icons::settled,
        site::{Answer, Site},
    },
};

/// Those of `words` that are anywhere in the database or its log, in use or not.
fn traces<'a>(instance: &Instance, words: &[&'a str]) -> Vec<&'a str> {
    let files = ["roarfeed.db", "roarfeed.db-wal"].map(|name| fs::read(instance.path(name)));
    let bytes = files.map(Result::unwrap_or_default).concat();
    let bytes = String::from_utf8_lossy(&bytes);
    Vec::from_iter(words.iter().copied().filter(|word| bytes.contains(word)))
}

#[tokio::test]
async fn a_removed_user_leaves_no_trace_and_takes_nothing_of_others() {
    let (mut server, publisher) = (Server::start().await, Publisher::start().await);
    let (ann, zed) = (server.user("ann").await, server.user("zedmund").await);
    let mut common = numbered("Common", 0..200);
    common[0].title = "Withdrawn".into();
    let url = publisher.publish("common", &common);
    ann.subscribe(&url, &[]).await;
    let shared = zed.subscribe(&url, &[]).await;
    zed.patch(
        &format!("/subscriptions/{shared}"),
        json!({ "title": "Nickname" }),
    )
    .await;
    label(&zed, zed.post_id("Withdrawn").await, "Hobbyhorse").await;
    common[0].title = "Common 0".into();
    common[0].html = "<p>Replaced.</p>".into();
    publisher.publish("common", &common);

    // Two polls, so that some posts are no longer listed.
    let folder = zed.folder("Hideaway", None).await;
    let diary = publisher.publish("diary", &numbered("Zugzwang", 0..300));
    zed.subscribe(&format!("{diary}?key=hunter2"), &[folder])
        .await;
    publisher.publish("diary", &numbered("Zugzwang", 299..310));
    share(&zed, "Solitaire", folder).await;
    let dropped = zed
        .subscribe(&publisher.publish("old", &numbered("Bygone", 0..3)), &[])
        .await;
    zed.delete(&format!("/subscriptions/{dropped}")).await;
    let site = Site::start().await;
    site.on(
        "/favicon.ico",
        Answer::ok(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR Portrait"),
    );
    settled(
        &zed,
        zed.subscribe(&site.on("/feed", Answer::feed(&["One"])), &[])
            .await,
    )
    .await;
    zed.post("/searches", json!({ "name": "Curiosity", "q": "x" }))
        .await;
    zed.post("/rules", json!({ "q": "petpeeve", "action": "read" }))
        .await;
    zed.post("/tokens", json!({ "name": "Gadget" })).await;

    import_post(&server, "zedmund", &url, "Keepsake", &["starred"]).await;

    let club = zed.folder("Club", None).await;
    zed.subscribe(&publisher.publish("club", &numbered("Club", 0..2)), &[club])
        .await;
    let group = share(&zed, "Club", club).await;
    ann.post(&format!("{group}/join"), Value::Null).await;
    let note = json!({ "post_id": zed.post_id("Club 0").await, "note": "Confidence" });
    zed.post(&format!("{group}/recommendations"), note).await;
    server.refresh().await;
    mark_all_read(&zed).await;
    let before = ann.posts("limit=200&content=true").await;

    // The index keeps a word without the letters that it shares with the one before.
    let words = [
        "zedmund",
        "Nickname",
        "Hobbyhorse",
        "Withdrawn",
        "Hideaway",
        "Zugzwang",
        "ugzwang",
        "hunter2",
        "Solitaire",
        "ygone",
        "Portrait",
        "Curiosity",
        "petpeeve",
        "Gadget",
        "Confidence",
        "eepsake",
    ];
    server.process.terminate().await;
    assert_eq!(traces(&server, &words), words);
    let mut server = server.restart().await;
    let ann = server.as_holder_of(&ann);
    server.run(&["user", "remove", "zedmund"]).await;
    assert_eq!(ann.posts("limit=200&content=true").await, before);
    assert_eq!(ann.titles("q=club").await, ["Club 1", "Club 0"]);
    server.process.terminate().await;
    assert_eq!(traces(&server, &words), [""; 0]);
    assert_eq!(number(&server, "SELECT count(*) FROM feeds"), 2);
    assert_sound(&server).await;
}

#[tokio::test]
async fn no_trace_is_left_among_the_posts_of_others() {
    let (mut server, publisher) = (Server::start().await, Publisher::start().await);
    let (ann, zed) = (server.user("ann").await, server.user("zed").await);
    let mut random = fastrand::Rng::with_seed(1);
    // Rows of many sizes that share pages, which deleting makes SQLite shuffle about.
    for feed in 0..80 {
        let (client, name) = [(&ann, "Open"), (&zed, "Private")][feed % 2];
        let mut items = numbered(name, 0..8);
        for item in &mut items {
            item.title += &format!(" {name}").repeat(random.usize(..50));
            item.html = item.title.clone();
        }
        client
            .subscribe(&publisher.publish(&feed.to_string(), &items), &[])
            .await;
    }
    server.process.terminate().await;
    server.run(&["user", "remove", "zed"]).await;
    assert_eq!(traces(&server, &["Open", "Private"]), ["Open"]);
}

#[tokio::test]
async fn a_removal_that_was_cut_short_is_finished_at_the_next_start() {
    let (mut server, publisher) = (Server::start().await, Publisher::start().await);
    let zed = server.user("zed").await;
    zed.subscribe(&publisher.publish("diary", &numbered("Diary", 0..3)), &[])
        .await;
    server.process.kill().await;
    server.sql().execute("DELETE FROM users", ()).unwrap();
    assert_eq!(number(&server, "SELECT count(*) FROM posts"), 3);
    let server = server.restart().await;
    let is_erased = || number(&server, "SELECT count(*) FROM feeds") == 0;
    eventually("the feed to go", async || is_erased().then_some(())).await;
    assert_sound(&server).await;
}
