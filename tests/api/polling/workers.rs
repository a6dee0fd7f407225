use tokio_util::sync::CancellationToken;

use super::{site::*, *};

fn numbered(site: &Site, count: usize, answer: &Answer) -> Vec<String> {
    (0..count)
        .map(|n| site.on(&format!("/{n}"), answer.clone()))
        .collect()
}

#[tokio::test]
async fn a_server_and_two_workers_fetch_each_feed_once() {
    let (server, ann) = start(Instance::new(), WITH_WORKER).await;
    let mut workers = [server.spawn(&["worker"]), server.spawn(&["worker"])];
    for worker in &mut workers {
        worker.line_after("Polling").await.unwrap();
    }
    let (gate, mut sites) = (CancellationToken::new(), Vec::new());
    for _ in 0..10 {
        sites.push(Site::start().await);
    }
    let answer = Answer::feed(&["One", "Two"]).after(&gate);
    follow(&ann, sites.iter().flat_map(|it| numbered(it, 20, &answer))).await;

    // By the time that leases are renewed, every process has looked for due feeds.
    until("the first requests", || {
        sites.iter().all(|it| it.requests().len() >= 3)
    })
    .await;
    let expiry = || number(&server, "SELECT min(until) FROM leases");
    let first = expiry();
    until("a renewal", || expiry() > first).await;
    assert!(sites.iter().all(|it| it.requests().len() == 3));
    gate.cancel();

    until_unread(&ann, 400).await;
    for worker in &mut workers {
        assert!(worker.terminate().await.success());
    }
    assert!(sites.iter().all(|it| it.requests().len() == 20));
}

#[tokio::test]
async fn a_slow_host_holds_up_no_other_and_a_refresh_goes_first() {
    let (_server, ann) = start(Instance::new(), WITH_WORKER).await;
    let (slow, quick) = (Site::start().await, Site::start().await);
    let gate = CancellationToken::new();
    let mut urls = numbered(&slow, 600, &Answer::never());
    slow.on("/0", Answer::feed(&["Slow"]).after(&gate));
    urls.extend(numbered(&quick, 5, &Answer::feed(&["Quick"])));
    follow(&ann, urls).await;

    until_unread(&ann, 5).await;
    assert_eq!(slow.requests().len(), 3);

    let last = &ann.subscriptions().await[599];
    ann.post("/refresh", json!({ "subscription": last["id"] }))
        .await;
    // Once this is in, the worker has seen the refresh too.
    follow(&ann, [quick.on("/later", Answer::feed(&["Later"]))]).await;
    until_unread(&ann, 6).await;
    gate.cancel();
    until("a fourth request", || slow.requests().len() == 4).await;
    assert_eq!(slow.last().target, "/599");
}

#[tokio::test]
async fn a_killed_workers_feeds_are_picked_up_when_its_leases_end() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    follow(&ann, [site.on("/feed", Answer::never())]).await;
    let mut first = server.spawn(&["worker"]);
    until("the request", || site.hits("/feed") == 1).await;
    first.kill().await;

    site.on("/feed", Answer::feed(&["One"]));
    let _second = server.spawn(&["worker"]);
    let age = "UPDATE leases SET until = until - 10";
    assert_eq!(server.sql().execute(age, ()), Ok(1));
    until_unread(&ann, 1).await;
}

#[tokio::test]
async fn sigterm_abandons_polls_and_releases_their_leases() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    follow(&ann, [site.on("/feed", Answer::never())]).await;
    for (earlier, command) in ["worker", "serve", "refresh"].into_iter().enumerate() {
        let mut process = server.spawn(&[command]);
        until("the request", || site.hits("/feed") > earlier).await;
        assert_eq!(number(&server, "SELECT count(*) FROM leases"), 1);

        assert_eq!(process.terminate().await.success(), command != "refresh");
        assert_eq!(number(&server, "SELECT count(*) FROM leases"), 0);
        assert_eq!(errors(&ann).await, [""]);
    }
}

#[tokio::test]
async fn a_slow_poll_cannot_undo_a_later_one() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let (site, gate) = (Site::start().await, CancellationToken::new());
    let titled = |title| Answer::ok(feed(&["One"]).replace(">One<", title));
    follow(&ann, [site.on("/feed", titled(">Draft<").after(&gate))]).await;

    tokio::join!(server.refresh(), async {
        until("the request", || site.hits("/feed") == 1).await;
        site.on("/feed", titled(">Final<"));
        server.refresh().await;
        gate.cancel();
    });

    assert_eq!(ann.titles("").await, ["Final"]);
}

#[tokio::test]
async fn sigterm_does_not_wait_for_a_site_that_is_being_added() {
    let instance = Instance::new().with("ROARFEED_FETCH_TIMEOUT", "30");
    let (mut server, ann) = start(instance, NO_WORKER).await;
    let site = Site::start().await;
    let url = site.on("/feed", Answer::never());

    let (reply, exit) = tokio::join!(try_subscribe(&ann, &url), async {
        until("the request", || site.hits("/feed") == 1).await;
        server.process.terminate().await
    });

    // A time-out would be 400.
    assert_eq!((reply.status, exit.success()), (500, true));
}
