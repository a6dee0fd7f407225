//! Few connections to each host, whatever they are for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use url::{Position, Url};

pub const CONNECTIONS_PER_HOST: usize = 3;

/// What politeness counts by: the name, and the port if it is not the usual one.
pub fn host_of(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

#[derive(Default)]
pub(super) struct Hosts(Mutex<HashMap<String, Weak<Semaphore>>>);

impl Hosts {
    pub async fn wait_turn(&self, url: &Url) -> OwnedSemaphorePermit {
        let turn = self.turns(host_of(url)).acquire_owned().await;
        turn.expect("the semaphore is never closed")
    }

    fn turns(&self, host: &str) -> Arc<Semaphore> {
        let mut hosts = self.0.lock().expect("no holder panics");
        if let Some(turns) = hosts.get(host).and_then(Weak::upgrade) {
            return turns;
        }
        if hosts.len() == hosts.capacity() {
            hosts.retain(|_, turns| turns.strong_count() > 0);
        }
        let turns = Arc::new(Semaphore::new(CONNECTIONS_PER_HOST));
        hosts.insert(host.to_owned(), Arc::downgrade(&turns));
        turns
    }
}
