use std::time::Duration;

use reqwest::{Method, Response};
use serde_json::{Value, json};

use crate::harness::{Client, Item, Publisher, Server};

pub struct Events {
    response: Response,
    buffer: String,
}

impl Events {
    pub async fn open(client: &Client) -> Self {
        let response = client.request(Method::GET, "/events").send().await.unwrap();
        let mut events = Self {
            response,
            buffer: String::new(),
        };
        assert_eq!(events.next().await.unwrap().0, "ready");
        events
    }

    /// `None` when the stream has ended.
    pub async fn next(&mut self) -> Option<(String, Value)> {
        while !self.buffer.contains("\n\n") {
            let chunk = tokio::time::timeout(Duration::from_secs(60), self.response.chunk());
            self.buffer += str::from_utf8(&chunk.await.unwrap().unwrap()?).unwrap();
        }
        let event: String = self.buffer.drain(..self.buffer.find("\n\n")? + 2).collect();
        let field = |name| {
            event
                .lines()
                .find_map(|line| line.strip_prefix(name))
                .unwrap()
        };
        Some((
            field("event: ").to_owned(),
            serde_json::from_str(field("data: ")).unwrap(),
        ))
    }
}

#[tokio::test]
async fn a_stream_carries_its_users_changes_from_any_process_until_the_login_ends() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let (ann, bob) = (server.user("ann").await, server.user("bob").await);
    let items = Item::each(&["First", "Second"]);
    let id = ann
        .subscribe(&publisher.publish("news", &items[..1]), &[])
        .await;
    let about = |name: &str| Some((name.to_owned(), json!({ "subscription_ids": [id] })));
    let mut events = Events::open(&ann).await;

    bob.subscribe(&publisher.publish("other", &items), &[])
        .await;
    bob.post("/posts/mark-read", json!({})).await;
    publisher.publish("news", &items);
    server.refresh().await;
    assert_eq!(events.next().await, about("posts"));

    let marked = ann.post("/posts/mark-read", json!({})).await;
    assert_eq!(events.next().await, about("state"));
    let action = ann.get("/undo").await["actions"][0].clone();
    assert_eq!(
        (&action["id"], &action["posts"]),
        (&marked["undo"], &json!(2))
    );
    assert_eq!(events.next().await, Some(("undo".to_owned(), action)));
    ann.undo(&marked).await;
    assert_eq!(events.next().await, about("state"));
    ann.set(&[ann.post_id("First").await], "starred", true)
        .await;
    assert_eq!(events.next().await, about("state"));
    ann.folder("Later", None).await;
    assert_eq!(events.next().await, Some(("tree".to_owned(), json!({}))));

    server.run(&["user", "remove", "ann"]).await;
    assert_eq!(events.next().await, None);
}
