//! These inputs are large enough that quadratic work would not finish.

use roarfeed_worker::document::{Recognised, Unreadable, plain_text, recognise, sanitise};
use url::Url;

use crate::{parse, post, rss};

fn numbered(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

#[test]
fn xml_may_be_a_hundred_levels_deep() {
    let nested = |depth: usize| parse(&rss(&("<a>".repeat(depth - 2) + &"</a>".repeat(depth - 2))));
    assert!(nested(100).is_ok());
    assert_eq!(nested(101).unwrap_err(), Unreadable::TooDeep);
}

#[test]
fn deep_json_is_skipped() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    let text = format!(r#"{{"items": [{{"content_text": "A", "authors": {deep}}}]}}"#);
    assert_eq!(parse(&text).unwrap().items[0].clean().excerpt, "A");
}

#[test]
fn a_deeply_nested_body_keeps_its_words() {
    for opening in [
        "<div>",
        "<b>",
        "<li><dd>",
        "<span><p></span></p>",
        "<table><td>",
        "<math><mrow>",
    ] {
        let post = post(&format!(
            "<description>{}End</description>",
            opening.repeat(20_000)
        ));
        assert_eq!(post.excerpt, "End", "{opening}");
    }
}

#[test]
fn a_body_cannot_multiply_itself() {
    let long = "a".repeat(8000);
    let base = Url::parse(&format!("https://example.com/{long}/")).unwrap();
    for html in [
        format!("<p><a href=/{long}>{}", "<div>x</div>".repeat(10_000)),
        format!("<table><b title={long}>{}", "<tr>x".repeat(10_000)),
        "<a href=b>x</a>".repeat(10_000),
    ] {
        let clean = sanitise(&html, Some(&base));
        assert!(clean.len() < 2 << 20, "{} bytes", clean.len());
        assert_eq!(plain_text(&clean).matches('x').count(), 10_000);
    }
}

#[test]
fn a_long_text_full_of_ampersands_is_kept_as_it_is() {
    let text = "a&amp;©é ".repeat(200_000);
    assert!(sanitise(&text, None) == text);
    assert_eq!(
        sanitise(&format!("<q title='{text}'>A</q>"), None),
        "<q>A</q>"
    );
}

#[test]
fn an_oversized_body_is_cut_and_says_so() {
    let html = sanitise(&"a".repeat(5 << 20), None);
    assert_eq!(
        html[4 << 20..],
        *"<p><em>This post is too long to show in full.</em></p>"
    );
}

#[test]
fn repetition_within_an_item_is_cheap() {
    const COUNT: usize = 30_000;
    let attributes = numbered(COUNT, |n| format!(" a{n}='1' xmlns:a{n}='urn:a'"));
    for fields in [
        format!("<description{attributes}><p{attributes}>A</p></description>"),
        format!("<description>{}</description>", "&&#&amp<".repeat(COUNT)),
        format!(
            "<description>{}</description>",
            "<iframe><svg>".repeat(COUNT)
        ),
        "<link>".repeat(COUNT),
        "<summary><![CDATA[]]>".repeat(COUNT),
        "<summary><![CDATA[</summary>".repeat(COUNT),
        numbered(COUNT, |n| {
            format!("<enclosure url='/{n}'/><author>{n}</author>")
        }),
    ] {
        assert_eq!(post(&format!("<title>Kept</title>{fields}")).title, "Kept");
    }
}

#[test]
fn many_alike_items_are_matched_one_to_one() {
    let feed = |poll| {
        rss(&numbered(20_000, |n| {
            format!("<item><guid>{poll}{n}</guid><title>A</title></item>")
        }))
    };
    let (first, second) = (parse(&feed('a')).unwrap(), parse(&feed('b')).unwrap());
    let known = (0..).zip(first.items.iter().map(|item| item.identity()));
    let expected: Vec<_> = (0..20_000).map(Recognised::Reidentified).collect();
    assert!(recognise(&second.items, known) == expected);
}

#[test]
fn too_many_items_or_too_long_a_base_are_refused() {
    let items = "<item></item>".repeat(100_001);
    assert_eq!(parse(&rss(&items)).unwrap_err(), Unreadable::TooManyItems);
    let based = format!(
        "<feed xml:base='/{}/'>{}</feed>",
        "a".repeat(8000),
        "<entry></entry>".repeat(5000)
    );
    assert_eq!(parse(&based).unwrap_err(), Unreadable::BaseTooLong);
}

#[test]
fn a_long_site_address_is_not_copied_into_every_link() {
    let site = format!("<link>https://example.org/{}/</link>", "a".repeat(1000));
    let document = parse(&rss(&(site + "<item><link>b</link></item>"))).unwrap();
    assert_eq!(
        document.items[0].clean().url.unwrap(),
        "https://example.org/b"
    );
}
