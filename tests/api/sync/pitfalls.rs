//! Mistakes that servers of the Google Reader API are known to make, and whom each one breaks.

use reqwest::Method;
use serde_json::{Value, json};

use super::{
    ALL, READ, STARRED, World,
    app::{id_of, list, long_id},
    feed, label,
};
use crate::harness::{Item, Reply, strings};

const KEPT_UNREAD: &str = "user/-/state/com.google/kept-unread";

/// NetNewsWire and Capy split at `=`, and newsboat posts `T` unescaped.
#[tokio::test]
async fn tokens_hold_only_letters_and_digits() {
    let world = World::new().await;
    for token in [
        &world.app.token,
        &world.app.try_get("token", &[]).await.text,
    ] {
        assert!(!token.is_empty() && token.chars().all(|c| c.is_ascii_alphanumeric()));
    }
}

/// Reeder shows nothing if they are numbers.
#[tokio::test]
async fn ids_and_continuations_are_strings() {
    let world = World::new().await;
    world.follow("news", &["First", "Second"], &[]).await;
    let id = world.ann.post_id("Second").await.to_string();
    let page = world.app.get("stream/items/ids", &[("n", "1")]).await;
    assert_eq!(
        page,
        json!({ "itemRefs": [{ "id": id }], "continuation": id })
    );
}

/// Most apps would ask for pages for ever.
#[tokio::test]
async fn the_last_page_has_no_continuation_even_when_full_or_empty() {
    let world = World::new().await;
    let empty = world.app.get("stream/items/ids", &[]).await;
    assert_eq!(empty, json!({ "itemRefs": [] }));
    world.follow("news", &["First", "Second"], &[]).await;
    for endpoint in ["stream/items/ids", "stream/contents"] {
        assert_eq!(
            world
                .app
                .get(endpoint, &[("n", "2")])
                .await
                .get("continuation"),
            None
        );
    }
}

/// Absence from a list is a state, and Reeder reads only the first page.
#[tokio::test]
async fn lists_of_ids_are_whole() {
    let world = World::new().await;
    let app = &world.app;
    for name in ["a", "b", "c"] {
        world.follow_many(name, 3_400, &[]).await;
    }
    let page = async |endpoint, field, n| list(&app.get(endpoint, &[("n", n)]).await, field).len();
    assert_eq!(page("stream/items/ids", "itemRefs", "200000").await, 10_200);
    assert_eq!(page("stream/items/ids", "itemRefs", "1000").await, 1_000);
    assert_eq!(page("stream/contents", "items", "2000000").await, 1_000);
    let ids = app.fever_ids("unread_item_ids").await;
    assert_eq!(ids.len(), 10_200);
    let as_rss_guard = Vec::from_iter(ids[..9_999].iter().map(|&id| long_id(id)));
    assert_eq!(app.fetch(&as_rss_guard).await.len(), 9_999);
}

/// Capy and ReadYou take what they have so far for the whole list.
#[tokio::test]
async fn lists_of_ids_do_not_fail_while_the_database_is_locked_or_others_are_throttled() {
    let world = World::new().await;
    world.follow("news", &["First"], &[]).await;
    let stale = super::App {
        token: "stale".into(),
        ..world.app.clone()
    };
    while stale.try_get("token", &[]).await.status != 429 {}
    let writer = world.server.sql();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let query = [("xt", READ)];
    let lists = futures_util::future::join_all((0..50).map(|_| world.app.ids(&query)));
    assert!(lists.await.iter().all(|ids| ids.len() == 1));
}

/// ReadYou would mark everything read, and then tell the server so.
#[tokio::test]
async fn the_read_stream_holds_only_read_posts() {
    let world = World::new().await;
    let id = feed(world.follow("news", &["First", "Second"], &[]).await);
    world
        .ann
        .set(&[world.ann.post_id("First").await], "read", true)
        .await;
    for query in [
        &[("s", READ)][..],
        &[("s", ALL), ("it", READ)],
        &[("s", &id), ("it", READ)],
    ] {
        assert_eq!(world.app.titles(query).await, ["First"]);
    }
    for stream in [
        "user/-/state/com.google/broadcast",
        "user/-/label/None",
        "nonsense",
    ] {
        assert!(world.app.ids(&[("s", stream)]).await.is_empty());
    }
}

