use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::harness::{Client, Item, Publisher, Server, strings};

/// Each placement of a feed, as the cases list them.
async fn placements(client: &Client) -> Vec<Value> {
    let folders = client.get("/folders").await;
    let path = |id: &Value| {
        let find = |id: &Value| {
            folders["folders"]
                .as_array()
                .unwrap()
                .iter()
                .find(|folder| folder["id"] == *id)
        };
        let upwards = std::iter::successors(find(id), |folder| find(&folder["parent_id"]));
        let mut names = Vec::from_iter(upwards.map(|folder| folder["name"].clone()));
        names.reverse();
        names
    };
    let mut placements = Vec::new();
    for feed in client.subscriptions().await {
        let folders = feed["folder_ids"].as_array().unwrap();
        for folder in if folders.is_empty() {
            &[Value::Null]
        } else {
            &folders[..]
        } {
            placements.push(
                json!({ "url": feed["url"], "title": feed["title"], "folder": path(folder) }),
            );
        }
    }
    placements
}

#[tokio::test]
async fn every_case_imports_in_order_repeats_without_change_and_survives_export() {
    let server = Server::start().await;
    let cases =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/opml")).unwrap();
    for (number, case) in cases.enumerate() {
        let case = case.unwrap().path();
        println!("{}", case.display());
        let file = fs::read(case.join("in.opml")).unwrap();
        let expected: Value =
            serde_json::from_slice(&fs::read(case.join("expect.json")).unwrap()).unwrap();
        let user = server.user(&format!("user{number}")).await;
        let reply = user.import(file.clone()).await;
        let Some(feeds) = expected["feeds"].as_array() else {
            reply.problem(400);
            assert_eq!(
                user.get("/folders").await,
                json!({ "folders": [], "subscription_ids": [] })
            );
            continue;
        };

        let mut feeds = feeds.clone();
        for feed in feeds.iter_mut().filter(|feed| feed["title"].is_null()) {
            feed["title"] = "127.0.0.1".into();
        }
        assert_eq!(placements(&user).await, feeds);

        let exported = user.export().await;
        let again = user.import(file).await.ok();
        assert_eq!(
            [&again["added"], &again["folders"], &again["existing"]],
            [&json!(0), &json!(0), &reply.ok()["added"]]
        );
        assert_eq!(user.export().await, exported);

        let twin = server.user(&format!("twin{number}")).await;
        twin.import(exported.clone()).await.ok();
        assert_eq!(twin.export().await, exported);
    }
}

#[tokio::test]
async fn the_command_line_imports_reports_and_exports() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let url = publisher.publish("news", &Item::each(&["First"]));
    let file = format!(
        "<opml><body>\n<outline text='A &lt;b&gt;'><outline text='News' xmlUrl='{url}'/></outline>\n\
         <outline text='Local' xmlUrl='file:///notes.xml'/>\n\
         <outline text='B'><outline xmlUrl='{url}'/></outline></body></opml>"
    );

    let output = server
        .try_run(&["import", "--user", "ann", "-"], file.as_bytes())
        .await;
    assert_eq!(
        output.stdout,
        "Feeds added: 1. Already followed: 0. Folders added: 2. Problems: 1.\n"
    );
    assert!(
        output.success && output.stderr.starts_with("line 3: \"Local\""),
        "{}",
        output.stderr
    );
    let expected =
        ["A <b>", "B"].map(|name| json!({ "url": url, "title": "News", "folder": [name] }));
    assert_eq!(placements(&ann).await, expected);
    assert_eq!(
        server.run(&["export", "--user", "ann"]).await,
        ann.export().await
    );

    server.refresh().await;
    assert_eq!(ann.titles("status=unread").await, ["First"]);
}

#[tokio::test]
async fn feeds_below_the_deepest_folder_go_into_it() {
    let server = Server::start().await;
    let ann = server.user("ann").await;
    let (open, close) = ("<outline text='Deep'>".repeat(35), "</outline>".repeat(35));
    let summary = ann
        .import(format!(
            "<opml><body>{open}<outline xmlUrl='http://127.0.0.1:9/'/>{close}</body></opml>"
        ))
        .await
        .ok();
    assert_eq!(summary["folders"], 32);
    assert_eq!(
        strings(summary["problems"].as_array().unwrap(), "title"),
        ["Deep"]
    );
    assert_eq!(placements(&ann).await[0]["folder"], json!(vec!["Deep"; 32]));
}

#[tokio::test]
async fn the_limits_are_twenty_thousand_feeds_and_sixteen_mebibytes() {
    let server = Server::start().await;
    let ann = server.user("ann").await;
    let urls = Vec::from_iter((0..20_001).map(|n| format!("http://127.0.0.1:9/{n}")));
    let file = |urls: &[String]| {
        let outlines =
            String::from_iter(urls.iter().map(|url| format!("<outline xmlUrl='{url}'/>")));
        format!("<opml><body>{outlines}</body></opml>")
    };

    assert!(ann.import(file(&urls)).await.problem(400).contains("20000"));
    let padded = file(&urls[..1]) + &" ".repeat(16 << 20);
    assert!(
        ann.import(padded.clone())
            .await
            .problem(413)
            .contains("16 MiB")
    );
    let output = server
        .try_run(&["import", "--user", "ann", "-"], padded.as_bytes())
        .await;
    assert!(!output.success && output.stderr.contains("16 MiB"));
    assert!(ann.subscriptions().await.is_empty());

    assert_eq!(ann.import(file(&urls[1..])).await.ok()["added"], 20_000);
    assert!(strings(&ann.subscriptions().await, "url") == urls[1..]);
}
