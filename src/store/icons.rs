use roarfeed_worker::icon::Icon;
use rusqlite::{Connection, Result};

use super::sql::Sql;
use crate::{ids::FeedId, time::Timestamp};

pub struct Stored {
    /// `None`: the site has none.
    pub icon: Option<Icon>,
    pub expires: Timestamp,
}

/// Where to look for a feed's icon.
pub struct Sources {
    pub feed_url: String,
    pub site_url: Option<String>,
    pub icon_url: Option<String>,
}

pub fn get(conn: &Connection, feed: FeedId) -> Result<Option<Stored>> {
    let sql = "SELECT media_type, bytes, expires FROM icons WHERE feed_id = ?1";
    conn.first(sql, [feed], |row| {
        let (media_type, bytes, expires): (Option<_>, Option<_>, _) = row.try_into()?;
        let icon = media_type.zip(bytes);
        let icon = icon.map(|(media_type, bytes)| Icon { media_type, bytes });
        Ok(Stored { icon, expires })
    })
}

/// Finding none keeps the one that is there: the site may only be down.
pub fn put(conn: &Connection, feed: FeedId, icon: Option<&Icon>, expires: Timestamp) -> Result<()> {
    let sql = "INSERT INTO icons (feed_id, expires, media_type, bytes) VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT DO UPDATE SET expires = ?2, media_type = coalesce(?3, media_type),
                   bytes = coalesce(?4, bytes)";
    let (media_type, bytes) = icon.map(|icon| (&icon.media_type, &icon.bytes)).unzip();
    conn.run(sql, (feed, expires, media_type, bytes)).map(drop)
}

/// `None` until a poll has succeeded.
pub fn sources(conn: &Connection, feed: FeedId) -> Result<Option<Sources>> {
    let sql = "SELECT coalesce(moved_to, url), site_url, icon_url FROM feeds
               WHERE id = ?1 AND last_success IS NOT NULL";
    conn.first(sql, [feed], |row| {
        let (feed_url, site_url, icon_url) = row.try_into()?;
        Ok(Sources {
            feed_url,
            site_url,
            icon_url,
        })
    })
}
