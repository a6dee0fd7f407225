use std::collections::BTreeSet;

use serde_json::json;

use super::{find, indexed, post, q};
use crate::harness::{Item, Publisher, Server};

/// How many posts the index itself lists for a word.
fn in_index(server: &Server, word: &str) -> i64 {
    let sql = "SELECT count(*) FROM search_index(?1)";
    server
        .sql()
        .query_one(sql, [word], |row| row.get(0))
        .unwrap()
}

#[tokio::test]
async fn the_index_follows_edits_and_catches_up_after_a_crash() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    ann.subscribe(&publisher.publish("feed", &[post("One", 0, "before")]), &[])
        .await;
    assert_eq!(find(&ann, "before").await, ["One"]);
    indexed(&server).await;

    // As if every process died before it could index.
    let stall =
        "CREATE TRIGGER stall BEFORE DELETE ON unindexed BEGIN SELECT RAISE(ABORT, 'stalled'); END";
    server.sql().execute_batch(stall).unwrap();
    publisher.publish("feed", &[post("One", 0, "after"), post("Two", 1, "after")]);
    server.try_run(&["refresh"], b"").await;
    assert_eq!(
        (in_index(&server, "before"), in_index(&server, "after")),
        (1, 0)
    );
    assert_eq!(find(&ann, "after -before").await, ["One", "Two"]);
    assert_eq!(find(&ann, "before").await, [""; 0]);

    let mut server = server;
    server.process.kill().await;
    server.sql().execute_batch("DROP TRIGGER stall").unwrap();
    let server = server.restart().await;
    indexed(&server).await;
    assert_eq!(
        (in_index(&server, "before"), in_index(&server, "after")),
        (0, 2)
    );
    assert_eq!(
        find(&server.client_of("ann").await, "after -before").await,
        ["One", "Two"]
    );

    let lose = "INSERT INTO search_index (search_index) VALUES ('delete-all')";
    server.sql().execute_batch(lose).unwrap();
    server.run(&["reindex"]).await;
    indexed(&server).await;
    assert_eq!(in_index(&server, "after"), 2);
}

/// Large enough that common words are left to the texts, thin ones are picked by their dates, other
/// users' feeds are leapt over, and one feed spans two blocks.
#[tokio::test]
async fn a_large_archive_pages_rightly_in_every_order() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let (ann, bob) = (server.user("ann").await, server.user("bob").await);
    let item = |n: i64| {
        let words = [(3, "third"), (20, "thin"), (50, "rare pair")];
        let words = words.map(|(every, word)| if n % every == 0 { word } else { "" });
        // Posts share their hours, and arrive out of order.
        post(
            &n.to_string(),
            n * 7 % 23,
            &format!("pair common {}", words.join(" ")),
        )
    };
    let feed = |name, numbers: std::ops::Range<i64>| {
        publisher.publish(name, &Vec::from_iter(numbers.map(item)))
    };
    ann.subscribe(&feed("long", 0..1100), &[]).await;
    bob.subscribe(&feed("between", 2000..2600), &[]).await;
    ann.subscribe(&feed("short", 1100..1200), &[]).await;
    indexed(&server).await;

    type Holds = fn(i64) -> bool;
    let searches: [(&str, usize, Holds); 7] = [
        ("common", 200, |_| true),
        ("thin", 7, |n| n % 20 == 0),
        ("co* third", 200, |n| n % 3 == 0),
        ("\"rare pair\"", 4, |n| n % 50 == 0),
        ("thin OR -common", 20, |n| n % 20 == 0),
        ("\"common pair\"", 50, |_| false),
        ("thin after:2024-03-01T05:00:00Z", 7, |n| {
            n % 20 == 0 && n * 7 % 23 >= 5
        }),
    ];
    for order in ["newest", "oldest", "random&seed=5"] {
        let all = ann.titles(&format!("limit=200&order={order}")).await;
        for (query, limit, holds) in searches {
            let expected = Vec::from_iter(
                all.iter()
                    .filter(|title| holds(title.parse().unwrap()))
                    .cloned(),
            );
            let found = ann
                .titles(&format!("limit={limit}&order={order}&{}", q(query)))
                .await;
            assert_eq!(found, expected, "{query}, {order}");
        }
    }

    let marked = ann
        .post("/posts/mark-read", json!({ "q": "common \"third thin\"" }))
        .await;
    assert_eq!(marked["marked"], 20);
    let read = BTreeSet::from_iter(ann.titles("status=read").await);
    assert_eq!(read, (0..1200).step_by(60).map(|n| n.to_string()).collect());

    server
        .sql()
        .execute("DELETE FROM posts WHERE seq % 2 = 0", ())
        .unwrap();
    assert_eq!(in_index(&server, "common"), 900);
}

#[tokio::test]
async fn a_refresh_leaves_nothing_to_index() {
    let (mut server, publisher) = (Server::start().await, Publisher::start().await);
    server
        .user("ann")
        .await
        .subscribe(&publisher.publish("feed", &[]), &[])
        .await;
    server.process.kill().await;
    publisher.publish("feed", &Item::each(&["Fresh"]));
    server.refresh().await;
    assert_eq!(in_index(&server, "fresh"), 1);
}
