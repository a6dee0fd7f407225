//! From a due feed to its stored posts, against publishers that misbehave.

mod cases;
mod discovery;
mod faults;
pub mod icons;
mod network;
mod redirects;
mod requests;
mod schedule;
pub mod site;
mod storing;
mod workers;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Client, Instance, Reply, Server, assert_has, column, eventually, number};

const WITH_WORKER: &[&str] = &["serve"];
const NO_WORKER: &[&str] = &["serve", "--no-worker"];

async fn start(instance: Instance, arguments: &[&str]) -> (Server, Client) {
    let server = instance.serve(arguments).await;
    let ann = server.user("ann").await;
    (server, ann)
}

/// Subscribes without fetching.
async fn follow(client: &Client, urls: impl IntoIterator<Item = impl AsRef<str>>) {
    let outlines = urls.into_iter().map(|url| {
        let url = url.as_ref().replace('&', "&amp;");
        format!("<outline xmlUrl=\"{url}\"/>")
    });
    let file = format!("<opml><body>{}</body></opml>", String::from_iter(outlines));
    assert_eq!(client.import(file).await.ok()["problems"], json!([]));
}

async fn try_subscribe(client: &Client, url: &str) -> Reply {
    let body = json!({ "url": url });
    client.send(Method::POST, "/subscriptions", body).await
}

/// Each subscription's fault, in order; empty where there is none.
async fn errors(client: &Client) -> Vec<String> {
    let error = |it: &Value| it["error"].as_str().unwrap_or_default().to_owned();
    client.subscriptions().await.iter().map(error).collect()
}

async fn until_unread(client: &Client, count: u64) {
    let check = async || (client.unread().await == count).then_some(());
    eventually(&format!("{count} unread posts"), check).await;
}

async fn until(what: &str, holds: impl Fn() -> bool) {
    eventually(what, async || holds().then_some(())).await;
}

fn feed(titles: &[impl AsRef<str>]) -> String {
    let item = |title: &str| format!("<item><guid>id-{title}</guid><title>{title}</title></item>");
    let items: String = titles.iter().rev().map(|it| item(it.as_ref())).collect();
    format!("<rss version=\"2.0\"><channel><title>Feed</title>{items}</channel></rss>")
}
