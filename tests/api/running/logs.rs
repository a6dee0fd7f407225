use base64::{Engine, prelude::BASE64_STANDARD};
use md5::{Digest, Md5};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    harness::{Instance, Reply, Server, eventually},
    polling::site::{Answer, Site},
};

/// Part of every secret that the test makes up.
const MARK: &str = "hush";

#[tokio::test]
async fn the_fullest_log_is_json_and_holds_no_secret() {
    let site = Site::start().await;
    let instance = Instance::new()
        .with("ROARFEED_LOG", "trace")
        .with("RUST_LOG", "trace")
        .with("ROARFEED_LOG_FORMAT", "json");
    let mut server = instance.serve(&["serve"]).await;
    let link = server.process.line_after("Create the first").await.unwrap();
    let setup = link.split_once("secret=").unwrap().1;
    let stranger = server.anonymous();
    let first = json!({ "secret": setup, "name": "ann", "password": "hush-password" });
    let reply = stranger.send(Method::POST, "/setup", first).await;
    let cookie = reply.headers["set-cookie"].to_str().unwrap();
    let cookie = cookie.split(';').next().unwrap();
    let with_cookie = stranger.request(Method::GET, "/session");
    Reply::to(with_cookie.header("cookie", cookie)).await.ok();
    let mistyped = json!({ "name": "hush-password", "password": "hush-wrong" });
    let reply = stranger.send(Method::POST, "/session", mistyped).await;
    reply.problem(401);
    let ann = server.client_of("ann").await;
    let change = json!({ "current": "hush-password", "password": "hush-second" });
    ann.send(Method::PUT, "/password", change).await.ok();

    let private = |name: &str, answer| {
        let url = site.on(&format!("/hush-{name}?key=hush"), answer);
        url.replace("://", "://hush:hush@")
    };
    let feed = private("feed", Answer::feed(&["One"]));
    let id = ann.subscribe(&feed, &[]).await;
    let icon = format!("/subscriptions/{id}/icon");
    ann.send(Method::GET, &icon, Value::Null).await;
    let broken = [
        private("refused", Answer::status(403)),
        private("garbled", Answer::ok("hush")),
        private("moved", Answer::redirect(301, "/hush-missing?key=hush")),
    ];
    for url in &broken {
        let body = json!({ "url": url });
        ann.send(Method::POST, "/discover", body).await.problem(400);
    }
    let outlines = broken.map(|url| format!("<outline xmlUrl='{url}'/>"));
    let opml = format!("<opml><body>{}</body></opml>", outlines.concat());
    ann.import(opml).await.ok();
    eventually("the failed polls", async || {
        (server.log().matches(r#""feed":"#).count() >= 3).then_some(())
    })
    .await;

    let token = ann.token.as_deref().unwrap();
    let key = hex::encode(Md5::digest(format!("ann:{token}")));
    let stream = feed.replace('?', "%3F");
    for (path, status) in [
        (
            format!("/accounts/ClientLogin?Email=ann&Passwd={token}"),
            200,
        ),
        ("/accounts/ClientLogin?Email=hush&Passwd=hush".into(), 401),
        (
            format!("/reader/api/0/stream/contents/feed/{stream}?T={token}"),
            200,
        ),
        ("/reader/icon/1/1/hush".into(), 404),
        (format!("/fever/?api&items&api_key={key}"), 200),
        ("/fever/?api&api_key=hush".into(), 200),
        (format!("/api/v1/posts?token={token}"), 400),
        ("/hush".into(), 404),
    ] {
        let request = stranger.bare(Method::GET, &path).header("referer", &feed);
        let request = request.header("authorization", format!("GoogleLogin auth={token}"));
        assert_eq!(Reply::to(request).await.status, status, "{path}");
    }
    for url in [&feed, &server.address] {
        let account = json!({ "url": url, "name": "ann", "password": "hush-elsewhere" });
        let reply = ann.send(Method::POST, "/import/account", account).await;
        reply.problem(400);
    }
    let refresh = server.try_run(&["refresh"], b"").await;
    server.process.terminate().await;

    let log = server.log();
    let lines = log.lines().map(|line| serde_json::from_str(line).unwrap());
    let lines: Vec<Value> = lines.collect();
    let has = |field: &str, value: &str| lines.iter().any(|line| line[field] == value);
    assert!(has("route", "/accounts/{*rest}") && has("route", "/fever/"));
    assert!(has("message", "a login failed") && has("message", "an app's login failed"));
    assert!(refresh.stderr.contains("HTTP 403"), "{}", refresh.stderr);
    let session = cookie.split_once('=').unwrap().1;
    let basic = BASE64_STANDARD.encode("hush:hush");
    for secret in [MARK, setup, token, &key, session, &basic] {
        assert!(!log.contains(secret), "{secret}");
        assert!(!refresh.stderr.contains(secret), "{secret}");
    }
}

#[tokio::test]
async fn by_default_a_request_is_not_logged() {
    let server = Server::start().await;
    server.user("ann").await.get("/counts").await;
    assert_eq!(server.log(), "");
}
