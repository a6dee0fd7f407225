use axum::response::NoContent;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{State, marks::Undoable};
use crate::{
    api::{
        auth::Caller,
        extract::{Json, Path},
    },
    error::Result,
    ids::LabelId,
    reader::{labels, library::Library, undo},
    store,
    time::Timestamp,
};

#[derive(Serialize, ToSchema)]
pub struct Label {
    id: LabelId,
    name: String,
    /// How many posts have it.
    posts: u64,
    unread: u64,
}

#[derive(Serialize, ToSchema)]
pub struct Labels {
    labels: Vec<Label>,
}

/// List labels by name
///
/// `POST /posts/state` makes a label when it is first used.
#[utoipa::path(get, path = "/labels", responses((status = OK, body = Labels)))]
pub async fn list_labels(app: State, caller: Caller) -> Result<Json<Labels>> {
    let view = app.reader.view(caller.user.id, |_, library| {
        Ok(library
            .labels
            .iter()
            .map(|label| Label::new(library, label))
            .collect())
    });
    Ok(Json(Labels {
        labels: view.await?,
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LabelEdit {
    name: String,
}

/// Rename a label
#[utoipa::path(patch, path = "/labels/{id}", params(("id" = LabelId, Path)), request_body = LabelEdit, responses((status = NO_CONTENT)))]
pub async fn rename_label(
    app: State,
    caller: Caller,
    Path(id): Path<LabelId>,
    Json(edit): Json<LabelEdit>,
) -> Result<NoContent> {
    let rename = app.reader.mark(caller.user.id, |conn, library| {
        labels::rename(conn, library, id, &edit.name)
    });
    rename.await.map(|()| NoContent)
}

/// Delete a label, taking it off every post
#[utoipa::path(delete, path = "/labels/{id}", params(("id" = LabelId, Path)), responses((status = OK, body = Undoable)))]
pub async fn delete_label(
    app: State,
    caller: Caller,
    Path(id): Path<LabelId>,
) -> Result<Json<Undoable>> {
    let delete = app.reader.mark(caller.user.id, |conn, library| {
        let action = labels::delete(conn, library, id, Timestamp::now())?;
        undo::credit(conn, action, caller.credential)
    });
    Ok(Json(Undoable {
        undo: delete.await?,
    }))
}

impl Label {
    fn new(library: &Library, label: &store::labels::Label) -> Self {
        let mut counted = Self {
            id: label.id,
            name: label.name.clone(),
            posts: 0,
            unread: 0,
        };
        for subscription in library.subscriptions.iter() {
            if let Some(seqs) = subscription.labelled().get(&label.id) {
                counted.posts += seqs.len();
                counted.unread += seqs.intersection_len(&subscription.unread);
            }
        }
        counted
    }
}
