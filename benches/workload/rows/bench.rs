//! What all rows share: a server with a user, the publishers, and the stopwatch.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::client::{Client, Request};
use crate::corpus::Corpus;
use crate::publishers::Publishers;
use crate::report::{Figure, Row, Target, percentile};
use crate::servers::{Names, Server};

/// A row ends after this many requests, or after this long.
pub const SAMPLES: usize = 500;
pub const BUDGET: Duration = Duration::from_secs(3);

pub struct Bench {
    pub server: Box<dyn Server>,
    /// The first user's.
    pub client: Client,
    pub names: Names,
    pub corpus: Corpus,
    pub publishers: Publishers,
    pub rows: Vec<Row>,
}

impl Bench {
    pub fn new(mut server: Box<dyn Server>, corpus: Corpus) -> Result<Self> {
        let publishers = Publishers::start()?;
        publishers.publish(&corpus);
        Ok(Self {
            client: server.add_user("first")?,
            server,
            names: Names::default(),
            corpus,
            publishers,
            rows: Vec::new(),
        })
    }

    pub fn record(&mut self, work: &str, figure: Figure, target: Target) {
        self.rows.push(Row::new(work, figure, target));
    }

    /// Sends `request(_, 0)`, `request(_, 1)`… back to back until it gives `None` or the row ends,
    /// and records the median. Gives the replies, for the caller to check.
    pub fn time(
        &mut self,
        work: &str,
        target: Target,
        request: impl Fn(&Self, usize) -> Option<Request>,
    ) -> Result<Vec<Vec<u8>>> {
        let requests: Vec<_> = (0..SAMPLES).map_while(|n| request(self, n)).collect();
        let (mut times, mut replies) = (Vec::new(), Vec::new());
        let start = Instant::now();
        for request in requests.iter().take_while(|_| start.elapsed() < BUDGET) {
            let reply = self.client.send(request).context(work.to_owned())?;
            times.push(reply.took);
            replies.push(reply.body);
        }
        self.record_median(work, times, target);
        Ok(replies)
    }

    pub fn record_median(&mut self, work: &str, times: Vec<Duration>, target: Target) {
        if let Some(median) = percentile(times, 50) {
            self.record(work, Figure::Time(median), target);
        }
    }

    pub fn unread(&mut self) -> Result<usize> {
        unread(&*self.server, &mut self.client)
    }

    pub fn expect_unread(&mut self, expected: usize) -> Result<()> {
        let unread = self.unread()?;
        ensure!(unread == expected, "{unread} unread posts, not {expected}");
        Ok(())
    }
}

pub fn unread(server: &dyn Server, client: &mut Client) -> Result<usize> {
    let reply = client.send(&server.counts())?;
    Ok(server.read_counts(&reply.body)?.iter().sum())
}
