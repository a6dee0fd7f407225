use std::sync::atomic::Ordering;

use roarfeed::time::Timestamp;
use serde_json::json;

use super::{
    ended, export, folders,
    history::{History, POSTS},
    import_account,
    mock::{Entry, Mock, PASSWORD},
    posts, start_account, upload,
};
use crate::harness::{Instance, Item, Publisher, Server};

fn entry(feed: &str, item: &Item, read: bool, starred: bool) -> Entry {
    Entry {
        title: item.title.clone(),
        link: format!("{feed}/{}", item.guid),
        published: Timestamp::try_from(Item::time(item.hour)).unwrap().0,
        read,
        starred,
    }
}

#[tokio::test]
async fn a_roarfeed_account_moves_in_by_the_command_line_and_its_password_is_not_kept() {
    let old = History::start().await;
    let instance = Instance::new().with("ROARFEED_LOG", "debug");
    let server = instance.serve(&["serve"]).await;
    let bea = server.user("bea").await;
    let from = &old.server.address;
    let command = [
        "import",
        "--user",
        "bea",
        "--from",
        from,
        "--login",
        "ann",
        "--password-stdin",
    ];
    let output = server
        .try_run(&command, format!("{}\r\n", old.token()).as_bytes())
        .await;
    assert!(
        output.success && output.stderr.contains("Posts so far: 9 (100%)"),
        "{}",
        output.stderr
    );

    let mut expected = POSTS.map(|post| post.replace("left:", "Saved from unsubscribed feeds:"));
    expected.sort();
    assert_eq!(posts(&bea).await, expected);
    assert_eq!(folders(&bea).await, ["Tech", "Rust › C/C++", "News"]);
    let tree = bea.get("/folders").await;
    assert_eq!(tree["folders"][1]["parent_id"], tree["folders"][0]["id"]);
    assert_eq!(
        bea.subscriptions().await[0]["folder_ids"]
            .as_array()
            .unwrap()
            .len(),
        2
    );

    server.refresh().await;
    let again = import_account(&bea, from, "ann", old.token()).await;
    assert_eq!(
        [&again["added"], &again["folders"], &again["posts_added"]],
        [0, 0, 0]
    );
    assert_eq!(posts(&bea).await, expected);
    assert_eq!(posts(&old.ann).await, POSTS);

    let mut written = (output.stdout + &output.stderr + &server.log()).into_bytes();
    for file in ["roarfeed.db", "roarfeed.db-wal"] {
        written.extend(std::fs::read(server.path(file)).unwrap());
    }
    assert!(!String::from_utf8_lossy(&written).contains(old.token()));
}

#[tokio::test]
async fn an_account_and_its_export_double_no_post_or_label_in_either_order() {
    let old = History::start().await;
    // Apps are shown this one as `News (label)`, as a folder has its name.
    old.ann.patch("/labels/1", json!({ "name": "News" })).await;
    let (file, expected) = (export(&old.ann).await, posts(&old.ann).await);
    let server = Server::start().await;
    let (bea, cal) = (server.user("bea").await, server.user("cal").await);

    upload(&bea, file.clone()).await;
    for user in [&bea, &cal] {
        import_account(user, &old.server.address, "ann", old.token()).await;
    }
    assert_eq!(posts(&bea).await, expected);
    let before = posts(&cal).await;
    upload(&cal, file).await;
    assert_eq!(posts(&cal).await, before);
}

