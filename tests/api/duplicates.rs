use std::collections::{BTreeMap, BTreeSet};

use roarfeed_worker::story;
use serde_json::{Value, json};

use crate::{
    harness::{Client, Item, Server, eventually, ids},
    polling::site::{Answer, Site},
};

const LONG: &str = "Harbour wall to be raised by two metres";
const OTHER: &str = "Ferry timetable changes for the winter months";

/// A title, a path and an hour.
type Entry<'a> = (&'a str, &'a str, i64);

fn publish(site: &Site, name: &str, entries: &[Entry]) -> String {
    let item = |(nth, (title, path, hour)): (usize, &Entry)| {
        format!(
            "<item><guid isPermaLink='false'>{name}{nth}</guid><title>{title}</title><link>https://news.test/{path}</link>
             <pubDate>{}</pubDate><description>{name}{nth}</description></item>",
            Item::time(*hour)
        )
    };
    let items = String::from_iter(entries.iter().enumerate().rev().map(item));
    let feed = format!("<rss version='2.0'><channel><title>{name}</title>{items}</channel></rss>");
    site.on(&format!("/{name}"), Answer::ok(feed))
}

/// Posts are named by their feed and their number in it. Gives, say, `a0+b1 b0`.
async fn folded(client: &Client, view: &str) -> String {
    let all = client.posts("limit=200").await;
    let name = |id: &Value| {
        all.iter().find(|it| it["id"] == *id).unwrap()["excerpt"]
            .as_str()
            .unwrap()
    };
    let story = |post: &Value| {
        let twins = post["duplicates"].as_array().into_iter().flatten();
        Vec::from_iter([post].into_iter().chain(twins).map(|it| name(&it["id"]))).join("+")
    };
    let posts = client.posts(&format!("fold=true&{view}")).await;
    let mut stories = Vec::from_iter(posts.iter().map(story));
    stories.sort();
    stories.join(" ")
}

async fn id_of(client: &Client, name: &str) -> i64 {
    let mut posts = client.posts("limit=200").await;
    posts.retain(|post| post["excerpt"] == name);
    ids(&posts)[0]
}

#[test]
fn links_and_titles_are_compared_without_their_accidents() {
    let link = |url| story::link(url).unwrap();
    for same in [
        "http://www.news.test/wall/?b=2&a=1",
        "https://ann@NEWS.test/wall/index.html?a=1&utm_source=rss&b=2#more",
        "https://news.test/wall?a=1&b=2#xtor=RSS-1",
    ] {
        assert_eq!(link(same), link("https://news.test/wall?a=1&b=2"), "{same}");
    }
    for other in [
        "https://news.test/Wall",
        "https://news.test/wall?a=2",
        "https://news.test/wall#comment-2",
        "https://news.test:81/wall",
    ] {
        assert_ne!(link(other), link("https://news.test/wall"), "{other}");
    }
    assert_eq!(story::link("https://news.test/?utm_source=rss"), None);
    assert_eq!(
        story::title("HARBOUR wall – to be raised by two metres!"),
        Some(LONG.to_lowercase())
    );
    assert_ne!(
        story::title(&format!("{LONG} in C++")),
        story::title(&format!("{LONG} in C#"))
    );
    assert_eq!(story::title("Links of the week"), None);
    assert!(story::title("港の防波堤を二メートル高くする計画").is_some());
    assert_eq!(
        story::hash(""),
        0x38d3_94c2,
        "stored keys would no longer be found"
    );
}

#[tokio::test]
async fn what_folds_and_what_does_not() {
    let (server, site) = (Server::start().await, Site::start().await);
    let cases: [(&str, &[&[Entry]], &str); 10] = [
        (
            "a link, however old",
            &[&[("A", "x", 0)], &[("B", "x/?utm_medium=feed", 9000)]],
            "a0+b0",
        ),
        (
            "a long title",
            &[&[(LONG, "x", 0)], &[(LONG, "y", 72)]],
            "a0+b0",
        ),
        (
            "too far apart",
            &[&[(LONG, "x", 0)], &[(LONG, "y", 73)]],
            "a0 b0",
        ),
        (
            "a short title",
            &[&[("News", "x", 0)], &[("News", "y", 0)]],
            "a0 b0",
        ),
        ("one feed", &[&[(LONG, "x", 0), (LONG, "x", 1)]], "a0 a1"),
        (
            "a feed with one link",
            &[&[("A", "x", 0), ("B", "x", 1)], &[("C", "x", 1)]],
            "a0 a1 b0",
        ),
        (
            "the title still counts",
            &[&[("A", "x", 0), (LONG, "x", 1)], &[(LONG, "x", 1)]],
            "a0 a1+b0",
        ),
        (
            "a weekly title",
            &[
                &[(LONG, "a", 0), (LONG, "b", 168)],
                &[(LONG, "c", 1), (LONG, "d", 169)],
            ],
            "a0+b0 a1+b1",
        ),
        (
            "a chain",
            &[&[(OTHER, "x", 0)], &[(LONG, "x", 0)], &[(LONG, "y", 0)]],
            "a0+b0 c0",
        ),
        (
            "two ways into one feed",
            &[&[(LONG, "x", 0)], &[(OTHER, "x", 0), (LONG, "y", 1)]],
            "a0+b0 b1",
        ),
    ];
    // The users' feeds share links, and must not fold across users.
    for (nth, (case, feeds, expected)) in cases.into_iter().enumerate() {
        let (client, own) = (
            server.user(&format!("user{nth}")).await,
            Site::start().await,
        );
        for (name, entries) in ["a", "b", "c"].into_iter().zip(feeds) {
            client.subscribe(&publish(&own, name, entries), &[]).await;
        }
        assert_eq!(folded(&client, "limit=1").await, expected, "{case}");
    }

    // An edit makes and breaks a pair, before the keys are in their places and after.
    let ann = server.user("ann").await;
    ann.subscribe(&publish(&site, "a", &[("A", "x", 0)]), &[])
        .await;
    ann.subscribe(&publish(&site, "b", &[("B", "y", 0)]), &[])
        .await;
    for (path, expected) in [("x", "a0+b0"), ("z", "a0 b0")] {
        publish(&site, "b", &[("B", path, 0)]);
        server.refresh().await;
        let waiting = || {
            server
                .sql()
                .query_one("SELECT count(*) FROM new_story_keys", (), |row| {
                    row.get::<_, i64>(0)
                })
        };
        eventually("the keys", async || (waiting().unwrap() == 0).then_some(())).await;
        assert_eq!(folded(&ann, "").await, expected);
    }
}

