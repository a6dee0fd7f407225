//! Which of a user's posts tell the same story. That depends on neither the view nor what is read.

mod known;
mod likeness;

use std::collections::{BTreeMap, HashMap, btree_map::Entry};

pub use self::known::Known;
use self::{known::Stamp, likeness::Likeness};
use super::{
    library::Library,
    posts::{self, Post},
};
use crate::{error::Result, ids::PostId, store::Connection};

/// When more posts than this are linked to each other, none of them is folded.
const MOST_LINKED: usize = 200;

/// A story as another of the user's feeds has it.
#[derive(Clone)]
pub struct Twin<'a> {
    pub post: Post<'a>,
    pub url: Option<String>,
}

pub struct Stories<'c, 'a> {
    conn: &'c Connection,
    library: &'a Library,
    known: &'c Known,
    stamp: Stamp,
    /// Made when a post is not known.
    likeness: Option<Likeness<'c, 'a>>,
    /// By the id of each post's text.
    twins: HashMap<PostId, Vec<Twin<'a>>>,
}

impl<'c, 'a> Stories<'c, 'a> {
    /// Only for reading transactions, as it adds to `known`.
    pub fn new(conn: &'c Connection, library: &'a Library, known: &'c Known) -> Self {
        Self {
            conn,
            library,
            known,
            stamp: Stamp::of(library),
            likeness: None,
            twins: HashMap::new(),
        }
    }

    /// The other posts of its story, in order of id.
    pub fn twins(&mut self, post: &Post<'a>) -> Result<&[Twin<'a>]> {
        let id = post.row.id;
        if !self.twins.contains_key(&id) {
            if let Some(twins) = self.known.get(self.library, (self.stamp, id)) {
                self.twins.insert(id, twins?);
            } else {
                self.divide_all_linked_to(post)?;
                self.known.insert((self.stamp, id), &self.twins[&id]);
            }
        }
        Ok(&self.twins[&id])
    }

    /// Whether a twin that came earlier stands for it. A read post never stands for an unread one.
    pub fn is_folded(
        &mut self,
        post: &Post<'a>,
        in_view: impl Fn(&Post) -> Result<bool>,
    ) -> Result<bool> {
        for Twin { post: twin, .. } in self.twins(post)? {
            if twin.id < post.id && (post.is_read() || !twin.is_read()) && in_view(twin)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Likeness is not transitive, so the posts that it links are divided into stories. In order of
    /// arrival, each joins the first story whose first post it is like and that lacks its feed.
    fn divide_all_linked_to(&mut self, post: &Post<'a>) -> Result<()> {
        let likeness = match &mut self.likeness {
            Some(likeness) => likeness,
            none => none.insert(Likeness::new(self.conn, self.library)?),
        };
        let mut linked = BTreeMap::new();
        let mut unvisited =
            vec![likeness.telling(post.subscription, post.row.seq, Some(post.row))?];
        while linked.len() <= MOST_LINKED
            && let Some(telling) = unvisited.pop()
        {
            if let Entry::Vacant(unseen) = linked.entry(telling.post.id) {
                let alike = likeness.alike(&telling)?;
                let ids = Vec::from_iter(alike.iter().map(|it| it.post.id));
                unseen.insert((telling, ids));
                unvisited.extend(alike);
            }
        }

        let may_fold = linked.len() <= MOST_LINKED;
        let mut stories: Vec<Vec<Twin>> = Vec::new();
        for (telling, alike) in linked.into_values() {
            let (post, url) = (telling.post, telling.url.clone());
            let fits = |story: &&mut Vec<Twin>| {
                let mut sources = story.iter().map(|it| it.post.subscription.id);
                may_fold
                    && alike.contains(&story[0].post.id)
                    && sources.all(|id| id != post.subscription.id)
            };
            match stories.iter_mut().find(fits) {
                Some(story) => story.push(Twin { post, url }),
                None => stories.push(vec![Twin { post, url }]),
            }
        }
        for story in &stories {
            for Twin { post, .. } in story {
                let others = story.iter().filter(|it| it.post.id != post.id);
                self.twins.insert(post.row.id, others.cloned().collect());
            }
        }
        Ok(())
    }
}

/// The ids of the twins of these posts.
pub fn of(
    conn: &Connection,
    library: &Library,
    known: &Known,
    ids: &[PostId],
) -> Result<Vec<PostId>> {
    let (mut stories, mut twins) = (Stories::new(conn, library, known), Vec::new());
    for post in posts::with_ids(conn, library, ids)? {
        twins.extend(stories.twins(&post)?.iter().map(|twin| twin.post.id));
    }
    twins.sort_unstable();
    twins.dedup();
    Ok(twins)
}
