use reqwest::Method;
use serde_json::json;

use crate::harness::{Instance, Item, PASSWORD, Publisher, Reply, Server};

const FORWARDED: [(&str, &str); 3] = [
    ("x-forwarded-proto", "https"),
    ("x-forwarded-host", "proxy.example"),
    ("x-forwarded-prefix", "/rss/"),
];

async fn start(variable: &str, value: &str) -> Server {
    let instance = Instance::new().with(variable, value);
    let add = ["user", "add", "ann", "--password-stdin"];
    assert!(instance.try_run(&add, PASSWORD.as_bytes()).await.success);
    instance.serve(&["serve", "--no-worker"]).await
}

async fn log_in(server: &Server, password: &str, headers: &[(&str, &str)]) -> Reply {
    let mut request = server.anonymous().request(Method::POST, "/session");
    for &(name, value) in headers {
        request = request.header(name, value);
    }
    Reply::to(request.json(&json!({ "name": "ann", "password": password }))).await
}

/// Whether the cookie is `Secure`, and what icons' addresses start with.
async fn as_seen_with(server: &Server, headers: &[(&str, &str)]) -> (bool, String) {
    let login = log_in(server, PASSWORD, headers).await;
    let cookie = login.headers["set-cookie"].to_str().unwrap();
    let (ann, publisher) = (server.client_of("ann").await, Publisher::start().await);
    let feed = publisher.publish("news", &Item::each(&["One"]));
    ann.subscribe(&feed, &[]).await;
    let token = format!("GoogleLogin auth={}", ann.token.as_ref().unwrap());
    let mut list = ann.bare(Method::GET, "/reader/api/0/subscription/list");
    for &(name, value) in headers {
        list = list.header(name, value);
    }
    let list = Reply::to(list.header("authorization", token)).await.ok();
    let icon = list["subscriptions"][0]["iconUrl"].as_str().unwrap();
    let base = icon.split_once("/reader/icon/").unwrap().0;
    (cookie.contains("; Secure"), base.to_owned())
}

#[tokio::test]
async fn only_a_listed_proxy_says_where_the_server_is() {
    let server = start("ROARFEED_TRUSTED_PROXIES", "").await;
    let direct = (false, server.address.clone());
    assert_eq!(as_seen_with(&server, &FORWARDED).await, direct);

    let server = start("ROARFEED_TRUSTED_PROXIES", "127.0.0.1").await;
    let proxied = (true, "https://proxy.example/rss".into());
    assert_eq!(as_seen_with(&server, &FORWARDED).await, proxied);
}

#[tokio::test]
async fn the_public_address_is_used_whatever_a_request_says() {
    let server = start("ROARFEED_PUBLIC_URL", "https://Example.org/news").await;
    let public = (true, "https://example.org/news".into());
    assert_eq!(as_seen_with(&server, &[]).await, public);

    let instance = Instance::new().with("ROARFEED_PUBLIC_URL", "https://example.org/news/");
    let mut server = instance.serve(&["serve", "--no-worker"]).await;
    let link = server
        .process
        .line_after("Create the first account: ")
        .await;
    assert!(
        link.unwrap()
            .starts_with("https://example.org/news/#/setup")
    );

    for bad in ["example.org", "example.org:80", "https://example.org/?a"] {
        let instance = Instance::new().with("ROARFEED_PUBLIC_URL", bad);
        let output = instance.try_run(&["user", "list"], b"").await;
        assert!(
            !output.success && output.stderr.contains("https://"),
            "{bad}"
        );
    }
}

#[tokio::test]
async fn logins_are_throttled_by_the_address_that_listed_proxies_vouch_for() {
    for (proxies, neighbour) in [("127.0.0.1, 192.0.2.0/24", 200), ("192.0.2.0/24", 429)] {
        let server = start("ROARFEED_TRUSTED_PROXIES", proxies).await;
        let status = async |password, chain: &str| {
            let headers = [("x-forwarded-for", chain)];
            log_in(&server, password, &headers).await.status
        };
        for forged in 0..10 {
            let chain = format!("203.0.113.{forged}, 198.51.100.1, 192.0.2.7");
            assert_eq!(status("wrong", &chain).await, 401);
        }
        assert_eq!(status(PASSWORD, "198.51.100.1:4711").await, 429);
        assert_eq!(status(PASSWORD, "198.51.100.2, 192.0.2.7").await, neighbour);
        let advised = server.log().matches("ROARFEED_TRUSTED_PROXIES").count();
        assert_eq!(advised, usize::from(neighbour == 429));
    }
}

#[tokio::test]
async fn only_api_replies_to_this_machine_go_uncompressed() {
    let server = start("ROARFEED_TRUSTED_PROXIES", "127.0.0.1").await;
    let _sets_up_tls = server.anonymous();
    // The harness's client would unpack replies, and drop the header.
    let http = reqwest::Client::builder().no_proxy().no_gzip();
    let http = http.tls_certs_only([]).build().unwrap();
    let coding = async |path, forwarded: bool| {
        let mut request = http.get(format!("{}{path}", server.address));
        if forwarded {
            request = request.header("x-forwarded-for", "203.0.113.7");
        }
        let reply = Reply::to(request.header("accept-encoding", "gzip")).await;
        reply.headers.get("content-encoding").cloned()
    };
    assert_eq!(coding("/api/v1/openapi.json", false).await, None);
    assert_eq!(coding("/api/v1/openapi.json", true).await.unwrap(), "gzip");
    assert_eq!(coding("/", false).await.unwrap(), "gzip");
}
