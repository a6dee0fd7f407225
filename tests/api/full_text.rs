use reqwest::Method;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::{
    harness::{Client, Instance, Server, eventually},
    polling::site::{Answer, End, Site},
};

const TEASER: &str = "<p>Only a teaser.</p>";

fn page(word: &str) -> Answer {
    let text =
        format!("<p>The whole story of the {word}, told at length, and with care.</p>").repeat(12);
    Answer::ok(format!(
        "<body><nav>Menu</nav><article>{text}<script>evil()</script></article>"
    ))
}

/// Each post is titled with its link.
fn feed(links: &[&str]) -> Answer {
    let item = |link: &&str| {
        format!(
            "<item><guid isPermaLink='false'>id {link}</guid><title>Post {link}</title><link>{link}</link>
             <pubDate>2024-03-01T00:00:00Z</pubDate><description><![CDATA[{TEASER}]]></description></item>"
        )
    };
    let items = String::from_iter(links.iter().rev().map(item));
    Answer::ok(format!(
        "<rss version='2.0'><channel><title>Feed</title>{items}</channel></rss>"
    ))
}

async fn id_of(client: &Client, link: &str) -> i64 {
    client.post_id(format!("Post {link}").trim()).await
}

async fn fetch(client: &Client, link: &str) -> Value {
    let id = id_of(client, link).await;
    client
        .post(&format!("/posts/{id}/full-text"), Value::Null)
        .await
}

async fn always(client: &Client, subscription: i64, full_text: bool) {
    let path = format!("/subscriptions/{subscription}");
    assert_eq!(
        client.patch(&path, json!({ "full_text": full_text })).await["full_text"],
        full_text
    );
}

fn queued(instance: &Instance) -> i64 {
    let sql = "SELECT count(*) FROM full_text_queue";
    instance.sql().query_one(sql, (), |row| row.get(0)).unwrap()
}

#[track_caller]
fn assert_full(post: &Value, word: &str) {
    let content = post["content"].as_str().unwrap();
    assert!(content.contains(&format!("story of the {word}")), "{post}");
    assert!(
        !content.contains("Menu") && !content.contains("evil"),
        "{post}"
    );
    assert_eq!(
        (&post["full_text"], post.get("full_text_error")),
        (&json!(true), None)
    );
}

#[track_caller]
fn assert_failed(post: &Value, reason: &str) {
    assert_eq!(
        (&post["content"], post.get("full_text")),
        (&json!(TEASER), None)
    );
    assert!(
        post["full_text_error"].as_str().unwrap().contains(reason),
        "{post}"
    );
}

#[tokio::test]
async fn a_page_is_fetched_once_for_all_and_shown_only_to_those_who_ask() {
    let (server, site) = (Server::start().await, Site::start().await);
    let (ann, bob) = (server.user("ann").await, server.user("bob").await);
    let (cat, gate) = (server.user("cat").await, CancellationToken::new());
    site.on("/tide", page("tide").after(&gate));
    let url = site
        .on("/feed", feed(&["/tide"]))
        .replace("//", "//ann:secret@");
    ann.subscribe(&url, &[]).await;
    bob.subscribe(&url, &[]).await;
    let link = site
        .url("/tide?utm_source=other")
        .replace("//", "//ann:secret@");
    cat.subscribe(&site.on("/other", feed(&[&link])), &[]).await;

    // Cat asks another process, through another feed.
    let mut second = server.spawn(&["serve", "--no-worker"]);
    let address = second.line_after("Listening on ").await.unwrap();
    let cat = Client::new(address.trim_end_matches('/')).with_token(&cat.token.unwrap());
    let open_gate = async {
        eventually("the request", async || {
            (site.hits("/tide") > 0).then_some(())
        })
        .await;
        tokio::time::sleep(std::time::Duration::from_millis(300)).await;
        gate.cancel();
    };
    let (a, b, c, ()) = tokio::join!(
        fetch(&ann, "/tide"),
        fetch(&bob, "/tide"),
        fetch(&cat, &link),
        open_gate
    );
    for post in [&a, &b, &c, &fetch(&ann, "/tide").await] {
        assert_full(post, "tide");
    }
    assert_eq!(site.hits("/tide"), 1);
    assert_eq!(site.last().target, "/tide");
    assert_eq!(site.last().header("authorization"), None);

    let listed = &bob.posts("content=true").await[0];
    assert_eq!(
        (&listed["content"], listed.get("full_text")),
        (&json!(TEASER), None)
    );
    assert_eq!(
        bob.get(&format!("/posts/{}", b["id"])).await["content"],
        TEASER
    );
}

