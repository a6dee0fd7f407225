//! Totals for monitoring. None reads a post.

use rusqlite::{Connection, Result};

use super::sql::{Sql, bitmap};
use crate::time::Timestamp;

pub struct Census {
    pub users: i64,
    pub posts: i64,
    pub bytes: i64,
    /// Those that somebody follows, as for the fields below.
    pub feeds: i64,
    pub failing_feeds: i64,
    /// How long the feed that is most overdue has waited, in seconds.
    pub poll_delay: i64,
}

pub fn take(conn: &Connection, now: Timestamp) -> Result<Census> {
    let sizes = conn.all(
        "SELECT live FROM feeds",
        (),
        |row| Ok(bitmap(row, 0)?.len()),
    )?;
    let sql = "SELECT (SELECT count(*) FROM users),
                      (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size),
                      count(*),
                      count(error),
                      -- A feed that was never polled, or was hurried, has no time to count from.
                      coalesce(max(?1 - next_poll) FILTER
                          (WHERE NOT gone AND next_poll BETWEEN last_poll AND ?1), 0)
               FROM feeds
               WHERE url IS NOT NULL
                 AND EXISTS (SELECT 1 FROM subscriptions WHERE feed_id = feeds.id AND active = 1)";
    conn.query_one(sql, [now], |row| {
        Ok(Census {
            users: row.get(0)?,
            posts: sizes.iter().sum::<u64>() as i64,
            bytes: row.get(1)?,
            feeds: row.get(2)?,
            failing_feeds: row.get(3)?,
            poll_delay: row.get(4)?,
        })
    })
}
