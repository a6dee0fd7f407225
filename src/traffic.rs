//! What this process's HTTP clients hold open, and what they have asked for.

use std::{net::IpAddr, time::Duration};

use prometheus_client::metrics::{counter::Counter, family::Family, histogram::Histogram};

use crate::{ids::UserId, quota::Quota};

const BUCKET_SECONDS: [f64; 9] = [0.0002, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0];

type ByApi = [(&'static str, &'static str); 1];
type ByStatus = [(&'static str, u16); 1];

pub struct Traffic {
    pub connections: Quota<IpAddr>,
    pub large_bodies: Quota<IpAddr>,
    pub event_streams: Quota<UserId>,
    pub replies: Family<(ByApi, ByStatus), Counter>,
    pub durations: Family<ByApi, Histogram>,
}

impl Traffic {
    pub fn record(&self, api: &'static str, status: u16, took: Duration) {
        let (api, status) = ([("api", api)], [("status", status)]);
        self.replies.get_or_create(&(api, status)).inc();
        self.durations
            .get_or_create(&api)
            .observe(took.as_secs_f64());
    }
}

impl Default for Traffic {
    fn default() -> Self {
        Self {
            connections: Quota::default(),
            large_bodies: Quota::default(),
            event_streams: Quota::default(),
            replies: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(BUCKET_SECONDS)),
        }
    }
}
