//! Which posts have been kept long enough.

use std::collections::HashMap;

use clap::{Args, builder::BoolishValueParser, value_parser};
use roaring::RoaringBitmap;

use super::{first_chunk, step};
use crate::{
    error::Result,
    ids::{FeedId, PostId, SubscriptionId, UserId},
    reader::marks::JOURNAL_SECONDS,
    store::{Connection, Store, arrivals, feeds, pruning, users},
    time::{DAY, Timestamp},
};

#[derive(Args, Clone, Copy)]
pub struct Retention {
    /// Delete read posts this long after they arrived, unless starred or labelled [default: never]
    #[arg(long, env = "ROARFEED_RETENTION_DAYS", global = true)]
    #[arg(value_name = "DAYS", value_parser = value_parser!(u32).range(1..))]
    pub retention_days: Option<u32>,

    /// Delete unread posts of that age too
    #[arg(long, env = "ROARFEED_PRUNE_UNREAD", global = true)]
    #[arg(value_parser = BoolishValueParser::new())]
    prune_unread: bool,
}

/// One round of pruning.
struct Round {
    prune_unread: bool,
    /// Posts up to this id are old enough.
    last_old: PostId,
    /// Marks and unsubscribing since this time spare their posts, so that undo finds them.
    lately: Timestamp,
    last_id_before_lately: PostId,
    marked_lately: HashMap<SubscriptionId, RoaringBitmap>,
    /// How far each user's journal has been read into `marked_lately`.
    versions: HashMap<UserId, i64>,
}

impl Retention {
    pub async fn count_expired(self, store: &Store) -> Result<u64> {
        let count = store.read(|conn| {
            let Some(mut round) = self.round(conn)? else {
                return Ok(0);
            };
            let feeds = feeds::all(conn)?.into_iter();
            feeds.map(|feed| Ok(round.expired(conn, feed)?.len())).sum()
        });
        count.await
    }

    pub(super) async fn delete_expired(self, store: &Store) -> Result<u64> {
        let Some(mut round) = store.read(|conn| self.round(conn)).await? else {
            return Ok(0);
        };
        let mut deleted = 0;
        for feed in store.read(|conn| Ok(feeds::all(conn)?)).await? {
            let mut more = !(store.read(|conn| round.expired(conn, feed)).await?).is_empty();
            while more {
                // Decided anew under the write lock, as somebody may have starred one since.
                let delete = step(store, |conn| {
                    let expired = round.expired(conn, feed)?;
                    let chunk = first_chunk(&expired);
                    pruning::delete_posts(conn, feed, &chunk)?;
                    Ok((chunk.len(), expired.len()))
                });
                let (chunk, expired) = delete.await?;
                deleted += chunk;
                more = chunk < expired;
            }
        }
        Ok(deleted)
    }

    fn round(self, conn: &Connection) -> Result<Option<Round>> {
        let Some(age) = self.retention_days.map(|days| i64::from(days) * DAY) else {
            return Ok(None);
        };
        let now = Timestamp::now();
        let lately = now.plus(-age.min(JOURNAL_SECONDS));
        Ok(Some(Round {
            prune_unread: self.prune_unread,
            last_old: arrivals::last_id_by(conn, now.plus(-age))?,
            lately,
            last_id_before_lately: arrivals::last_id_by(conn, lately)?,
            marked_lately: HashMap::new(),
            versions: HashMap::new(),
        }))
    }
}

impl Round {
    fn expired(&mut self, conn: &Connection, feed: FeedId) -> Result<RoaringBitmap> {
        let mut seqs = feeds::live(conn, feed)?
            - arrivals::polled_after(conn, feed, self.last_old)?
            - pruning::treasured(conn, feed)?;
        for subscriber in pruning::subscribers(conn, feed, self.last_id_before_lately)? {
            if seqs.is_empty() {
                break;
            }
            self.read_journal(conn, subscriber.user)?;
            if let Some(marked) = self.marked_lately.get(&subscriber.subscription) {
                seqs -= marked;
            }
            if !subscriber.follows {
                continue;
            }
            if !self.prune_unread {
                seqs &= subscriber.read;
            }
            // For somebody who joined later, that is when the posts arrived.
            for backlog in arrivals::backlogs(conn, subscriber.subscription)? {
                seqs -= backlog.after(self.last_old);
            }
        }
        Ok(seqs)
    }

    fn read_journal(&mut self, conn: &Connection, user: UserId) -> Result<()> {
        let version = users::versions(conn, user)?.map_or(0, |versions| versions.user);
        let known = self.versions.insert(user, version).unwrap_or(0);
        let note = |id, seqs| *self.marked_lately.entry(id).or_default() |= seqs;
        Ok(pruning::visit_marks(conn, user, known, self.lately, note)?)
    }
}
