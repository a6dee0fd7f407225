use roarfeed::time::Timestamp;
use tokio_util::sync::CancellationToken;

use super::{site::*, *};
use crate::harness::{Item, Publisher};

/// Makes every later write to any table leave a note.
async fn watch_writes(server: &Server) {
    // Otherwise the earlier posts might be indexed during the poll that is watched.
    server.run(&["reindex"]).await;
    let conn = server.sql();
    let tables =
        "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
    let tables: Vec<String> = column(server, tables);
    conn.execute("CREATE TABLE writes (name)", ()).unwrap();
    for table in tables {
        for verb in ["INSERT", "UPDATE", "DELETE"] {
            let trigger = format!(
                "CREATE TRIGGER note_{table}_{verb} AFTER {verb} ON {table}
                 BEGIN INSERT INTO writes VALUES ('{table}'); END"
            );
            conn.execute(&trigger, ()).unwrap();
        }
    }
}

/// The table of each row that a poll writes, but for its lease, whose renewals depend on time.
async fn writes_of_a_poll(server: &Server) -> Vec<String> {
    server.sql().execute("DELETE FROM writes", ()).unwrap();
    server.refresh().await;
    column(
        server,
        "SELECT name FROM writes WHERE name <> 'leases' ORDER BY name",
    )
}

#[tokio::test]
async fn a_poll_writes_as_many_rows_for_a_thousand_subscribers_as_for_one() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    ann.subscribe(&site.on("/feed", Answer::feed(&["One"])), &[])
        .await;
    watch_writes(&server).await;
    site.on("/feed", Answer::feed(&["One", "Two"]));
    let for_one = writes_of_a_poll(&server).await;
    assert!(for_one.contains(&"posts".to_owned()));

    let crowd = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 999)
        INSERT INTO users (name, admin, created) SELECT 'user' || i, 0, 0 FROM n;
        INSERT INTO subscriptions (user_id, feed_id, direct, ever_direct, active, read)
        SELECT id, 1, 1, 1, 1, x'' FROM users WHERE name <> 'ann'";
    server.sql().execute_batch(crowd).unwrap();
    assert_eq!(number(&server, "SELECT count(*) FROM subscriptions"), 1000);
    site.on("/feed", Answer::feed(&["One", "Two", "Three"]));
    assert_eq!(writes_of_a_poll(&server).await, for_one);
    assert_eq!(site.hits("/feed"), 3);
}

#[tokio::test]
async fn an_unchanged_item_costs_no_write_and_an_unchanged_body_no_parse() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    ann.subscribe(&site.on("/feed", Answer::feed(&["One", "Two"])), &[])
        .await;
    watch_writes(&server).await;

    // A parsed document is described in one more write.
    assert_eq!(writes_of_a_poll(&server).await, ["feeds"]);
    site.on(
        "/feed",
        Answer::ok(feed(&["One", "Two"]) + "<!-- built at noon -->"),
    );
    assert_eq!(writes_of_a_poll(&server).await, ["feeds", "feeds"]);
}

#[tokio::test]
async fn a_post_is_never_dated_after_its_arrival_and_an_edit_keeps_its_place() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let publisher = Publisher::start().await;
    let mut items = [
        Item::new("Past", 0),
        Item::new("Future", Item::this_hour() + 48),
    ];
    ann.subscribe(&publisher.publish("feed", &items), &[]).await;
    let before = ann.posts("order=oldest").await;
    let published: Timestamp = serde_json::from_value(before[1]["published"].clone()).unwrap();
    assert!(published <= Timestamp::now());
    ann.set(&[ann.post_id("Past").await], "read", true).await;

    (items[0].hour, items[0].html) = (5, "<p>Corrected.</p>".into());
    publisher.publish("feed", &items);
    server.refresh().await;

    let after = &ann.posts("order=oldest&content=true").await[0];
    assert_eq!(
        (&after["id"], &after["published"]),
        (&before[0]["id"], &before[0]["published"])
    );
    assert_eq!(
        (&after["content"], &after["read"]),
        (&json!("<p>Corrected.</p>"), &json!(true))
    );
}

fn long_feed(posts: usize) -> (Vec<String>, Answer) {
    let titles: Vec<_> = (0..posts).map(|n| format!("Post {n}")).collect();
    let answer = Answer::feed(&titles).header("etag", "\"1\"");
    (titles, answer)
}

#[tokio::test]
async fn two_workers_on_one_long_feed_store_each_post_once_and_in_order() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let (site, gate) = (Site::start().await, CancellationToken::new());
    let (titles, answer) = long_feed(1000);
    follow(&ann, [site.on("/feed", answer.after(&gate))]).await;

    tokio::join!(server.refresh(), server.refresh(), async {
        until("both requests", || site.hits("/feed") == 2).await;
        gate.cancel();
    });

    assert_eq!(ann.titles("order=oldest&limit=200").await, titles);
    let bob = server.user("bob").await;
    bob.subscribe(&site.url("/feed"), &[]).await;
    assert_eq!(bob.unread().await, 1000);
}

#[tokio::test]
async fn a_poll_that_fails_between_chunks_is_completed_by_the_next() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    ann.subscribe(&site.on("/feed", long_feed(10).1), &[]).await;
    let (titles, answer) = long_feed(600);
    let url = site.on("/feed", answer);
    let fail = "CREATE TRIGGER fail BEFORE INSERT ON posts WHEN new.seq = 300
                BEGIN SELECT raise(ABORT, 'no space'); END";
    server.sql().execute(fail, ()).unwrap();

    server.refresh().await;
    assert_has(&errors(&ann).await[0], "could not process");
    assert_eq!(ann.titles("order=oldest&limit=200").await, titles[..266]);
    let bob = server.user("bob").await;
    bob.subscribe(&url, &[]).await;

    server.sql().execute("DROP TRIGGER fail", ()).unwrap();
    server.refresh().await;
    assert_eq!(site.last().header("if-none-match"), None);
    assert_eq!(ann.titles("order=oldest&limit=200").await, titles);
    assert_eq!(bob.unread().await, 600);
}

#[tokio::test]
async fn a_podcast_of_thirty_megabytes_and_five_thousand_episodes_works() {
    let (_server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    let notes = "Talk about gardens. ".repeat(300);
    let episode = |n| {
        format!(
            "<item><guid>e{n}</guid><title>Episode {n}</title><description>{n} {notes}</description>\
             <enclosure url=\"/{n}.mp3\" type=\"audio/mpeg\"/></item>"
        )
    };
    let episodes: String = (0..5000).rev().map(episode).collect();
    assert!(episodes.len() > 30_000_000);
    let document = format!("<rss version=\"2.0\"><channel>{episodes}</channel></rss>");

    ann.subscribe(&site.on("/feed", Answer::ok(document)), &[])
        .await;

    assert_eq!(ann.unread().await, 5000);
    let newest = &ann.get("/posts?limit=1").await["posts"][0];
    assert_eq!(newest["enclosures"][0]["url"], site.url("/4999.mp3"));
}