/// Back-dated posts would never sync, or be marked unseen; post-dated ones would survive a mark.
#[tokio::test]
async fn times_are_compared_with_arrival() {
    let world = World::new().await;
    let World { ann, app, .. } = &world;
    let future = Item::new("Future", Item::this_hour() + 1_000);
    let id = ann
        .subscribe(
            &world
                .publisher
                .publish("news", std::slice::from_ref(&future)),
            &[],
        )
        .await;
    let between = world.wait_two_days();
    world
        .publish("news", &[future, Item::new("Back-dated", 0)])
        .await;
    let arrived = app.items(&[]).await[0]["crawlTimeMsec"].clone();
    let arrived = arrived.as_str().unwrap().strip_suffix("000").unwrap();
    assert_eq!(
        app.titles(&[("ot", arrived), ("nt", arrived)]).await,
        ["Back-dated"]
    );
    assert_eq!(
        app.titles(&[("nt", &between.to_string())]).await,
        ["Future"]
    );

    let all = app.ids(&[]).await;
    for unit in ["", "000", "000000", "000000000"] {
        app.write(
            "mark-all-as-read",
            &[("s", ALL), ("ts", &format!("{between}{unit}"))],
        )
        .await;
        assert_eq!(ann.titles("status=unread").await, ["Back-dated"]);
        ann.set(&all, "read", false).await;
    }
    app.fever(&format!("mark=feed&as=read&id={id}&before={between}"))
        .await;
    assert_eq!(ann.titles("status=unread").await, ["Back-dated"]);
    app.fever(&format!(
        "mark=feed&as=read&id={id}&before=9223372036854775"
    ))
    .await;
    assert_eq!(ann.unread().await, 0);
}

/// Fluent Reader stops at the first post that it knows.
#[tokio::test]
async fn the_order_is_that_of_arrival() {
    let world = World::new().await;
    world.follow("news", &["First", "Second"], &[]).await;
    world
        .publish("news", &[Item::new("Back-dated", -100)])
        .await;
    assert_eq!(
        world.app.titles(&[]).await,
        ["Back-dated", "Second", "First"]
    );
    assert_eq!(
        world.app.titles(&[("r", "o")]).await,
        ["First", "Second", "Back-dated"]
    );
}

/// NewsFlash would show the post as read or starred.
#[tokio::test]
async fn no_folder_or_label_passes_for_a_state() {
    let world = World::new().await;
    world
        .follow("news", &["First"], &[world.ann.folder("read", None).await])
        .await;
    let id = world.ann.post_id("First").await;
    let labels = json!({ "ids": [id], "add_labels": ["starred", "to/read"] });
    world.ann.post("/posts/state", labels).await;
    let expected = json!([ALL, label("starred (label)"), label("to/read (label)")]);
    assert_eq!(world.app.fetch(&[id]).await[0]["categories"], expected);
}

/// NetNewsWire, Capy and NewsFlash would lose the whole batch.
#[tokio::test]
async fn a_post_with_next_to_nothing_has_every_field() {
    let world = World::new().await;
    let id = world.follow("news", &["First"], &[]).await;
    let strip = "UPDATE post_texts SET url = NULL, author = NULL; UPDATE feeds SET site_url = NULL";
    world.server.sql().execute_batch(strip).unwrap();
    let reply = world.app.get("stream/contents", &[]).await;
    assert!(reply["id"] == ALL && reply["updated"].is_i64());
    let item = &reply["items"][0];
    assert_eq!(
        (&item["author"], &item["published"]),
        (&json!(""), &json!(1_709_251_200))
    );
    assert_eq!(item["canonical"], json!([{ "href": "" }]));
    assert_eq!(
        item["alternate"],
        json!([{ "href": "", "type": "text/html" }])
    );
    assert_eq!(
        item["origin"],
        json!({ "streamId": feed(id), "title": "news", "htmlUrl": "" })
    );
    assert_eq!(item["summary"]["content"], "<p>All about First.</p>");
    let others = [
        world.app.fever("items&feeds").await,
        json!(world.app.subscriptions().await),
    ];
    assert!(!json!([reply, others]).to_string().contains("null"));
}

/// NetNewsWire would stop filing feeds.
#[tokio::test]
async fn every_label_of_a_feed_is_in_the_tag_list() {
    let world = World::new().await;
    let tech = world.ann.folder("Tech", None).await;
    world
        .follow(
            "news",
            &["First"],
            &[world.ann.folder("Rust", Some(tech)).await],
        )
        .await;
    let (id, name) = (label("Tech › Rust"), "Tech › Rust");
    let categories = json!([{ "id": id, "label": name }]);
    assert_eq!(world.app.subscriptions().await[0]["categories"], categories);
    let tags = json!([{ "id": STARRED }, { "id": id, "label": name, "type": "folder" }]);
    assert_eq!(world.app.get("tag/list", &[]).await["tags"], tags);
}

