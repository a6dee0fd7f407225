//! Every address here leads to a listener of the test's own.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::{ServerConfig, pki_types::PrivateKeyDer};

use super::{site::*, *};

const SETTING: &str = "ROARFEED_ALLOW_NETWORKS";

#[tokio::test]
async fn loopback_is_refused_in_every_spelling_by_default() {
    let (server, ann) = start(Instance::new().without(SETTING), NO_WORKER).await;
    let site = Site::start().await;
    let hosts = "127.0.0.1 localhost LOCALHOST 127.1 2130706433 0x7f.1 0177.0.0.1 127.0.0.1. \
                 %31%32%37.0.0.1 [::ffff:127.0.0.1] [::ffff:7f00:1] user@127.0.0.1";
    let urls = hosts.split(' ').enumerate().flat_map(|(n, host)| {
        ["http", "https"].map(|scheme| format!("{scheme}://{host}:{}/{n}", site.port))
    });
    let urls: Vec<_> = urls.collect();

    for url in &urls {
        assert_has(&try_subscribe(&ann, url).await.problem(400), SETTING);
    }
    follow(&ann, &urls).await;
    server.refresh().await;

    let errors = errors(&ann).await;
    assert_eq!(errors.len(), urls.len());
    errors.iter().for_each(|error| assert_has(error, SETTING));
    assert_eq!(site.connections(), 0);
}

#[tokio::test]
async fn redirects_links_and_icons_obey_the_rule() {
    let (_server, ann) = start(Instance::new().with(SETTING, "127.0.0.1"), NO_WORKER).await;
    let site = Site::start().await;
    let forbidden = std::net::TcpListener::bind("127.0.0.2:0").unwrap();
    forbidden.set_nonblocking(true).unwrap();
    let inside = format!("http://{}/", forbidden.local_addr().unwrap());

    let link = format!("<link rel=alternate type=application/rss+xml href={inside}>");
    for answer in [Answer::redirect(302, &inside), Answer::page(&link)] {
        let refusal = try_subscribe(&ann, &site.on("/", answer)).await;
        assert_has(&refusal.problem(400), SETTING);
    }
    let document = feed(&["One"]).replace("<item>", &format!("<link>{inside}</link><item>"));
    let id = ann
        .subscribe(&site.on("/news", Answer::ok(document)), &[])
        .await;
    assert_eq!(icons::settled(&ann, id).await.status(), 204);

    assert!(forbidden.accept().is_err());
}

#[tokio::test]
async fn only_the_configured_proxy_is_used_and_the_rule_still_holds() {
    let (site, proxy) = (Site::start().await, Site::start().await);
    let by_name = format!("http://localhost:{}/feed", site.port);
    site.on("/feed", Answer::feed(&["Direct"]));
    proxy.on(&by_name, Answer::feed(&["Proxied"]));
    let proxy_url = format!("http://me:pw@localhost:{}", proxy.port);

    let instance = Instance::new().without(SETTING);
    let (_server, ann) = start(instance.with("ROARFEED_PROXY", &proxy_url), NO_WORKER).await;
    for url in [&by_name, &site.url("/feed")] {
        assert_has(&try_subscribe(&ann, url).await.problem(400), SETTING);
    }
    let instance = Instance::new().with("http_proxy", &proxy_url);
    let (_server, ann) = start(instance.with("ALL_PROXY", &proxy_url), NO_WORKER).await;
    ann.subscribe(&by_name, &[]).await;
    assert_eq!(ann.titles("").await, ["Direct"]);
    assert_eq!((site.connections(), proxy.connections()), (1, 0));

    let instance = Instance::new().with(SETTING, "127.0.0.0/8, ::1");
    let (_server, ann) = start(instance.with("ROARFEED_PROXY", &proxy_url), NO_WORKER).await;
    ann.subscribe(&by_name, &[]).await;
    assert_eq!(ann.titles("").await, ["Proxied"]);
    assert_eq!(
        proxy.last().header("proxy-authorization"),
        Some("Basic bWU6cHc=")
    );
    assert_eq!(site.connections(), 1);
}

#[tokio::test]
async fn bad_settings_are_refused_by_name_without_quoting_a_password() {
    for (variable, value, said) in [
        (SETTING, "127.0.0.0/8,home", "home is not a range"),
        (
            "ROARFEED_PROXY",
            "ftp://me:hunter2@localhost",
            "ROARFEED_PROXY",
        ),
        ("ROARFEED_MIN_INTERVAL", "90000", "ROARFEED_MAX_INTERVAL"),
    ] {
        let output = Instance::new()
            .with(variable, value)
            .try_run(&["refresh"], b"")
            .await;
        assert!(!output.success && !output.stderr.contains("hunter2"));
        assert_has(&output.stderr, said);
    }
}

#[tokio::test]
async fn https_needs_a_current_trusted_certificate_for_the_right_name() {
    let (trusted, stranger) = (authority("Trusted"), authority("Stranger"));
    let instance = Instance::new();
    let roots = instance.path("roots.pem");
    std::fs::write(&roots, trusted.pem()).unwrap();
    let (server, ann) = start(
        instance.with("SSL_CERT_FILE", roots.to_str().unwrap()),
        NO_WORKER,
    )
    .await;

    let sites = [
        secure_site(&trusted, "localhost", 3000).await,
        secure_site(&trusted, "localhost", 2001).await,
        secure_site(&trusted, "other.test", 3000).await,
        secure_site(&stranger, "localhost", 3000).await,
    ];
    let address = |site: &Site| format!("localhost:{}/feed", site.port);
    follow(
        &ann,
        sites.iter().map(|it| format!("https://{}", address(it))),
    )
    .await;
    server.refresh().await;

    let errors = errors(&ann).await;
    assert_eq!(errors[0], "");
    assert_has(&errors[1], "certificate has expired");
    assert_has(&errors[2], "certificate is for another site");
    assert_has(&errors[3], "certificate is not signed by an authority");
    assert_eq!(ann.titles("").await, ["Secure"]);

    // With no scheme typed, a bad certificate is no reason to go without one.
    assert_eq!(try_subscribe(&ann, &address(&sites[0])).await.status, 200);
    assert_has(
        &try_subscribe(&ann, &address(&sites[1])).await.problem(400),
        "expired",
    );
}

type Authority = CertifiedIssuer<'static, KeyPair>;

fn authority(name: &str) -> Authority {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params
        .distinguished_name
        .push(rcgen::DnType::CommonName, name);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

async fn secure_site(authority: &Authority, name: &str, expiry_year: i32) -> Site {
    let key = KeyPair::generate().unwrap();
    let mut params = CertificateParams::new([name.to_owned()]).unwrap();
    params.not_after = rcgen::date_time_ymd(expiry_year, 1, 1);
    let chain = vec![params.signed_by(&key, authority).unwrap().into()];
    let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
    #[allow(deprecated)]
    let config = ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(chain, key);
    let site = Site::with_tls(Some(Arc::new(config.unwrap()).into())).await;
    site.on("/feed", Answer::feed(&["Secure"]));
    site
}
