//! Who gets in, at which addresses, and what they see.

use axum::{Router, routing::get};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::{ALL, App, READ, STARRED, World, feed, label};
use crate::harness::{PASSWORD, Reply, eventually};

#[tokio::test]
async fn a_token_is_the_password_until_it_is_revoked() {
    let World {
        server, ann, app, ..
    } = &World::new().await;
    server.user("bob").await;
    let again = App::try_log_in(&app.http, "Ann", &app.token).await;
    assert_eq!(
        again.text,
        format!("SID={0}\nLSID={0}\nAuth={0}\n", app.token)
    );
    assert_eq!(app.get("user-info", &[]).await["userName"], "ann");
    App::try_log_in(&app.http, "bob", &app.token)
        .await
        .problem(401);

    let tokens = ann.get("/tokens").await["tokens"].clone();
    assert_eq!(tokens.as_array().unwrap().len(), 2, "logins leave nothing");
    ann.delete(&format!("/tokens/{}", tokens[1]["id"])).await;
    let refused = app.try_get("user-info", &[]).await;
    refused.problem(401);
    assert_eq!(refused.headers["x-reader-google-bad-token"], "true");
    assert_eq!(refused.headers["google-bad-token"], "true");
    assert_eq!(
        app.try_fever("items").await.ok(),
        json!({ "api_version": 3, "auth": 0 })
    );
    App::try_log_in(&app.http, "ann", &app.token)
        .await
        .problem(401);
}

#[tokio::test]
async fn only_tokens_count_and_failures_lock_nobody_else_out() {
    let World { server, app, .. } = &World::new().await;
    let passwd = ["user", "passwd", "ann", "--password-stdin"];
    assert!(server.try_run(&passwd, PASSWORD.as_bytes()).await.success);
    let login = json!({ "name": "ann", "password": PASSWORD });
    let session = app.http.send(Method::POST, "/session", login.clone()).await;
    let cookie = session.headers["set-cookie"].to_str().unwrap();
    let cookie = cookie.split(';').next().unwrap();
    let with_cookie = |path| Reply::to(app.http.bare(Method::GET, path).header("cookie", cookie));
    with_cookie("/api/v1/counts").await.ok();
    with_cookie("/reader/api/0/user-info").await.problem(401);
    assert_eq!(with_cookie("/fever/?api").await.ok()["auth"], 0);
    for password in [PASSWORD, cookie.split_once('=').unwrap().1] {
        App::try_log_in(&app.http, "ann", password)
            .await
            .problem(401);
    }

    let stale = App {
        token: "stale".into(),
        fever_key: "stale".into(),
        ..app.clone()
    };
    for _ in 0..4 {
        stale.try_get("token", &[]).await.problem(401);
        assert_eq!(stale.try_fever("").await.ok()["auth"], 0);
    }
    stale.try_get("token", &[]).await.problem(429);
    stale.try_fever("").await.problem(429);
    App::try_log_in(&app.http, "ann", "guess")
        .await
        .problem(429);

    App::log_in(server, "ann", &app.token).await.fever("").await;
    app.get("user-info", &[]).await;
    app.http.post("/session", login).await;
}

#[tokio::test]
async fn both_apis_answer_at_every_address_that_apps_build() {
    let app = World::new().await;
    let app = &app.app;
    for base in [
        "",
        "/",
        "/api/greader.php",
        "/api/greader.php/",
        "//api/greader.php",
        "/api/greader.php/api/greader.php",
    ] {
        let path = format!(
            "{base}/accounts/ClientLogin?Email=ann&Passwd={}&output=json",
            app.token
        );
        assert_eq!(
            Reply::to(app.http.bare(Method::GET, &path)).await.ok()["Auth"],
            app.token
        );
        let request = app.request(Method::GET, &format!("{base}/reader/api/0//user-info"));
        assert_eq!(Reply::to(request).await.ok()["userName"], "ann");
    }
    for base in [
        "/fever",
        "/fever/",
        "/fever//",
        "/api/fever.php",
        "/api/fever.php/",
    ] {
        let path = format!("{base}?api=&api_key={}", app.fever_key.to_uppercase());
        assert_eq!(
            Reply::to(app.http.bare(Method::GET, &path)).await.ok()["auth"],
            1
        );
    }
    for path in ["/", "/fever/", "/api/greader.php/"] {
        Reply::to(app.http.bare(Method::HEAD, path)).await.ok();
    }
    let preflight = app.http.bare(Method::OPTIONS, "/reader/api/0/edit-tag");
    let preflight =
        Reply::to(preflight.header("access-control-request-headers", "authorization")).await;
    preflight.ok();
    assert_eq!(
        preflight.headers["access-control-allow-headers"],
        "authorization"
    );
    assert!(
        !preflight
            .headers
            .contains_key("access-control-allow-credentials")
    );
    app.try_get("no/such/thing", &[]).await.problem(404);
    app.try_get("mark-all-as-read", &[("s", ALL)])
        .await
        .problem(404);
}

