//! Read state: counting it, changing it and taking changes back.

use axum::response::NoContent;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::State;
use crate::{
    api::{
        auth::Caller,
        extract::{Json, Path, Query, at_most},
    },
    error::{Error, Result},
    ids::{PostId, UndoId},
    reader::{
        self,
        counts::{self, AllCounts},
        duplicates, labels,
        marks::{self, Bounds},
        posts,
        selection::{Selection, Status},
    },
    store::{self, journal::Change},
    time::Timestamp,
};

const MAX_IDS: usize = 10_000;
const MAX_LABELS: usize = 100;

/// Count unread posts
#[utoipa::path(get, path = "/counts", responses((status = OK, body = AllCounts)))]
pub async fn counts(app: State, caller: Caller) -> Result<Json<AllCounts>> {
    app.reader
        .view(caller.user.id, |conn, library| {
            counts::with_searches(conn, library, &app.reader.tallies).map(Json)
        })
        .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Ids {
    /// Post ids, separated by commas.
    ids: String,
}

#[derive(Serialize, ToSchema)]
pub struct PostStates {
    posts: Vec<PostState>,
}

#[derive(Serialize, ToSchema)]
pub struct PostState {
    id: PostId,
    read: bool,
    starred: bool,
    labels: Vec<String>,
}

/// Get the state of posts, leaving out unknown ids
#[utoipa::path(get, path = "/posts/state", params(Ids), responses((status = OK, body = PostStates)))]
pub async fn get_states(
    app: State,
    caller: Caller,
    Query(query): Query<Ids>,
) -> Result<Json<PostStates>> {
    let ids: Result<Vec<_>, _> = query
        .ids
        .split_terminator(',')
        .map(|id| id.parse().map(PostId))
        .collect();
    let ids =
        ids.map_err(|_| Error::Invalid("`ids` must be numbers, separated by commas.".into()))?;
    at_most(MAX_IDS, "posts", ids.len())?;
    let view = app.reader.view(caller.user.id, |conn, library| {
        let posts = posts::with_ids(conn, library, &ids)?.into_iter();
        let posts = posts.map(|post| PostState {
            id: post.id,
            read: post.is_read(),
            starred: post.is_starred(),
            labels: post.labels(library),
        });
        Ok(Json(PostStates {
            posts: posts.collect(),
        }))
    });
    view.await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StateChange {
    #[schema(max_items = 10_000)]
    ids: Vec<PostId>,
    read: Option<bool>,
    starred: Option<bool>,
    /// Applies `read` to the posts' `duplicates` too.
    fold: Option<bool>,
    /// Names. A label is made when it is first used.
    #[serde(default)]
    #[schema(max_items = 100)]
    add_labels: Vec<String>,
    #[serde(default)]
    #[schema(max_items = 100)]
    remove_labels: Vec<String>,
}

/// Mark posts read or unread, and change their stars and labels
///
/// If any id is unknown, nothing changes.
#[utoipa::path(post, path = "/posts/state", request_body = StateChange, responses((status = NO_CONTENT)))]
pub async fn set_state(
    app: State,
    caller: Caller,
    Json(body): Json<StateChange>,
) -> Result<NoContent> {
    at_most(MAX_IDS, "posts", body.ids.len())?;
    let labels = body.add_labels.len().max(body.remove_labels.len());
    at_most(MAX_LABELS, "labels", labels)?;
    let read = body
        .read
        .map(|read| if read { Change::Read } else { Change::Unread });
    let starred = body.starred.map(|starred| {
        if starred {
            Change::STAR
        } else {
            Change::UNSTAR
        }
    });
    let twins = match body.fold == Some(true) && read.is_some() {
        true => {
            app.reader
                .view(caller.user.id, |conn, library| {
                    duplicates::of(conn, library, &app.reader.stories, &body.ids)
                })
                .await?
        }
        false => Vec::new(),
    };
    let write = app.store.write(|conn| {
        let posts = posts::locate(conn, caller.user.id, &body.ids)?;
        if posts.len() < body.ids.len() {
            return Err(Error::NotFound("post"));
        }
        let mut changes = Vec::from_iter(read.into_iter().chain(starred));
        for name in &body.remove_labels {
            changes.extend(
                store::labels::find(conn, caller.user.id, name.trim())?.map(Change::Unlabel),
            );
        }
        for name in &body.add_labels {
            changes.push(Change::Label(labels::find_or_create(
                conn,
                caller.user.id,
                name,
            )?));
        }
        for change in changes {
            marks::set(conn, caller.user.id, &posts, change, Timestamp::now())?;
        }
        // As a bulk mark, so that "recently read" lists only the post that was opened.
        let change = if body.read == Some(true) {
            Change::BulkRead
        } else {
            Change::Unread
        };
        let twins = posts::locate(conn, caller.user.id, &twins)?;
        marks::set(conn, caller.user.id, &twins, change, Timestamp::now())?;
        Ok(NoContent)
    });
    write.await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BulkMark {
    #[serde(flatten)]
    selection: Selection,
    /// Marks only posts published before this time.
    older_than: Option<Timestamp>,
    /// From a listing: spares the posts that arrived after it.
    up_to: Option<PostId>,
}

#[derive(Serialize, ToSchema)]
pub struct Marked {
    /// How many posts were unread.
    marked: u64,
    undo: UndoId,
}

/// Mark a selection read
#[utoipa::path(post, path = "/posts/mark-read", request_body = BulkMark, responses((status = OK, body = Marked)))]
pub async fn mark_read(
    app: State,
    caller: Caller,
    Json(body): Json<BulkMark>,
) -> Result<Json<Marked>> {
    let bounds = Bounds {
        older_than: body.older_than,
        up_to: body.up_to,
    };
    // Chosen outside the write lock, as a search may have many texts to read.
    let choose = app.reader.view(caller.user.id, |conn, library| {
        marks::bounded(
            conn,
            body.selection.matches(conn, library, Status::Unread)?,
            bounds,
        )
    });
    let targets = choose.await?;
    let mark = app.store.write(|conn| {
        let marked = marks::mark_read(conn, caller.user.id, targets, Timestamp::now())?;
        reader::undo::credit(conn, marked.undo, caller.credential)?;
        Ok(marked)
    });
    let marked = mark.await?;
    Ok(Json(Marked {
        marked: marked.count,
        undo: marked.undo,
    }))
}

#[derive(Serialize, ToSchema)]
pub struct Undoable {
    pub undo: UndoId,
}

/// Undo one of the last 20 bulk marks, unsubscriptions and folder deletions
#[utoipa::path(post, path = "/undo/{undo}", params(("undo" = UndoId, Path)), responses((status = NO_CONTENT)))]
pub async fn undo(app: State, caller: Caller, Path(id): Path<UndoId>) -> Result<NoContent> {
    app.store
        .write(|conn| reader::undo::undo(conn, caller.user.id, id, Timestamp::now()))
        .await?;
    Ok(NoContent)
}
