//! Random queries mean the same to rules, searches, saved searches and a plain model.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;

use super::{find, indexed};
use crate::harness::{Item, Publisher, Server};

const FEEDS: [&str; 3] = ["north", "south", "west"];
const POSTS: usize = 60;
const QUERIES: usize = 150;

/// The ways to spell each word. The first is the model's.
const WORDS: [&[&str]; 8] = [
    &["cafe", "Café", "CAFE\u{301}"],
    &["cafes", "cafés"],
    &["car", "ｃａｒ"],
    &["strasse", "Straße"],
    &["елка", "Ёлка"],
    &["東"],
    &["京"],
    &["カ", "ｶ"],
];

type Words = Vec<&'static str>;

struct Post {
    feed: usize,
    title: Words,
    author: Words,
    body: Words,
    item: Item,
}

/// Which posts match, by their number.
type Matches = BTreeSet<usize>;

/// Some words, and one way to write them.
fn words(rng: &mut Rng, count: usize) -> (Words, String) {
    let chosen = Vec::from_iter((0..count).map(|_| *rng.choice(&WORDS).unwrap()));
    let mut text = String::new();
    for spellings in &chosen {
        let is_unspaced = spellings[0].chars().count() == 1;
        let gap = if is_unspaced { "" } else { " " };
        text.extend([gap, rng.choice(*spellings).unwrap(), gap]);
    }
    (
        chosen.iter().map(|spellings| spellings[0]).collect(),
        text.trim().to_owned(),
    )
}

fn post(rng: &mut Rng, number: usize) -> Post {
    let ((title, title_text), (author, author_text), (body, html)) =
        (words(rng, 2), words(rng, 1), words(rng, 5));
    let item = Item {
        html,
        author: Some(author_text),
        enclosure: rng.bool().then_some("audio/mpeg"),
        ..Item::new(&format!("{number} {title_text}"), rng.i64(0..10))
    };
    Post {
        feed: rng.usize(..FEEDS.len()),
        title,
        author,
        body,
        item,
    }
}

fn query(rng: &mut Rng, posts: &[Post], depth: usize) -> (String, Matches) {
    if depth == 0 || rng.u8(..5) == 0 {
        return condition(rng, posts);
    }
    let ((a, left), (b, right)) = (query(rng, posts, depth - 1), query(rng, posts, depth - 1));
    match rng.u8(..4) {
        0 => (format!("({a} {b})"), &left & &right),
        1 => (format!("({a} -{b})"), &left - &right),
        2 => (format!("({a} OR {b})"), &left | &right),
        _ => (format!("-{a}"), &(0..posts.len()).collect() - &left),
    }
}

fn condition(rng: &mut Rng, posts: &[Post]) -> (String, Matches) {
    let such = |text: &str, holds: &dyn Fn(&Post) -> bool| {
        (
            text.to_owned(),
            (0..posts.len())
                .filter(|&number| holds(&posts[number]))
                .collect(),
        )
    };
    let length = rng.usize(1..4).min(rng.usize(1..4));
    let (phrase, text) = words(rng, length);
    let has = |field: &Words| field.windows(length).any(|window| window == phrase);
    let anywhere = |post: &Post, has: &dyn Fn(&Words) -> bool| {
        has(&post.title) || has(&post.author) || has(&post.body)
    };
    let (feed, hour) = (rng.usize(..FEEDS.len()), rng.i64(0..10));
    let start = *rng.choice(&["c", "caf", "cafes", "ел"]).unwrap();
    match rng.u8(..16) {
        0 => such(&format!("title:\"{text}\""), &|post| has(&post.title)),
        1 => such(&format!("author:\"{text}\""), &|post| has(&post.author)),
        2 | 3 => such(&format!("{start}*"), &|post| {
            anywhere(post, &|field| {
                field.iter().any(|word| word.starts_with(start))
            })
        }),
        4 => such(&format!("feed:{}", FEEDS[feed]), &|post| post.feed == feed),
        5 => such("folder:outer", &|post| post.feed < 2),
        6 => such("has:audio", &|post| post.item.enclosure.is_some()),
        7 => such(&format!("after:{}", Item::time(hour)), &|post| {
            post.item.hour >= hour
        }),
        8 => such(&format!("before:{}", Item::time(hour)), &|post| {
            post.item.hour < hour
        }),
        9 if rng.bool() => such("is:unread", &|_| true),
        9 => such("is:starred", &|_| false),
        _ => such(&format!("\"{text}\""), &|post| anywhere(post, &has)),
    }
}

fn number(title: &str) -> usize {
    title.split(' ').next().unwrap().parse().unwrap()
}

#[tokio::test]
async fn one_query_means_the_same_everywhere() {
    let mut rng = Rng::with_seed(6);
    let posts = Vec::from_iter((0..POSTS).map(|number| post(&mut rng, number)));
    let queries = Vec::from_iter((0..QUERIES).map(|_| query(&mut rng, &posts, 2)));
    let telling = queries
        .iter()
        .filter(|(_, matches)| (1..POSTS).contains(&matches.len()));
    assert!(telling.count() > QUERIES / 2);

    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let outer = ann.folder("Outer", None).await;
    let inner = ann.folder("Inner", Some(outer)).await;
    for (name, folders) in FEEDS.into_iter().zip([&[outer][..], &[inner], &[]]) {
        ann.subscribe(&publisher.publish(name, &[]), folders).await;
    }
    for (label, (query, _)) in queries.iter().enumerate() {
        let name = label.to_string();
        ann.post(
            "/rules",
            json!({ "q": query, "action": "label", "label": name }),
        )
        .await;
        ann.post("/searches", json!({ "q": query, "name": name }))
            .await;
    }
    for (feed, name) in FEEDS.into_iter().enumerate() {
        let own = posts.iter().filter(|post| post.feed == feed);
        publisher.publish(name, &Vec::from_iter(own.map(|post| post.item.clone())));
    }
    server.refresh().await;
    indexed(&server).await;

    let (stored, counts) = (ann.posts("limit=200").await, ann.get("/counts").await);
    for (label, (query, expected)) in queries.iter().enumerate() {
        let labelled = stored.iter().filter(|post| {
            post["labels"]
                .as_array()
                .unwrap()
                .contains(&json!(label.to_string()))
        });
        let by_rule =
            Matches::from_iter(labelled.map(|post| number(post["title"].as_str().unwrap())));
        assert_eq!(&by_rule, expected, "the rule {query}");
        let by_search =
            Matches::from_iter(find(&ann, query).await.iter().map(|title| number(title)));
        assert_eq!(&by_search, expected, "the search {query}");
        assert_eq!(
            counts["searches"][(label + 1).to_string()],
            expected.len(),
            "the count of {query}"
        );
    }
}
