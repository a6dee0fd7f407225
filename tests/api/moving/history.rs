//! A user with some of everything, on a Roarfeed that they are about to leave.

use serde_json::json;

use crate::harness::{Client, Item, Publisher, Server};

pub const POSTS: [&str; 9] = [
    "Daily: Listed and read read",
    "Daily: Listed and starred * #Keep",
    "Daily: Listed and unread",
    "Daily: Old and read read",
    "Daily: Old and starred read *",
    "Daily: Old and unread",
    "dead: Last words #Keep",
    "dead: Seen read",
    "left: Kept *",
];

pub struct History {
    pub server: Server,
    pub publisher: Publisher,
    pub ann: Client,
    pub daily: Vec<Item>,
    pub daily_url: String,
    pub dead: Vec<Item>,
    pub rust_folder: i64,
}

impl History {
    pub async fn start() -> Self {
        let (server, publisher) = (Server::start().await, Publisher::start().await);
        let ann = server.user("ann").await;
        let tech = ann.folder("Tech", None).await;
        let rust_folder = ann.folder("Rust › C/C++", Some(tech)).await;
        let news = ann.folder("News", None).await;

        let mut daily = Item::each(&[
            "Old and read",
            "Old and starred",
            "Old and unread",
            "Listed and read",
            "Listed and starred",
            "Listed and unread",
        ]);
        daily[1].html = "<p id='top'>A &amp; <a href='#top'>B</a></p><img src='/a.png'>".into();
        (daily[1].author, daily[1].enclosure) = (Some("Ada".into()), Some("audio/mpeg"));
        let daily_url = publisher.publish("daily", &daily);
        let id = ann.subscribe(&daily_url, &[rust_folder, news]).await;
        ann.patch(&format!("/subscriptions/{id}"), json!({ "title": "Daily" }))
            .await;
        let dead = Item::each(&["Seen", "Last words"]);
        ann.subscribe(&publisher.publish("dead", &dead), &[]).await;
        let left = publisher.publish("left", &Item::each(&["Not kept", "Kept"]));
        let left = ann.subscribe(&left, &[]).await;

        for (title, change) in [
            ("Old and read", json!({ "read": true })),
            ("Old and starred", json!({ "read": true, "starred": true })),
            ("Listed and read", json!({ "read": true })),
            (
                "Listed and starred",
                json!({ "starred": true, "add_labels": ["Keep"] }),
            ),
            ("Seen", json!({ "read": true })),
            ("Last words", json!({ "add_labels": ["Keep"] })),
            ("Kept", json!({ "starred": true })),
        ] {
            let mut body = change;
            body["ids"] = json!([ann.post_id(title).await]);
            ann.post("/posts/state", body).await;
        }
        ann.delete(&format!("/subscriptions/{left}")).await;
        publisher.publish("daily", &daily[3..]);
        publisher.withdraw("dead");
        server.refresh().await;
        Self {
            server,
            publisher,
            ann,
            daily,
            daily_url,
            dead,
            rust_folder,
        }
    }

    pub fn token(&self) -> &str {
        self.ann.token.as_deref().unwrap()
    }
}