#[tokio::test]
async fn a_failure_keeps_the_feeds_text_says_why_and_can_be_retried() {
    let server = Instance::new().with("ROARFEED_ALLOW_NETWORKS", "127.0.0.1");
    let (server, site) = (
        server.serve(&["serve", "--no-worker"]).await,
        Site::start().await,
    );
    let ann = server.user("ann").await;
    let private = site.url("/tide").replace("127.0.0.1", "127.0.0.2");
    site.on("/gone", Answer::status(410));
    site.on(
        "/pdf",
        page("file").header("content-type", "application/pdf"),
    );
    site.on("/empty", Answer::page(""));
    site.on(
        "/endless",
        Answer::ok(vec![b'a'; 1 << 16]).ending(End::Endless),
    );
    site.on("/inward", Answer::redirect(302, &private));
    site.on("/busy", Answer::status(429));
    let cases = [
        ("/missing", "nothing at this address"),
        ("/gone", "removed this page"),
        ("/pdf", "not lead to a web page"),
        ("/empty", "No article"),
        ("/endless", "too large"),
        (&private, "private network"),
        ("/inward", "private network"),
        ("", "no link"),
    ];
    let links = [&cases.map(|(link, _)| link)[..], &["/busy"]].concat();
    ann.subscribe(&site.on("/feed", feed(&links)), &[]).await;
    for (link, reason) in cases {
        assert_failed(&fetch(&ann, link).await, reason);
    }
    site.on("/missing", page("tide"));
    assert_full(&fetch(&ann, "/missing").await, "tide");

    assert_failed(&fetch(&ann, "/busy").await, "fewer requests");
    assert_failed(&fetch(&ann, "/busy").await, "a pause");
    assert_eq!(site.hits("/busy"), 1);
    ann.send(Method::POST, "/posts/999/full-text", Value::Null)
        .await
        .problem(404);
}

#[tokio::test]
async fn a_page_with_less_than_the_feed_is_not_shown() {
    let (server, site) = (Server::start().await, Site::start().await);
    let ann = server.user("ann").await;
    let (link, text) = (site.on("/tide", page("paywall")), "All of it. ".repeat(200));
    let item = format!(
        "<item><title>Post /tide</title><link>{link}</link><description>{text}</description></item>"
    );
    let document = format!("<rss version='2.0'><channel>{item}</channel></rss>");
    let subscription = ann
        .subscribe(&site.on("/feed", Answer::ok(document)), &[])
        .await;
    always(&ann, subscription, true).await;
    for post in [
        fetch(&ann, "/tide").await,
        ann.posts("content=true").await.remove(0),
    ] {
        assert!(post["content"].as_str().unwrap().contains("All of it."));
        assert_eq!(
            post["full_text_error"],
            "The page has less text than the feed gives."
        );
    }
}

