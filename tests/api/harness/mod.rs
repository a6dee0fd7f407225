mod client;
mod instance;
mod publisher;

use std::time::{Duration, Instant};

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
