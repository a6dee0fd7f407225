//! Posts from a group's folder that members point out to the others.

use super::active_member;
use crate::{
    error::{Error, Result},
    ids::{GroupId, PostId, RecommendationId, UserId},
    reader::{
        library::Library,
        posts::{self, Post},
        subscriptions,
    },
    store::{
        self, Connection, groups,
        members::{self, Role},
        recommendations::{self, RecommendationRow},
    },
    time::Timestamp,
};

const MAX_NOTE_CHARS: usize = 500;

pub struct Recommendation<'a> {
    pub row: RecommendationRow,
    pub post: Post<'a>,
    /// Apart from the post's own state, so that an old or read post can be news too.
    pub unread: bool,
}

pub fn add(
    conn: &Connection,
    user: UserId,
    group: GroupId,
    post: PostId,
    note: &str,
    now: Timestamp,
) -> Result<RecommendationId> {
    let member = active_member(conn, user, group)?;
    let post = posts::locate(conn, user, &[post])?
        .pop()
        .ok_or(Error::NotFound("post"))?;
    if store::subscriptions::get(conn, user, post.subscription)?
        .is_some_and(|row| row.part_of.is_some())
    {
        return Err(Error::Invalid(
            "An imported post is yours alone, so it cannot be recommended.".into(),
        ));
    }
    let feed = subscriptions::get(conn, user, post.subscription)?.feed;
    if !groups::grants(conn, group, feed)? {
        return Err(Error::Invalid(
            "Only a post from the group's folder can be recommended.".into(),
        ));
    }
    if note.chars().count() > MAX_NOTE_CHARS {
        return Err(Error::Invalid(format!(
            "A note can have at most {MAX_NOTE_CHARS} characters."
        )));
    }
    let id = recommendations::insert(conn, &member, feed, post.seq, note.trim(), now)?;
    members::touch_trees(conn, group)?;
    id.ok_or_else(|| Error::Conflict("You have recommended this post already.".into()))
}

/// Latest first.
pub fn list<'a>(
    conn: &Connection,
    library: &'a Library,
    group: GroupId,
    before: Option<RecommendationId>,
    limit: u32,
) -> Result<Vec<Recommendation<'a>>> {
    let member = active_member(conn, library.user, group)?;
    let rows = recommendations::before(
        conn,
        group,
        before.unwrap_or(RecommendationId(i64::MAX)),
        limit,
    )?;
    let recommendation = |row: RecommendationRow| {
        Ok(Recommendation {
            post: Post::at(conn, library.subscription_to(row.feed)?, row.seq)?,
            unread: row.id > member.read_up_to && row.user != member.user,
            row,
        })
    };
    rows.into_iter().map(recommendation).collect()
}

pub fn mark_read(
    conn: &Connection,
    user: UserId,
    group: GroupId,
    up_to: Option<RecommendationId>,
) -> Result<()> {
    active_member(conn, user, group)?;
    Ok(members::read_recommendations(conn, group, user, up_to)?)
}

pub fn withdraw(
    conn: &Connection,
    user: UserId,
    group: GroupId,
    id: RecommendationId,
) -> Result<()> {
    let member = active_member(conn, user, group)?;
    let author =
        recommendations::author(conn, group, id)?.ok_or(Error::NotFound("recommendation"))?;
    if author != user && member.role != Role::Owner {
        return Err(Error::Forbidden(
            "Only its author or the group's owner can withdraw a recommendation.",
        ));
    }
    recommendations::delete(conn, id)?;
    Ok(members::touch_trees(conn, group)?)
}
