use serde_json::{Value, json};

use super::{posts, try_upload, upload};
use crate::harness::{Item, Publisher, Server};

/// 1 March 2024, like the publisher's first post.
const PUBLISHED: i64 = 1_709_251_200;

fn freshrss(feed: &str) -> Value {
    let item = |guid: &str, title: &str, html: &str, categories: Value| {
        json!({
            "id": "tag:google.com,2005:reader/item/0006123456789abc",
            "published": PUBLISHED,
            "title": title,
            "canonical": [{ "href": format!("{feed}/{guid}?utm_source=rss") }],
            "categories": categories,
            "origin": { "streamId": "feed/7", "title": "Tom &amp; Jerry", "feedUrl": feed },
            "content": { "content": html },
            "guid": guid,
        })
    };
    let starred = "user/-/state/com.google/starred";
    json!({
        "id": "user/ann/state/org.freshrss/starred",
        "items": [
            item("Listed", "Listed", "<p>The whole article.</p>", json!([starred, "user/-/state/com.google/read"])),
            item("gone", "Café &lt;3", "<p onclick='x()'>Hi<script>x()</script> <a href='javascript:x()'>there</a></p>", json!([starred, "publisher's tag"])),
            item("later", "Only labelled", "", json!(["user/-/label/Later", "user/-/state/com.google/unread"])),
        ],
    })
}

const FRESHRSS_POSTS: [&str; 3] = [
    "Tom & Jerry: Café <3 *",
    "Tom & Jerry: Listed read *",
    "Tom & Jerry: Only labelled #Later",
];

#[tokio::test]
async fn freshrss_items_are_kept_unfollowed_and_join_their_feed_when_it_is_followed() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let url = publisher.publish("news", &Item::each(&["Listed", "Newer"]));
    let file = freshrss(&url).to_string();
    assert_eq!(upload(&ann, file.clone()).await["posts_added"], 3);
    assert_eq!(posts(&ann).await, FRESHRSS_POSTS);
    server.refresh().await;
    assert_eq!(
        (ann.subscriptions().await.len(), publisher.downloads("news")),
        (0, 0)
    );

    ann.subscribe(&url, &[]).await;
    assert_eq!(upload(&ann, file).await["posts_added"], 0);
    let mut expected = FRESHRSS_POSTS.to_vec();
    expected.insert(2, "Tom & Jerry: Newer");
    assert_eq!(posts(&ann).await, expected);

    let cleaned = ann
        .get(&format!("/posts/{}", ann.post_id("Café <3").await))
        .await;
    let content = cleaned["content"].as_str().unwrap();
    assert!(
        content.contains("there") && !content.contains("x()"),
        "{content}"
    );
    let listed = format!("/posts/{}", ann.post_id("Listed").await);
    assert_eq!(
        ann.get(&listed).await["saved"]["content"],
        "<p>The whole article.</p>"
    );

    let bea = server.user("bea").await;
    bea.subscribe(&url, &[]).await;
    let id = bea.post_id("Listed").await;
    bea.set(&[id], "starred", true).await;
    let shared = bea.get(&format!("/posts/{id}")).await;
    assert_eq!(
        [&shared["content"], &shared["saved"]],
        [&json!("<p>All about Listed.</p>"), &Value::Null]
    );
}

#[tokio::test]
async fn inoreader_items_find_their_feed_and_its_folder_is_no_label() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let url = publisher.publish("news", &Item::each(&["Listed"]));
    ann.subscribe(&url, &[ann.folder("World", None).await])
        .await;
    let item = |title: &str, origin: Value| {
        json!({
            "crawlTimeMsec": format!("{PUBLISHED}000"),
            "categories": ["user/1005/state/com.google/read", "user/1005/label/World", "user/1005/label/Mine"],
            "title": title,
            "published": 0,
            "author": null,
            "alternate": [{ "href": format!("{url}/{title}"), "type": "text/html" }],
            "summary": { "direction": "ltr", "content": format!("About {title}") },
            "enclosure": [{ "href": format!("{url}.mp3"), "length": "1200" }],
            "origin": origin,
        })
    };
    let news = json!({ "streamId": format!("feed/{url}"), "title": "News" });
    let pages =
        json!({ "streamId": "user/1005/state/com.google/saved-web-pages", "title": "Pages" });
    let items = [
        item("Listed", news.clone()),
        item("Gone", news),
        item("Page", pages),
        item("Stray", Value::Null),
    ];
    let file = json!({ "id": "user/-/state/com.google/starred", "items": items }).to_string();

    let bea = server.user("bea").await;
    assert_eq!(upload(&bea, json!(items).to_string()).await["starred"], 4);

    for added in [3, 0] {
        assert_eq!(upload(&ann, file.clone()).await["posts_added"], added);
        assert_eq!(
            posts(&ann).await,
            [
                "Imported posts: Stray",
                "Pages: Page",
                "news: Gone",
                "news: Listed"
            ]
            .map(|it| format!("{it} read * #Mine"))
        );
    }
    let gone = ann
        .get(&format!("/posts/{}", ann.post_id("Gone").await))
        .await;
    assert_eq!(gone["published"], Item::time(0));
    assert_eq!(gone["enclosures"][0]["type"], "audio/mpeg");
}

