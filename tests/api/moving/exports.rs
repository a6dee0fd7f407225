use reqwest::Method;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::{
    export, folders,
    history::{History, POSTS},
    posts, try_upload, upload,
};
use crate::{
    harness::{Client, Item, Publisher, Server, eventually, strings},
    sync::app::App,
};

/// All but the posts and their feeds, which lie in no promised order.
async fn arrangement(client: &Client) -> Vec<String> {
    let file = export(client).await;
    let lines = file.lines().map(String::from);
    Vec::from_iter(
        lines.filter(|line| !line.starts_with("{\"post") && !line.starts_with("{\"feed")),
    )
}

async fn post_records(client: &Client) -> Vec<String> {
    let file = export(client).await;
    let posts = file.lines().filter(|line| line.starts_with("{\"post"));
    let mut posts = Vec::from_iter(posts.map(String::from));
    posts.sort();
    posts
}

#[tokio::test]
async fn an_export_makes_the_same_library_elsewhere_before_and_after_its_feeds_are_fetched() {
    let old = History::start().await;
    let ann = &old.ann;
    ann.folder("Empty", None).await;
    let search = json!({ "name": "Old", "q": "title:old", "parent_id": old.rust_folder });
    ann.post("/searches", search).await;
    // These came after the posts, and must not act on them when they arrive anew.
    for rule in [
        json!({ "q": "listed", "action": "read" }),
        json!({ "q": "listed", "action": "label", "label": "Ruled" }),
        json!({ "q": "folder:News", "action": "star", "enabled": false }),
    ] {
        ann.post("/rules", rule).await;
    }
    let doomed = ann.folder("Doomed", None).await;
    ann.post("/rules", json!({ "q": "-folder:Doomed", "action": "read" }))
        .await;
    ann.delete(&format!("/folders/{doomed}")).await;
    let mut edited = old.daily[3..].to_vec();
    edited[1].html = "<p>Retracted.</p>".into();
    old.publisher.publish("daily", &edited);
    old.server.refresh().await;
    assert_eq!(posts(ann).await, POSTS);

    let file = old.server.run(&["export", "--user", "ann", "--all"]).await;
    assert_eq!(file, export(ann).await);
    let server = Server::start().await;
    let bea = server.user("bea").await;
    let output = server
        .try_run(&["import", "--user", "bea", "-"], file.as_bytes())
        .await;
    assert_eq!(
        output.stdout,
        "Feeds added: 2. Already followed: 0. Folders added: 4. Problems: 0.\n\
         Posts added: 9. Already here: 0. Starred: 3.\n\
         Saved searches added: 1. Rules added: 4.\n",
        "{}",
        output.stderr
    );

    for stage in ["unfetched", "fetched", "the dead feed is back"] {
        assert_eq!(posts(&bea).await, POSTS, "{stage}");
        assert_eq!(post_records(&bea).await, post_records(ann).await, "{stage}");
        assert_eq!(
            folders(&bea).await,
            ["Tech", "Rust › C/C++", "News", "Empty"]
        );
        let id = bea.post_id("Listed and starred").await;
        let saved = &bea.get(&format!("/posts/{id}")).await["saved"];
        assert_eq!(
            saved["content"], "<p>All about Listed and starred.</p>",
            "{stage}"
        );

        let again = upload(&bea, file.clone()).await;
        for added in ["added", "folders", "posts_added", "searches", "rules"] {
            assert_eq!(again[added], 0, "{stage}: {added}");
        }
        if stage == "unfetched" {
            assert_eq!(arrangement(&bea).await, arrangement(ann).await);
            assert_eq!(
                bea.export().await.lines().count(),
                ann.export().await.lines().count()
            );
        } else {
            old.publisher.publish("dead", &old.dead);
        }
        server.refresh().await;
    }
    assert_eq!(upload(ann, file).await["posts_added"], 0);
    assert_eq!(posts(ann).await, POSTS);

    edited.push(Item::new("Listed later", 9));
    old.publisher.publish("daily", &edited);
    server.refresh().await;
    assert!(
        posts(&bea)
            .await
            .contains(&"Daily: Listed later read #Ruled".into())
    );
    server.run(&["check"]).await;
}

