//! Ends a poll: records how it went, sets the next, and gives up the lease.

use roarfeed_worker::{
    fetch::Fault,
    intervals::{Intervals, host_pause},
    poll::Success,
    scheduler::Due,
};
use rusqlite::Result;

use crate::{
    ids::FeedId,
    store::{Connection, leases, polls},
    time::Timestamp,
};

pub fn success(
    conn: &Connection,
    feed: FeedId,
    success: &Success,
    intervals: Intervals,
    now: Timestamp,
) -> Result<()> {
    let ages = polls::ages_of_recent_posts(conn, feed, now)?;
    let asked = success.max_age.max(polls::ttl(conn, feed)?);
    let wait = fastrand::i64(intervals.after_success(&ages, asked));
    polls::succeeded(conn, feed, success, now, now.plus(wait))?;
    leases::end(conn, feed)
}

pub fn failure(
    conn: &Connection,
    Due { id, host }: &Due,
    fault: &Fault,
    intervals: Intervals,
    now: Timestamp,
) -> Result<()> {
    let feed = FeedId(*id);
    if fault.slows_host() {
        leases::pause_host(conn, host, host_pause(fault.retry_after()), now)?;
    }
    let failures = polls::failures(conn, feed)? + 1;
    let wait = fastrand::i64(intervals.after_failure(failures, fault.retry_after()));
    polls::failed(conn, feed, fault, now, now.plus(wait))?;
    leases::end(conn, feed)
}
