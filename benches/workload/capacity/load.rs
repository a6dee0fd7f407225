//! Sends mixed requests over many connections, a thread each.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;

use super::visitor::{Kind, Visitor};
use crate::client::Client;

const VISITS_AT_ONCE: usize = 500;
/// One reply in so many is parsed and checked.
const CHECK_EVERY: usize = 50;

pub struct Load<'a> {
    pub address: SocketAddr,
    pub connections: usize,
    pub visitors: &'a [Visitor],
    /// How many requests a user makes before another takes their place.
    pub visit_length: usize,
    pub seed: u64,
    /// How many requests were started. A request's number decides its user and its kind.
    pub sent: AtomicUsize,
}

/// A request's kind and time, or its failure.
pub type Outcome = Result<(Kind, Duration)>;

impl Load<'_> {
    /// With no `rate`, each connection asks again as soon as it has its answer. With one, requests
    /// fall due evenly, and a time runs from then.
    pub fn run(&self, length: Duration, rate: Option<usize>) -> Result<Vec<Outcome>> {
        let (start, first) = (Instant::now(), self.sent.load(Relaxed));
        on_connections(self.address, self.connections, |client, _| {
            let mut outcomes = Vec::new();
            while start.elapsed() < length {
                let number = self.sent.fetch_add(1, Relaxed);
                let due = rate.map_or_else(Instant::now, |rate| {
                    start + Duration::from_secs((number - first) as u64) / rate as u32
                });
                if due - start >= length {
                    break;
                }
                sleep(due.saturating_duration_since(Instant::now()));
                outcomes.push(self.ask(client, number).map(|kind| (kind, due.elapsed())));
            }
            Ok(outcomes)
        })
    }

    fn ask(&self, client: &mut Client, number: usize) -> Result<Kind> {
        let random = |key: usize| Rng::with_seed(self.seed.rotate_left(40) ^ key as u64).fork();
        // Visits take turns, and end at different times.
        let (turn, place) = (number / VISITS_AT_ONCE, number % VISITS_AT_ONCE);
        let visit = (turn + place) / self.visit_length * VISITS_AT_ONCE + place;
        let visitor = &self.visitors[random(!visit).usize(..self.visitors.len())];

        let rng = &mut random(number);
        let mut kinds = Kind::MIX
            .iter()
            .flat_map(|&(kind, _, share)| std::iter::repeat_n(kind, share));
        let kind = kinds.nth(rng.usize(..100)).expect("the shares make 100");
        visitor.ask(client, kind, number.is_multiple_of(CHECK_EVERY), rng)
    }
}

/// Runs `work` with each connection and its number, all at once, and joins what they give.
pub fn on_connections<T: Send>(
    address: SocketAddr,
    connections: usize,
    work: impl Fn(&mut Client, usize) -> Result<Vec<T>> + Sync,
) -> Result<Vec<T>> {
    let work = &work;
    scope(|threads| {
        let start =
            |nth| threads.spawn(move || work(&mut Client::connect(address, String::new())?, nth));
        let mut all = Vec::new();
        for thread in Vec::from_iter((0..connections).map(start)) {
            all.extend(thread.join().expect("requests do not panic")?);
        }
        Ok(all)
    })
}
