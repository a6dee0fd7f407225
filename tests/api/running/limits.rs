use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;

use super::slow_clients::{connect, rest_of};
use crate::{
    events::Events,
    harness::{Instance, Reply, Server, eventually},
    requests::{operations, with_ids},
};

#[tokio::test]
async fn every_api_refuses_a_body_that_is_too_large() {
    let server = Server::start().await;
    server.run(&["user", "add", "ann", "--admin"]).await;
    let ann = server.client_of("ann").await;
    let large: &str = " ".repeat((2 << 20) + 1).leak();
    for (method, path, operation) in operations(&server).await {
        let schema = &operation["requestBody"]["content"]["application/json"]["schema"];
        // Files that are imported have no schema, and limits of their own.
        if schema["$ref"].is_string() {
            let request = ann.request(method, &with_ids(&path)).body(large);
            let reply = Reply::to(request.header("content-type", "application/json")).await;
            assert_eq!(reply.status, 413, "{path}");
        }
    }
    let token = format!("GoogleLogin auth={}", ann.token.as_ref().unwrap());
    let part = format!("--b\r\ncontent-disposition: form-data; name=a\r\n\r\n{large}\r\n--b--");
    for path in ["/fever/", "/accounts/ClientLogin", "/reader/api/0/edit-tag"] {
        let post = || ann.bare(Method::POST, path).header("authorization", &token);
        Reply::to(post().body(large)).await.problem(413);
        let multipart = post().header("content-type", "multipart/form-data; boundary=b");
        Reply::to(multipart.body(part.clone())).await.problem(413);
        let crowded = Reply::to(post().body("a&".repeat(20_001))).await;
        assert!(crowded.problem(400).contains("20000 parameters"));
    }
}

#[tokio::test]
async fn lists_of_ids_are_bounded() {
    let server = Server::start().await;
    let ann = server.user("ann").await;
    let ids = |count: usize| vec![1; count];
    let filed = |feeds, folders| json!({ "ids": ids(feeds), "folder_ids": ids(folders) });
    let new = json!({ "url": server.address, "folder_ids": ids(1_001) });
    for (path, body, limit) in [
        (
            "/unsubscribe",
            json!({ "ids": ids(20_001) }),
            "20000 subscriptions",
        ),
        ("/move", filed(20_001, 0), "20000 subscriptions"),
        ("/move", filed(1, 1_001), "1000 folders"),
        ("/move", filed(101, 1_000), "100000 pairs"),
        ("", new, "1000 folders"),
    ] {
        let path = format!("/subscriptions{path}");
        let detail = ann.send(Method::POST, &path, body).await.problem(400);
        assert!(detail.contains(limit), "{detail}");
    }
    let edit = json!({ "folder_ids": ids(1_001) });
    let reply = ann.send(Method::PATCH, "/subscriptions/1", edit).await;
    assert!(reply.problem(400).contains("1000 folders"));
}

#[tokio::test]
async fn a_requests_head_is_bounded() {
    let server = Server::start().await;
    for (query, headers, status) in [
        (60_000, String::new(), "200"),
        (66_000, String::new(), "414"),
        (0, format!("a: {}\r\n", "x".repeat(128 << 10)), "431"),
        (0, "a: b\r\n".repeat(100), "431"),
    ] {
        let query = "x".repeat(query);
        let head = format!("GET /healthz?{query} HTTP/1.1\r\n{headers}connection: close\r\n\r\n");
        let reply = rest_of(connect(&server, &head).await).await;
        assert!(reply.starts_with(&format!("HTTP/1.1 {status}")), "{reply}");
    }
}

#[tokio::test]
async fn a_user_has_at_most_100_event_streams() {
    let server = Server::start().await;
    let (ann, bob) = (server.user("ann").await, server.user("bob").await);
    let mut streams = Vec::new();
    for _ in 0..100 {
        streams.push(Events::open(&ann).await);
    }
    let one_more = ann.request(Method::GET, "/events").send().await.unwrap();
    assert_eq!(one_more.status(), 429);
    assert_eq!(one_more.json::<Value>().await.unwrap()["status"], 429);
    Events::open(&bob).await;
    streams.pop();
    eventually("the closed stream's place", async || {
        let reply = ann.request(Method::GET, "/events").send().await.unwrap();
        reply.status().is_success().then_some(())
    })
    .await;
}

#[tokio::test]
async fn an_address_has_at_most_1000_connections() {
    rlimit::increase_nofile_limit(4096).unwrap();
    let instance = Instance::new().with("ROARFEED_CLIENT_TIMEOUT", "3600");
    let server = instance.serve(&["serve", "--no-worker"]).await;
    let mut held = Vec::new();
    for _ in 0..1000 {
        let mut socket = connect(&server, "GET /healthz HTTP/1.1\r\n\r\n").await;
        let mut start = [0; 12];
        socket.read_exact(&mut start).await.unwrap();
        assert_eq!(&start, b"HTTP/1.1 200");
        held.push(socket);
    }
    let ask = async || rest_of(connect(&server, "GET /healthz HTTP/1.0\r\n\r\n").await).await;
    assert!(ask().await.starts_with("HTTP/1.1 429"));
    held.pop();
    eventually("the closed connection's place", async || {
        ask().await.ends_with("ok\n").then_some(())
    })
    .await;
}

#[tokio::test]
async fn an_address_has_at_most_50_large_bodies_under_way() {
    let instance = Instance::new().with("ROARFEED_CLIENT_TIMEOUT", "3600");
    let server = instance.serve(&["serve", "--no-worker"]).await;
    // The server says 100 once it starts to read the body.
    let offer = async |length: &str| {
        let head = format!("POST /fever/ HTTP/1.1\r\nexpect: 100-continue\r\n{length}\r\n\r\n");
        let (mut socket, mut start) = (connect(&server, &head).await, [0; 12]);
        socket.read_exact(&mut start).await.unwrap();
        (String::from_utf8_lossy(&start[9..]).into_owned(), socket)
    };
    let mut held = Vec::new();
    for _ in 0..50 {
        held.push(offer("content-length: 65537").await);
    }
    assert!(held.iter().all(|(status, _)| status == "100"));
    assert_eq!(offer("content-length: 65537").await.0, "429");
    assert_eq!(offer("transfer-encoding: chunked").await.0, "429");
    assert_eq!(offer("content-length: 65536").await.0, "100");
    held.pop();
    eventually("the dropped body's place", async || {
        (offer("content-length: 65537").await.0 == "100").then_some(())
    })
    .await;
}