/// These are newsboat's marks.
#[tokio::test]
async fn several_tags_and_unknown_states_are_accepted() {
    let world = World::new().await;
    world.follow("news", &["First"], &[]).await;
    let ids = world.app.ids(&[]).await;
    world
        .app
        .tag(&ids, &[("a", READ), ("r", KEPT_UNREAD)])
        .await;
    assert_eq!(world.ann.unread().await, 0);
    let tracking = "user/-/state/com.google/tracking-kept-unread";
    world
        .app
        .tag(&ids, &[("r", READ), ("a", KEPT_UNREAD), ("a", tracking)])
        .await;
    assert_eq!(world.ann.unread().await, 1);
}

/// NetNewsWire would send that batch again on every sync.
#[tokio::test]
async fn an_unknown_post_does_not_spoil_its_batch() {
    let world = World::new().await;
    world.follow("news", &["First"], &[]).await;
    let ids = [
        long_id(999),
        long_id(-1),
        long_id(world.ann.post_id("First").await),
    ];
    world.app.tag(&ids, &[("a", READ)]).await;
    assert_eq!(
        (world.ann.unread().await, world.app.fetch(&ids).await.len()),
        (0, 1)
    );
}

/// Reeder sends bare hex, which may look decimal.
#[tokio::test]
async fn all_four_forms_of_an_id_name_the_same_post() {
    let world = World::new().await;
    world.follow_many("news", 20, &[]).await;
    for form in [
        "16",
        "0000000000000010",
        &long_id(16),
        "tag:google.com,2005:reader/item/10",
    ] {
        assert_eq!(id_of(&world.app.fetch(&[form]).await[0]), 16);
    }
}

/// FeedMe's sync would end.
#[tokio::test]
async fn the_newest_time_of_an_empty_feed_is_zero() {
    let world = World::new().await;
    let folder = world.ann.folder("News", None).await;
    let full = world.follow("full", &["First", "Second"], &[folder]).await;
    let empty = world.follow("empty", &[], &[]).await;
    let arrived = &world.app.items(&[]).await[0]["timestampUsec"];
    let row = |id, count, newest: &Value| json!({ "id": id, "count": count, "newestItemTimestampUsec": newest });
    let rows = [
        row(ALL.into(), 2, arrived),
        row(feed(full), 2, arrived),
        row(feed(empty), 0, &json!("0")),
        row(label("News"), 2, arrived),
    ];
    assert_eq!(
        world.app.get("unread-count", &[]).await,
        json!({ "max": 2, "unreadcounts": rows })
    );
}

#[tokio::test]
async fn a_stream_in_the_path_is_decoded_once_and_keeps_its_slashes_and_pluses() {
    let world = World::new().await;
    for (n, name) in ["A/B", "C++", "100%25"].into_iter().enumerate() {
        world
            .follow(
                &n.to_string(),
                &[&format!("Post {n}")],
                &[world.ann.folder(name, None).await],
            )
            .await;
    }
    for (path, title) in [
        ("user/-/label/A/B", "Post 0"),
        ("user%2F-%2Flabel%2FA%2FB", "Post 0"),
        ("user/1/label/C++", "Post 1"),
        ("user/-/label/100%2525", "Post 2"),
    ] {
        let page = world.app.get(&format!("stream/contents/{path}"), &[]).await;
        assert_eq!(strings(&list(&page, "items"), "title"), [title]);
    }
}

/// Only a proxy can cause this, so the reply points there.
#[tokio::test]
async fn a_missing_authorization_header_is_named() {
    let world = World::new().await;
    let reply = Reply::to(world.app.http.bare(Method::GET, "/reader/api/0/token")).await;
    assert!(reply.problem(401).contains("proxy"));
}

#[tokio::test]
async fn atom_keeps_text_as_text() {
    let world = World::new().await;
    let title = "1 < 2 & \"3\"";
    let item = Item {
        title: title.into(),
        ..Item::new("First", 0)
    };
    let id = world
        .ann
        .subscribe(&world.publisher.publish("news", &[item]), &[])
        .await;
    let request = world
        .app
        .request(Method::GET, &format!("/reader/atom/feed%2F{id}?n=5"));
    let (atom, base) = (
        Reply::to(request).await.text,
        world.server.address.parse().unwrap(),
    );
    let document = roarfeed_worker::document::parse(atom.as_bytes(), None, &base).unwrap();
    assert_eq!(document.items[0].title(), title);
    assert!(
        atom.contains("&lt;p&gt;All about First.") && atom.contains(r#"label="fresh""#),
        "{atom}"
    );
}