#[tokio::test]
async fn imported_posts_are_part_of_their_subscription_and_nobody_elses() {
    let old = History::start().await;
    let server = Server::start().await;
    let (bea, cal) = (server.user("bea").await, server.user("cal").await);
    cal.subscribe(&old.daily_url, &[]).await;
    upload(&bea, export(&old.ann).await).await;
    let listed = ["Listed and unread", "Listed and starred", "Listed and read"];
    assert_eq!(cal.titles("").await, listed);
    assert!(cal.titles("q=old").await.is_empty());
    let imported = format!("/posts/{}", bea.post_id("Old and unread").await);
    cal.send(Method::GET, &imported, Value::Null)
        .await
        .problem(404);

    let daily = &bea.subscriptions().await[0];
    let (id, folder) = (&daily["id"], &daily["folder_ids"][0]);
    let unread = ["Listed and unread", "Listed and starred", "Old and unread"];
    for selection in [
        format!("subscription={id}"),
        format!("folder={folder}"),
        "q=feed:daily".into(),
    ] {
        assert_eq!(
            bea.titles(&format!("status=unread&{selection}")).await,
            unread
        );
    }
    let counts = bea.get("/counts").await;
    assert_eq!(counts["subscriptions"].as_object().unwrap().len(), 2);
    assert_eq!(counts["subscriptions"][id.to_string()], 3);
    assert_eq!(counts["folders"][folder.to_string()], 3);

    let app = App::log_in(&server, "bea", bea.token.as_ref().unwrap()).await;
    for stream in [format!("feed/{id}"), "user/-/label/News".into()] {
        let page = app.get("stream/contents", &[("s", &stream)]).await;
        let items = page["items"].as_array().unwrap();
        assert_eq!(items.len(), 6);
        assert!(
            items
                .iter()
                .all(|item| item["origin"]["streamId"] == format!("feed/{id}"))
        );
    }
    let counted = app.get("unread-count", &[]).await;
    assert_eq!(
        [&counted["max"], &counted["unreadcounts"][1]["count"]],
        [4, 3]
    );

    let undo = bea.delete(&format!("/subscriptions/{id}")).await;
    assert_eq!(bea.titles("").await, ["Last words", "Seen"]);
    assert_eq!(bea.titles("starred=true").await.len(), 3);
    bea.undo(&undo).await;
    assert_eq!(posts(&bea).await, POSTS);
    let marked = bea
        .post("/posts/mark-read", json!({ "subscription": id }))
        .await;
    assert_eq!(marked["marked"], 3);

    server.run(&["user", "remove", "bea"]).await;
    server.run(&["check"]).await;
    assert_eq!(cal.titles("").await, listed);
}

#[tokio::test]
async fn posts_that_the_server_holds_as_old_are_unread_if_they_were_but_only_the_first_time() {
    let old = History::start().await;
    let bea = old.server.user("bea").await;
    let file = export(&old.ann).await;
    assert_eq!(upload(&bea, file.clone()).await["posts_added"], 0);
    assert_eq!(posts(&bea).await, POSTS);

    bea.post("/posts/mark-read", json!({})).await;
    upload(&bea, file).await;
    assert_eq!(bea.unread().await, 0);
}

#[tokio::test]
async fn an_export_holds_no_address_that_only_a_group_gave() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let (ann, bea) = (server.user("ann").await, server.user("bea").await);
    let folder = ann.folder("Team", None).await;
    let url = publisher.publish("paid", &Item::each(&["Skipped", "Liked"]));
    ann.subscribe(&format!("{url}?key=hunter2"), &[folder])
        .await;
    let group = json!({ "name": "Team", "folder_id": folder, "visibility": "listed" });
    let group = ann.post("/groups", group).await["id"].take();
    bea.post(&format!("/groups/{group}/join"), Value::Null)
        .await;
    bea.set(&[bea.post_id("Liked").await], "starred", true)
        .await;

    let file = export(&bea).await;
    assert!(
        !file.contains("hunter2") && !file.contains(&format!("{url}\"")),
        "{file}"
    );
    assert!(export(&ann).await.contains("hunter2"));
    assert_eq!(upload(&bea, file.clone()).await["posts_added"], 0);
    bea.delete(&format!("/groups/{group}/members/bea")).await;
    upload(&bea, file.clone()).await;
    assert_eq!(posts(&bea).await, ["paid: Liked *"]);

    let cal = server.user("cal").await;
    upload(&cal, file).await;
    assert_eq!(posts(&cal).await, ["paid: Liked *"]);
    assert!(cal.subscriptions().await.is_empty());
}