#[tokio::test]
async fn a_story_is_folded_only_into_a_twin_in_view_and_is_marked_whole() {
    let (server, site) = (Server::start().await, Site::start().await);
    let (ann, bob) = (server.user("ann").await, server.user("bob").await);
    let folder = ann.folder("Later", None).await;
    let url = publish(&site, "a", &[("First", "x", 1)]);
    let a = ann.subscribe(&url, &[]).await;
    let b = ann
        .subscribe(&publish(&site, "b", &[("Second", "x", 2)]), &[folder])
        .await;
    ann.subscribe(&publish(&site, "c", &[("Third", "x", 0)]), &[folder])
        .await;
    bob.subscribe(&url, &[]).await;
    let [a0, b0] = [id_of(&ann, "a0").await, id_of(&ann, "b0").await];

    assert_eq!(folded(&ann, "").await, "a0+b0+c0");
    assert_eq!(folded(&ann, &format!("folder={folder}")).await, "b0+a0+c0");
    assert_eq!(folded(&ann, "q=third").await, "c0+a0+b0");
    assert_eq!(folded(&ann, "q=-%22first%22").await, "b0+a0+c0");
    assert_eq!(folded(&bob, "").await, "a0");
    let plain = ann.posts("").await;
    assert!(plain.len() == 3 && plain.iter().all(|post| post.get("duplicates").is_none()));
    assert_eq!(ann.unread().await, 3);
    assert_eq!(
        ann.get(&format!("/posts/{a0}?fold=true")).await["duplicates"][0],
        json!({ "id": b0, "subscription_id": b, "url": "https://news.test/x", "read": false })
    );

    ann.set(&[a0], "read", true).await;
    assert_eq!(ann.unread().await, 2);
    assert_eq!(folded(&ann, "status=unread").await, "b0+a0+c0");
    assert_eq!(folded(&ann, "").await, "a0+b0+c0 b0+a0+c0");

    let mark = |read| json!({ "ids": [b0], "read": read, "starred": true, "fold": true });
    ann.post("/posts/state", mark(false)).await;
    assert_eq!(ann.unread().await, 3);
    ann.post("/posts/state", mark(true)).await;
    assert_eq!((ann.unread().await, bob.unread().await), (0, 1));
    assert_eq!(ann.titles("starred=true").await, ["Second"]);
    assert_eq!(folded(&ann, "").await, "a0+b0+c0");
    assert!(
        ann.titles("order=recent&fold=true")
            .await
            .contains(&"Second".into())
    );

    ann.delete(&format!("/subscriptions/{a}")).await;
    assert_eq!(folded(&ann, "").await, "b0+c0");
}

#[tokio::test]
async fn every_order_and_page_size_shows_each_story_once() {
    let (server, site) = (Server::start().await, Site::start().await);
    let ann = server.user("ann").await;
    let mut rng = fastrand::Rng::with_seed(6);
    let titles = Vec::from_iter((0..12).map(|nth| format!("{LONG} {nth}")));
    let paths = Vec::from_iter((0..40).map(|nth| nth.to_string()));
    for name in ["a", "b", "c", "d", "e"] {
        let mut entry = |_| {
            (
                &*titles[rng.usize(..12)],
                &*paths[rng.usize(..40)],
                rng.i64(0..400),
            )
        };
        let entries = Vec::from_iter((0..12).map(&mut entry));
        ann.subscribe(&publish(&site, name, &entries), &[]).await;
    }

    let stories = folded(&ann, "limit=200").await;
    let named = Vec::from_iter(stories.split([' ', '+']));
    assert_eq!((named.len(), BTreeSet::from_iter(&named).len()), (60, 60));
    assert!(stories.matches('+').count() > 10, "{stories}");
    for story in stories.split(' ') {
        let feeds = BTreeSet::from_iter(story.split('+').map(|name| &name[..1]));
        assert_eq!(feeds.len(), story.split('+').count(), "{story}");
    }
    for order in ["newest", "oldest", "random", "fair"] {
        assert_eq!(
            folded(&ann, &format!("order={order}&limit=3")).await,
            stories,
            "{order}"
        );
    }

    // Whichever post is asked about, its story is the same.
    let mut sizes = BTreeMap::<_, usize>::new();
    for id in ids(&ann.posts("limit=200").await) {
        let post = ann.get(&format!("/posts/{id}?fold=true")).await;
        let twins = post["duplicates"].as_array().map(|it| ids(it));
        *sizes
            .entry(BTreeSet::from_iter(twins.into_iter().flatten().chain([id])))
            .or_default() += 1;
    }
    assert!(sizes.iter().all(|(story, times)| story.len() == *times));
}
