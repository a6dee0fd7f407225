use roarfeed_worker::{BadAddress, FeedUrl, page};

#[test]
fn a_page_names_its_feeds_and_icons() {
    let html = r#"<!doctype html><head>
        <!-- <link rel="alternate" type="application/rss+xml" href="/old"> -->
        <script>'<link rel="alternate" type="application/rss+xml" href="/quoted">'</script>
        <LINK REL=Alternate TYPE=application/atom+xml HREF=atom.xml TITLE="Posts &amp; notes">
        <link rel="alternate" type="application/atom+xml" href="/blog/atom.xml">
        <link rel="alternate" type="application/json" href="/wp-json/wp/v2/pages/2">
        <link rel="alternate" hreflang="de" href="/de/">
        <base href="/files/">
        <link rel="alternate" type="application/feed+json" href="feed.json">
        <link rel="icon" sizes="16x16" href="16.png"><link rel="apple-touch-icon" href="180.png">
        <link rel="shortcut icon" href="32.ico"><link rel="icon" href="javascript:f()">"#;
    let links = page::links(html.as_bytes(), None, &crate::address());
    let feeds: Vec<_> = links
        .feeds
        .iter()
        .map(|feed| (feed.url.as_str(), feed.title.as_deref()))
        .collect();
    assert_eq!(
        feeds,
        [
            ("https://example.com/blog/atom.xml", Some("Posts & notes")),
            ("https://example.com/files/feed.json", None)
        ]
    );
    let icons: Vec<_> = links.icons.iter().map(|icon| icon.path()).collect();
    assert_eq!(icons, ["/files/32.ico", "/files/180.png", "/files/16.png"]);
}

#[test]
fn a_feed_s_address_is_read_as_people_paste_it() {
    for (text, expected) in [
        (
            " HTTPS://Example.com/a?b#c\n",
            Ok("https://example.com/a?b"),
        ),
        ("feed://example.com:8080/a", Ok("http://example.com:8080/a")),
        (
            "feed://ann:secret@example.com/a",
            Ok("http://ann:secret@example.com/a"),
        ),
        ("FEED:https://example.com/a", Ok("https://example.com/a")),
        ("file:///etc/hosts", Err(BadAddress::NotHttp)),
        ("example.com/a", Err(BadAddress::NotHttp)),
        (" ", Err(BadAddress::Empty)),
        (
            &format!("http://example.com/{}", "a".repeat(5000)),
            Err(BadAddress::TooLong),
        ),
    ] {
        let parsed = FeedUrl::parse(text).map(|url| url.as_str().to_owned());
        assert_eq!(parsed, expected.map(str::to_owned));
    }
    let private = FeedUrl::parse(crate::address().as_str()).unwrap();
    assert_eq!(format!("{private:?}"), "https://example.com/blog/feed");
}
