use reqwest::Method;
use serde_json::{Value, json};

use super::{find, indexed, post, q};
use crate::harness::{Item, Publisher, Server};

#[tokio::test]
async fn every_part_of_the_language_finds_what_it_says() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let world = ann.folder("World", None).await;
    let asia = ann.folder("Far East", Some(world)).await;
    let blog = [
        post(
            "Café",
            0,
            "<p>The <em>qui</em>ck brown fox</p><p>STRASSE Łódź e-mail</p>",
        ),
        Item {
            author: Some("Zoë Fox".into()),
            ..post(
                "Dogs",
                24,
                "<a href='https://example.org/hidden'>brown</a>, quick dogs &amp; cafe\u{301}s",
            )
        },
        Item {
            enclosure: Some("audio/mpeg"),
            ..post(
                "Quick talk",
                48,
                "Rust™ or ＦＵＬＬ width, hy\u{ad}phen, ΟΔΟΣ",
            )
        },
    ];
    let news = [
        post("Tokyo", 1, "東京都の天気はｶﾞﾗｽのよう。iPhone発売"),
        post("Kyoto", 2, "関東。京都へ行く カラス"),
        post("Seoul", 3, "서울에서 만나요 ภาษาไทย"),
    ];
    ann.subscribe(&publisher.publish("daily-blog", &blog), &[])
        .await;
    ann.subscribe(&publisher.publish("news", &news), &[asia])
        .await;
    ann.set(&[ann.post_id("Café").await], "read", true).await;
    let dogs = ann.post_id("Dogs").await;
    let save = json!({ "ids": [dogs], "starred": true, "add_labels": ["To Do"] });
    ann.post("/posts/state", save).await;
    indexed(&server).await;

    for (query, expected) in [
        ("quick", "Café, Dogs, Quick talk"),
        ("BROWN quick", "Café, Dogs"),
        ("brown AND fox", "Café, Dogs"),
        ("\"quick brown\"", "Café"),
        ("“brown quick”", "Dogs"),
        ("\"quick bro\"*", "Café"),
        ("\"café the\"", ""),
        ("cafe", "Café"),
        ("CAFÉ*", "Café, Dogs"),
        ("d*", "Dogs"),
        ("straße lodz", "Café"),
        ("rust full hyphen οδός", "Quick talk"),
        ("e-mail", "Café"),
        ("mail-e", ""),
        ("dogs & cafés", "Dogs"),
        ("hidden OR em OR amp", ""),
        ("or", "Quick talk"),
        ("rust OR dogs", "Dogs, Quick talk"),
        ("brown rust OR dogs", "Dogs"),
        ("(brown fox) OR rust", "Café, Dogs, Quick talk"),
        ("quick -brown", "Quick talk"),
        ("-quick", "Tokyo, Kyoto, Seoul"),
        ("quick -\"quick brown\"", "Dogs, Quick talk"),
        ("quick -(rust OR dogs)", "Café"),
        ("title:quick", "Quick talk"),
        ("title:(dogs OR talk)", "Dogs, Quick talk"),
        ("title:\"quick talk\"", "Quick talk"),
        ("author:fox", "Dogs"),
        ("author:zo*", "Dogs"),
        ("feed:blog -rust", "Café, Dogs"),
        ("folder:world", "Tokyo, Kyoto, Seoul"),
        ("-folder:\"far east\"", "Café, Dogs, Quick talk"),
        ("label:\"to do\"", "Dogs"),
        ("is:starred OR is:read", "Café, Dogs"),
        ("brown is:unread", "Dogs"),
        ("has:audio", "Quick talk"),
        ("audio OR has:video", ""),
        ("after:2024-03-02", "Dogs, Quick talk"),
        ("after:2024-03 before:2024-03-01T02:00:00Z", "Café, Tokyo"),
        ("東京", "Tokyo"),
        ("京都", "Tokyo, Kyoto"),
        ("東京都 天", "Tokyo"),
        ("天気東京", ""),
        ("ガラス", "Tokyo"),
        ("カラス", "Kyoto"),
        ("iphone 発売", "Tokyo"),
        ("서울 ไทย", "Seoul"),
        ("NEAR(quick brown) OR words:x", ""),
        ("^quick'; --", "Café, Dogs, Quick talk"),
    ] {
        assert_eq!(find(&ann, query).await.join(", "), expected, "{query}");
    }
    assert_eq!(find(&ann, " ").await.len(), 6);
}

