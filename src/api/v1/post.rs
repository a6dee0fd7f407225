//! One post, with the feed's text or its page's.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::timeout;
use utoipa::IntoParams;

use super::{
    State,
    posts::{Post, SavedText},
};
use crate::{
    api::{
        auth::Caller,
        extract::{Json, Path, Query},
    },
    app::App,
    error::{Error, Result},
    ids::{FeedId, PostId, UserId},
    polling::Failed,
    reader::{duplicates::Stories, library::Library, posts},
    store::{
        Connection, full_texts,
        texts::{self, Detail},
    },
};

/// How long opening a post waits for its page. The fetch then goes on without it.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Showing {
    /// Overrides the subscription's setting.
    full_text: Option<bool>,
    /// Names its `duplicates`.
    fold: Option<bool>,
}

/// Get a post, with its content
///
/// If its full text is wanted and was never tried, this waits up to 5 seconds for the page.
#[utoipa::path(get, path = "/posts/{id}", params(("id" = PostId, Path), Showing), responses((status = OK, body = Post)))]
pub async fn get_post(
    app: State,
    caller: Caller,
    Path(id): Path<PostId>,
    Query(showing): Query<Showing>,
) -> Result<Json<Post>> {
    let (post, untried) = describe(&app, caller.user.id, id, showing).await?;
    if let Some((feed, seq)) = untried
        && let Ok(fetched) =
            timeout(PATIENCE, app.polling.full_text(feed, seq, Failed::Leave)).await
    {
        fetched?;
        return Ok(Json(describe(&app, caller.user.id, id, showing).await?.0));
    }
    Ok(Json(post))
}

/// Get a post with the text of its own page
///
/// The page is fetched unless its text is held already. The post has `full_text`, or else the
/// feed's text and `full_text_error`; asking again then tries again.
#[utoipa::path(post, path = "/posts/{id}/full-text", params(("id" = PostId, Path)), responses((status = OK, body = Post)))]
pub async fn fetch_full_text(
    app: State,
    caller: Caller,
    Path(id): Path<PostId>,
) -> Result<Json<Post>> {
    let locate = app.reader.view(caller.user.id, |conn, library| {
        find(conn, library, id).map(|post| (post.subscription.feed.id, post.row.seq))
    });
    let (feed, seq) = locate.await?;
    app.polling.full_text(feed, seq, Failed::Retry).await?;
    let showing = Showing {
        full_text: Some(true),
        ..Showing::default()
    };
    Ok(Json(describe(&app, caller.user.id, id, showing).await?.0))
}

/// Also gives the post's feed and seq, if its full text is wanted and was never tried.
async fn describe(
    app: &App,
    user: UserId,
    id: PostId,
    showing: Showing,
) -> Result<(Post, Option<(FeedId, u32)>)> {
    let view = app.reader.view(user, |conn, library| {
        let post = find(conn, library, id)?;
        let (mut text, mut state) = (app.reader.texts.of(conn, &post, Detail::Both)?, None);
        let wanted = showing.full_text.unwrap_or(post.subscription.full_text);
        if wanted {
            posts::use_full_text(conn, &post, &mut text)?;
            state = full_texts::state(conn, post.row.id)?;
        }
        let untried =
            (wanted && state.is_none()).then_some((post.subscription.feed.id, post.row.seq));

        let mut described = Post::new(library, post, text);
        described.tell_of_full_text(state);
        let saved = texts::saved(conn, post.subscription.id, post.row.id)?;
        described.saved = saved.map(|(title, content)| SavedText { title, content });
        if showing.fold == Some(true) {
            described.name_twins(Stories::new(conn, library, &app.reader.stories).twins(&post)?);
        }
        Ok((described, untried))
    });
    view.await
}

fn find<'a>(conn: &Connection, library: &'a Library, id: PostId) -> Result<posts::Post<'a>> {
    posts::with_ids(conn, library, &[id])?
        .pop()
        .ok_or(Error::NotFound("post"))
}
