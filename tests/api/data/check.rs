use std::io::{Seek, SeekFrom, Write};

use super::*;
use crate::harness::{Publisher, Server};

/// Ann has the folders A, A/B, A/B/C and D, two feeds, and some marks.
async fn furnished() -> (Server, Client) {
    let (server, publisher) = (Server::start().await, Publisher::start().await);
    let ann = server.user("ann").await;
    let a = ann.folder("A", None).await;
    let b = ann.folder("B", Some(a)).await;
    let folders = [ann.folder("C", Some(b)).await, ann.folder("D", None).await];
    for (name, folder) in ["tides", "winds"].into_iter().zip(folders) {
        let url = publisher.publish(name, &numbered(name, 0..4));
        ann.subscribe(&url, &[folder]).await;
    }
    ann.set(&[ann.post_id("tides 1").await], "read", true).await;
    ann.set(&[ann.post_id("winds 2").await], "starred", true)
        .await;
    server.run(&["reindex"]).await;
    assert_sound(&server).await;
    (server, ann)
}

async fn everything(client: &Client) -> Vec<Value> {
    let paths = [
        "/posts",
        "/posts?q=tides",
        "/posts?order=oldest",
        "/folders",
        "/counts",
    ];
    let mut answers = vec![client.export().await.into()];
    for path in paths {
        answers.push(client.get(path).await);
    }
    answers
}

fn damage(instance: &Instance, sql: &str) {
    let sql = format!("PRAGMA foreign_keys = OFF; {sql}");
    instance.sql().execute_batch(&sql).unwrap();
}

#[tokio::test]
async fn what_is_derived_is_reported_and_mended_beside_a_running_server() {
    let (server, ann) = furnished().await;
    let before = everything(&ann).await;
    let first_entry = "(SELECT min(rowid) FROM search_index)";
    for (sql, report) in [
        (
            "UPDATE feeds SET live = x'' WHERE id = 1",
            "Feed 1: its bitmaps",
        ),
        (
            "UPDATE feeds SET live = x'0bad' WHERE id = 2",
            "Feed 2: its bitmaps",
        ),
        ("UPDATE feeds SET listed = x'0bad'", "Feed 2: its bitmaps"),
        (
            "UPDATE feeds SET newest = oldest",
            "Feed 1: its bitmaps or bounds",
        ),
        (
            "UPDATE feeds SET next_seq = 1",
            "Feed 1: its bitmaps or bounds",
        ),
        // The seqs 1 and 9.
        (
            "UPDATE subscriptions SET read = x'3a30000001000000000001001000000001000900' WHERE id = 1",
            "Subscription 1: its read state holds posts that never arrived",
        ),
        (
            "UPDATE subscriptions SET read = x'0bad' WHERE id = 2",
            "Subscription 2: its read state cannot be read",
        ),
        (
            "UPDATE journal SET seqs = x'0bad'",
            "in the journal cannot be read",
        ),
        (
            "UPDATE folders SET path = 'ff80/' || path WHERE name = 'C'",
            "its path does not follow",
        ),
        (
            "UPDATE folders SET root_id = id WHERE name = 'B'",
            "its path does not follow",
        ),
        (
            "UPDATE placements SET key = 'é'",
            "the order of its contents",
        ),
        (
            "UPDATE placements SET root_id = 99",
            "filed under another tree",
        ),
        (
            &format!("DELETE FROM search_index WHERE rowid = {first_entry}"),
            "Feed 1: posts in the search index: 1 missing, 0 stray",
        ),
        (
            &format!("INSERT INTO search_index (rowid, words) VALUES ({first_entry} + 9, 'tides')"),
            "0 missing, 1 stray",
        ),
        (
            "INSERT INTO search_index (rowid, words) VALUES (99 << 10, 'tides')",
            "feeds that do not exist",
        ),
        ("DELETE FROM search_index_data WHERE id > 10", "SQLite: "),
        (
            "INSERT INTO unindexed VALUES (1, x'0bad')",
            "search index cannot be read",
        ),
    ] {
        damage(&server, sql);
        let output = refusal(&server, &["check"]).await;
        assert_has(&output, report);
        assert_has(&output, "--repair` mends them");
        assert_has(&server.run(&["check", "--repair"]).await, "is sound");
        assert_eq!(everything(&ann).await, before, "{sql}");
    }
}

#[tokio::test]
async fn what_is_lost_is_reported_and_never_called_mended() {
    let (server, _) = furnished().await;
    for (sql, report) in [
        (
            "UPDATE post_texts SET body = x'0bad' WHERE id = 2",
            "Post 2 of feed 1: its text",
        ),
        (
            "DELETE FROM post_texts WHERE id = 3",
            "Post 3 of feed 1: its text",
        ),
        (
            "DELETE FROM post_identities WHERE seq = 0",
            "polls cannot recognise it",
        ),
        (
            "DELETE FROM arrivals WHERE feed_id = 2",
            "its id was never given out",
        ),
        (
            "UPDATE arrivals SET seqs = x'0bad'",
            "Feed 1: its posts cannot be read",
        ),
        (
            "UPDATE saves SET seq = 77",
            "saves: rows that refer to missing posts",
        ),
        (
            "DELETE FROM feeds WHERE id = 2",
            "subscriptions: rows that refer to missing feeds",
        ),
        (
            "UPDATE folders SET parent_id = id WHERE name = 'B'",
            "Folders that are in no tree: 2",
        ),
    ] {
        let copy = Instance::new();
        server.run(&["backup", text(&copy.database())]).await;
        damage(&copy, sql);
        let output = refusal(&copy, &["check", "--repair"]).await;
        assert_has(&output, report);
        assert_has(&output, "restore a backup");
    }
}

#[tokio::test]
async fn a_damaged_page_is_found_and_only_an_index_is_written_anew() {
    let (server, _) = furnished().await;
    // Overwrites some bytes of the first page of a table or index.
    let overwritten = async |name: &str, offset: fn(u64) -> u64, bytes: &[u8]| {
        let copy = Instance::new();
        server.run(&["backup", text(&copy.database())]).await;
        let page = format!("SELECT rootpage FROM sqlite_schema WHERE name = '{name}'");
        let page_size = number(&copy, "PRAGMA page_size") as u64;
        let start = (number(&copy, &page) as u64 - 1) * page_size + offset(page_size);
        let mut file = fs::File::options()
            .write(true)
            .open(copy.database())
            .unwrap();
        file.seek(SeekFrom::Start(start)).unwrap();
        file.write_all(bytes).unwrap();
        copy
    };

    let table = overwritten("folders", |_| 0, &[0xff; 64]).await;
    let before = fs::read(table.database()).unwrap();
    assert_has(&refusal(&table, &["check", "--repair"]).await, "SQLite: ");
    assert!(before == fs::read(table.database()).unwrap());

    // The last letter of Ann's name.
    let index = overwritten("sqlite_autoindex_users_1", |size| size - 1, b"x").await;
    assert_has(&refusal(&index, &["check"]).await, "missing from index");
    index.run(&["check", "--repair"]).await;
    index.run(&["token", "create", "--user", "ann"]).await;
}
