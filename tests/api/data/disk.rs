//! A limit on the size of a process's files stands in for the disk, as it needs no privileges.

use futures_util::future::join_all;
use reqwest::Method;
use rlimit::Resource;

use super::*;
use crate::{
    harness::{PASSWORD, Publisher, Reply, Server, eventually},
    sync::app::App,
};

/// Every write past `bytes` fails from now on, that to the log too.
fn limit(server: &Server, bytes: Option<u64>) {
    let (_, most) = Resource::FSIZE.get().unwrap();
    let limits = (bytes.unwrap_or(most), most);
    rlimit::prlimit(
        server.process.id() as i32,
        Resource::FSIZE,
        Some(limits),
        None,
    )
    .unwrap();
}

async fn try_folder(client: &Client, name: String) -> Reply {
    client
        .send(Method::POST, "/folders", json!({ "name": name }))
        .await
}

#[tokio::test]
async fn reading_and_polling_outlast_a_disk_that_takes_no_write() {
    let instance = Instance::new()
        .with("ROARFEED_MIN_INTERVAL", "1")
        .with("ROARFEED_MAX_INTERVAL", "1");
    let (server, publisher) = (instance.serve(&["serve"]).await, Publisher::start().await);
    let ann = server.user("ann").await;
    let passwd = ["user", "passwd", "ann", "--password-stdin"];
    assert!(server.try_run(&passwd, PASSWORD.as_bytes()).await.success);
    let login = json!({ "name": "ann", "password": PASSWORD });
    let login = server
        .anonymous()
        .send(Method::POST, "/session", login)
        .await;
    let cookie = login.headers["set-cookie"]
        .to_str()
        .unwrap()
        .split(';')
        .next()
        .unwrap();
    let app = App::log_in(&server, "ann", ann.token.as_ref().unwrap()).await;
    ann.subscribe(&publisher.publish("news", &numbered("News", 0..2)), &[])
        .await;
    let id = ann.post_id("News 0").await;

    limit(&server, Some(0));
    publisher.publish("news", &numbered("News", 0..3));
    // Each look-up now wants to record the use.
    let idle = "UPDATE credentials SET last_used = unixepoch() - 7200";
    server.sql().execute(idle, ()).unwrap();
    let star = json!({ "ids": [id], "starred": true });
    // Long enough for the worker to fail too.
    for _ in 0..5 {
        let refused = ann.send(Method::POST, "/posts/state", star.clone()).await;
        assert_has(&refused.problem(507), "disk is full");
        let tag = [
            ("i", &*id.to_string()),
            ("a", "user/-/state/com.google/read"),
        ];
        assert_eq!(app.post("edit-tag", &tag).await.status, 507);
        let upload = Reply::to(ann.request(Method::POST, "/import").body("[]")).await;
        assert_has(&upload.problem(507), "disk is full");
        assert_eq!(
            ann.titles("q=news&content=true").await,
            ["News 1", "News 0"]
        );
        assert_eq!(app.fever_ids("unread_item_ids").await.len(), 2);
        let in_browser = server.anonymous().request(Method::GET, "/counts");
        assert_eq!(
            Reply::to(in_browser.header("cookie", cookie)).await.ok()["total"],
            2
        );
        tokio::time::sleep(std::time::Duration::from_millis(400)).await;
    }
    assert!(ann.posts("starred=true").await.is_empty());

    limit(&server, None);
    ann.post("/posts/state", star).await;
    eventually("the new post", async || {
        (ann.unread().await == 3).then_some(())
    })
    .await;
    assert_sound(&server).await;
}

#[tokio::test]
async fn as_the_disk_fills_each_write_is_either_kept_or_refused() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let mut kept = vec![ann.folder("First", None).await];
    limit(
        &server,
        Some(size(&server.path("roarfeed.db-wal")) + 200_000),
    );
    let mut refused = 0;
    for round in 0..1000 {
        // Together, so that they share commits.
        for reply in join_all((0..8).map(|n| try_folder(&ann, format!("{round}.{n}")))).await {
            if reply.status < 300 {
                kept.push(reply.json()["id"].as_i64().unwrap());
            } else {
                assert_has(&reply.problem(507), "disk is full");
                refused += 1;
            }
        }
        if refused > 20 {
            break;
        }
    }
    assert!(refused > 20);
    let feed = json!({ "url": publisher.publish("news", &bulky("News", 0..20)) });
    ann.send(Method::POST, "/subscriptions", feed.clone())
        .await
        .problem(507);

    limit(&server, None);
    kept.push(ann.folder("Last", None).await);
    ann.post("/subscriptions", feed).await;
    let server = server.restart().await;
    let ann = server.as_holder_of(&ann);
    kept.sort();
    let folders = ann.get("/folders").await;
    assert_eq!(
        crate::harness::ids(folders["folders"].as_array().unwrap()),
        kept
    );
    assert_eq!(ann.unread().await, 20);
    assert_sound(&server).await;
}
