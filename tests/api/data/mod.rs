//! Keeping the data: backups, checks, pruning, failing disks, crashes and later releases.

mod backup;
mod check;
#[cfg(target_os = "linux")]
mod disk;
mod release;
mod removal;
mod retention;
mod soak;

use std::{fs, ops::Range, path::Path};

use serde_json::{Value, json};

use crate::harness::{Client, Instance, Item, assert_has, column, number};

/// Posts titled `NAME 0`, `NAME 1` and so on.
fn numbered(name: &str, numbers: Range<i64>) -> Vec<Item> {
    Vec::from_iter(numbers.map(|n| Item::new(&format!("{name} {n}"), n)))
}

/// As [`numbered`], with bodies of about 2 kB that hardly compress.
fn bulky(name: &str, numbers: Range<i64>) -> Vec<Item> {
    let mut random = fastrand::Rng::with_seed(numbers.start as u64);
    let mut items = numbered(name, numbers);
    for item in &mut items {
        let words = (0..60).map(|_| format!(" {:x}", random.u128(..)));
        item.html.extend(words);
    }
    items
}

async fn mark_all_read(client: &Client) -> Value {
    client.post("/posts/mark-read", json!({})).await
}

async fn label(client: &Client, post: i64, name: &str) {
    let body = json!({ "ids": [post], "add_labels": [name] });
    client.post("/posts/state", body).await;
}

/// Imports one post with these tags, as another reader would export it from the feed at `url`.
async fn import_post(server: &Instance, user: &str, url: &str, title: &str, tags: &[&str]) {
    let tags = Vec::from_iter(
        tags.iter()
            .map(|tag| format!("user/-/state/com.google/{tag}")),
    );
    let item = json!({
        "id": title,
        "title": title,
        "published": 1_600_000_000,
        "canonical": [{ "href": format!("{url}/{title}") }],
        "content": { "content": format!("<p>{title}, as it was saved.</p>") },
        "categories": tags,
        "origin": { "streamId": format!("feed/{url}"), "title": "Imported" },
    });
    let file = json!({ "items": [item] }).to_string();
    let output = server
        .try_run(&["import", "--user", user, "-"], file.as_bytes())
        .await;
    assert!(output.success, "{}", output.stderr);
}

/// Shares a folder in a group that anybody may join. Returns the group's path.
async fn share(client: &Client, name: &str, folder: i64) -> String {
    let group = json!({ "name": name, "folder_id": folder, "visibility": "listed" });
    format!("/groups/{}", client.post("/groups", group).await["id"])
}

/// The standard error of a command that must fail, after its standard output.
async fn refusal(instance: &Instance, arguments: &[&str]) -> String {
    let output = instance.try_run(arguments, b"").await;
    assert!(!output.success, "{arguments:?}: {}", output.stdout);
    output.stdout + &output.stderr
}

async fn assert_sound(instance: &Instance) {
    let output = instance.try_run(&["check"], b"").await;
    assert!(output.success, "{}{}", output.stdout, output.stderr);
}

fn size(file: &Path) -> u64 {
    fs::metadata(file).unwrap().len()
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}
