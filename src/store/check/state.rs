//! The users' bitmaps.

use rusqlite::{Connection, Result};

use super::{Faults, Remedy};
use crate::{
    ids::{SubscriptionId, UserId},
    store::{
        arrivals,
        sql::{Sql, bitmap},
        subscriptions,
    },
};

pub(super) fn check(conn: &Connection, faults: &mut Faults) -> Result<()> {
    let sql = "SELECT s.id, next_seq, read FROM subscriptions s JOIN feeds f ON f.id = feed_id";
    conn.all(sql, (), |row| {
        let (id, next_seq): (SubscriptionId, u32) = row.try_into()?;
        let fault = match bitmap(row, 2) {
            Err(_) => Some("cannot be read, so mending marks its posts unread"),
            Ok(read) => (read.max() >= Some(next_seq)).then_some("holds posts that never arrived"),
        };
        if let Some(fault) = fault {
            let what = format!("Subscription {id}: its read state {fault}");
            faults.add(what, Remedy::TrimRead(id));
        }
        faults.look(&format!("Subscription {id}: its ids"), |_| {
            arrivals::backlogs(conn, id).map(drop)
        });
        Ok(())
    })?;
    let sql = "SELECT user_id, version, subscription_id, seqs FROM journal";
    conn.all(sql, (), |row| {
        let (user, version, subscription) = row.try_into()?;
        if bitmap(row, 3).is_err() {
            let what = format!("User {user}: change {version} in the journal cannot be read");
            faults.add(what, Remedy::DropEntry(user, version, subscription));
        }
        Ok(())
    })
    .map(drop)
}

/// Keeps as much of a subscription's read state as makes sense.
pub fn trim_read(conn: &Connection, id: SubscriptionId) -> Result<()> {
    let sql = "SELECT next_seq, read FROM subscriptions s JOIN feeds f ON f.id = feed_id
               WHERE s.id = ?1";
    let read = conn.first(sql, [id], |row| {
        let mut read = bitmap(row, 1).unwrap_or_default();
        read.remove_range(row.get::<_, u32>(0)?..);
        Ok(read)
    })?;
    subscriptions::set_read(conn, id, &read.unwrap_or_default())
}

pub fn drop_entry(
    conn: &Connection,
    user: UserId,
    version: i64,
    subscription: SubscriptionId,
) -> Result<()> {
    let sql = "DELETE FROM journal WHERE (user_id, version, subscription_id) = (?1, ?2, ?3)";
    conn.run(sql, (user, version, subscription)).map(drop)
}
