use std::cell::Cell;

use super::*;
use crate::harness::{Publisher, Server};

/// The names in the database's directory that have `part` in them.
fn files(instance: &Instance, part: &str) -> Vec<String> {
    let entries = fs::read_dir(instance.path(".")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.contains(part)).collect()
}

#[track_caller]
fn assert_private(file: &Path) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = fs::metadata(file).unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600, "{file:?}");
    }
}

/// A database as it was before the last migration, with one user.
fn outdated() -> (Instance, i64) {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("migrations");
    let mut migrations = Vec::from_iter(
        fs::read_dir(directory)
            .unwrap()
            .map(|it| it.unwrap().path()),
    );
    migrations.sort();
    migrations.pop();
    let (instance, version) = (Instance::new(), migrations.len() as i64);
    let sql = instance.sql();
    for migration in migrations {
        sql.execute_batch(&fs::read_to_string(migration).unwrap())
            .unwrap();
    }
    let application = i32::from_be_bytes(*b"Roar");
    sql.execute_batch(&format!(
        "PRAGMA application_id = {application}; PRAGMA user_version = {version};
         INSERT INTO users (name, admin, created) VALUES ('ann', 0, 0);"
    ))
    .unwrap();
    (instance, version)
}

#[tokio::test]
async fn a_backup_under_load_holds_one_moment() {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let (acknowledged, done) = (Cell::new(0), Cell::new(false));
    let follow = async || {
        let name = format!("feed{}", acknowledged.get());
        let url = publisher.publish(&name, &bulky(&name, 0..5));
        ann.subscribe(&url, &[]).await;
        mark_all_read(&ann).await;
        acknowledged.update(|count| count + 1);
    };
    follow().await;
    let load = async {
        while !done.get() {
            follow().await;
        }
    };
    let back_up = async {
        let mut copies = Vec::new();
        for _ in 0..3 {
            let (copy, at_least) = (Instance::new(), acknowledged.get());
            server.run(&["backup", text(&copy.database())]).await;
            copies.push((copy, at_least));
        }
        done.set(true);
        copies
    };
    for (copy, at_least) in tokio::join!(load, back_up).1 {
        assert_private(&copy.database());
        let before = fs::read(copy.database()).unwrap();
        assert_sound(&copy).await;
        assert!(before == fs::read(copy.database()).unwrap());
        assert_eq!(files(&copy, ""), ["roarfeed.db"]);

        let copy = copy.serve(&["serve", "--no-worker"]).await;
        let read = copy.as_holder_of(&ann).posts("status=read&limit=200").await;
        assert!(read.len() >= 5 * at_least && read.len().is_multiple_of(5));
    }
}

#[tokio::test]
async fn a_backup_overwrites_nothing_and_makes_no_database() {
    let instance = Instance::new();
    let (notes, fresh) = (instance.path("notes"), instance.path("fresh"));
    assert_has(
        &refusal(&instance, &["backup", text(&fresh)]).await,
        "does not exist",
    );
    assert_has(&refusal(&instance, &["check"]).await, "does not exist");
    assert!(files(&instance, "").is_empty());

    instance.run(&["user", "add", "ann"]).await;
    fs::write(&notes, "Mine").unwrap();
    fs::write(instance.path("fresh-wal"), "Another database's").unwrap();
    for taken in [&notes, &fresh, &instance.database()] {
        assert_has(
            &refusal(&instance, &["backup", text(taken)]).await,
            "exists already",
        );
    }
    let nowhere = instance.path("missing/copy");
    assert_has(
        &refusal(&instance, &["backup", text(&nowhere)]).await,
        "missing/copy",
    );
    assert_eq!(fs::read_to_string(notes).unwrap(), "Mine");
    assert_eq!(files(&instance, "").len(), 3);
}

#[cfg(unix)]
#[tokio::test]
async fn a_backup_that_runs_out_of_space_leaves_nothing() {
    let (instance, target) = (Instance::new(), Instance::new());
    instance.run(&["user", "add", "ann"]).await;
    let output = instance
        .run_with_small_files(&["backup", text(&target.database())])
        .await;
    assert_has(&output.stderr, "disk is full");
    assert!(files(&target, "").is_empty());
}

#[tokio::test]
async fn a_restored_backup_is_safe_from_the_log_of_the_database_that_it_replaced() {
    let (mut server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let url = publisher.publish("news", &numbered("News", 0..3));
    ann.subscribe(&url, &[ann.folder("Daily", None).await])
        .await;
    ann.set(&[ann.post_id("News 1").await], "starred", true)
        .await;
    let (backup, posts) = (server.path("backup"), ann.posts("content=true").await);
    server.run(&["backup", text(&backup)]).await;
    mark_all_read(&ann).await;
    server.process.kill().await;

    fs::remove_file(server.database()).unwrap();
    fs::write(server.database(), fs::read(&backup).unwrap()).unwrap();
    for command in ["serve", "check"] {
        assert_has(
            &refusal(&server, &[command]).await,
            "roarfeed.db-wal belongs to",
        );
    }
    assert!(fs::read(&backup).unwrap() == fs::read(server.database()).unwrap());

    fs::remove_file(server.path("roarfeed.db-wal")).unwrap();
    let server = server.restart().await;
    assert_eq!(server.as_holder_of(&ann).posts("content=true").await, posts);
    assert_sound(&server).await;
    for name in ["roarfeed.db", "roarfeed.db-wal", "roarfeed.db-shm"] {
        assert_private(&server.path(name));
    }
}

#[tokio::test]
async fn a_migration_is_preceded_by_one_backup() {
    let (instance, version) = outdated();
    instance.run(&["check"]).await;
    assert_eq!(number(&instance, "PRAGMA user_version"), version);
    let list = async || assert_eq!(instance.run(&["user", "list"]).await, "ann\n");
    tokio::join!(list(), list());
    assert_eq!(number(&instance, "PRAGMA user_version"), version + 1);

    let [name] = &files(&instance, ".backup")[..] else {
        panic!("{:?}", files(&instance, ""));
    };
    assert_private(&instance.path(name));
    let copy = Instance::new();
    fs::copy(instance.path(name), copy.database()).unwrap();
    assert_eq!(number(&copy, "PRAGMA user_version"), version);
    assert_eq!(copy.run(&["user", "list"]).await, "ann\n");

    let new = Instance::new();
    new.run(&["user", "list"]).await;
    assert_eq!(files(&new, ""), ["roarfeed.db"]);
}

#[cfg(unix)]
#[tokio::test]
async fn nothing_is_migrated_without_room_for_the_backup() {
    let (instance, version) = outdated();
    let _: String = (instance.sql())
        .query_one("PRAGMA journal_mode = WAL", (), |row| row.get(0))
        .unwrap();
    let output = instance.run_with_small_files(&["user", "list"]).await;
    assert_has(&output.stderr, "cannot be backed up first");
    assert_eq!(number(&instance, "PRAGMA user_version"), version);
    assert_eq!(files(&instance, ""), ["roarfeed.db"]);
}
