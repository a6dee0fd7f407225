//! Each folder of `tests/releases` holds a database that a release wrote, and what that release
//! answered about it. Every later one must answer the same, though it may add fields.
//!
//! With `ROARFEED_WRITE_RELEASE=1`, the first test writes this version's folder.

use std::path::PathBuf;

use md5::{Digest, Md5};
use reqwest::Method;
use roarfeed::time::Timestamp;
use serde::{Deserialize, Serialize};

use super::*;
use crate::{
    harness::{PASSWORD, Publisher, Reply, Server, eventually, ids},
    polling::{
        icons::settled,
        site::{Answer, Site},
    },
};

/// These tell the time of the request, once that is late enough, or a time that the test moves.
const CLOCKS: &[&str] = &[
    "updated",
    "last_refreshed_on_time",
    "next_poll",
    "last_used",
    "at",
];

#[derive(Serialize, Deserialize)]
struct Record {
    written: i64,
    exchanges: Vec<Exchange>,
}

#[derive(Serialize, Deserialize)]
struct Exchange {
    /// Valid for this database alone.
    token: String,
    method: String,
    path: String,
    body: Value,
    answer: Value,
}

#[tokio::test]
async fn this_version_writes_a_database_that_uses_every_table() {
    let (written, mut record) = furnish().await;
    let folder = written.path("release");
    fs::create_dir(&folder).unwrap();
    written
        .run(&["backup", text(&folder.join("roarfeed.db"))])
        .await;
    let server = open(&folder, &record).await;
    for exchange in &mut record.exchanges {
        exchange.answer = ask(&server, exchange).await;
    }
    let record = serde_json::to_string_pretty(&record).unwrap();
    fs::write(folder.join("answers.json"), record + "\n").unwrap();
    verify(&folder).await;

    if std::env::var_os("ROARFEED_WRITE_RELEASE").is_some() {
        let kept = releases().join(env!("CARGO_PKG_VERSION"));
        fs::create_dir_all(&kept).unwrap();
        for name in ["roarfeed.db", "answers.json"] {
            fs::write(kept.join(name), fs::read(folder.join(name)).unwrap()).unwrap();
        }
    }
}

#[tokio::test]
async fn every_release_s_database_opens_whole() {
    assert!(releases().join("0.1.0").exists());
    for folder in fs::read_dir(releases()).unwrap() {
        verify(&folder.unwrap().path()).await;
    }
}

fn releases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases")
}

async fn verify(folder: &Path) {
    let record = fs::read(folder.join("answers.json")).unwrap();
    let record: Record = serde_json::from_slice(&record).unwrap();
    let server = open(folder, &record).await;
    assert_sound(&server).await;
    for exchange in &record.exchanges {
        let place = format!("{folder:?}, {} {}: ", exchange.method, exchange.path);
        let recorded = without_clocks(exchange.answer.clone());
        assert_holds(&ask(&server, exchange).await, &recorded, &place);
    }
    assert_sound(&server).await;
}

/// Serves a copy, which may fetch nothing from the publishers that are long gone.
async fn open(folder: &Path, record: &Record) -> Server {
    let instance = Instance::new().without("ROARFEED_ALLOW_NETWORKS");
    fs::copy(folder.join("roarfeed.db"), instance.database()).unwrap();
    assert_eq!(empty_tables(&instance), [""; 0], "in {folder:?}");
    // Marks and undo records would have expired.
    let age = Timestamp::now().0 - record.written;
    let renew = format!("UPDATE journal SET at = at + {age}; UPDATE undos SET at = at + {age}");
    instance.sql().execute_batch(&renew).unwrap();
    instance.serve(&["serve", "--no-worker"]).await
}

fn empty_tables(instance: &Instance) -> Vec<String> {
    let tables = "SELECT name FROM pragma_table_list
                  WHERE type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%'";
    let is_empty =
        |name: &String| number(instance, &format!("SELECT count(*) FROM \"{name}\"")) == 0;
    column(instance, tables)
        .into_iter()
        .filter(is_empty)
        .collect()
}

