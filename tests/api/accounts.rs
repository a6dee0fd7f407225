use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Client, PASSWORD, Reply, Server, strings};

/// Requests with a session cookie.
struct Browser {
    client: Client,
    cookie: String,
}

impl Browser {
    async fn log_in(server: &Server, name: &str, password: &str) -> Self {
        Self::after(server, &log_in(server, name, password).await)
    }

    fn after(server: &Server, login: &Reply) -> Self {
        login.ok();
        let cookie = login.headers["set-cookie"].to_str().unwrap();
        Self {
            client: server.anonymous(),
            cookie: cookie.split(';').next().unwrap().to_owned(),
        }
    }

    async fn send(&self, method: Method, path: &str, body: Value) -> Reply {
        let request = self
            .client
            .request(method, path)
            .header("cookie", &self.cookie);
        Reply::to(request.header("x-requested-with", "roarfeed").json(&body)).await
    }

    async fn whoami(&self) -> Reply {
        self.send(Method::GET, "/session", Value::Null).await
    }
}

async fn log_in(server: &Server, name: &str, password: &str) -> Reply {
    let login = json!({ "name": name, "password": password });
    server
        .anonymous()
        .send(Method::POST, "/session", login)
        .await
}

async fn server_with_admin() -> Server {
    let server = Server::start().await;
    let arguments = ["user", "add", "ann", "--admin", "--password-stdin"];
    assert!(
        server
            .try_run(&arguments, format!("{PASSWORD}\r\n").as_bytes())
            .await
            .success
    );
    server
}

#[tokio::test]
async fn only_the_printed_link_makes_the_first_account_and_only_once() {
    let mut server = Server::start().await;
    let link = server
        .process
        .line_after("Create the first account: ")
        .await
        .unwrap();
    let secret = link
        .strip_prefix(&format!("{}/#/setup?secret=", server.address))
        .unwrap();
    let visitor = server.anonymous();
    let set_up = async |secret: &str, name: &str, password: &str| {
        let body = json!({ "secret": secret, "name": name, "password": password });
        visitor.send(Method::POST, "/setup", body).await
    };

    set_up("", "eve", PASSWORD).await.problem(403);
    assert!(
        set_up(secret, "ann", "short")
            .await
            .problem(400)
            .contains("8 to")
    );
    assert_eq!(visitor.get("/setup").await["needed"], true);

    let browser = Browser::after(&server, &set_up(secret, "ann", PASSWORD).await);
    assert_eq!(
        browser.whoami().await.ok(),
        json!({ "id": 1, "name": "ann", "admin": true })
    );
    assert_eq!(visitor.get("/setup").await["needed"], false);
    set_up(secret, "eve", PASSWORD).await.problem(403);

    server.run(&["user", "remove", "ann"]).await;
    set_up(secret, "eve", PASSWORD).await.problem(403);
}

#[tokio::test]
async fn the_cookie_is_hidden_from_scripts_and_useless_to_other_sites() {
    let server = server_with_admin().await;
    let login = log_in(&server, "Ann", PASSWORD).await;
    let cookie = login.headers["set-cookie"].to_str().unwrap();
    assert!(
        cookie.contains("HttpOnly")
            && cookie.contains("SameSite=Strict")
            && !cookie.contains("Secure")
    );

    let browser = Browser::after(&server, &login);
    let forged = browser
        .client
        .request(Method::POST, "/opml")
        .header("cookie", &browser.cookie);
    Reply::to(forged.body("<opml><body/></opml>"))
        .await
        .problem(403);

    let credentials = json!({ "name": "ann", "password": PASSWORD });
    let session = || server.anonymous().request(Method::POST, "/session");
    Reply::to(
        session()
            .header("content-type", "text/plain")
            .body(credentials.to_string()),
    )
    .await
    .problem(415);
    let over_tls = Reply::to(
        session()
            .header("origin", "https://reader.example")
            .json(&credentials),
    )
    .await;
    assert!(
        over_tls.headers["set-cookie"]
            .to_str()
            .unwrap()
            .ends_with("; Secure")
    );

    browser
        .send(Method::DELETE, "/session", Value::Null)
        .await
        .ok();
    browser.whoami().await.problem(401);
}

#[tokio::test]
async fn an_idle_session_ends() {
    let server = server_with_admin().await;
    let browser = Browser::log_in(&server, "ann", PASSWORD).await;
    server
        .sql()
        .execute(
            "UPDATE credentials SET last_used = last_used - 91 * 86400",
            (),
        )
        .unwrap();
    browser.whoami().await.problem(401);
}

