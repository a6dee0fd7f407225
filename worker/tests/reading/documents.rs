use std::time::Duration;

use roarfeed_worker::document::{self, Enclosure, Item, Unreadable};

use crate::{parse, post, rss};

#[test]
fn what_is_no_feed_is_named() {
    for (text, expected) in [
        (" \n", Unreadable::Empty),
        ("<!doctype html><title>A</title><p>B", Unreadable::WebPage),
        (
            "<html><script>'<rss><item><title>A</title></item></rss>'</script>",
            Unreadable::WebPage,
        ),
        (
            "<html><body><feed>Loading</body></html>",
            Unreadable::WebPage,
        ),
        ("<opml><body/></opml>", Unreadable::Opml),
        ("Not found", Unreadable::NotAFeed),
        ("<rdf:RDF><foaf:Person/></rdf:RDF>", Unreadable::NotAFeed),
        ("<rss><channel><item><title>A", Unreadable::CutOff),
        (
            "{\n\"items\": [{\"id\": ",
            Unreadable::BrokenJson { line: 2 },
        ),
    ] {
        assert_eq!(parse(text).unwrap_err(), expected, "{text}");
    }
}

#[test]
fn a_cut_anywhere_gives_only_whole_items() {
    let item = |n| {
        format!(
            "<item><title>{n}</title><description><![CDATA[<p>{n}</p>]]></description><enclosure url='/{n}.mp3'/><guid>{n}</guid></item>"
        )
    };
    let text = rss(&(1..=3).map(item).collect::<String>());
    let whole = parse(&text).unwrap();
    assert!(!whole.cut_off);
    for length in 0..text.len() {
        let complete = text[..length].matches("</item>").count();
        let Ok(cut) = parse(&text[..length]) else {
            assert_eq!(complete, 0);
            continue;
        };
        let identities = |items: &[Item]| items.iter().map(Item::identity).collect::<Vec<_>>();
        assert!(cut.cut_off);
        assert_eq!(
            identities(&cut.items),
            identities(&whole.items[3 - complete..])
        );
    }
}

#[test]
fn the_address_s_secrets_reach_no_link() {
    let items = r#"<item><link>?</link><description>&lt;a href="a"&gt;</description></item>
        <item xml:base=""><link>#top</link><enclosure url="a.mp3"/></item>
        <item xml:base="feed?token=secret"><link>#end</link><media:thumbnail url="a.png"/></item>"#;
    for site in ["", "#", crate::address().as_str()] {
        let document = parse(&rss(&format!("<link>{site}</link><icon>#</icon>{items}"))).unwrap();
        let posts: Vec<_> = document.items.iter().map(Item::clean).collect();
        let shown = format!("{:?} {:?} {posts:?}", document.site_url, document.icon_url);
        assert!(shown.contains("https://example.com/blog/a.mp3"), "{shown}");
        assert!(!shown.contains("secret"), "{shown}");
    }
}

#[test]
fn a_feed_that_quotes_its_address_does_not_give_it_away() {
    let own = "https://example.com/blog/feed?token=secret";
    let items =
        format!("<item><title>A</title><link>{own}</link></item><item><link>#top</link></item>");
    let document = parse(&rss(&format!("<title>Feed at {own}</title>{items}"))).unwrap();
    let links: Vec<_> = document.items.iter().map(|item| item.clean().url).collect();
    assert_eq!(links, [Some("https://example.com/blog/#top".into()), None]);
    assert_eq!(document.title, None);
}

#[test]
fn a_secret_in_the_path_is_not_given_away_either() {
    let read = |own: &str, link: &str| {
        let text = rss(&format!(
            "<title>Feed at {own}.</title><item><title>A</title><link>{link}</link></item>"
        ));
        let document = document::parse(text.as_bytes(), None, &own.parse().unwrap()).unwrap();
        (document.title, document.items[0].clean().url)
    };
    let own = "https://example.com/feeds/s3cret";
    for same in ["", "/", "#1"] {
        assert_eq!(read(own, &format!("{own}{same}")), (None, None));
    }
    for post in ["/1", "?p=1", ".html", "-2", "/%C3%A9"] {
        let link = format!("{own}{post}");
        assert_eq!(read(own, &link), (None, Some(link)));
    }
    let home = "https://example.com/";
    assert_eq!(
        read(home, home),
        (Some(format!("Feed at {home}.")), Some(home.into()))
    );
}