async fn ask(server: &Server, exchange: &Exchange) -> Value {
    let Exchange {
        token,
        method,
        path,
        body,
        ..
    } = exchange;
    let mut request = server.anonymous().bare(method.parse().unwrap(), path);
    request = match path.starts_with("/reader") {
        true => request.header("authorization", format!("GoogleLogin auth={token}")),
        false => request.bearer_auth(token),
    };
    if !body.is_null() {
        request = request.json(body).header("x-requested-with", "test");
    }
    let reply = request.send().await.unwrap();
    let (status, bytes) = (reply.status(), reply.bytes().await.unwrap());
    let text = String::from_utf8_lossy(&bytes).replace(&server.address, "");
    assert!(status.is_success(), "{path}: {text}");
    serde_json::from_str(&text).unwrap_or(text.into())
}

fn without_clocks(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_clocks).collect(),
        Value::Object(fields) => {
            let kept = fields
                .into_iter()
                .filter(|(name, _)| !CLOCKS.contains(&&**name));
            kept.map(|(name, it)| (name, without_clocks(it))).collect()
        }
        plain => plain,
    }
}

fn assert_holds(answer: &Value, recorded: &Value, place: &str) {
    match (answer, recorded) {
        (Value::Object(_), Value::Object(fields)) => {
            for (name, recorded) in fields {
                assert_holds(&answer[name], recorded, &format!("{place}.{name}"));
            }
        }
        (Value::Array(items), Value::Array(recorded)) if items.len() == recorded.len() => {
            for (nth, (item, recorded)) in items.iter().zip(recorded).enumerate() {
                assert_holds(item, recorded, &format!("{place}[{nth}]"));
            }
        }
        _ => assert_eq!(answer, recorded, "{place}"),
    }
}