#[tokio::test]
async fn lookalikes_stay_apart_over_many_batches_and_a_cut_off_file_is_resumed() {
    let server = Server::start().await;
    let ann = server.user("ann").await;
    let url = "http://127.0.0.1:9/notices";
    let mut records = vec![
        json!({ "roarfeed": { "version": 1 } }),
        json!({ "tree": [{ "url": url, "title": "Notices" }] }),
        json!({ "feed": { "url": url } }),
    ];
    records.extend((0..600).map(|n| {
        let (published, read) = (Item::time(n / 2), n % 3 == 0);
        let content = "Closed today. ".repeat(40);
        json!({ "post": { "title": "Notice", "published": published, "read": read, "content": content } })
    }));
    records.push(json!({ "end": {} }));
    let lines = |records: &[Value]| String::from_iter(records.iter().map(|it| format!("{it}\n")));
    let file = lines(&records);

    for part in [lines(&records[..100]), file[..file.len() / 2].to_owned()] {
        let job = try_upload(&ann, part).await;
        assert!(job["error"].as_str().unwrap().contains("cut off"), "{job}");
    }
    assert!(upload(&ann, file.clone()).await["posts_found"].as_u64() > Some(290));
    assert_eq!(upload(&ann, file).await["posts_added"], 0);
    assert_eq!(
        (ann.posts("limit=200").await.len(), ann.unread().await),
        (600, 400)
    );
    assert_eq!(post_records(&ann).await.len(), 600);
}

#[tokio::test]
async fn a_recurring_notice_is_not_taken_for_its_earlier_posts() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let today = Item::new("Closed", 9);
    let url = publisher.publish("notices", std::slice::from_ref(&today));
    let notice = |hour| {
        let (link, published) = (format!("{url}/Closed"), Item::time(hour));
        json!({ "post": { "title": "Closed", "url": link, "published": published, "read": true, "content": today.html } })
    };
    let records = [
        json!({ "roarfeed": { "version": 1 } }),
        json!({ "tree": [{ "url": url }] }),
        json!({ "feed": { "url": url } }),
        notice(0),
        notice(1),
        json!({ "end": {} }),
    ];
    let file = String::from_iter(records.iter().map(|record| format!("{record}\n")));

    // Ann's import comes before the feed's first poll, and Bea's after it.
    for name in ["ann", "bea"] {
        let user = server.user(name).await;
        upload(&user, file.clone()).await;
        server.refresh().await;
        let published = async |query| strings(&user.posts(query).await, "published");
        assert_eq!(published("").await, [9, 1, 0].map(Item::time), "{name}");
        assert_eq!(published("status=unread").await, [Item::time(9)], "{name}");
    }
}

#[tokio::test]
async fn a_faulty_export_is_refused_with_its_cause() {
    let server = Server::start().await;
    let ann = server.user("ann").await;
    let head = r#"{"roarfeed":{"version":1}}"#;
    for (file, cause) in [
        (
            r#"{"roarfeed":{"version":2}} {"label":"New"}"#.to_owned(),
            "version 2",
        ),
        (format!("{head}\n\n{{\"post\":{{}}}}"), "line 3"),
        (format!("{head}\nnonsense"), "line 2"),
        (
            format!(r#"{head}{{"tree":[{{"url":"file:///feed"}}]}}"#),
            "http://",
        ),
        (
            format!(r#"{head}{{"end":{{}}}}{head}"#),
            "each export by itself",
        ),
    ] {
        let job = try_upload(&ann, file).await;
        assert!(job["error"].as_str().unwrap().contains(cause), "{job}");
    }
    let labels = ann.get("/labels").await;
    assert!(strings(labels["labels"].as_array().unwrap(), "name").is_empty());
}

#[tokio::test]
async fn uploads_come_one_at_a_time_and_have_a_limit_far_above_other_bodies() {
    let server = Server::start().await;
    let ann = server.user("ann").await;
    let announce = async |length: u64| {
        let mut socket = TcpStream::connect(server.address.trim_start_matches("http://"))
            .await
            .unwrap();
        let token = ann.token.as_ref().unwrap();
        let head = format!(
            "POST /api/v1/import HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nContent-Length: {length}\r\n\r\n"
        );
        socket.write_all(head.as_bytes()).await.unwrap();
        socket
    };
    let mut status = [0; 12];
    announce((4 << 30) + 1)
        .await
        .read_exact(&mut status)
        .await
        .unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");

    let running = async || ann.get("/import").await["import"]["running"] == true;
    let stalled = announce(4 << 30).await;
    eventually("the upload", async || running().await.then_some(())).await;
    ann.send(Method::POST, "/import", json!({}))
        .await
        .problem(409);
    drop(stalled);
    eventually("its end", async || (!running().await).then_some(())).await;

    let padded = format!(
        r#"{{"roarfeed":{{"version":1}}}}{}{{"label":"Far"}}{{"end":{{}}}}"#,
        " ".repeat(3 << 20)
    );
    upload(&ann, padded).await;
    assert_eq!(ann.get("/labels").await["labels"][0]["name"], "Far");
}
