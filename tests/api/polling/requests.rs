use std::io::Read;

use super::{site::*, *};

#[tokio::test]
async fn polls_are_conditional_and_say_who_asks() {
    let (server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    let modified = "Tue, 05 Mar 2024 10:00:00 GMT";
    let answer = Answer::feed(&["One"]).header("etag", "W/\"1\"");
    ann.subscribe(
        &site.on("/feed", answer.header("last-modified", modified)),
        &[],
    )
    .await;
    assert_eq!(site.last().header("if-none-match"), None);
    assert!(
        site.last()
            .header("user-agent")
            .unwrap()
            .starts_with("Roarfeed/")
    );

    // Neither a 304 nor a broken document costs the validators.
    let broken = Answer::ok("Oops").header("etag", "\"2\"");
    for answer in [Answer::status(304), broken, Answer::status(304)] {
        site.on("/feed", answer);
        server.refresh().await;
        assert_eq!(site.last().header("if-none-match"), Some("W/\"1\""));
        assert_eq!(site.last().header("if-modified-since"), Some(modified));
    }
    assert_eq!(errors(&ann).await, [""]);
    assert_eq!(ann.titles("").await, ["One"]);
}

#[tokio::test]
async fn gzip_brotli_and_zstd_are_offered_and_read() {
    let (_server, ann) = start(Instance::new(), NO_WORKER).await;
    let site = Site::start().await;
    for encoding in ["gzip", "br", "zstd"] {
        let body = feed(&[encoding]);
        let (body, mut packed) = (body.as_bytes(), Vec::new());
        let mut packer: Box<dyn Read> = match encoding {
            "gzip" => Box::new(flate2::read::GzEncoder::new(body, Default::default())),
            "br" => Box::new(brotli::CompressorReader::new(body, 4096, 5, 22)),
            _ => Box::new(zstd::stream::read::Encoder::new(body, 1).unwrap()),
        };
        packer.read_to_end(&mut packed).unwrap();
        let answer = Answer::ok(packed).header("content-encoding", encoding);
        let id = ann
            .subscribe(&site.on(&format!("/{encoding}"), answer), &[])
            .await;
        assert_has(site.last().header("accept-encoding").unwrap(), encoding);
        assert_eq!(ann.titles(&format!("subscription={id}")).await, [encoding]);
    }
}

#[tokio::test]
async fn credentials_go_to_their_host_and_nowhere_else() {
    let (_server, ann) = start(Instance::new(), NO_WORKER).await;
    let (site, other) = (Site::start().await, Site::start().await);
    site.on("/first", Answer::redirect(302, &site.url("/second")));
    site.on(
        "/second",
        Answer::redirect(302, &other.on("/feed", Answer::feed(&["One"]))),
    );

    ann.subscribe(&site.url("/first").replace("//", "//me:p%40ss@"), &[])
        .await;

    assert_eq!(site.requests().len(), 2);
    for request in site.requests() {
        assert_eq!(request.header("authorization"), Some("Basic bWU6cEBzcw=="));
    }
    assert_eq!(other.last().header("authorization"), None);
    assert_eq!(other.last().header("referer"), None);
}
