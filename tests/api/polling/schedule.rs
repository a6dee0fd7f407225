use roarfeed::time::{DAY, HOUR};

use super::{site::*, *};

/// Seconds from each feed's last poll to its next.
fn waits(server: &Server) -> Vec<i64> {
    column(
        server,
        "SELECT next_poll - last_poll FROM feeds ORDER BY id",
    )
}

#[track_caller]
fn assert_about(waits: &[i64], expected: &[i64]) {
    let close = |(wait, expected): (&i64, &i64)| (wait - expected).abs() <= expected / 10;
    assert!(
        waits.len() == expected.len() && waits.iter().zip(expected).all(close),
        "{waits:?}"
    );
}

#[tokio::test]
async fn the_next_poll_follows_the_feeds_pace_hints_and_failures() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    let dormant = feed(&["Old"]).replace("<guid>", "<pubDate>2001-01-01</pubDate><guid>");
    let ttl = feed(&["New"]).replace("<item>", "<ttl>180</ttl><item>");
    let answers = [
        ("/busy", Answer::feed(&["New"])),
        ("/dormant", Answer::ok(dormant)),
        ("/ttl", Answer::ok(ttl).header("etag", "\"1\"")),
        (
            "/cached",
            Answer::feed(&["New"]).header("cache-control", "public, max-age=7200"),
        ),
        ("/failing", Answer::status(500)),
        ("/later", Answer::status(403).header("retry-after", "18000")),
    ];
    follow(
        &ann,
        answers.map(|(target, answer)| site.on(target, answer)),
    )
    .await;

    server.refresh().await;
    assert_about(
        &waits(&server),
        &[900, DAY, 3 * HOUR, 2 * HOUR, 900, 5 * HOUR],
    );
    site.on("/ttl", Answer::status(304));
    server.refresh().await;
    assert_about(
        &waits(&server),
        &[900, DAY, 3 * HOUR, 2 * HOUR, 1800, 5 * HOUR],
    );
}

#[tokio::test]
async fn the_worker_keeps_trying_all_but_gone_and_unfollowed_feeds() {
    let instance = Instance::new().with("ROARFEED_MIN_INTERVAL", "1");
    let (server, ann) = start(instance.with("ROARFEED_MAX_INTERVAL", "1"), NO_WORKER).await;
    let site = Site::start().await;
    let left = ann
        .subscribe(&site.on("/left", Answer::feed(&["Left"])), &[])
        .await;
    ann.delete(&format!("/subscriptions/{left}")).await;
    follow(
        &ann,
        [site.on("/gone", Answer::status(410)), site.url("/missing")],
    )
    .await;

    let _worker = server.spawn(&["worker"]);
    until("three tries", || site.hits("/missing") >= 3).await;
    server.refresh().await;
    assert_eq!((site.hits("/gone"), site.hits("/left")), (1, 1));
    let gone = &ann.subscriptions().await[0];
    assert_eq!(
        (&gone["gone"], &gone["next_poll"]),
        (&json!(true), &Value::Null)
    );
    assert_has(gone["error"].as_str().unwrap(), "gone");

    site.on("/gone", Answer::feed(&["Back"]));
    ann.post("/refresh", json!({ "subscription": gone["id"] }))
        .await;
    until_unread(&ann, 1).await;
    assert_eq!(ann.subscriptions().await[0]["gone"], false);
}

#[tokio::test]
async fn a_429_or_503_pauses_the_whole_host_and_no_other() {
    let (server, ann) = start(Instance::new(), WITH_WORKER).await;
    let (mut sites, other) = (Vec::new(), Site::start().await);
    for (status, retry_after) in [(429, "600"), (503, "Fri, 01 Jan 2100 00:00:00 GMT")] {
        let site = Site::start().await;
        let answer = Answer::status(status).header("retry-after", retry_after);
        follow(&ann, [site.on("/first", answer)]).await;
        sites.push(site);
    }
    until("both refusals", || {
        number(&server, "SELECT count(error) FROM feeds") == 2
    })
    .await;
    assert_about(&waits(&server), &[900, 7 * DAY]);

    follow(
        &ann,
        sites
            .iter()
            .map(|it| it.on("/second", Answer::feed(&["Paused"]))),
    )
    .await;
    follow(&ann, [other.on("/feed", Answer::feed(&["Free"]))]).await;
    until_unread(&ann, 1).await;
    assert!(sites.iter().all(|it| it.hits("/second") == 0));

    server
        .sql()
        .execute("UPDATE paused_hosts SET until = until - 3601", ())
        .unwrap();
    until_unread(&ann, 3).await;
}

#[tokio::test]
async fn refreshing_twice_puts_the_second_poll_off_for_a_minute() {
    let (server, ann) = start(Instance::new(), WITH_WORKER).await;
    let site = Site::start().await;
    let folder = ann.folder("News", None).await;
    ann.subscribe(&site.on("/in", Answer::feed(&["One"])), &[folder])
        .await;
    ann.subscribe(&site.on("/out", Answer::feed(&["One"])), &[])
        .await;

    site.on("/in", Answer::feed(&["One", "Two"]));
    let reply = ann
        .send(Method::POST, "/refresh", json!({ "folder": folder }))
        .await;
    assert_eq!(reply.status, 202);
    until_unread(&ann, 3).await;
    assert_eq!(site.hits("/out"), 1);

    site.on("/out", Answer::feed(&["One", "Two"]));
    for _ in 0..2 {
        ann.post("/refresh", json!({})).await;
    }
    until_unread(&ann, 4).await;
    assert_eq!(site.hits("/in"), 2);
    assert!(waits(&server)[0] <= 60);
}

#[tokio::test]
async fn subscribing_to_a_feed_that_was_gone_tries_it_again() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    let url = site.on("/feed", Answer::feed(&["One"]));
    ann.subscribe(&url, &[]).await;
    site.on("/feed", Answer::status(410));
    server.refresh().await;

    site.on("/feed", Answer::feed(&["One", "Two"]));
    let bob = server.user("bob").await;
    bob.subscribe(&url, &[]).await;
    assert_eq!(bob.unread().await, 2);
    assert_eq!(bob.subscriptions().await[0]["gone"], false);
}