#[tokio::test]
async fn failed_logins_are_throttled_and_successful_ones_are_not() {
    let server = server_with_admin().await;
    for _ in 0..12 {
        log_in(&server, "ann", PASSWORD).await.ok();
    }
    let unknown = log_in(&server, "nobody", PASSWORD).await.problem(401);
    for _ in 0..10 {
        assert_eq!(
            log_in(&server, "ann", "a wrong guess").await.problem(401),
            unknown
        );
    }
    let throttled = log_in(&server, " ANN", PASSWORD).await;
    throttled.problem(429);
    assert!(throttled.headers.contains_key("retry-after"));
    log_in(&server, "nobody", PASSWORD).await.problem(401);
}

#[tokio::test]
async fn a_new_password_ends_the_other_sessions() {
    let server = server_with_admin().await;
    let laptop = Browser::log_in(&server, "ann", PASSWORD).await;
    let phone = Browser::log_in(&server, "ann", PASSWORD).await;
    let change = |current: &str| json!({ "current": current, "password": "another password" });

    laptop
        .send(Method::PUT, "/password", change("a wrong guess"))
        .await
        .problem(403);
    phone.whoami().await.ok();
    laptop
        .send(Method::PUT, "/password", change(PASSWORD))
        .await
        .ok();

    phone.whoami().await.problem(401);
    let sessions = laptop
        .send(Method::GET, "/sessions", Value::Null)
        .await
        .ok();
    assert_eq!(sessions["sessions"].as_array().unwrap().len(), 1);
    assert_eq!(sessions["sessions"][0]["current"], true);
    log_in(&server, "ann", PASSWORD).await.problem(401);
    log_in(&server, "ann", "another password").await.ok();
}

#[tokio::test]
async fn tokens_are_named_revocable_and_stored_as_hashes() {
    let server = server_with_admin().await;
    let ann = server.client_of("ann").await;
    let issued = ann.post("/tokens", json!({ "name": "Phone" })).await;
    let secret = issued["token"].as_str().unwrap();
    let phone = server.anonymous().with_token(secret);
    assert_eq!(phone.get("/session").await["name"], "ann");
    let tokens = ann.get("/tokens").await;
    assert_eq!(
        strings(tokens["tokens"].as_array().unwrap(), "name"),
        ["Command line", "Phone"]
    );

    let stored =
        ["roarfeed.db", "roarfeed.db-wal"].map(|name| std::fs::read(server.path(name)).unwrap());
    let stored = String::from_utf8_lossy(&stored.concat()).into_owned();
    assert!(
        stored.contains("$argon2id$") && !stored.contains(secret) && !stored.contains(PASSWORD)
    );

    ann.delete(&format!("/tokens/{}", issued["id"])).await;
    phone
        .send(Method::GET, "/counts", Value::Null)
        .await
        .problem(401);
}

#[tokio::test]
async fn only_admins_manage_users() {
    let server = server_with_admin().await;
    let ann = server.client_of("ann").await;
    let new = |name: &str| json!({ "name": name, "password": PASSWORD });
    let path = format!("/users/{}", ann.post("/users", new("bob")).await["id"]);
    ann.send(Method::POST, "/users", new("BOB"))
        .await
        .problem(409);
    ann.send(Method::POST, "/users", new("b o b"))
        .await
        .problem(400);
    ann.send(Method::DELETE, "/users/1", Value::Null)
        .await
        .problem(409);

    let bob = server.client_of("bob").await;
    bob.send(Method::GET, "/users", Value::Null)
        .await
        .problem(403);
    bob.send(Method::POST, "/users", new("eve"))
        .await
        .problem(403);
    bob.send(Method::PATCH, &path, json!({ "admin": true }))
        .await
        .problem(403);
    bob.send(Method::DELETE, "/users/1", Value::Null)
        .await
        .problem(403);

    assert_eq!(
        ann.patch(&path, json!({ "admin": true })).await["admin"],
        true
    );
    assert_eq!(
        bob.get("/users").await["users"].as_array().unwrap().len(),
        2
    );
    let folder = bob.folder("Outer", None).await;
    bob.folder("Inner", Some(folder)).await;
    ann.delete(&path).await;
    bob.send(Method::GET, "/counts", Value::Null)
        .await
        .problem(401);
}