#[tokio::test]
async fn a_fault_is_named_and_located() {
    let server = Server::start().await;
    let ann = server.user("ann").await;
    let (deep, many, long) = ("(".repeat(40), "a ".repeat(101), "a".repeat(2001));
    for (query, start, end, complaint) in [
        (
            "été \"chaud",
            4,
            10,
            "`\"chaud` at character 5 has no closing quote.",
        ),
        ("a (b", 2, 3, "is never closed"),
        ("a) b", 1, 2, "closes nothing"),
        ("OR a", 0, 2, "needs a word on each side"),
        ("a OR", 2, 4, "needs a word on each side"),
        ("a AND", 2, 5, "needs a word on each side"),
        ("a title:", 2, 8, "needs a word after it"),
        ("is:new", 3, 6, "must be `unread`"),
        ("has:pdf", 4, 7, "must be `audio`"),
        ("after:24-03-01", 6, 14, "must be a date"),
        ("before:2024-02-30", 7, 17, "must be a date"),
        ("folder:Nope", 7, 11, "is not one of your folders"),
        ("-label:x", 7, 8, "is not one of your labels"),
        ("* ()", 0, 4, "has no word"),
        (&deep, 32, 33, "nested more than 32 deep"),
        (&many, 200, 201, "limit of 100 terms"),
        (&long, 2000, 2001, "at most 2000 characters"),
    ] {
        let reply = ann
            .send(Method::GET, &format!("/posts?{}", q(query)), Value::Null)
            .await;
        assert!(
            reply.problem(400).contains(complaint),
            "{query}: {}",
            reply.text
        );
        assert_eq!(
            reply.json()["span"],
            json!({ "start": start, "end": end }),
            "{query}"
        );
    }
}

#[tokio::test]
async fn whatever_is_typed_gives_results_or_a_located_fault() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let items = [post("a ½ ﷺ", 0, "é 東京 _ ǅ İ \u{301}a ㌔ 한 b")];
    ann.subscribe(&publisher.publish("feed", &items), &[]).await;
    indexed(&server).await;
    let pieces = "a|b|é|東|京|½|ﷺ|㌔|한|İ|\u{301}|\0|🎉|_| | | |\"|“|(|)|-|*|^|@|#|+|:|{|'|%|\\| OR |AND|NOT|title:|feed:|is:|after:";
    let pieces = Vec::from_iter(pieces.split('|'));
    let (mut rng, mut with_results) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..600 {
        let query = String::from_iter((0..rng.usize(1..7)).map(|_| *rng.choice(&pieces).unwrap()));
        let path = format!("/posts?highlight=true&{}", q(&query));
        let reply = ann.send(Method::GET, &path, Value::Null).await;
        if reply.status == 200 {
            with_results += reply.json()["posts"].as_array().unwrap().len();
        } else {
            assert_eq!(reply.status, 400, "{query:?}");
            assert!(reply.json()["span"]["end"].as_u64().unwrap() <= query.chars().count() as u64);
        }
    }
    assert!(with_results > 30, "{with_results}");
}

#[tokio::test]
async fn matches_are_highlighted_as_plain_text() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let filler = "filler ".repeat(40);
    let html =
        format!("{filler}&lt;b&gt; <b>Cafés</b>, cafe\u{301} in 東京都; quick, brown {filler}");
    ann.subscribe(
        &publisher.publish("feed", &[post("Le Café in Paris", 0, &html)]),
        &[],
    )
    .await;

    let query = q("caf* 東京 \"quick brown\" title:in (paris OR -filler)");
    let found = &ann.posts(&format!("highlight=true&{query}")).await[0];
    let marked = |field: &str| {
        let segments = found["highlights"][field].as_array().unwrap().iter();
        String::from_iter(
            segments.map(|segment| match segment["text"].as_str().unwrap() {
                text if segment["match"] == true => format!("[{text}]"),
                text => text.to_owned(),
            }),
        )
    };
    assert_eq!(marked("title"), "Le [Café] [in] [Paris]");
    let snippet = marked("snippet");
    let middle = "filler <b> [Cafés], [cafe\u{301}] in [東京]都; [quick, brown] filler";
    assert!(snippet.contains(middle), "{snippet}");
    assert!(
        snippet.starts_with("…filler ") && snippet.ends_with(" filler…"),
        "{snippet}"
    );
    let spellings = json!(["Cafés", "cafe\u{301}", "quick, brown", "東京"]);
    assert_eq!(found["highlights"]["in_content"], spellings);
    assert!(found["content"].is_null());
}

#[tokio::test]
async fn a_search_shows_only_what_the_user_may_see() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let (ann, eve) = (server.user("ann").await, server.user("eve").await);
    let private = publisher.publish("private", &Item::each(&["Kept secret", "Lost secret"]));
    let subscription = ann.subscribe(&private, &[]).await;
    eve.subscribe(&publisher.publish("open", &Item::each(&["No secret"])), &[])
        .await;
    indexed(&server).await;
    for query in ["secret", "-nothing", "sec*", "secret OR is:starred"] {
        assert_eq!(find(&eve, query).await, ["No secret"]);
    }

    ann.set(&[ann.post_id("Kept secret").await], "starred", true)
        .await;
    ann.delete(&format!("/subscriptions/{subscription}")).await;
    assert_eq!(find(&ann, "secret").await, [""; 0]);
    assert_eq!(find(&ann, "secret OR is:starred").await, ["Kept secret"]);
}