#[tokio::test]
async fn another_users_ids_yield_nothing() {
    let world = World::new().await;
    let World { server, ann, .. } = &world;
    let folder = ann.folder("Private", None).await;
    let id = world.follow("diary", &["Secret"], &[folder]).await;
    let post = ann.post_id("Secret").await;
    let bob = server.user("bob").await;
    let bob = App::log_in(server, "bob", bob.token.as_ref().unwrap()).await;
    let url = ann.subscriptions().await[0]["url"]
        .as_str()
        .unwrap()
        .to_owned();
    let before = (ann.posts("").await, ann.subscriptions().await);

    let none: [Value; 0] = [];
    assert_eq!(bob.fetch(&[post]).await, none);
    bob.tag(&[post], &[("a", READ), ("a", STARRED)]).await;
    for stream in [
        ALL.into(),
        feed(id),
        format!("feed/{url}"),
        label("Private"),
        "user/1/state/com.google/reading-list".into(),
    ] {
        assert_eq!(bob.items(&[("s", &stream)]).await, none);
        assert!(bob.ids(&[("s", &stream)]).await.is_empty());
        bob.write("mark-all-as-read", &[("s", &stream)]).await;
        bob.write("disable-tag", &[("s", &stream)]).await;
        bob.write(
            "subscription/edit",
            &[("ac", "unsubscribe"), ("s", &stream)],
        )
        .await;
    }
    let rename = [("ac", "edit"), ("s", &feed(id)), ("t", "Mine")];
    bob.post("subscription/edit", &rename).await.problem(404);
    for query in [
        format!("with_ids={post}&mark=item&as=saved&id={post}"),
        format!("feed_ids={id}&mark=feed&as=read&id={id}"),
        format!("group_ids={folder}&mark=group&as=read&id={folder}"),
    ] {
        assert_eq!(bob.fever_list("items", &query).await, none);
    }
    assert_eq!((ann.posts("").await, ann.subscriptions().await), before);
}

#[tokio::test]
async fn an_icons_address_needs_no_login_and_cannot_be_guessed() {
    const GIF: &[u8] = b"GIF89a\x01\0\x01\0\0\0\0;";
    let World {
        server, ann, app, ..
    } = &World::new().await;
    let site = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/feed", site.local_addr().unwrap());
    let routes = Router::new()
        .route(
            "/feed",
            get(async || "<rss><channel><title>Site</title></channel></rss>"),
        )
        .route("/favicon.ico", get(async || GIF));
    tokio::spawn(axum::serve(site, routes).into_future());
    let id = ann.subscribe(&url, &[]).await;

    let address = app.subscriptions().await[0]["iconUrl"].clone();
    let path = address
        .as_str()
        .unwrap()
        .strip_prefix(&server.address)
        .unwrap();
    let fetch = async |path: &str| Reply::to(app.http.bare(Method::GET, path)).await;
    let icon = eventually("the icon", async || {
        Some(fetch(path).await).filter(|it| it.status == 200)
    });
    assert_eq!(icon.await.text.as_bytes(), GIF);
    let data = "image/gif;base64,R0lGODlhAQABAAAAADs=";
    assert_eq!(
        app.fever_list("favicons", "").await,
        [json!({ "id": id, "data": data })]
    );
    assert_eq!(app.fever_list("feeds", "").await[0]["favicon_id"], id);

    let (start, signature) = path.rsplit_once('/').unwrap();
    let (token, _) = start.rsplit_once('/').unwrap();
    let unknown = fetch("/reader/icon/99/99/0").await.problem(404);
    for guess in [
        format!("{start}/{}", "0".repeat(32)),
        format!("{start}/"),
        format!("{token}/99/{signature}"),
    ] {
        assert_eq!(fetch(&guess).await.problem(404), unknown);
    }
    ann.delete(&format!("/tokens/{}", token.rsplit('/').next().unwrap()))
        .await;
    assert_eq!(fetch(path).await.problem(404), unknown);
}

