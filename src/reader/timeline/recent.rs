//! Recently read posts, from the journal. Bulk marks are left out, as they would flood the list.

use std::{collections::HashSet, ops::ControlFlow};

use super::Position;
use crate::{
    error::Result,
    ids::UserId,
    reader::{marks::JOURNAL_SECONDS, posts::Post, selection::Matched},
    store::{Connection, journal},
    time::Timestamp,
};

pub fn posts<'a>(
    conn: &Connection,
    user: UserId,
    matches: &[Matched<'a>],
    after: Option<Position>,
    count: usize,
    now: Timestamp,
) -> Result<Vec<(Position, Post<'a>)>> {
    let mut found = Vec::new();
    // A post that was read twice stands at its last reading only.
    let mut seen = HashSet::new();
    journal::scan_reads(conn, user, now.plus(-JOURNAL_SECONDS), |entry| {
        let Ok(index) = matches.binary_search_by_key(&entry.subscription, |m| m.subscription.id)
        else {
            return ControlFlow::Continue(());
        };
        let Matched { subscription, seqs } = &matches[index];
        for seq in ((entry.seqs & &**seqs) - &subscription.unread).iter().rev() {
            let position = [entry.version, subscription.id.0, seq.into()];
            if seen.insert((subscription.id, seq)) && after.is_none_or(|after| position < after) {
                found.push((position, *subscription, seq));
                if found.len() == count {
                    return ControlFlow::Break(());
                }
            }
        }
        ControlFlow::Continue(())
    })?;
    let post = |(position, subscription, seq)| Ok((position, Post::at(conn, subscription, seq)?));
    found.into_iter().map(post).collect()
}
