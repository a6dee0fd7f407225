//! The order in which due feeds start: as given, except that a busy host holds up only its own.

use std::collections::{HashMap, VecDeque};

use super::Due;
use crate::fetch::CONNECTIONS_PER_HOST;

#[derive(Default)]
pub struct Queue {
    /// Feeds that their hosts have room for.
    ready: VecDeque<Due>,
    hosts: HashMap<String, Host>,
}

#[derive(Default)]
struct Host {
    /// How many of its feeds are ready or running.
    admitted: usize,
    waiting: VecDeque<i64>,
    /// It has asked for fewer requests, and gets one at a time.
    slowed: bool,
}

impl Queue {
    /// Replaces all feeds that have not started.
    pub fn refill(&mut self, due: Vec<Due>) {
        for feed in std::mem::take(&mut self.ready) {
            self.host(&feed.host).admitted -= 1;
        }
        self.hosts.retain(|_, host| {
            host.waiting.clear();
            host.admitted > 0
        });
        for feed in due {
            let host = self.host(&feed.host);
            if host.has_room() {
                host.admitted += 1;
                self.ready.push_back(feed);
            } else {
                host.waiting.push_back(feed.id);
            }
        }
    }

    /// Takes feeds to start. Each must come back through `finish` or `give_up`.
    pub fn take(&mut self, most: usize) -> Vec<Due> {
        self.ready.drain(..most.min(self.ready.len())).collect()
    }

    pub fn finish(&mut self, name: String) {
        let host = self.host(&name);
        host.admitted -= 1;
        if host.has_room()
            && let Some(id) = host.waiting.pop_front()
        {
            host.admitted += 1;
            self.ready.push_back(Due { id, host: name });
        }
    }

    /// Leaves a host, which is paused or in another worker's hands, until the next refill.
    pub fn give_up(&mut self, name: &str) {
        let host = self.host(name);
        host.admitted -= 1;
        host.waiting.clear();
    }

    pub fn slow_down(&mut self, name: &str) {
        self.host(name).slowed = true;
    }

    pub fn is_slowed(&self, name: &str) -> bool {
        self.hosts.get(name).is_some_and(|host| host.slowed)
    }

    pub fn has_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    fn host(&mut self, name: &str) -> &mut Host {
        self.hosts.entry(name.to_owned()).or_default()
    }
}

impl Host {
    fn has_room(&self) -> bool {
        self.admitted < if self.slowed { 1 } else { CONNECTIONS_PER_HOST }
    }
}
