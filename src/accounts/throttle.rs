//! Limits failed logins. A rate limiter would count the successful ones too, and apps log in often.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    net::IpAddr,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use crate::error::{Error, Result};

const WINDOW: Duration = Duration::from_secs(5 * 60);
const PER_NAME_AND_ADDRESS: u32 = 10;
const PER_NAME: u32 = 100;
const PER_ADDRESS: u32 = 100;

#[derive(Default)]
pub struct Throttle {
    hasher: RandomState,
    failures: Mutex<HashMap<u64, Failures>>,
}

struct Failures {
    count: u32,
    until: Instant,
}

/// Counts as a failure from the start, so that guesses made in parallel cannot outrun the count.
pub struct Attempt<'a> {
    throttle: &'a Throttle,
    keys: [u64; 3],
}

impl Throttle {
    /// Counts a failure that names nobody, unless the address has had its share.
    pub fn count_failure(&self, from: IpAddr) -> Result<()> {
        self.attempt(from, &network(from).to_string()).map(drop)
    }

    pub fn attempt(&self, from: IpAddr, name: &str) -> Result<Attempt<'_>> {
        let (from, name, now) = (network(from), name.trim().to_lowercase(), Instant::now());
        let limits = [
            (self.hasher.hash_one((from, &name)), PER_NAME_AND_ADDRESS),
            (self.hasher.hash_one(&name), PER_NAME),
            (self.hasher.hash_one(from), PER_ADDRESS),
        ];
        let mut failures = self.failures.lock();
        if failures.len() == failures.capacity() {
            failures.retain(|_, failures| failures.until > now);
        }
        for (key, limit) in limits {
            if let Some(spent) = failures
                .get(&key)
                .filter(|f| f.count >= limit && f.until > now)
            {
                return Err(Error::Throttled {
                    seconds: (spent.until - now).as_secs() + 1,
                });
            }
        }
        for (key, _) in limits {
            let failures = failures.entry(key).or_insert(Failures {
                count: 0,
                until: now,
            });
            if failures.until <= now {
                *failures = Failures {
                    count: 0,
                    until: now + WINDOW,
                };
            }
            failures.count += 1;
        }
        Ok(Attempt {
            throttle: self,
            keys: limits.map(|(key, _)| key),
        })
    }
}

impl Attempt<'_> {
    pub fn succeeded(self) {
        let mut failures = self.throttle.failures.lock();
        for key in self.keys {
            failures
                .entry(key)
                .and_modify(|failures| failures.count = failures.count.saturating_sub(1));
        }
    }
}

/// One IPv6 customer has a whole /64.
fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => IpAddr::V6((address.to_bits() >> 64 << 64).into()),
        address => address,
    }
}
