//! Another server's account, which a newcomer imports: interrupted first, and then again.

use serde_json::json;

use crate::{
    data::{numbered, text},
    harness::{Client, Process, Publisher, Server, ids},
};

const EXPORT: &str = "export.jsonl";

pub struct History {
    server: Server,
    token: String,
    posts: Vec<String>,
}

impl History {
    pub async fn new() -> Self {
        let (server, publisher) = (Server::start().await, Publisher::start().await);
        let ann = server.user("ann").await;
        for name in ["north", "south", "west"] {
            let url = publisher.publish(name, &numbered(name, 0..30));
            ann.subscribe(&url, &[]).await;
            // Most of them are no longer listed.
            publisher.publish(name, &numbered(name, 25..30));
        }
        let all = ids(&ann.posts("limit=200").await);
        for (state, step) in [("read", 2), ("starred", 5)] {
            let some = Vec::from_iter(all.iter().copied().step_by(step));
            ann.set(&some, state, true).await;
        }
        std::fs::write(
            server.path(EXPORT),
            server.run(&["export", "--user", "ann", "--all"]).await,
        )
        .unwrap();
        Self {
            posts: posts(&ann).await,
            token: ann.token.unwrap(),
            server,
        }
    }

    /// It runs inside the newcomer's server.
    pub async fn start_from_account(&self, newcomer: &Client) {
        let account = json!({ "url": self.server.address, "name": "ann", "password": self.token });
        newcomer.post("/import/account", account).await;
    }

    pub async fn finish_from_account(&self, server: &Server, name: &str) {
        let from = &self.server.address;
        let import = [
            "import",
            "--user",
            name,
            "--from",
            from,
            "--login",
            "ann",
            "--password-stdin",
        ];
        let output = server.try_run(&import, self.token.as_bytes()).await;
        assert!(output.success, "{}", output.stderr);
    }

    pub fn start_from_file(&self, server: &Server, name: &str) -> Process {
        server.spawn(&["import", "--user", name, text(&self.server.path(EXPORT))])
    }

    pub async fn finish_from_file(&self, server: &Server, name: &str) {
        server
            .run(&["import", "--user", name, text(&self.server.path(EXPORT))])
            .await;
    }

    pub async fn is_partly_with(&self, newcomer: &Client) -> bool {
        !newcomer.subscriptions().await.is_empty() && posts(newcomer).await != self.posts
    }

    pub async fn assert_is_with(&self, newcomer: &Client) {
        assert_eq!(posts(newcomer).await, self.posts);
    }
}

/// Sorted, each with whether it is read and starred.
async fn posts(client: &Client) -> Vec<String> {
    let posts = client.posts("limit=200").await.into_iter();
    let mut lines =
        Vec::from_iter(posts.map(|it| format!("{} {} {}", it["title"], it["read"], it["starred"])));
    lines.sort();
    lines
}