#[tokio::test]
async fn an_import_from_a_miniflux_that_breaks_down_is_run_again_without_duplicates() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let items = Vec::from_iter((0..420).map(|n| Item::new(&format!("P{n}"), n)));
    let url = publisher.publish("blog", &items[390..]);
    // It has thrown away the read post 395, and has not yet seen 419.
    let held = items.iter().filter(|item| ![395, 419].contains(&item.hour));
    let entries = held.map(|it| entry(&url, it, it.hour % 5 == 0, it.hour % 7 == 0));
    let mock = Mock::start("/miniflux", &url, entries.collect()).await;
    let address = format!("{}/miniflux/", mock.address);

    mock.answers.store(3, Ordering::Relaxed);
    start_account(&ann, &address, "ann", PASSWORD).await.ok();
    let job = ended(&ann).await;
    assert!(job["error"].as_str().unwrap().contains("502"), "{job}");
    assert_eq!(job["summary"]["posts_added"], 300);
    assert_eq!(
        job["share"].as_f64().map(|share| (share * 418.0).round()),
        Some(300.0)
    );

    let bea = server.user("bea").await;
    import_account(&bea, &address, "ann", PASSWORD).await;
    server.refresh().await;
    let summary = import_account(&ann, &address, "ann", PASSWORD).await;
    assert_eq!(
        [&summary["posts_added"], &summary["posts_found"]],
        [90, 328]
    );

    let mut expected = Vec::from_iter((0..420).map(|n| {
        let read = if n % 5 == 0 { " read" } else { "" };
        format!("Blog: P{n}{read}{}", if n % 7 == 0 { " *" } else { "" })
    }));
    expected.sort();
    for user in [&ann, &bea] {
        assert_eq!(posts(user).await, expected);
        assert_eq!(folders(user).await, ["Tech", "All"]);
    }
    let first = ann
        .get(&format!("/posts/{}", ann.post_id("P0").await))
        .await;
    assert_eq!(first["thumbnail"], format!("{url}/P0.png?a=1&b=2"));
    assert_eq!(
        first["enclosures"],
        json!([{ "url": format!("{url}/P0.ogg"), "type": "audio/ogg" }])
    );

    publisher.publish("blog", &[Item::new("Backdated", 1)]);
    server.refresh().await;
    assert!(posts(&ann).await.contains(&"Blog: Backdated".into()));
}

#[tokio::test]
async fn freshrss_is_found_from_the_address_of_its_pages_and_its_titles_are_mended() {
    let server = Server::start().await;
    let ann = server.user("ann").await;
    let url = "http://127.0.0.1:9/blog";
    let entries = vec![entry(url, &Item::new("R＆D", 0), false, true)];
    let mock = Mock::start("/api/greader.php", url, entries).await;
    import_account(
        &ann,
        &format!(" {}/i/?a=normal ", mock.address),
        "ann",
        PASSWORD,
    )
    .await;
    assert_eq!(posts(&ann).await, ["Blog: R&D *"]);
}

#[tokio::test]
async fn a_login_that_fails_says_why_and_the_network_rule_holds() {
    let mock = Mock::start("", "http://127.0.0.1:9/blog", Vec::new()).await;
    let address = &mock.address;
    let server = Server::start().await;
    let ann = server.user("ann").await;
    for (address, password, cause) in [
        (address.clone(), "wrong", "refuses this name and password"),
        (
            format!("{address}/elsewhere"),
            PASSWORD,
            "no Google Reader API",
        ),
        (format!("{address}/moved"), PASSWORD, "redirects"),
        (
            address.replace("//", "//ann:secret@"),
            PASSWORD,
            "not in the address",
        ),
        (
            address.replace("http", "ftp"),
            PASSWORD,
            "not a server's address",
        ),
    ] {
        let detail = start_account(&ann, &address, "ann", password)
            .await
            .problem(400);
        assert!(detail.contains(cause), "{detail}");
    }
    assert!(ann.subscriptions().await.is_empty());

    let guarded = Instance::new().without("ROARFEED_ALLOW_NETWORKS");
    let guarded = guarded.serve(&["serve", "--no-worker"]).await;
    let bea = guarded.user("bea").await;
    for address in [address.clone(), address.replace("127.0.0.1", "localhost")] {
        let detail = start_account(&bea, &address, "ann", PASSWORD)
            .await
            .problem(400);
        assert!(detail.contains("ROARFEED_ALLOW_NETWORKS"), "{detail}");
    }
}