#[tokio::test]
async fn a_date_is_the_same_in_any_unit() {
    let server = Server::start().await;
    let ann = server.user("ann").await;
    let dates = [
        json!(PUBLISHED),
        json!(PUBLISHED * 1_000),
        json!(format!("{PUBLISHED}000000")),
        json!("2024-03-01T01:00:00+01:00"),
        json!("Fri, 01 Mar 2024 00:00:00 GMT"),
    ];
    let item = |date| json!({ "title": format!("{date}"), "published": date, "origin": {} });
    upload(
        &ann,
        json!(Vec::from_iter(dates.iter().map(item))).to_string(),
    )
    .await;
    let posts = ann.posts("starred=true").await;
    assert_eq!(posts.len(), dates.len());
    for post in posts {
        assert_eq!(post["published"], Item::time(0), "{}", post["title"]);
    }
}

#[tokio::test]
async fn a_file_reads_the_same_however_it_was_saved() {
    let server = Server::start().await;
    let file = freshrss("http://127.0.0.1:9/news");
    let text = format!("\u{feff}\r\n{file:#}\r\n").replace('\n', "\r\n");
    let utf_16 = |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(bytes));
    let bare = file["items"].to_string().into_bytes();
    let ways = [
        text.clone().into_bytes(),
        utf_16(u16::to_le_bytes),
        utf_16(u16::to_be_bytes),
        bare,
    ];
    for (number, bytes) in ways.into_iter().enumerate() {
        let name = format!("user{number}");
        let user = server.user(&name).await;
        let output = server
            .try_run(&["import", "--user", &name, "-"], &bytes)
            .await;
        assert!(output.success, "{}", output.stderr);
        assert_eq!(posts(&user).await, FRESHRSS_POSTS);
    }
}

#[tokio::test]
async fn other_files_are_refused_with_their_cause() {
    let server = Server::start().await;
    let ann = server.user("ann").await;
    for (file, cause) in [
        (
            &br#"{"name": "a package"}"#[..],
            "neither a Roarfeed export nor starred items",
        ),
        (
            br#"{"items": [{"sku": 1}]}"#,
            "neither a Roarfeed export nor starred items",
        ),
        (br#"{"items": 3}"#, "expected a list of items"),
        (br#"{"items": [{"title": "Cut"#, "cut off"),
        (b"{\"items\": [{\"title\": \"Caf\xe9\"}]}", "UTF-8"),
        (b"```json\n{\"items\": []}\n```", "code fence"),
        (b"PK\x03\x04", "unpack"),
        (b"", "empty"),
    ] {
        let job = try_upload(&ann, file).await;
        assert!(job["error"].as_str().unwrap().contains(cause), "{job}");
    }
    assert!(posts(&ann).await.is_empty());
    assert_eq!(
        server.user("bea").await.get("/import").await["import"],
        Value::Null
    );
}

#[tokio::test]
async fn imported_posts_follow_their_feeds_new_title() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let url = publisher.publish("news", &Item::each(&["Listed"]));
    ann.subscribe(&url, &[]).await;
    upload(&ann, freshrss(&url).to_string()).await;
    assert_eq!(ann.titles("q=feed:news").await.len(), 3);

    let rename = "UPDATE feeds SET title = 'Renamed' WHERE url IS NOT NULL";
    server.sql().execute(rename, ()).unwrap();
    assert_eq!(ann.titles("q=feed:renamed").await.len(), 3);
}
