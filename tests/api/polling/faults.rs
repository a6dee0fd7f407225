use super::{site::*, *};

#[tokio::test]
async fn each_fault_is_told_in_plain_words_without_the_address() {
    let (server, ann) = start(Instance::new().with("ROARFEED_LOG", "debug"), NO_WORKER).await;
    let bomb = zstd::bulk::compress(&vec![b' '; 65 << 20], 1).unwrap();
    let cases = [
        (Answer::status(401), "name and password (HTTP 401)"),
        (Answer::status(404), "nothing at this address (HTTP 404)"),
        (Answer::status(500), "fault of its own (HTTP 500)"),
        (Answer::status(304), "unexpected answer (HTTP 304)"),
        (Answer::page(""), "web page"),
        (Answer::feed(&["Half"]).ending(End::CutOff), "cut off"),
        (
            Answer::feed(&["Plain"]).header("content-encoding", "gzip"),
            "garbled",
        ),
        (Answer::ok([b' '; 1 << 16]).ending(End::Endless), "64 MiB"),
        (
            Answer::ok(bomb).header("content-encoding", "zstd"),
            "64 MiB",
        ),
        (
            Answer::ok(vec![b' '; 65 << 20]).ending(End::Stall),
            "64 MiB",
        ),
        (
            Answer::ok(feed(&["<b>".repeat(200)]).replace("title", "x")),
            "100 levels",
        ),
        (Answer::redirect(302, "/feed?key=hunter2"), "loop"),
        (
            Answer::redirect(301, "ftp://127.0.0.1/hunter2"),
            "not a web address",
        ),
        (Answer::status(302), "not a web address"),
    ];
    for (answer, _) in &cases {
        let url = Site::start().await.on("/feed?key=hunter2", answer.clone());
        follow(&ann, [url.replace("//", "//me:hunter2@")]).await;
    }
    // Bound, so that nothing else has the port, but not listening.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let closed_url = format!("http://{}/?key=hunter2", closed.local_addr().unwrap());
    follow(
        &ann,
        [
            closed_url,
            Site::start().await.on("/", Answer::feed(&["Fine"])),
        ],
    )
    .await;

    let output = server.try_run(&["refresh"], b"").await;

    assert!(output.success);
    assert_eq!(output.stdout, "Feeds polled: 16\nFailed: 15\n");
    let errors = errors(&ann).await;
    for (error, (_, words)) in errors.iter().zip(&cases) {
        assert_has(error, words);
    }
    assert_has(&errors[cases.len()], "connection refused");
    assert_has(&output.stderr, "HTTP 404");
    assert!(!(errors.concat() + &output.stderr + &server.log()).contains("hunter2"));
    assert_eq!(ann.titles("").await, ["Fine"]);
}

#[tokio::test]
async fn stalls_time_out_and_the_next_success_clears_the_fault() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    let stalls = [
        ("/head", Answer::never()),
        ("/body", Answer::feed(&["One"]).ending(End::Stall)),
    ];
    follow(&ann, stalls.map(|(target, answer)| site.on(target, answer))).await;

    server.run(&["refresh", "--fetch-timeout", "1"]).await;
    for subscription in ann.subscriptions().await {
        assert_has(subscription["error"].as_str().unwrap(), "timed out");
        assert!(subscription["last_poll"].is_string() && subscription["last_success"].is_null());
    }

    site.on("/head", Answer::feed(&["One"]));
    site.on("/body", Answer::feed(&["One"]));
    server.refresh().await;
    assert_eq!(errors(&ann).await, ["", ""]);
    assert_eq!(ann.unread().await, 2);
}

#[tokio::test]
async fn stalled_large_bodies_hold_up_only_other_large_ones() {
    let instance = Instance::new().with("ROARFEED_FETCH_TIMEOUT", "600");
    let (_server, ann) = start(instance, WITH_WORKER).await;
    let padded = |title, bytes| Answer::ok(feed(&[title]) + &" ".repeat(bytes));
    let stalled = padded("Large", 3 << 20).ending(End::Stall);
    let mut sites = Vec::new();
    // More than there are places for large and for medium bodies together.
    for _ in 0..12 {
        let site = Site::start().await;
        follow(
            &ann,
            ["/a", "/b", "/c"].map(|it| site.on(it, stalled.clone())),
        )
        .await;
        sites.push(site);
    }
    until("every large feed's request", || {
        sites.iter().all(|it| it.requests().len() == 3)
    })
    .await;

    let site = Site::start().await;
    let others = [
        ("/small", padded("Small", 0)),
        ("/medium", padded("Medium", 1 << 20)),
    ];
    follow(&ann, others.map(|(target, answer)| site.on(target, answer))).await;
    until_unread(&ann, 2).await;
}

#[tokio::test]
async fn more_large_feeds_than_fit_in_memory_all_arrive() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let large = Answer::ok(feed(&["Large"]) + &" ".repeat(3 << 20));
    for _ in 0..7 {
        follow(&ann, [Site::start().await.on("/", large.clone())]).await;
    }
    server.refresh().await;
    assert_eq!(ann.unread().await, 7);
}