#[tokio::test]
async fn bad_and_oversized_requests_are_refused_and_change_nothing() {
    let world = World::new().await;
    let World { ann, app, .. } = &world;
    world.follow("news", &["First"], &[]).await;
    let id = ann.post_id("First").await.to_string();
    let mut too_many = vec![("i", id.as_str()); 10_001];
    too_many.push(("a", READ));
    for (endpoint, form) in [
        ("edit-tag", &too_many[..]),
        ("edit-tag", &[("i", &id), ("i", "xyz"), ("a", READ)]),
        (
            "edit-tag",
            &[("i", &id), ("a", READ), ("a", &label("two\nlines"))],
        ),
        ("mark-all-as-read", &[]),
        ("mark-all-as-read", &[("s", ALL), ("ts", "yesterday")]),
        ("subscription/edit", &[("s", "feed/1"), ("ac", "delete")]),
        ("stream/items/ids", &[("c", "x")]),
    ] {
        app.post(endpoint, form).await.problem(400);
    }
    for query in [
        "mark=item&as=gone&id=1",
        "mark=group&as=read",
        "mark=feed&as=read&id=x",
    ] {
        app.try_fever(query).await.problem(400);
    }
    for edge in [i64::MIN, -1, 0, i64::MAX].map(|n| n.to_string()) {
        for (name, order) in [("c", "o"), ("c", "n"), ("n", "n"), ("ot", "n"), ("nt", "n")] {
            app.ids(&[(name, &edge), ("r", order)]).await;
        }
        assert!(app.fetch(&[edge]).await.is_empty());
    }
    assert_eq!(ann.unread().await, 1);
}

#[tokio::test]
async fn a_groups_reader_gets_its_posts_but_neither_its_addresses_nor_a_say() {
    let World {
        server,
        publisher,
        ann,
        app,
    } = &World::new().await;
    let bob = server.user("bob").await;
    let folder = bob.folder("Team", None).await;
    let url = publisher.publish("news", &super::numbered("news", 2)) + "?key=hunter2";
    bob.subscribe(&url, &[folder]).await;
    let group = json!({ "name": "Team", "folder_id": folder, "visibility": "listed" });
    let group = bob.post("/groups", group).await["id"].clone();
    ann.post(&format!("/groups/{group}/join"), Value::Null)
        .await;

    assert_eq!(
        app.titles(&[("s", &label("Team"))]).await,
        ["news 1", "news 0"]
    );
    let subscriptions = app.subscriptions().await;
    let export = app.try_get("subscription/export", &[]).await.text;
    let shown = json!([
        subscriptions,
        app.fever("feeds&items").await,
        app.items(&[]).await,
        export
    ]);
    assert!(!shown.to_string().contains("hunter2"), "{shown}");

    let id = subscriptions[0]["id"].as_str().unwrap();
    for change in [
        &[("ac", "unsubscribe")][..],
        &[("ac", "edit"), ("a", &label("Team › New"))],
    ] {
        app.post("subscription/edit", &[change, &[("s", id)]].concat())
            .await
            .problem(403);
    }
    app.write(
        "subscription/edit",
        &[("ac", "edit"), ("s", id), ("t", "Mine")],
    )
    .await;
    assert_eq!(json!(app.filing().await), json!({ "Mine": ["Team"] }));
}

#[tokio::test]
async fn an_app_shares_nothing_with_a_group_that_it_is_not_shown() {
    let world = World::new().await;
    let World { ann, app, .. } = &world;
    let (team, mine) = (
        ann.folder("Team", None).await,
        ann.folder("Mine", None).await,
    );
    ann.post("/groups", json!({ "name": "Team", "folder_id": team }))
        .await;
    let diary = feed(world.follow("diary", &["Private"], &[mine]).await);

    for name in [label("Team"), label("Team › New")] {
        app.post("rename-tag", &[("s", &label("Mine")), ("dest", &name)])
            .await
            .problem(409);
        app.post(
            "subscription/edit",
            &[("ac", "edit"), ("s", &diary), ("a", &name)],
        )
        .await
        .problem(409);
    }
    assert_eq!(json!(app.filing().await), json!({ "diary": ["Mine"] }));
}