#[tokio::test]
async fn always_fetches_new_posts_in_the_background_and_old_ones_on_opening() {
    let (server, site) = (Server::start().await, Site::start().await);
    let (ann, bob) = (server.user("ann").await, server.user("bob").await);
    for word in ["old", "new", "later"] {
        site.on(&format!("/{word}"), page(word));
    }
    site.on("/flaky", Answer::status(500));
    let url = site.on("/feed", feed(&["/old"]));
    let subscription = ann.subscribe(&url, &[]).await;
    bob.subscribe(&url, &[]).await;
    always(&ann, subscription, true).await;

    site.on("/feed", feed(&["/old", "/new", "/missing", "/flaky"]));
    server.refresh().await;
    let listed = async |client: &Client, link: &str| {
        let mut posts = client.posts("content=true").await;
        posts.retain(|post| post["title"] == format!("Post {link}"));
        posts.remove(0)
    };
    assert_full(&listed(&ann, "/new").await, "new");
    assert_failed(&listed(&ann, "/missing").await, "nothing at this address");
    assert_failed(&listed(&ann, "/flaky").await, "a fault of its own");
    assert_eq!(listed(&bob, "/new").await["content"], TEASER);
    assert_eq!(listed(&ann, "/old").await["content"], TEASER);

    let open = async |link, query| {
        ann.get(&format!("/posts/{}{query}", id_of(&ann, link).await))
            .await
    };
    assert_full(&open("/old", "").await, "old");
    assert_eq!(open("/old", "?full_text=false").await["content"], TEASER);
    assert_failed(&open("/missing", "").await, "nothing at this address");
    assert_eq!((site.hits("/old"), site.hits("/missing")), (1, 1));

    // Sync apps get it too.
    let path = format!(
        "/reader/api/0/stream/items/contents?i={}",
        id_of(&ann, "/new").await
    );
    let login = format!("GoogleLogin auth={}", ann.token.as_ref().unwrap());
    let items = ann
        .bare(Method::GET, &path)
        .header("authorization", login)
        .send()
        .await;
    let items = items.unwrap().text().await.unwrap();
    assert!(items.contains("story of the new"), "{items}");

    // A fault that may pass stays queued, through a crash, for any worker.
    assert_eq!(queued(&server), 1);
    let server = server.restart().await;
    let ann = server.client_of("ann").await;
    site.on("/flaky", page("flaky"));
    server
        .sql()
        .execute("UPDATE full_text_queue SET due = 0", ())
        .unwrap();
    let mut worker = server.spawn(&["worker"]);
    eventually("the worker", async || (queued(&server) == 0).then_some(())).await;
    assert!(worker.terminate().await.success());
    assert_full(&listed(&ann, "/flaky").await, "flaky");

    always(&ann, subscription, false).await;
    site.on("/feed", feed(&["/later"]));
    server.refresh().await;
    assert_eq!((queued(&server), site.hits("/later")), (0, 0));
    assert_eq!(listed(&ann, "/new").await["content"], TEASER);
}

#[tokio::test]
async fn the_worker_asks_a_host_for_one_page_at_a_time() {
    let server = Instance::new()
        .with("ROARFEED_MIN_INTERVAL", "1")
        .serve(&["serve"])
        .await;
    let (slow, quick) = (Site::start().await, Site::start().await);
    let (ann, gate) = (server.user("ann").await, CancellationToken::new());
    let held = ["/a", "/b"].map(|path| slow.on(path, page("tide").after(&gate)));
    let free = ["/a", "/b", "/c"].map(|path| quick.on(path, page("moon")));
    for (name, links) in [("/held", &held[..]), ("/free", &free)] {
        let subscription = ann.subscribe(&quick.on(name, feed(&[])), &[]).await;
        always(&ann, subscription, true).await;
        quick.on(
            name,
            feed(&Vec::from_iter(links.iter().map(String::as_str))),
        );
    }
    ann.post("/refresh", json!({})).await;

    let others_done = async || (quick.hits("/a") == 1 && slow.hits("/b") == 1).then_some(());
    eventually("the other host's pages", others_done).await;
    assert_eq!(slow.requests().len(), 1);
    gate.cancel();
    eventually("the queue", async || (queued(&server) == 0).then_some(())).await;
    assert_eq!((slow.hits("/a"), slow.hits("/b")), (1, 1));
}
