mod client;
mod instance;
mod publisher;

use std::time::{Duration, Instant};

use rusqlite::types::FromSql;

pub use self::{
    client::{Client, Reply, ids, strings},
    instance::{Instance, PASSWORD, Process, Server},
    publisher::{Item, Publisher},
};

/// Asks again until `check` gives something. The limit only keeps a failing test from hanging.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(value) = check().await {
            return value;
        }
        assert!(Instant::now() < deadline, "still waiting for {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// The first column of a query's rows.
pub fn column<T: FromSql>(instance: &Instance, sql: &str) -> Vec<T> {
    let conn = instance.sql();
    let mut query = conn.prepare(sql).unwrap();
    let rows = query.query_map((), |row| row.get(0)).unwrap();
    rows.map(Result::unwrap).collect()
}

pub fn number(instance: &Instance, sql: &str) -> i64 {
    column(instance, sql)[0]
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
