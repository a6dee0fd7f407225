//! Accounts, starred items and exports.

mod accounts;
mod exports;
mod history;
mod miniflux;
mod mock;
mod starred;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Client, Reply, eventually, strings};

/// Returns the finished job.
async fn try_upload(client: &Client, file: impl Into<reqwest::Body>) -> Value {
    Reply::to(client.request(Method::POST, "/import").body(file))
        .await
        .ok();
    ended(client).await
}

/// Returns the summary.
async fn upload(client: &Client, file: impl Into<reqwest::Body>) -> Value {
    summary(try_upload(client, file).await)
}

async fn start_account(client: &Client, url: &str, name: &str, password: &str) -> Reply {
    let body = json!({ "url": url, "name": name, "password": password });
    client.send(Method::POST, "/import/account", body).await
}

/// Returns the summary.
async fn import_account(client: &Client, url: &str, name: &str, password: &str) -> Value {
    start_account(client, url, name, password).await.ok();
    summary(ended(client).await)
}

async fn ended(client: &Client) -> Value {
    eventually("the import's end", async || {
        let job = client.get("/import").await["import"].take();
        (job["running"] == false).then_some(job)
    })
    .await
}

#[track_caller]
fn summary(mut job: Value) -> Value {
    assert_eq!(job["error"], Value::Null);
    job["summary"].take()
}

async fn export(client: &Client) -> String {
    let reply = client.send(Method::GET, "/export", Value::Null).await;
    assert_eq!(reply.status, 200, "{}", reply.text);
    reply.text
}

/// Every post that the user can see, sorted, as `feed: title`, then `read`, `*` and `#label`.
async fn posts(client: &Client) -> Vec<String> {
    let subscriptions = client.subscriptions().await;
    let mut posts = client.posts("limit=200").await;
    let mut saved = client.posts("limit=200&starred=true").await;
    for label in client.get("/labels").await["labels"].as_array().unwrap() {
        saved.extend(
            client
                .posts(&format!("limit=200&label={}", label["id"]))
                .await,
        );
    }
    for post in saved {
        if !posts.contains(&post) {
            posts.push(post);
        }
    }
    let mut lines = Vec::from_iter(posts.iter().map(|post| {
        let followed = subscriptions
            .iter()
            .find(|it| it["id"] == post["subscription_id"]);
        let feed = followed.map_or(&post["feed_title"], |it| &it["title"]);
        let mut line = format!(
            "{}: {}",
            feed.as_str().unwrap(),
            post["title"].as_str().unwrap()
        );
        line.extend((post["read"] == true).then_some(" read"));
        line.extend((post["starred"] == true).then_some(" *"));
        for label in post["labels"].as_array().unwrap() {
            line += &format!(" #{}", label.as_str().unwrap());
        }
        line
    }));
    lines.sort();
    lines
}

async fn folders(client: &Client) -> Vec<String> {
    strings(
        client.get("/folders").await["folders"].as_array().unwrap(),
        "name",
    )
}
