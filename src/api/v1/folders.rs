use axum::http::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{State, if_match, marks::Undoable};
use crate::{
    api::{
        auth::Caller,
        extract::{Json, Path, Query, present},
    },
    app::App,
    error::Result,
    ids::{FolderId, GroupId, SubscriptionId, UserId},
    reader::{
        folders::{self, Contents, Edit},
        tree, undo,
    },
    time::Timestamp,
};

#[derive(Serialize, ToSchema)]
pub struct Folder {
    id: FolderId,
    #[schema(required)]
    parent_id: Option<FolderId>,
    name: String,
    /// Set on a group's folder and all below it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    group_id: Option<GroupId>,
    /// The subscriptions that sit directly in it, in their manual order.
    subscription_ids: Vec<SubscriptionId>,
}

#[derive(Serialize, ToSchema)]
pub struct Folders {
    folders: Vec<Folder>,
    /// The subscriptions that are in no folder, in their manual order.
    subscription_ids: Vec<SubscriptionId>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Listing {
    /// Lists only this folder and its subtree.
    root: Option<FolderId>,
    order: Option<FolderOrder>,
}

/// Parents come first either way.
#[derive(Deserialize, PartialEq, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum FolderOrder {
    Forward,
    Reverse,
}

/// List folders in display order
#[utoipa::path(get, path = "/folders", params(Listing), responses((status = OK, body = Folders)))]
pub async fn list_folders(
    app: State,
    caller: Caller,
    Query(listing): Query<Listing>,
) -> Result<Json<Folders>> {
    let view = app.reader.view(caller.user.id, |_, library| {
        let tree = &library.tree;
        let mut pending = listing
            .root
            .map_or_else(|| tree.root().subfolders().collect(), |root| vec![root]);
        // The last of `pending` is listed next.
        let turn = |siblings: &mut [FolderId]| {
            if listing.order != Some(FolderOrder::Reverse) {
                siblings.reverse();
            }
        };
        turn(&mut pending);
        let mut folders = Vec::new();
        while let Some(id) = pending.pop() {
            let (folder, start) = (tree.folder(id)?, pending.len());
            pending.extend(folder.subfolders());
            turn(&mut pending[start..]);
            folders.push(folder.into());
        }
        Ok(Json(Folders {
            folders,
            subscription_ids: tree.root().subscriptions().collect(),
        }))
    });
    view.await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewFolder {
    name: String,
    parent_id: Option<FolderId>,
}

/// Make a folder, placed last
#[utoipa::path(post, path = "/folders", request_body = NewFolder, responses((status = CREATED, body = Folder)))]
pub async fn create_folder(
    app: State,
    caller: Caller,
    headers: HeaderMap,
    Json(new): Json<NewFolder>,
) -> Result<(StatusCode, Json<Folder>)> {
    let user = caller.user.id;
    let id = if_match::arrange(&app, user, &headers, |conn| {
        folders::create(conn, user, new.parent_id, &new.name)
    })
    .await?;
    Ok((StatusCode::CREATED, Json(describe(&app, user, id).await?)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FolderEdit {
    name: Option<String>,
    /// Null is the top level.
    #[serde(default, deserialize_with = "present")]
    parent_id: Option<Option<FolderId>>,
    /// The sibling to go ahead of. Null is last.
    #[serde(default, deserialize_with = "present")]
    before_id: Option<Option<FolderId>>,
}

/// Rename, reorder or move a folder with its subtree
#[utoipa::path(patch, path = "/folders/{id}", params(("id" = FolderId, Path)), request_body = FolderEdit, responses((status = OK, body = Folder)))]
pub async fn edit_folder(
    app: State,
    caller: Caller,
    Path(id): Path<FolderId>,
    headers: HeaderMap,
    Json(edit): Json<FolderEdit>,
) -> Result<Json<Folder>> {
    let user = caller.user.id;
    let edit = Edit {
        name: edit.name.as_deref(),
        parent: edit.parent_id,
        before: edit.before_id,
    };
    if_match::arrange(&app, user, &headers, |conn| {
        folders::edit(conn, user, id, &edit)
    })
    .await?;
    describe(&app, user, id).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Deletion {
    /// Deletes the subtree and unsubscribes from the feeds that are in no other folder.
    unsubscribe: Option<bool>,
}

/// Delete a folder, handing its contents to its parent
#[utoipa::path(delete, path = "/folders/{id}", params(("id" = FolderId, Path), Deletion), responses((status = OK, body = Undoable)))]
pub async fn delete_folder(
    app: State,
    caller: Caller,
    Path(id): Path<FolderId>,
    Query(deletion): Query<Deletion>,
    headers: HeaderMap,
) -> Result<Json<Undoable>> {
    let user = caller.user.id;
    let contents = match deletion.unsubscribe {
        Some(true) => Contents::Unsubscribe,
        _ => Contents::HandToParent,
    };
    let undo = if_match::arrange(&app, user, &headers, |conn| {
        let action = folders::delete(conn, user, id, contents, Timestamp::now())?;
        undo::credit(conn, action, caller.credential)
    })
    .await?;
    Ok(Json(Undoable { undo }))
}

async fn describe(app: &App, user: UserId, id: FolderId) -> Result<Folder> {
    let folder = app
        .store
        .read(|conn| folders::describe(conn, user, id))
        .await?;
    Ok(Folder {
        id,
        parent_id: folder.parent,
        name: folder.name,
        group_id: folder.group,
        subscription_ids: folder.subscriptions,
    })
}

impl From<&tree::Folder> for Folder {
    fn from(folder: &tree::Folder) -> Self {
        Self {
            id: folder.id,
            parent_id: folder.parent_id,
            name: folder.name.clone(),
            group_id: folder.group,
            subscription_ids: folder.subscriptions().collect(),
        }
    }
}
