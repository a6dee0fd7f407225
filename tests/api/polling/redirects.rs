use super::{site::*, *};

#[tokio::test]
async fn only_a_permanent_redirect_to_a_working_feed_moves_it() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    let old = site.on("/old", Answer::feed(&["One"]).header("etag", "\"1\""));
    ann.subscribe(&old, &[]).await;
    let new = site.on("/new", Answer::feed(&["One", "Two"]));
    site.on("/parked", Answer::page(""));
    site.on("/unchanged", Answer::status(304));
    site.on("/hop", Answer::redirect(301, "/new"));

    for (status, to) in [
        (301, "/missing"),
        (301, "/parked"),
        (301, "/unchanged"),
        (302, "/hop"),
        (307, "/new"),
    ] {
        site.on("/old", Answer::redirect(status, to));
        server.refresh().await;
        assert_eq!(ann.subscriptions().await[0]["url"], old, "{status} {to}");
    }

    site.on("/old", Answer::redirect(308, "/hop"));
    server.refresh().await;
    let subscription = &ann.subscriptions().await[0];
    assert_eq!(
        (&subscription["url"], &subscription["moved"]),
        (&json!(new), &json!(true))
    );
    assert_has(&ann.export().await, &new);
    assert_eq!(ann.titles("").await, ["Two", "One"]);

    let asked_before = site.hits("/old");
    server.refresh().await;
    for url in [&old, &new] {
        assert_eq!(
            try_subscribe(&ann, url).await.ok()["id"],
            subscription["id"]
        );
    }
    assert_eq!(site.hits("/old"), asked_before);
}

#[tokio::test]
async fn a_move_never_merges_two_feeds() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let (bob, site) = (server.user("bob").await, Site::start().await);
    ann.subscribe(&site.on("/private", Answer::feed(&["Ann's"])), &[])
        .await;
    let public = site.on("/public", Answer::feed(&["Public"]));
    site.on("/private", Answer::redirect(301, &public));
    server.refresh().await;

    bob.subscribe(&public, &[]).await;

    assert_eq!(ann.titles("").await, ["Public", "Ann's"]);
    assert_eq!(bob.titles("").await, ["Public"]);
}
