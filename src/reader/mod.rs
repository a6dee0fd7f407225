//! Every rule about reading, marking and arranging, once, for all the protocols above it.

mod access;
pub mod changes;
pub mod counts;
pub mod duplicates;
pub mod folders;
mod grants;
pub mod groups;
pub mod labels;
pub mod library;
pub mod marks;
pub mod numbering;
pub mod opml;
pub mod posts;
pub mod query;
pub mod rules;
pub mod search;
pub mod selection;
pub mod siblings;
pub mod streams;
pub mod subscriptions;
pub mod texts;
pub mod timeline;
pub mod tree;
pub mod undo;

use std::sync::Arc;

use self::{
    library::{Catalog, Library, Sight},
    search::tallies::Tallies,
    texts::Texts,
    timeline::dates::Dates,
};
use crate::{
    cache::{self, Cache, Weight},
    error::{Error, Result},
    ids::UserId,
    store::{Connection, Store, arrivals, users},
};

/// Enough for about 5,000 people of 200 feeds each. Only those who are reading take any.
const CACHED_BYTES: u64 = 280 << 20;
/// What a subscription or a folder takes, roughly.
const LIBRARY_ITEM_BYTES: usize = 275;

/// Runs the reader's rules in transactions, and owns their caches.
pub struct Reader {
    store: Arc<Store>,
    libraries: Cache<UserId, Arc<Library>>,
    catalog: Catalog,
    /// For use within [`Self::view`] only.
    pub texts: Texts,
    pub numberings: numbering::Numberings,
    pub tallies: Tallies,
    pub dates: Dates,
    pub stories: duplicates::Known,
}

impl Reader {
    pub fn new(store: Arc<Store>) -> Self {
        Self {
            store,
            texts: Texts::default(),
            libraries: cache::of_bytes(CACHED_BYTES),
            catalog: Catalog::default(),
            numberings: Default::default(),
            tallies: Tallies::default(),
            dates: Dates::default(),
            stories: duplicates::Known::default(),
        }
    }

    /// Runs `work` on a snapshot of the database and the user's library as of that snapshot.
    pub async fn view<T>(
        &self,
        user: UserId,
        work: impl FnOnce(&Connection, &Arc<Library>) -> Result<T>,
    ) -> Result<T> {
        let read = |conn: &Connection| {
            let cached = self.libraries.get(&user);
            let library =
                Library::current(conn, user, cached.as_ref(), &self.catalog, Sight::Committed)?;
            if !cached.is_some_and(|cached| Arc::ptr_eq(&cached, &library)) {
                self.libraries.insert(user, library.clone());
            }
            work(conn, &library)
        };
        self.store.read(read).await
    }

    /// Makes a change that needs the library, such as marking a selection.
    pub async fn mark<T>(
        &self,
        user: UserId,
        work: impl FnOnce(&Connection, &Library) -> Result<T>,
    ) -> Result<T> {
        // Most of the catching up is done before the write lock is taken.
        self.view(user, |_, _| Ok(())).await?;
        let write = |conn: &Connection| {
            // Not cached afterwards: it may hold writes that are never committed.
            let cached = self.libraries.get(&user);
            let library = Library::current(
                conn,
                user,
                cached.as_ref(),
                &self.catalog,
                Sight::Uncommitted,
            )?;
            work(conn, &library)
        };
        self.store.write(write).await
    }

    /// Changes a user's folders or subscriptions.
    pub async fn arrange<T>(
        &self,
        user: UserId,
        work: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        self.store.write(|conn| arranging(conn, user, work)).await
    }
}

/// Runs a change to folders or subscriptions so that caches and event streams notice it.
pub fn arranging<T>(
    conn: &Connection,
    user: UserId,
    work: impl FnOnce(&Connection) -> Result<T>,
) -> Result<T> {
    users::get(conn, user)?.ok_or(Error::NotFound("user"))?;
    let before = conn.total_changes();
    let last_id = arrivals::last_id(conn)?;
    let result = work(conn)?;
    if conn.total_changes() != before {
        groups::follow_edits(conn)?;
        users::touch_tree(conn, user)?;
        rules::run_on_backlogs(conn, last_id)?;
    }
    Ok(result)
}

impl Weight for Library {
    fn bytes(&self) -> usize {
        LIBRARY_ITEM_BYTES * (self.subscriptions.len() + self.tree.folders.len())
    }
}
