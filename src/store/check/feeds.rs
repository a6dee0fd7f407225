//! Each feed's bitmaps, texts, ids and part of the search index, against its posts.

use std::collections::HashMap;

use roaring::RoaringBitmap;
use rusqlite::{Connection, Result};

use super::{Faults, Remedy};
use crate::{
    ids::{FeedId, PostId},
    store::{
        arrivals, feeds, index,
        posts::PostRow,
        sql::{Sql, bitmap, blob},
        texts,
    },
};

pub(super) fn check(conn: &Connection, faults: &mut Faults) -> Result<()> {
    let mut search = index::posts(conn)
        .and_then(|indexed| Ok((indexed, index::queue(conn)?)))
        .map_err(|error| {
            let what = format!("The search index cannot be read: {error}");
            faults.add(what, Remedy::RebuildSearch);
        });
    for feed in feeds::all(conn)? {
        let rows = rows(conn, feed)?;
        let seqs = RoaringBitmap::from_iter(rows.iter().map(|row| row.seq));
        if !is_summarised(conn, feed, &rows, &seqs).unwrap_or(false) {
            let what = format!("Feed {feed}: its bitmaps or bounds do not match its posts");
            faults.add(what, Remedy::SummariseFeed(feed));
        }
        faults.look(&format!("Feed {feed}: its posts"), |faults| {
            check_posts(conn, feed, &rows, faults)
        });
        if let Ok((indexed, queue)) = &mut search {
            let indexed = indexed.remove(&feed).unwrap_or_default();
            let missing = &seqs - &indexed - queue.remove(&feed).unwrap_or_default();
            let (missing, stray) = (missing.len(), indexed.difference_len(&seqs));
            if missing + stray > 0 {
                let what = format!(
                    "Feed {feed}: posts in the search index: {missing} missing, {stray} stray"
                );
                faults.add(what, Remedy::RebuildSearch);
            }
        }
    }
    if search.is_ok_and(|(indexed, _)| !indexed.is_empty()) {
        let what = "The search index holds posts of feeds that do not exist";
        faults.add(what.into(), Remedy::RebuildSearch);
    }
    Ok(())
}

/// Derives anew what a feed's row says of its posts. Its next poll reads the whole document.
pub fn summarise_feed(conn: &Connection, feed: FeedId) -> Result<()> {
    let live = RoaringBitmap::from_iter(rows(conn, feed)?.iter().map(|row| row.seq));
    let listed = "SELECT listed FROM feeds WHERE id = ?1";
    let listed = conn.first(listed, [feed], |row| Ok(bitmap(row, 0).unwrap_or_default()))?;
    let sql = "UPDATE feeds SET live = ?2, listed = ?3, revision = revision + 1,
                   next_seq = (SELECT max(next_seq, coalesce(max(seq) + 1, 0)) FROM post_identities
                               WHERE feed_id = ?1),
                   etag = NULL, last_modified = NULL, body_hash = NULL,
                   (oldest, newest, last_id) = (
                       SELECT min(published), max(published), max(last_id, coalesce(max(id), 0))
                       FROM posts WHERE feed_id = ?1)
               WHERE id = ?1";
    let listed = listed.unwrap_or_default() & &live;
    conn.run(sql, (feed, blob(&live), blob(&listed))).map(drop)
}

fn rows(conn: &Connection, feed: FeedId) -> Result<Vec<PostRow>> {
    let sql = "SELECT seq, id, published FROM posts WHERE feed_id = ?1";
    conn.all(sql, [feed], |row| {
        let (seq, id, published) = row.try_into()?;
        Ok(PostRow { seq, id, published })
    })
}

fn is_summarised(
    conn: &Connection,
    feed: FeedId,
    rows: &[PostRow],
    seqs: &RoaringBitmap,
) -> Result<bool> {
    let (live, listed) = feeds::live_and_listed(conn, feed)?;
    let feed = feeds::get(conn, feed)?;
    let is_within = |row: &PostRow| {
        let times = feed.oldest.zip(feed.newest);
        times.is_some_and(|(oldest, newest)| (oldest..=newest).contains(&row.published))
            && row.seq < feed.next_seq
            && row.id <= feed.last_id
    };
    Ok(live == *seqs && listed.is_subset(seqs) && rows.iter().all(is_within))
}

fn check_posts(
    conn: &Connection,
    feed: FeedId,
    rows: &[PostRow],
    faults: &mut Faults,
) -> Result<()> {
    let mut ids = HashMap::new();
    arrivals::visit_polls(conn, feed, PostId(0), |poll| {
        ids.extend(poll.seqs.iter().zip((poll.first_id.0..).map(PostId)));
    })?;
    let identified: RoaringBitmap = conn
        .prepare_cached("SELECT seq FROM post_identities WHERE feed_id = ?1")?
        .query_map([feed], |row| row.get::<_, u32>(0))?
        .collect::<Result<_>>()?;
    let last_id = arrivals::last_id(conn)?;
    for &PostRow { seq, id, .. } in rows {
        let mut fault = |what: &str| faults.add(format!("Post {id} of feed {feed}: {what}"), None);
        if ids.get(&seq) != Some(&id) || id > last_id {
            fault("its id was never given out");
        }
        if !identified.contains(seq) {
            fault("polls cannot recognise it");
        }
        if let Err(error) = texts::whole(conn, id) {
            fault(&format!("its text cannot be read: {error}"));
        }
    }
    Ok(())
}
