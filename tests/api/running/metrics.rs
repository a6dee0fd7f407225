use reqwest::Method;

use crate::{
    events::Events,
    harness::{Client, Instance, Reply, Server},
    polling::site::{Answer, Site},
};

async fn scrape(client: &Client) -> Reply {
    let request = client.bare(Method::GET, "/metrics");
    Reply::to(match &client.token {
        Some(token) => request.bearer_auth(token),
        None => request,
    })
    .await
}

#[track_caller]
fn value(metrics: &Reply, series: &str) -> f64 {
    let prefix = format!("roarfeed_{series} ");
    let mut lines = metrics.text.lines();
    let value = lines.find_map(|line| line.strip_prefix(&prefix)?.parse().ok());
    value.unwrap_or_else(|| panic!("no {series} in {}", metrics.text))
}

#[tokio::test]
async fn only_an_admin_sees_the_metrics_which_cover_other_processes_polls() {
    let (server, site) = (Server::start().await, Site::start().await);
    server.run(&["user", "add", "root", "--admin"]).await;
    let (admin, ann) = (server.client_of("root").await, server.user("ann").await);
    scrape(&server.anonymous()).await.problem(401);
    scrape(&ann).await.problem(403);

    let mut last = 0;
    for name in ["/sound", "/failing", "/left"] {
        let feed = site.on(name, Answer::feed(&["One", "Two"]));
        last = ann.subscribe(&feed, &[]).await;
    }
    ann.delete(&format!("/subscriptions/{last}")).await;
    site.on("/failing", Answer::status(500));
    server.refresh().await;
    let _stream = Events::open(&ann).await;

    let metrics = scrape(&admin).await;
    for (series, expected) in [
        ("users", 2),
        ("feeds", 2),
        ("feeds_failing", 1),
        ("posts", 6),
        ("poll_delay_seconds", 0),
        ("event_streams", 1),
        (r#"http_requests_total{api="v1",status="201"}"#, 3),
        (r#"http_requests_total{api="other",status="401"}"#, 1),
        (r#"http_request_duration_seconds_count{api="v1"}"#, 5),
    ] {
        assert_eq!(value(&metrics, series), f64::from(expected), "{series}");
    }

    let an_hour_late = "UPDATE feeds SET next_poll = unixepoch() - 3600, last_poll = 1";
    server.sql().execute(an_hour_late, ()).unwrap();
    assert!(value(&scrape(&admin).await, "poll_delay_seconds") >= 3600.0);
}

#[tokio::test]
async fn a_listener_of_their_own_needs_no_login_and_serves_nothing_else() {
    let instance = Instance::new().with("ROARFEED_METRICS_LISTEN", "127.0.0.1:0");
    let mut server = instance.serve(&["serve", "--no-worker"]).await;
    let address = server.process.line_after("Metrics: ").await.unwrap();
    let monitor = Client::new(address.trim_end_matches("/metrics"));
    assert_eq!(value(&scrape(&monitor).await, "users"), 0.0);
    let api = Reply::to(monitor.request(Method::GET, "/setup")).await;
    assert_eq!(api.status, 404);
    scrape(&server.anonymous()).await.problem(401);
}