#[test]
fn items_come_oldest_first() {
    let order = |items: [(&str, &str); 3]| {
        let item =
            |(title, date)| format!("<item><title>{title}</title><pubDate>{date}</pubDate></item>");
        let document = parse(&rss(&items.map(item).concat())).unwrap();
        document.items.iter().map(Item::title).collect::<String>()
    };
    assert_eq!(
        order([
            ("b", "2024-01-02"),
            ("c", "2024-01-03"),
            ("a", "2024-01-01")
        ]),
        "abc"
    );
    assert_eq!(order([("c", ""), ("b", "2024-01-01"), ("a", "")]), "abc");
}

#[test]
fn polling_hints_and_the_icon_are_read() {
    let ttl = |channel| parse(&rss(channel)).unwrap().ttl;
    assert_eq!(ttl("<ttl> 90 </ttl>"), Some(Duration::from_mins(90)));
    assert_eq!(
        ttl("<sy:updatePeriod>daily</sy:updatePeriod><sy:updateFrequency>4</sy:updateFrequency>"),
        Some(Duration::from_hours(6))
    );
    assert_eq!(
        ttl("<sy:updatePeriod>daily</sy:updatePeriod><sy:updateFrequency>0</sy:updateFrequency>"),
        None
    );
    let document = parse(&rss("<image><title>Logo</title><url>/a.png</url></image>")).unwrap();
    assert_eq!(
        document.icon_url.unwrap().as_str(),
        "https://example.com/a.png"
    );
    assert_eq!(document.title, None);
}

#[test]
fn authors_are_names() {
    for (fields, expected) in [
        ("<author>编辑部（desk@example.com）</author>", "编辑部"),
        (
            "<author>desk@example.com\u{a0}(Garden Desk)</author>",
            "Garden Desk",
        ),
        (
            "<author>\"Desk, Garden\" <desk@example.com></author>",
            "Desk, Garden",
        ),
        ("<author>desk@example.com</author>", "desk@example.com"),
        (
            "<author>desk@example.com</author><dc:creator>A</dc:creator><dc:creator>B</dc:creator><author>A</author>",
            "A, B",
        ),
        (
            "<dc:creator>@desk@example.com</dc:creator>",
            "@desk@example.com",
        ),
        ("<dc:creator><a href='/desk'>Desk</a></dc:creator>", "Desk"),
        ("<itunes:author>Studio</itunes:author>", "Studio"),
    ] {
        assert_eq!(
            post(&format!("<title>A</title>{fields}")).author.unwrap(),
            expected
        );
    }
}

#[test]
fn enclosures_have_a_type_and_are_on_the_web() {
    let post = post(
        r#"<title>A</title><enclosure url="/a.mp3" type="mp3" length="12"/><enclosure url="/a.mp3"/>
        <enclosure url="javascript:f()"/><media:content url="/low.mp3"/><media:content url="/cover" medium="image"/>"#,
    );
    let url = "https://example.com/a.mp3".into();
    assert_eq!(
        post.enclosures,
        [Enclosure {
            url,
            media_type: "audio/mpeg".into(),
            length: Some(12)
        }]
    );
    assert_eq!(post.thumbnail.unwrap(), "https://example.com/cover");
}

#[test]
fn the_thumbnail_is_the_feed_s_or_else_the_first_picture() {
    let body =
        "<description><img src='/smile.png' width='16'/><img src='/pond.jpg'/></description>";
    assert_eq!(
        post(body).thumbnail.unwrap(),
        "https://example.com/pond.jpg"
    );
    let stated = post(&format!("{body}<media:thumbnail url='/small.jpg'/>"));
    assert_eq!(stated.thumbnail.unwrap(), "https://example.com/small.jpg");
}

#[test]
fn the_excerpt_and_a_missing_title_are_the_first_words() {
    let post = post(&format!(
        "<description><p>{}</p></description>",
        "Crème ".repeat(100)
    ));
    assert_eq!(post.excerpt, "Crème ".repeat(32) + "Crème…");
    assert_eq!(post.title, "Crème ".repeat(12) + "Crème…");
}
