//! Clearing away what deleted posts leave behind, in short steps, and giving the space back.

use rusqlite::{Connection, Result};

use super::sql::Sql;
use crate::time::Timestamp;

const KEYS_PER_STEP: i64 = 4_000;
const INDEX_PAGES_PER_STEP: i64 = 128;
const FREE_PAGES_PER_STEP: i64 = 256;
/// A rewrite holds up all writes, and takes this much memory.
const MOST_BYTES_REWRITTEN: i64 = 64 << 20;

/// Which parts of the index to write anew. Until then, a deleted post's words stay in it, unused.
#[derive(Clone, Copy)]
pub enum Merge {
    WhereWorthwhile,
    Everything,
}

/// Deletes the rows that no foreign key takes along.
pub fn sweep_leftovers(conn: &Connection, now: Timestamp) -> Result<()> {
    let unsaved = "DELETE FROM saved_texts AS it WHERE NOT EXISTS
                   (SELECT 1 FROM saves WHERE text_id = it.text_id AND revision = it.revision)";
    conn.run(unsaved, ())?;
    conn.run("DELETE FROM paused_hosts WHERE until <= ?1", [now])?;
    conn.run("DELETE FROM page_leases WHERE until <= ?1", [now])
        .map(drop)
}

/// Deletes some story keys of posts that are gone, above `after`. Returns where to go on.
pub fn sweep_story_keys(conn: &Connection, after: i64) -> Result<Option<i64>> {
    let end = "SELECT key FROM story_keys WHERE key > ?1 ORDER BY key LIMIT 1 OFFSET ?2";
    let end = conn.first(end, (after, KEYS_PER_STEP), |row| row.get(0))?;
    let sweep = "DELETE FROM story_keys AS it WHERE key > ?1 AND key <= ?2
                 AND NOT EXISTS (SELECT 1 FROM posts WHERE feed_id = it.feed_id AND seq = it.seq)";
    conn.run(sweep, (after, end.unwrap_or(i64::MAX)))?;
    Ok(end)
}

/// Starts a merge or goes on with one. False once there was nothing to do.
pub fn merge_index(conn: &Connection, merge: Merge) -> Result<bool> {
    let pages = match merge {
        Merge::WhereWorthwhile => INDEX_PAGES_PER_STEP,
        Merge::Everything => -INDEX_PAGES_PER_STEP,
    };
    let before = conn.total_changes();
    let sql = "INSERT INTO search_index (search_index, rank) VALUES ('merge', ?1)";
    conn.run(sql, [pages])?;
    // The command itself counts as one change.
    Ok(conn.total_changes() - before > 1)
}

/// Cuts some free pages off the file. False once there were none.
pub fn shrink(conn: &Connection) -> Result<bool> {
    let sql = format!("PRAGMA incremental_vacuum({FREE_PAGES_PER_STEP})");
    // It gives a row for each page, and stops if it is not stepped to the end.
    let mut statement = conn.prepare(&sql)?;
    let pages = statement.query_map((), |_| Ok(()))?;
    Ok(!pages.collect::<Result<Vec<()>>>()?.is_empty())
}

/// When SQLite moves a row it may leave a copy in a page's unused part, which deleting misses.
/// Only writing the whole file anew clears those. This cannot run in a transaction.
pub(super) fn rewrite_if_small(conn: &mut Connection) -> Result<()> {
    let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    if conn.value::<i64>(sql, ())? <= MOST_BYTES_REWRITTEN {
        conn.execute_batch("VACUUM")?;
    }
    Ok(())
}
