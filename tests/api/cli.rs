use std::fs;

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::Value;

use crate::harness::{Instance, PASSWORD, Server};

#[tokio::test]
async fn users_and_tokens_are_managed_beside_a_running_server() {
    let server = Server::start().await;
    server.run(&["user", "add", "ann", "--admin"]).await;
    let bob = server.user("bob").await;
    assert_eq!(server.run(&["user", "list"]).await, "ann\tadmin\nbob\n");
    let passwd = ["user", "passwd", "bob", "--password-stdin"];
    assert!(server.try_run(&passwd, PASSWORD.as_bytes()).await.success);
    assert!(!server.try_run(&passwd, b"\n").await.success);

    let tokens = server.run(&["token", "list", "--user", "bob"]).await;
    let id = tokens.split('\t').next().unwrap();
    assert!(
        !server
            .try_run(&["token", "revoke", "--user", "ann", id], b"")
            .await
            .success
    );
    bob.get("/counts").await;
    server.run(&["token", "revoke", "--user", "bob", id]).await;
    bob.send(Method::GET, "/counts", Value::Null)
        .await
        .problem(401);

    server.run(&["user", "remove", "bob"]).await;
    let missing = server
        .try_run(&["token", "create", "--user", "bob"], b"")
        .await;
    assert!(!missing.success && missing.stdout.is_empty());
    assert!(missing.stderr.contains("no user named \"bob\""));
}

#[tokio::test]
async fn a_newer_or_foreign_database_is_refused_untouched() {
    let newer = Instance::new();
    newer.run(&["user", "add", "ann"]).await;
    newer
        .sql()
        .pragma_update(None, "user_version", 9999)
        .unwrap();
    let foreign = Instance::new();
    foreign
        .sql()
        .execute("CREATE TABLE recipes (name)", ())
        .unwrap();
    let text = Instance::new();
    fs::write(text.database(), "These are my notes.\n".repeat(50)).unwrap();

    for (instance, cause) in [
        (newer, "newer Roarfeed"),
        (foreign, "another program"),
        (text, "not a database"),
    ] {
        let before = fs::read(instance.database()).unwrap();
        let output = instance.try_run(&["serve"], b"").await;
        assert!(
            !output.success && output.stderr.contains(cause),
            "{}",
            output.stderr
        );
        assert!(before == fs::read(instance.database()).unwrap());
    }
}

#[tokio::test]
async fn processes_that_start_together_share_one_new_database() {
    let instance = Instance::new();
    let names = ["a", "b", "c", "d", "e", "f"];
    join_all(names.map(async |name| instance.run(&["user", "add", name]).await)).await;
    assert_eq!(
        Vec::from_iter(instance.run(&["user", "list"]).await.lines()),
        names
    );
}

#[cfg(unix)]
#[tokio::test]
async fn the_database_is_private_and_whole_after_a_clean_stop() {
    use std::os::unix::fs::PermissionsExt;

    let mut server = Server::start().await;
    let ann = server.user("ann").await;
    let _open_stream = ann.request(Method::GET, "/events").send().await.unwrap();
    for name in ["roarfeed.db", "roarfeed.db-wal"] {
        assert_eq!(
            fs::metadata(server.path(name))
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o600
        );
    }
    assert!(server.process.terminate().await.success());
    assert!(!server.path("roarfeed.db-wal").exists());
}
