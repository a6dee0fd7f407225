//! Which of the user's subscriptions an imported post belongs to.

use std::{collections::HashMap, sync::Arc};

use roarfeed_worker::opml::MAX_FEEDS;
use url::Url;

use super::parts::{Incoming, Origin};
use crate::{
    error::{Error, Result},
    ids::UserId,
    reader::arranging,
    store::{
        Connection, feeds,
        imports::{self, Shelf},
        subscriptions,
    },
};

/// Those that are followed, and as many that were left.
const MAX_ORIGINS: usize = 2 * MAX_FEEDS;

pub struct Homes {
    user: UserId,
    /// `None` where the user has no subscription to the feed.
    homes: HashMap<Arc<Origin>, Option<Shelf>>,
}

impl Homes {
    pub fn new(user: UserId) -> Self {
        let homes = HashMap::new();
        Self { user, homes }
    }

    /// What [`Self::settle`] last gave.
    pub fn get(&self, origin: &Origin) -> Option<Shelf> {
        self.homes.get(origin).copied().flatten()
    }

    pub fn settle(&mut self, conn: &Connection, post: &Incoming) -> Result<Option<Shelf>> {
        let origin = &post.origin;
        let known = self.homes.get(origin).copied();
        let mut home = known.map_or_else(|| self.find(conn, origin), Ok)?;
        if let (None, Some(url), true) = (home, &origin.url, post.state.is_saved()) {
            // As if the user had left the feed, so that following it brings these posts along.
            home = Some(arranging(conn, self.user, |conn| {
                let feed = feeds::find_or_insert(conn, url.as_str())?;
                let (live, listed) = feeds::live_and_listed(conn, feed)?;
                let subscription = subscriptions::insert(conn, self.user, feed, &(live - listed))?;
                subscriptions::set_title(conn, subscription, origin.title.as_deref())?;
                imports::note_address_given(conn, subscription)?;
                Ok(Shelf { subscription, feed })
            })?);
        }
        self.homes.insert(origin.clone(), home);
        if self.homes.len() > MAX_ORIGINS {
            return Err(Error::Invalid(format!(
                "An import can hold the posts of at most {MAX_ORIGINS} feeds."
            )));
        }
        Ok(home)
    }

    /// By address; with none, by title, unless the sites differ.
    fn find(&self, conn: &Connection, origin: &Origin) -> Result<Option<Shelf>> {
        if let Some(url) = &origin.url {
            let Some(row) = subscriptions::at_address(conn, self.user, url.as_str())? else {
                return Ok(None);
            };
            imports::note_address_given(conn, row.id)?;
            return Ok(Some(Shelf {
                subscription: row.id,
                feed: row.feed,
            }));
        }
        let Some(title) = &origin.title else {
            return Ok(None);
        };
        let mut titled = imports::titled(conn, self.user, title)?.into_iter();
        let found = titled.find(|(_, site)| {
            let site = site.as_ref().and_then(|site| Url::parse(site).ok());
            let sites = site.zip(origin.site_url.as_ref());
            sites.is_none_or(|(ours, theirs)| ours.host() == theirs.host())
        });
        Ok(found.map(|(shelf, _)| shelf))
    }
}
