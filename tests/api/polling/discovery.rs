use super::{site::*, *};
use crate::harness::strings;

fn page_naming(targets: &[&str]) -> Answer {
    let link = |target| format!("<link rel=alternate type=application/rss+xml href={target}>");
    Answer::page(&targets.iter().map(link).collect::<String>())
}

#[tokio::test]
async fn a_site_typed_without_a_scheme_is_previewed_and_joined_with_one_download() {
    let (server, ann) = start(Instance::new(), WITH_WORKER).await;
    let site = Site::start().await;
    site.on("/", page_naming(&["/dead", "/posts"]));
    let url = site.on("/posts", Answer::feed(&["1", "2", "3", "4", "5", "6"]));
    let typed = format!(" 127.0.0.1:{} ", site.port);

    for reader in [ann, server.user("bob").await] {
        let found = reader.post("/discover", json!({ "url": typed })).await;
        let [preview] = &found["feeds"].as_array().unwrap()[..] else {
            panic!("{found}")
        };
        assert_eq!(
            (&preview["url"], &preview["title"]),
            (&json!(url), &json!("Feed"))
        );
        let posts = preview["posts"].as_array().unwrap();
        assert_eq!(strings(posts, "title"), ["6", "5", "4", "3", "2"]);

        let reply = try_subscribe(&reader, &typed).await;
        assert_eq!((reply.status, &reply.ok()["url"]), (201, &json!(url)));
        assert_eq!(reader.unread().await, 6);
    }
    assert_eq!(site.hits("/posts"), 1);
}

#[tokio::test]
async fn several_feeds_are_offered_as_a_choice() {
    let (_server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    let urls = ["/posts", "/comments"].map(|it| site.on(it, Answer::feed(&[it])));

    let reply = try_subscribe(&ann, &site.on("/", page_naming(&["/posts", "/comments"]))).await;
    assert_has(&reply.problem(409), "several feeds");
    assert_eq!(
        strings(reply.json()["feeds"].as_array().unwrap(), "url"),
        urls
    );
    assert_eq!(ann.subscriptions().await.len(), 0);

    ann.subscribe(&urls[1], &[]).await;
    assert_eq!(ann.titles("").await, ["/comments"]);
    assert_eq!(site.hits("/comments"), 1);
}

#[tokio::test]
async fn a_page_that_names_no_feed_leads_to_the_usual_paths() {
    let (_server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    site.on("/feed", Answer::page(""));
    let at_root = site.on("/atom.xml", Answer::feed(&["Root"]));
    let in_blog = site.on("/blog/index.xml", Answer::feed(&["Blog"]));

    for (page, found) in [
        ("/blog", &in_blog),
        ("/blog/about.html", &in_blog),
        ("/shop/", &at_root),
    ] {
        let reply = try_subscribe(&ann, &site.on(page, Answer::page(""))).await;
        assert_eq!(&reply.ok()["url"], found, "{page}");
    }
}

#[tokio::test]
async fn a_failed_attempt_says_why_and_leaves_nothing() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    for (typed, words) in [
        (site.on("/", Answer::page("")), "names no feed"),
        (site.url("/missing"), "404"),
        (site.on("/text", Answer::ok("Hello")), "not an RSS"),
        ("ftp://127.0.0.1/feed".into(), "http://"),
        ("two words".into(), "not a web address"),
        (" ".into(), "empty"),
    ] {
        assert_has(&try_subscribe(&ann, &typed).await.problem(400), words);
    }
    let url = site.on("/news", Answer::feed(&["One"]));
    for (body, status) in [
        (json!({ "url": url, "folder_ids": [999] }), 404),
        (json!({ "url": url, "title": "x".repeat(10_000) }), 400),
    ] {
        ann.send(Method::POST, "/subscriptions", body)
            .await
            .problem(status);
    }
    assert_eq!(number(&server, "SELECT count(*) FROM feeds"), 0);
}

#[tokio::test]
async fn a_page_without_its_optional_tags_still_names_its_feed() {
    let (_server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    let url = site.on("/posts", Answer::feed(&["One"]));
    let page =
        Answer::ok("<!doctype html><link rel=alternate type=application/rss+xml href=/posts>");
    let typed = site.on("/", page.header("content-type", "text/html"));
    assert_eq!(try_subscribe(&ann, &typed).await.ok()["url"], url);
}
