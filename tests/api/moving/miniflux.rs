//! Against a real Miniflux. `docs/moving.md` says how to run it.

use std::{env, net::TcpListener, process::Stdio};

use reqwest::Method;
use serde_json::{Value, json};
use tokio::process::Command;

use super::{folders, import_account, posts};
use crate::harness::{Client, Item, PASSWORD, Publisher, Reply, Server, eventually};

/// Miniflux proxies it, as it is not on HTTPS. Nobody fetches it.
const PICTURE: &str = "http://127.0.0.1:9/cat.png";

#[tokio::test]
#[ignore = "needs pg_virtualenv, and the path of Miniflux in TEST_MINIFLUX"]
async fn a_real_miniflux_account_moves_in() {
    let [host, port, user, password] =
        ["PGHOST", "PGPORT", "PGUSER", "PGPASSWORD"].map(|name| env::var(name).expect(name));
    let database = format!("postgres://{user}:{password}@{host}:{port}/moving?sslmode=disable");
    assert!(
        Command::new("createdb")
            .arg("moving")
            .status()
            .await
            .unwrap()
            .success()
    );
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let _process = Command::new(env::var("TEST_MINIFLUX").expect("TEST_MINIFLUX"))
        .env_clear()
        .env("DATABASE_URL", &database)
        .env("LISTEN_ADDR", port.to_string())
        .envs([("ADMIN_USERNAME", "ann"), ("ADMIN_PASSWORD", PASSWORD)])
        .envs(
            [
                "RUN_MIGRATIONS",
                "CREATE_ADMIN",
                "FETCHER_ALLOW_PRIVATE_NETWORKS",
            ]
            .map(|it| (it, "1")),
        )
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let address = format!("http://{port}");
    let miniflux = Client::new(&address);
    let healthy = async || miniflux.bare(Method::GET, "/healthcheck").send().await.ok();
    eventually("Miniflux", healthy).await;
    let call = async |method, path: &str, body: Value| {
        let request = miniflux
            .bare(method, path)
            .basic_auth("ann", Some(PASSWORD));
        Reply::to(request.json(&body)).await.ok()
    };

    let publisher = Publisher::start().await;
    let mut items = Vec::from_iter((0..250).map(|n| Item::new(&format!("P{n}"), n)));
    items[0].enclosure = Some("audio/mpeg");
    items[0].html = format!("<img src='{PICTURE}'>");
    items[245].title = "R&D, 1 < 2".into();
    let category = call(
        Method::POST,
        "/v1/categories",
        json!({ "title": "Tech & C/C++" }),
    )
    .await;
    for (name, items) in [("blog", &items[..]), ("dead", &Item::each(&["Last words"]))] {
        let feed =
            json!({ "feed_url": publisher.publish(name, items), "category_id": category["id"] });
        call(Method::POST, "/v1/feeds", feed).await;
    }
    let history = "UPDATE entries SET status = 'read' WHERE title LIKE 'P%0';
        UPDATE entries SET starred = true WHERE title IN ('P0', 'P1', 'P248', 'Last words');
        DELETE FROM entries WHERE title = 'P241';
        UPDATE integrations SET googlereader_enabled = true, googlereader_username = 'ann',
            googlereader_password = (SELECT password FROM users)";
    let psql = Command::new("psql")
        .args(["-Xqc", history, &database])
        .status()
        .await;
    assert!(psql.unwrap().success());
    items.push(Item::new("P250", 250));
    publisher.publish("blog", &items[240..]);
    publisher.withdraw("dead");

    let server = Server::start().await;
    let bea = server.user("bea").await;
    let summary = import_account(&bea, &address, "ann", PASSWORD).await;
    assert_eq!(
        [
            &summary["added"],
            &summary["posts_added"],
            &summary["starred"]
        ],
        [2, 250, 4]
    );
    server.refresh().await;
    assert_eq!(
        import_account(&bea, &address, "ann", PASSWORD).await["posts_added"],
        0
    );

    let mut expected = Vec::from_iter(items.iter().map(|Item { title, hour, .. }| {
        let read = if (hour % 10 == 0 && *hour < 250) || *hour == 241 {
            " read"
        } else {
            ""
        };
        let starred = if [0, 1, 248].contains(hour) { " *" } else { "" };
        format!("blog: {title}{read}{starred}")
    }));
    expected.push("dead: Last words *".into());
    expected.sort();
    assert_eq!(posts(&bea).await, expected);
    assert_eq!(folders(&bea).await, ["Tech & C/C++", "All"]);
    let episode = bea
        .get(&format!("/posts/{}", bea.post_id("P0").await))
        .await;
    assert_eq!(episode["thumbnail"], PICTURE);
    assert_eq!(episode["enclosures"][0]["type"], "audio/mpeg");
}
