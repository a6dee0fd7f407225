//! Saved searches. A client reads or marks one by sending its `q` as a selection.

use axum::{http::StatusCode, response::NoContent};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::State;
use crate::{
    api::{
        auth::Caller,
        extract::{Json, Path, present},
    },
    error::Result,
    ids::{FolderId, SearchId},
    reader::{
        arranging,
        library::Library,
        query::Query,
        search::saved::{self, Edit},
    },
    store::searches::SearchRow,
};

#[derive(Serialize, ToSchema)]
pub struct Search {
    id: SearchId,
    name: String,
    q: String,
    /// The folder that it is shown in, which does not narrow it. Null at the top level.
    #[schema(required)]
    parent_id: Option<FolderId>,
    /// Why `q` no longer works, as when its folder has been renamed.
    #[schema(required)]
    problem: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Searches {
    searches: Vec<Search>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSearch {
    name: String,
    q: String,
    parent_id: Option<FolderId>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchEdit {
    name: Option<String>,
    q: Option<String>,
    /// Null is the top level.
    #[serde(default, deserialize_with = "present")]
    parent_id: Option<Option<FolderId>>,
    /// Moves it ahead of another saved search. Null is last.
    #[serde(default, deserialize_with = "present")]
    before_id: Option<Option<SearchId>>,
}

/// List saved searches, in display order
#[utoipa::path(get, path = "/searches", responses((status = OK, body = Searches)))]
pub async fn list_searches(app: State, caller: Caller) -> Result<Json<Searches>> {
    let view = app.reader.view(caller.user.id, |conn, library| {
        let rows = saved::list(conn, library)?.into_iter();
        let searches = rows.map(|row| Search::new(library, row)).collect();
        Ok(Json(Searches { searches }))
    });
    view.await
}

/// Save a search, placed last
#[utoipa::path(post, path = "/searches", request_body = NewSearch, responses((status = CREATED, body = Search)))]
pub async fn create_search(
    app: State,
    caller: Caller,
    Json(body): Json<NewSearch>,
) -> Result<(StatusCode, Json<Search>)> {
    let write = app.reader.mark(caller.user.id, |conn, library| {
        let create = |conn: &_| saved::create(conn, library, &body.name, &body.q, body.parent_id);
        Ok(Search::new(library, arranging(conn, library.user, create)?))
    });
    Ok((StatusCode::CREATED, Json(write.await?)))
}

/// Change or move a saved search
#[utoipa::path(patch, path = "/searches/{id}", params(("id" = SearchId, Path)), request_body = SearchEdit, responses((status = OK, body = Search)))]
pub async fn edit_search(
    app: State,
    caller: Caller,
    Path(id): Path<SearchId>,
    Json(body): Json<SearchEdit>,
) -> Result<Json<Search>> {
    let edit = Edit {
        name: body.name.as_deref(),
        query: body.q.as_deref(),
        parent: body.parent_id,
        before: body.before_id,
    };
    let write = app.reader.mark(caller.user.id, |conn, library| {
        let row = arranging(conn, library.user, |conn| {
            saved::edit(conn, library, id, &edit)
        })?;
        Ok(Json(Search::new(library, row)))
    });
    write.await
}

/// Delete a saved search
#[utoipa::path(delete, path = "/searches/{id}", params(("id" = SearchId, Path)), responses((status = NO_CONTENT)))]
pub async fn delete_search(
    app: State,
    caller: Caller,
    Path(id): Path<SearchId>,
) -> Result<NoContent> {
    let user = caller.user.id;
    app.reader
        .arrange(user, |conn| saved::delete(conn, user, id))
        .await?;
    Ok(NoContent)
}

impl Search {
    fn new(library: &Library, row: SearchRow) -> Self {
        Self {
            id: row.id,
            name: row.name,
            parent_id: row.parent,
            problem: Query::problem(&row.query, library),
            q: row.query,
        }
    }
}
