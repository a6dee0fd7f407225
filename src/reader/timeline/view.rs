//! The posts that a timeline is made of.

use crate::{
    error::Result,
    ids::SubscriptionId,
    reader::{
        library::Library,
        posts::Post,
        query::Query,
        search,
        selection::{Matched, Selection, Status},
    },
    store::Connection,
};

pub struct View<'a> {
    pub library: &'a Library,
    pub query: Option<Query>,
    /// The posts that meet all conditions but the query, in order of subscription id.
    pub scope: Vec<Matched<'a>>,
}

impl<'a> View<'a> {
    pub fn new(library: &'a Library, selection: &Selection, status: Status) -> Result<Self> {
        let query = selection.query(library)?;
        let scope = selection.scope(library, status, query.as_ref())?;
        Ok(Self {
            library,
            query,
            scope,
        })
    }

    pub fn part(&self, id: SubscriptionId) -> Option<&Matched<'a>> {
        let index = self
            .scope
            .binary_search_by_key(&id, |it| it.subscription.id);
        Some(&self.scope[index.ok()?])
    }

    pub fn has(&self, conn: &Connection, post: &Post) -> Result<bool> {
        let part = self.part(post.subscription.id);
        match (
            part.filter(|it| it.seqs.contains(post.row.seq)),
            &self.query,
        ) {
            (None, _) => Ok(false),
            (Some(_), None) => Ok(true),
            (Some(part), Some(query)) => {
                search::read_and_match(conn, query, part.subscription, &post.row)
            }
        }
    }
}
