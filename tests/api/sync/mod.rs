//! The Google Reader and Fever APIs. `tests/clients` adds real clients.

mod access;
pub mod app;
mod bulk;
mod device;
mod organising;
mod pitfalls;
mod pitfalls_fever;
mod replays;
mod streams_model;

use roarfeed::time::{DAY, Timestamp};

use self::app::App;
use crate::harness::{Client, Item, Publisher, Server};

const ALL: &str = "user/-/state/com.google/reading-list";
const READ: &str = "user/-/state/com.google/read";
const STARRED: &str = "user/-/state/com.google/starred";

/// Ann, in the browser and in an app.
struct World {
    server: Server,
    publisher: Publisher,
    ann: Client,
    app: App,
}

impl World {
    async fn new() -> Self {
        let (server, publisher) = (Server::start().await, Publisher::start().await);
        let ann = server.user("ann").await;
        let token = ann.post("/tokens", serde_json::json!({ "name": "Phone" }));
        let app = App::log_in(&server, "ann", token.await["token"].as_str().unwrap()).await;
        Self {
            server,
            publisher,
            ann,
            app,
        }
    }

    /// Returns the subscription's id.
    async fn follow(&self, name: &str, titles: &[&str], folders: &[i64]) -> i64 {
        let url = self.publisher.publish(name, &Item::each(titles));
        self.ann.subscribe(&url, folders).await
    }

    /// With posts titled `NAME 0`, `NAME 1` and so on.
    async fn follow_many(&self, name: &str, count: i64, folders: &[i64]) -> i64 {
        let url = self.publisher.publish(name, &numbered(name, count));
        self.ann.subscribe(&url, folders).await
    }

    async fn publish(&self, name: &str, items: &[Item]) {
        self.publisher.publish(name, items);
        self.server.refresh().await;
    }

    /// Moves all that has happened two days into the past. Returns a time between then and now.
    fn wait_two_days(&self) -> i64 {
        let sql = format!(
            "UPDATE arrivals SET arrived = arrived - {0}; UPDATE saves SET at = at - {0};
             UPDATE journal SET at = at - {0}; UPDATE undos SET at = at - {0}",
            2 * DAY
        );
        self.server.sql().execute_batch(&sql).unwrap();
        Timestamp::now().0 - DAY
    }
}

fn numbered(name: &str, count: i64) -> Vec<Item> {
    Vec::from_iter((0..count).map(|n| Item::new(&format!("{name} {n}"), n)))
}

fn label(name: &str) -> String {
    format!("user/-/label/{name}")
}

fn feed(id: i64) -> String {
    format!("feed/{id}")
}
