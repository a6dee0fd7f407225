//! The query language, in searches, saved searches and rules.

mod index;
mod language;
mod model;
mod rules;
mod saved;

use url::form_urlencoded::byte_serialize;

use crate::harness::{Client, Item, Server, eventually};

fn post(title: &str, hour: i64, html: &str) -> Item {
    Item {
        html: html.into(),
        ..Item::new(title, hour)
    }
}

/// The parameter for a query.
fn q(query: &str) -> String {
    format!("q={}", String::from_iter(byte_serialize(query.as_bytes())))
}

/// Titles, oldest first.
async fn find(client: &Client, query: &str) -> Vec<String> {
    client.titles(&format!("order=oldest&{}", q(query))).await
}

async fn indexed(server: &Server) {
    let sql = "SELECT NOT EXISTS (SELECT 1 FROM unindexed)";
    let done = || {
        server
            .sql()
            .query_one(sql, (), |row| row.get::<_, bool>(0))
            .unwrap()
    };
    eventually("the index", async || done().then_some(())).await;
}
