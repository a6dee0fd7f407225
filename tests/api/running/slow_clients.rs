//! Each client here is too slow on any machine, or waits only for what the server does next.

use std::time::Duration;

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::{sleep, timeout},
};

use crate::{
    events::Events,
    harness::{Instance, Server, eventually},
};

pub async fn connect(server: &Server, sent: &str) -> TcpStream {
    let address = server.address.trim_start_matches("http://");
    let mut socket = TcpStream::connect(address).await.unwrap();
    socket.write_all(sent.as_bytes()).await.unwrap();
    socket
}

/// All that the server sends until it closes the connection.
pub async fn rest_of(mut socket: impl AsyncReadExt + Unpin) -> String {
    let mut reply = String::new();
    let read = timeout(Duration::from_secs(50), socket.read_to_string(&mut reply));
    read.await.expect("the server closes").unwrap();
    reply
}

async fn impatient() -> Server {
    let instance = Instance::new()
        .with("ROARFEED_CLIENT_TIMEOUT", "3")
        .with("ROARFEED_LOG", "debug");
    instance.serve(&["serve", "--no-worker"]).await
}

fn post(path: &str, media_type: &str) -> String {
    format!("POST {path} HTTP/1.1\r\ncontent-type: {media_type}\r\ncontent-length: 99999\r\n\r\n")
}

#[tokio::test]
async fn a_stalled_request_gets_408_and_an_idle_connection_is_closed() {
    let server = impatient().await;
    let mut stalled = Vec::new();
    for sent in [
        "GET /healthz HTTP/1.1\r\nhost:".to_owned(),
        post("/api/v1/session", "application/json"),
        post("/accounts/ClientLogin", "text/plain"),
        post("/fever/", "multipart/form-data; boundary=b"),
    ] {
        stalled.push(connect(&server, &sent).await);
    }
    let silent = connect(&server, "").await;
    let idle = connect(&server, "GET /healthz HTTP/1.1\r\n\r\n").await;
    for socket in stalled {
        let reply = rest_of(socket).await;
        assert!(reply.starts_with("HTTP/1.1 408"), "{reply}");
    }
    assert_eq!(rest_of(silent).await, "");
    assert!(rest_of(idle).await.ends_with("\r\n\r\nok\n"));
}

#[tokio::test]
async fn a_trickle_does_not_keep_a_request_alive() {
    let server = impatient().await;
    for sent in ["GET /".into(), post("/fever/", "text/plain")] {
        let (reply, mut request) = connect(&server, &sent).await.into_split();
        tokio::spawn(async move {
            while request.write_all(b"x").await.is_ok() {
                sleep(Duration::from_millis(100)).await;
            }
        });
        let reply = rest_of(reply).await;
        assert!(reply.starts_with("HTTP/1.1 408"), "{reply}");
    }
}

#[tokio::test]
async fn a_client_that_reads_nothing_is_dropped() {
    let server = impatient().await;
    // Far more than the sockets' buffers hold.
    let requests = "GET /api/v1/openapi.json HTTP/1.1\r\n\r\n".repeat(1000);
    let _socket = connect(&server, &requests).await;
    eventually("the server to give up", async || {
        server.log().contains("timed out").then_some(())
    })
    .await;
}

#[tokio::test]
async fn an_event_stream_outlives_the_time_limit() {
    let server = impatient().await;
    let ann = server.user("ann").await;
    let mut events = Events::open(&ann).await;
    rest_of(connect(&server, "").await).await;
    ann.folder("Later", None).await;
    assert_eq!(events.next().await.unwrap().0, "tree");
}
