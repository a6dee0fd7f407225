use super::{site::*, *};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";

/// The reply once the search has ended.
pub async fn settled(client: &Client, subscription: i64) -> reqwest::Response {
    let path = format!("/subscriptions/{subscription}/icon");
    let ask = async || {
        let reply = client.request(Method::GET, &path).send().await.unwrap();
        Some(reply).filter(|it| it.headers()["cache-control"] != "no-store")
    };
    eventually("the icon", ask).await
}

async fn site_with(client: &Client, answers: &[(&str, Answer)]) -> (Site, i64) {
    let site = Site::start().await;
    for (target, answer) in answers {
        site.on(target, answer.clone());
    }
    let id = client
        .subscribe(&site.on("/feed", Answer::feed(&["One"])), &[])
        .await;
    assert_eq!(site.requests().len(), 1);
    (site, id)
}

#[tokio::test]
async fn an_icon_is_fetched_when_first_shown_and_then_kept() {
    let (_server, ann) = start(Instance::new(), NO_WORKER).await;
    let mislabelled = Answer::ok(PNG).header("content-type", "text/html");
    let (site, id) = site_with(&ann, &[("/favicon.ico", mislabelled)]).await;
    for _ in 0..2 {
        let (reply, _) = tokio::join!(settled(&ann, id), settled(&ann, id));
        assert_eq!(reply.headers()["content-type"], "image/png");
        assert_eq!(reply.bytes().await.unwrap(), PNG);
    }
    assert_eq!(site.hits("/favicon.ico"), 1);
}

#[tokio::test]
async fn a_pages_svg_is_served_so_that_it_cannot_run_script() {
    let (_server, ann) = start(Instance::new(), NO_WORKER).await;
    let svg = Answer::ok("<svg xmlns='http://www.w3.org/2000/svg'><script>1</script></svg>");
    let answers = [
        ("/", Answer::page("<link rel=icon href=/logo.svg>")),
        ("/logo.svg", svg.header("content-type", "image/svg+xml")),
    ];
    let reply = settled(&ann, site_with(&ann, &answers).await.1).await;
    let header = |name| reply.headers()[name].to_str().unwrap();
    assert_eq!(header("content-type"), "image/svg+xml");
    assert_eq!(header("x-content-type-options"), "nosniff");
    assert_has(
        header("content-security-policy"),
        "sandbox; default-src 'none'",
    );
}

#[tokio::test]
async fn what_is_no_small_image_is_no_icon_and_is_not_asked_for_again() {
    let (_server, ann) = start(Instance::new(), NO_WORKER).await;
    let page = Answer::ok("<html><script>1</script>").header("content-type", "image/png");
    for answer in [page, Answer::ok(PNG.repeat(20_000))] {
        let (site, id) = site_with(&ann, &[("/favicon.ico", answer)]).await;
        for _ in 0..2 {
            assert_eq!(settled(&ann, id).await.status(), 204);
        }
        assert_eq!(site.hits("/favicon.ico"), 1);
    }
}

#[tokio::test]
async fn a_slow_site_does_not_keep_the_browser_waiting() {
    let (_server, ann) = start(Instance::new(), NO_WORKER).await;
    let (_site, id) = site_with(&ann, &[("/", Answer::never())]).await;
    let reply = ann
        .send(
            Method::GET,
            &format!("/subscriptions/{id}/icon"),
            Value::Null,
        )
        .await;
    assert_eq!(reply.status, 204);
    assert_eq!(reply.headers["cache-control"], "no-store");
}
