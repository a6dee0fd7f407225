use roarfeed_worker::FeedUrl;
use roarfeed_worker::opml::{self, NotOpml, Opml, Outline};

fn read(body: &str) -> Opml {
    opml::read(format!("<opml><body>{body}</body></opml>").as_bytes()).unwrap()
}

fn folder(name: &str, children: Vec<Outline>) -> Outline {
    Outline::Folder {
        name: name.into(),
        children,
    }
}

fn feed(title: Option<&str>) -> Outline {
    let url = FeedUrl::parse("http://example.com/a").unwrap();
    Outline::Feed {
        url,
        title: title.map(str::to_owned),
        site_url: None,
    }
}

const FEED: &str = r#"<outline xmlUrl="http://example.com/a"/>"#;

#[test]
fn what_is_written_reads_back_the_same() {
    let odd = " <a href=\"x\">'&amp;' &copy=1 ]]> \t\r\n\u{85}\u{a0}\u{fffd}“🌱” ";
    let private = Outline::Feed {
        url: FeedUrl::parse("https://ann:p%40ss@example.com/?a=1&copy=2&amp;b").unwrap(),
        title: Some(odd.into()),
        site_url: Some("https://example.com/?a&b".into()),
    };
    let outlines = vec![
        feed(None),
        folder(odd, vec![folder("Empty", vec![]), private, feed(Some("A"))]),
        feed(None),
    ];
    assert_eq!(
        opml::read(opml::write(&outlines).as_bytes()),
        Ok(Opml {
            outlines,
            problems: vec![]
        })
    );
}

#[test]
fn an_empty_folder_is_kept_and_a_note_is_not() {
    let opml =
        read(r#"<outline text="A"></outline><outline text="Note"/><outline text="B" title="B"/>"#);
    assert_eq!(
        opml,
        Opml {
            outlines: vec![folder("A", vec![]), folder("B", vec![])],
            problems: vec![]
        }
    );
}

#[test]
fn feeds_under_a_feed_or_a_nameless_outline_move_up() {
    let opml = read(&format!(
        r#"<outline><outline text="A" xmlUrl="http://example.com/a">{FEED}</outline></outline>"#
    ));
    assert_eq!(opml.outlines, [feed(Some("A")), feed(None)]);
}

#[test]
fn quotes_and_brackets_may_be_unescaped() {
    let opml = read(
        "<outline text=\"The\n  <b>Blog</b>\" xmlUrl='http://example.com/a'/><outline text=\"A \"B\" C\" xmlUrl=“http://example.com/a”/>",
    );
    assert_eq!(
        opml.outlines,
        [feed(Some("The <b>Blog</b>")), feed(Some("A \"B\" C"))]
    );
}

#[test]
fn a_bad_outline_is_reported_without_its_secrets() {
    let bad = r#"
        <outline text="ftp://ann:secret@example.com/" xmlUrl="ftp://ann:secret@example.com/"/>
        <outline text="Lost quote xmlUrl="http://example.com/?secret"/>
        <outline text="Site only" htmlUrl="http://example.com/"/>"#;
    let opml = read(&format!("{bad}{FEED}"));
    assert_eq!(opml.outlines, [feed(None)]);
    let problems: Vec<_> = opml
        .problems
        .iter()
        .map(|problem| (problem.line, &*problem.title))
        .collect();
    assert_eq!(
        problems,
        [
            (2, "[address]"),
            (3, "Lost quote [address]"),
            (4, "Site only")
        ]
    );
    assert!(!format!("{:?}", opml.problems).contains("secret"));
}

#[test]
fn damage_to_the_file_is_reported() {
    let reason = |bytes: &[u8]| opml::read(bytes).unwrap().problems.remove(0).reason;
    let cut = format!("<opml><body><outline text='A'>{FEED}<outline xmlUrl='http://example.com/b");
    assert_eq!(
        opml::read(cut.as_bytes()).unwrap().outlines,
        [folder("A", vec![feed(None)])]
    );
    assert!(
        reason(br#"<opml><outline text="<a href="/">A</a>" xmlUrl="/"/></opml>"#).contains("stray")
    );
    assert!(reason(cut.as_bytes()).contains("cut off"));
    assert!(reason(b"<opml><body><outline text='A'></body></opml>").contains("never closed"));
    assert!(
        reason(b"<opml><body><outline text='Caf\xe9'></outline></body></opml>").contains("UTF-8")
    );
}

#[test]
fn absurd_depth_keeps_the_feeds() {
    let opml = read(&("<outline text='A'>".repeat(100_000) + FEED + &"</outline>".repeat(100_000)));
    let expected = (0..64).fold(feed(None), |inner, _| folder("A", vec![inner]));
    assert_eq!(
        opml,
        Opml {
            outlines: vec![expected],
            problems: vec![]
        }
    );
}

#[test]
fn limits_are_kept() {
    let feeds = |count| {
        (0..count)
            .map(|n| format!("<outline xmlUrl='http://example.com/{n}'/>"))
            .collect::<String>()
    };
    assert_eq!(
        read(&feeds(opml::MAX_FEEDS)).outlines.len(),
        opml::MAX_FEEDS
    );
    assert_eq!(
        opml::read(feeds(opml::MAX_FEEDS + 1).as_bytes()),
        Err(NotOpml::TooMany)
    );
    assert_eq!(
        opml::read(&vec![b' '; opml::MAX_BYTES + 1]),
        Err(NotOpml::TooLarge)
    );
    let problems = read(&"<outline xmlUrl='x'/>".repeat(1500)).problems;
    assert_eq!(problems.len(), 1001);
    assert!(problems[1000].reason.starts_with("500 more"));
}

#[test]
fn another_kind_of_file_is_named() {
    for (text, expected) in [
        ("\u{feff}\n", NotOpml::Empty),
        ("PK\x03\x04<opml>", NotOpml::Archive),
        ("<html><p>&lt;opml&gt;", NotOpml::WebPage),
        (
            "<!DOCTYPE NETSCAPE-Bookmark-file-1><dl><p>",
            NotOpml::Bookmarks,
        ),
        ("<rss><channel><outline/>", NotOpml::Feed),
        ("[{\"url\": \"http://example.com/\"}]", NotOpml::Json),
        ("{\\rtf1 <opml>", NotOpml::RichText),
        (
            "http://example.com/a\nhttp://example.com/b",
            NotOpml::AddressList,
        ),
        ("<plist/>", NotOpml::OtherXml),
        ("My feeds", NotOpml::Unknown),
    ] {
        assert_eq!(opml::read(text.as_bytes()), Err(expected));
    }
}

#[test]
fn a_link_with_no_feed_address_is_reported_and_makes_no_folder() {
    let opml = read(r#"<outline text="Site" type="rss" htmlUrl="http://example.com/"></outline>"#);
    assert_eq!(
        (opml.outlines.len(), opml.problems[0].title.as_str()),
        (0, "Site")
    );
}
