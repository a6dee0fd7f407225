//! Finding posts by id, which is where "may this user see it?" is answered.

use std::collections::{HashMap, hash_map};

use roarfeed_worker::document::excerpt;
use roaring::{MultiOps, RoaringBitmap};

use super::{
    library::{Library, Subscription},
    texts::Texts,
};
use crate::{
    error::Result,
    ids::{FeedId, PostId, SubscriptionId, UserId},
    store::{
        Connection,
        arrivals::{self, Arrival},
        feeds, full_texts,
        posts::{self, PostRow},
        saves, subscriptions,
        texts::{self, Detail, Text},
    },
};

/// Proof that a user may see a post.
#[derive(Clone, Copy)]
pub struct Located {
    /// The id that was asked for.
    pub id: PostId,
    pub subscription: SubscriptionId,
    pub seq: u32,
}

/// A post as one user sees it, without its text.
#[derive(Clone, Copy)]
pub struct Post<'a> {
    pub id: PostId,
    pub subscription: &'a Subscription,
    pub row: PostRow,
}

impl<'a> Post<'a> {
    pub fn new(subscription: &'a Subscription, row: PostRow) -> Self {
        Self {
            id: subscription.id_of(&row),
            subscription,
            row,
        }
    }

    pub fn at(conn: &Connection, subscription: &'a Subscription, seq: u32) -> Result<Self> {
        Ok(Self::new(
            subscription,
            posts::get(conn, subscription.feed.id, seq)?,
        ))
    }

    pub fn is_read(&self) -> bool {
        !self.subscription.unread.contains(self.row.seq)
    }

    pub fn is_starred(&self) -> bool {
        self.subscription.starred().contains(self.row.seq)
    }

    /// The names of its labels.
    pub fn labels(&self, library: &Library) -> Vec<String> {
        let labelled = self.subscription.labelled();
        let has = |id| {
            labelled
                .get(id)
                .is_some_and(|seqs| seqs.contains(self.row.seq))
        };
        let labels = library.labels.iter().filter(|label| has(&label.id));
        labels.map(|label| label.name.clone()).collect()
    }
}

/// Those of `ids` that the user may see, in the same order.
pub fn locate(conn: &Connection, user: UserId, ids: &[PostId]) -> Result<Vec<Located>> {
    let mut located = Vec::with_capacity(ids.len());
    let mut visible = HashMap::new();
    // Neighbouring ids mostly share an arrival.
    let mut last: Option<Arrival> = None;
    for &id in ids {
        if last
            .as_ref()
            .is_none_or(|arrival| arrival.seq_of(id).is_none())
        {
            last = arrivals::at(conn, id)?;
        }
        let Some(arrival) = &last else { continue };
        let known = match visible.entry(arrival.feed) {
            hash_map::Entry::Occupied(known) => known.into_mut(),
            hash_map::Entry::Vacant(unknown) => {
                unknown.insert(visible_in(conn, user, arrival.feed)?)
            }
        };
        if let Some((subscription, seqs)) = known
            && arrival
                .subscription
                .is_none_or(|owner| owner == *subscription)
            && let Some(seq) = arrival.seq_of(id).filter(|&seq| seqs.contains(seq))
        {
            located.push(Located {
                id,
                subscription: *subscription,
                seq,
            });
        }
    }
    Ok(located)
}

/// Those of `ids` that the user may see, in the same order, each under the id that was asked for.
pub fn with_ids<'a>(
    conn: &Connection,
    library: &'a Library,
    ids: &[PostId],
) -> Result<Vec<Post<'a>>> {
    let post = |located: Located| {
        let post = Post::at(
            conn,
            library.subscription(located.subscription)?,
            located.seq,
        )?;
        Ok(Post {
            id: located.id,
            ..post
        })
    };
    locate(conn, library.user, ids)?
        .into_iter()
        .map(post)
        .collect()
}

/// Pairs each post with its text: its page's, if it has that and its subscription asks for it.
pub fn with_texts<'a>(
    conn: &Connection,
    texts: &Texts,
    posts: Vec<Post<'a>>,
    detail: Detail,
) -> Result<impl Iterator<Item = (Post<'a>, Text)> + use<'a>> {
    let mut texts: Vec<_> = posts
        .iter()
        .map(|post| texts.of(conn, post, detail))
        .collect::<Result<_>>()?;
    for (post, text) in posts.iter().zip(&mut texts) {
        if !post.subscription.active {
            use_saved_text(conn, post, text)?;
        } else if post.subscription.full_text && detail != Detail::Excerpt {
            use_full_text(conn, post, text)?;
        }
    }
    Ok(posts.into_iter().zip(texts))
}

/// Swaps the feed's content for the page's, if the post has that.
pub fn use_full_text(conn: &Connection, post: &Post, text: &mut Text) -> Result<()> {
    if let Some(content) = full_texts::content(conn, post.row.id)? {
        text.content = Some(content.into());
    }
    Ok(())
}

/// Access to the feed has ended, so the publisher's later edits are not the user's to see.
fn use_saved_text(conn: &Connection, post: &Post, text: &mut Text) -> Result<()> {
    if let Some((title, content)) = texts::saved(conn, post.subscription.id, post.row.id)? {
        text.title = title;
        text.excerpt = Some(excerpt(&content));
        text.content = text.content.as_ref().map(|_| content.into());
    }
    Ok(())
}

fn visible_in(
    conn: &Connection,
    user: UserId,
    feed: FeedId,
) -> Result<Option<(SubscriptionId, RoaringBitmap)>> {
    Ok(match subscriptions::to_feed(conn, user, feed)? {
        Some(row) if row.active => Some((row.id, feeds::live_and_listed(conn, feed)?.0)),
        Some(retired) => Some((
            retired.id,
            saves::by_label(conn, retired.id)?.into_values().union(),
        )),
        None => None,
    })
}
