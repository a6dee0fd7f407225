//! Blocks of post ids.

use std::cmp::Reverse;

use roaring::RoaringBitmap;
use rusqlite::{Connection, Result, Row};

use super::sql::{Sql, bitmap, blob};
use crate::{
    ids::{FeedId, PostId, SubscriptionId, UserId},
    time::Timestamp,
};

/// Posts that arrived together. The nth of `seqs` has the id `first_id + n`.
#[derive(Clone, Debug)]
pub struct Arrival {
    pub first_id: PostId,
    pub feed: FeedId,
    /// Set for a backlog, whose ids are that subscription's alone.
    pub subscription: Option<SubscriptionId>,
    pub seqs: RoaringBitmap,
}

impl Arrival {
    pub fn id_of(&self, seq: u32) -> Option<PostId> {
        let id = || PostId(self.first_id.0 + self.seqs.rank(seq) as i64 - 1);
        self.seqs.contains(seq).then(id)
    }

    pub fn seq_of(&self, id: PostId) -> Option<u32> {
        let offset = id.0.checked_sub(self.first_id.0)?;
        self.seqs.select(offset.try_into().ok()?)
    }

    /// Those of its posts whose ids are above `id`.
    pub fn after(&self, id: PostId) -> RoaringBitmap {
        if id < self.first_id {
            return self.seqs.clone();
        }
        let later = |seq: u32| self.seqs.range(seq..).skip(1).collect();
        self.seq_of(id).map(later).unwrap_or_default()
    }
}

/// Gives `seqs`, which must not be empty, the next ids. Returns the first.
pub fn reserve(
    conn: &Connection,
    feed: FeedId,
    subscription: Option<SubscriptionId>,
    seqs: &RoaringBitmap,
    now: Timestamp,
) -> Result<PostId> {
    let count = "UPDATE counters SET last_id = last_id + ?1, last_arrived = max(last_arrived, ?2)
                 RETURNING last_id - ?1 + 1";
    let first_id = conn.value(count, (seqs.len() as i64, now))?;
    let insert = "INSERT INTO arrivals (first_id, feed_id, subscription_id, arrived, seqs)
                  SELECT ?1, ?2, ?3, last_arrived, ?4 FROM counters";
    conn.run(insert, (first_id, feed, subscription, blob(seqs)))?;
    Ok(first_id)
}

pub fn last_id(conn: &Connection) -> Result<PostId> {
    conn.value("SELECT last_id FROM counters", ())
}

/// The only arrival that can hold `id`.
pub fn at(conn: &Connection, id: PostId) -> Result<Option<Arrival>> {
    let sql = "SELECT first_id, feed_id, subscription_id, seqs FROM arrivals
               WHERE first_id <= ?1 ORDER BY first_id DESC LIMIT 1";
    conn.first(sql, [id], arrival)
}

/// When `id` was given out. `None` if no id that low was.
pub fn time_of(conn: &Connection, id: PostId) -> Result<Option<Timestamp>> {
    let sql = "SELECT arrived FROM arrivals WHERE first_id <= ?1 ORDER BY first_id DESC LIMIT 1";
    conn.first(sql, [id], |row| row.get(0))
}

/// [`time_of`] for each of `ids`, in their order.
pub fn times_of(conn: &Connection, ids: &[PostId]) -> Result<Vec<Option<Timestamp>>> {
    let sql = "SELECT (SELECT arrived FROM arrivals WHERE first_id <= value
                       ORDER BY first_id DESC LIMIT 1)
               FROM json_each(?1)";
    conn.all(sql, [serde_json::json!(ids)], |row| row.get(0))
}

/// The highest id that was given out by `time`. Bisects, which spares polls an index.
pub fn last_id_by(conn: &Connection, time: Timestamp) -> Result<PostId> {
    let (mut low, mut high) = (0, last_id(conn)?.0);
    while low < high {
        let middle = high - (high - low) / 2;
        if time_of(conn, PostId(middle))? <= Some(time) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    Ok(PostId(low))
}

/// Visits in order the polls of a feed whose ids are above `after`.
pub fn visit_polls(
    conn: &Connection,
    feed: FeedId,
    after: PostId,
    mut visit: impl FnMut(Arrival),
) -> Result<()> {
    let sql = "SELECT first_id, feed_id, subscription_id, seqs FROM arrivals
               WHERE feed_id = ?1 AND subscription_id IS NULL AND first_id > ?2 ORDER BY first_id";
    conn.prepare_cached(sql)?
        .query_map((feed, after), arrival)?
        .try_for_each(|poll| poll.map(&mut visit))
}

pub fn backlogs(conn: &Connection, subscription: SubscriptionId) -> Result<Vec<Arrival>> {
    let sql = "SELECT first_id, feed_id, subscription_id, seqs FROM arrivals
               WHERE subscription_id = ?1";
    conn.all(sql, [subscription], arrival)
}

/// In order of subscription, and each one's latest first.
pub fn backlogs_of_user(conn: &Connection, user: UserId) -> Result<Vec<Arrival>> {
    let sql = "SELECT first_id, a.feed_id, subscription_id, seqs
               FROM subscriptions s CROSS JOIN arrivals a ON subscription_id = s.id
               WHERE user_id = ?1";
    let mut backlogs = conn.all(sql, [user], arrival)?;
    backlogs.sort_unstable_by_key(|it| (it.subscription, Reverse(it.first_id)));
    Ok(backlogs)
}

/// The posts that polls of a feed brought after the id `up_to` was given out.
pub fn polled_after(conn: &Connection, feed: FeedId, up_to: PostId) -> Result<RoaringBitmap> {
    let sql = "SELECT first_id, feed_id, subscription_id, seqs FROM arrivals
               WHERE feed_id = ?1 AND subscription_id IS NULL ORDER BY first_id DESC";
    let mut seqs = RoaringBitmap::new();
    for poll in conn.prepare_cached(sql)?.query_map([feed], arrival)? {
        let poll = poll?;
        seqs |= poll.after(up_to);
        if poll.first_id <= up_to {
            break;
        }
    }
    Ok(seqs)
}

fn arrival(row: &Row) -> Result<Arrival> {
    let (first_id, feed, subscription) = row.try_into()?;
    Ok(Arrival {
        first_id,
        feed,
        subscription,
        seqs: bitmap(row, 3)?,
    })
}