/// Uses every feature, and lists the requests that show the result.
async fn furnish() -> (Server, Record) {
    let (mut server, publisher) = (Server::start().await, Publisher::start().await);
    let site = Site::start().await;
    let add = ["user", "add", "ann", "--admin", "--password-stdin"];
    assert!(server.try_run(&add, PASSWORD.as_bytes()).await.success);
    let (ann, bob) = (server.client_of("ann").await, server.user("bob").await);
    let login = json!({ "name": "ann", "password": PASSWORD });
    server.anonymous().post("/session", login.clone()).await;

    let science = ann.folder("Science", None).await;
    let (sea, club) = (
        ann.folder("Sea – 海", Some(science)).await,
        ann.folder("Club", None).await,
    );
    let mut tides = Item::each(&[
        "Neap tides",
        "Spring tides",
        "潮の満ち引き",
        "Why the sea has two tides a day",
    ]);
    (tides[0].author, tides[0].enclosure) = (Some("Marée".into()), Some("audio/mpeg"));
    // Long and short bodies are stored differently.
    tides[2].html = "<p>潮は満ちて、また引く。</p>".repeat(300);
    let url = publisher.publish("tides", &tides);
    let followed = ann.subscribe(&url, &[sea, science]).await;
    ann.patch(
        &format!("/subscriptions/{followed}"),
        json!({ "title": "Tide tables" }),
    )
    .await;
    ann.subscribe(&publisher.publish("digest", &tides[3..]), &[club])
        .await;
    let left = ann
        .subscribe(&publisher.publish("left", &numbered("Left", 0..2)), &[])
        .await;
    bob.subscribe(&url, &[]).await;
    let group = share(&ann, "Book club", club).await;
    bob.post(&format!("{group}/join"), Value::Null).await;
    let story = ids(&ann.posts(&format!("folder={club}")).await)[0];
    ann.post(
        &format!("{group}/recommendations"),
        json!({ "post_id": story, "note": "Worth it" }),
    )
    .await;

    let (neap, spring) = (
        ann.post_id("Neap tides").await,
        ann.post_id("Spring tides").await,
    );
    ann.set(&[neap, ann.post_id("Left 1").await], "starred", true)
        .await;
    ann.set(&[spring], "read", true).await;
    label(&ann, spring, "To cite").await;
    ann.delete(&format!("/subscriptions/{left}")).await;
    import_post(&server, "ann", &url, "Ancient tides", &["starred", "read"]).await;
    let marked = bob.post("/posts/mark-read", json!({ "q": "neap" })).await;
    ann.post(
        "/searches",
        json!({ "name": "Tidal", "q": "tides -spring" }),
    )
    .await;
    ann.post(
        "/rules",
        json!({ "q": "storm", "action": "label", "label": "Weather" }),
    )
    .await;

    let pages = |names: &[&str]| {
        let item = |name| {
            format!(
                "<item><title>{name}</title><link>{}</link></item>",
                site.url(&format!("/{name}"))
            )
        };
        let items = String::from_iter(names.iter().map(item));
        Answer::ok(format!(
            "<rss version='2.0'><channel><title>Essays</title>{items}</channel></rss>"
        ))
    };
    let essay = "<p>The whole essay, told at length, and with care for the reader.</p>".repeat(12);
    site.on("/whole", Answer::ok(format!("<article>{essay}</article>")));
    site.on("/slow", Answer::never());
    site.on("/favicon.ico", Answer::ok(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"));
    let essays = ann
        .subscribe(&site.on("/essays", pages(&["whole", "slow"])), &[])
        .await;
    settled(&ann, essays).await;
    let (whole, slow) = (ann.post_id("whole").await, ann.post_id("slow").await);
    ann.post(&format!("/posts/{whole}/full-text"), Value::Null)
        .await;
    ann.patch(
        &format!("/subscriptions/{essays}"),
        json!({ "full_text": true }),
    )
    .await;
    let (busy, stalled) = (Site::start().await, Site::start().await);
    for site in [&busy, &stalled] {
        bob.subscribe(&site.on("/feed", Answer::feed(&["One"])), &[])
            .await;
    }
    server.run(&["reindex"]).await;

    // Some tables are in use only while work is under way, so both processes are killed at it.
    let fetching = tokio::spawn(Reply::to(
        ann.request(Method::POST, &format!("/posts/{slow}/full-text")),
    ));
    eventually("the page's fetch", async || {
        (site.hits("/slow") > 0).then_some(())
    })
    .await;
    fetching.abort();
    server.process.kill().await;
    tides[0].html = "<p>Corrected.</p>".into();
    tides.push(Item::new("Storm surge", 4));
    publisher.publish("tides", &tides);
    site.on("/essays", pages(&["whole", "slow", "next"]));
    busy.on("/feed", Answer::status(429));
    stalled.on("/feed", Answer::never());
    let mut poller = server.spawn(&["refresh"]);
    let is_stalled =
        || stalled.hits("/feed") > 1 && number(&server, "SELECT count(*) FROM leases") == 1;
    eventually("the other polls", async || is_stalled().then_some(())).await;
    poller.kill().await;

    let mut exchanges = Vec::new();
    let mut add = |client: &Client, method: &str, path: String, body: Value| {
        exchanges.push(Exchange {
            token: client.token.clone().unwrap(),
            method: method.into(),
            path,
            body,
            answer: Value::Null,
        });
    };
    let of_both = [
        "/folders",
        "/subscriptions",
        "/counts",
        "/posts?content=true",
        "/posts?status=unread&fold=true",
        "/posts?starred=true",
        "/posts?q=tides",
        "/posts?q=storm",
        "/posts?q=%E6%BD%AE",
        "/posts?order=recent",
        "/labels",
        "/searches",
        "/rules",
        "/groups",
        &group,
        &format!("{group}/recommendations"),
        "/undo",
        "/tokens",
    ];
    for (name, client) in [("ann", &ann), ("bob", &bob)] {
        let key = hex::encode(Md5::digest(format!(
            "{name}:{}",
            client.token.as_ref().unwrap()
        )));
        let of_apps = [
            "/reader/api/0/subscription/list?output=json".into(),
            "/reader/api/0/stream/contents?output=json".into(),
            format!("/fever/?api&api_key={key}&groups&items&unread_item_ids&saved_item_ids"),
        ];
        for path in of_both
            .iter()
            .map(|path| format!("/api/v1{path}"))
            .chain(of_apps)
        {
            add(client, "GET", path, Value::Null);
        }
    }
    for path in [
        "/users".into(),
        format!("/posts/{neap}"),
        format!("/posts/{whole}"),
        format!("/subscriptions/{essays}/icon"),
    ] {
        add(&ann, "GET", format!("/api/v1{path}"), Value::Null);
    }
    add(&ann, "POST", "/api/v1/session".into(), login);
    add(
        &bob,
        "POST",
        format!("/api/v1/undo/{}", marked["undo"]),
        Value::Null,
    );
    add(&bob, "GET", "/api/v1/counts".into(), Value::Null);
    let written = Timestamp::now().0;
    (server, Record { written, exchanges })
}
