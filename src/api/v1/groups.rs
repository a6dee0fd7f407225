use axum::{
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, NoContent},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{State, if_match::expected_version};
use crate::{
    api::{
        auth::Caller,
        extract::{Json, Path},
    },
    app::App,
    error::Result,
    ids::{FolderId, GroupId, UserId},
    reader::groups::{self, Request},
    store::{
        self, Connection, folders,
        groups::{GroupRow, Visibility},
        members::{self, MemberRow, MemberStatus, Role},
        recommendations,
    },
};

#[derive(Serialize, ToSchema)]
pub struct Group {
    id: GroupId,
    name: String,
    visibility: Visibility,
    /// Rises with every change to the group, its members or its folder. Also its `ETag`.
    version: i64,
    owner: String,
    /// The caller's. Null for a listed group that they are not in.
    #[schema(required)]
    role: Option<Role>,
    #[schema(required)]
    status: Option<MemberStatus>,
    /// Null until the caller has joined.
    #[schema(required)]
    folder_id: Option<FolderId>,
    unread_recommendations: u32,
    /// On a single group that the caller has joined.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    members: Option<Vec<Member>>,
}

#[derive(Serialize, ToSchema)]
pub struct Member {
    name: String,
    role: Role,
    status: MemberStatus,
}

#[derive(Serialize, ToSchema)]
pub struct Groups {
    groups: Vec<Group>,
}

/// List the caller's groups and invitations, and the listed groups
#[utoipa::path(get, path = "/groups", responses((status = OK, body = Groups)))]
pub async fn list_groups(app: State, caller: Caller) -> Result<Json<Groups>> {
    let user = caller.user.id;
    let list = |conn: &Connection| {
        store::groups::list(conn, user)?
            .into_iter()
            .map(|row| Group::new(conn, user, row))
            .collect()
    };
    Ok(Json(Groups {
        groups: app.store.read(list).await?,
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewGroup {
    name: String,
    folder_id: FolderId,
    /// `private` unless given.
    visibility: Option<Visibility>,
}

/// Share a folder with a new group
#[utoipa::path(post, path = "/groups", request_body = NewGroup, responses((status = CREATED, body = Group)))]
pub async fn create_group(
    app: State,
    caller: Caller,
    Json(new): Json<NewGroup>,
) -> Result<impl IntoResponse> {
    let (user, visibility) = (
        caller.user.id,
        new.visibility.unwrap_or(Visibility::Private),
    );
    let id = app
        .reader
        .arrange(user, |conn| {
            groups::create(conn, user, &new.name, new.folder_id, visibility)
        })
        .await?;
    Ok((StatusCode::CREATED, describe(&app, user, id).await?))
}

/// Get a group, with its members
#[utoipa::path(get, path = "/groups/{id}", params(("id" = GroupId, Path)), responses((status = OK, body = Group)))]
pub async fn get_group(
    app: State,
    caller: Caller,
    Path(id): Path<GroupId>,
) -> Result<impl IntoResponse> {
    describe(&app, caller.user.id, id).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GroupEdit {
    name: Option<String>,
    visibility: Option<Visibility>,
}

/// Rename a group or change who may join
///
/// Like every change to a group, this takes `If-Match` and answers 412 if the version is stale.
#[utoipa::path(patch, path = "/groups/{id}", params(("id" = GroupId, Path)), request_body = GroupEdit, responses((status = OK, body = Group)))]
pub async fn edit_group(
    app: State,
    caller: Caller,
    Path(id): Path<GroupId>,
    headers: HeaderMap,
    Json(edit): Json<GroupEdit>,
) -> Result<impl IntoResponse> {
    let request = request(&caller, id, &headers)?;
    let edit =
        |conn: &Connection| groups::edit(conn, request, edit.name.as_deref(), edit.visibility);
    app.reader.arrange(request.user, edit).await?;
    describe(&app, request.user, id).await
}

/// Delete a group. Its owner keeps the folder
#[utoipa::path(delete, path = "/groups/{id}", params(("id" = GroupId, Path)), responses((status = NO_CONTENT)))]
pub async fn delete_group(
    app: State,
    caller: Caller,
    Path(id): Path<GroupId>,
    headers: HeaderMap,
) -> Result<NoContent> {
    let request = request(&caller, id, &headers)?;
    app.reader
        .arrange(request.user, |conn| groups::delete(conn, request))
        .await
        .map(|()| NoContent)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Membership {
    /// `owner` hands the group over.
    role: Role,
}

/// Invite a user, or change a member's role
#[utoipa::path(put, path = "/groups/{id}/members/{name}", params(("id" = GroupId, Path), ("name" = String, Path)), request_body = Membership, responses((status = OK, body = Group)))]
pub async fn put_member(
    app: State,
    caller: Caller,
    Path((id, name)): Path<(GroupId, String)>,
    headers: HeaderMap,
    Json(membership): Json<Membership>,
) -> Result<impl IntoResponse> {
    let request = request(&caller, id, &headers)?;
    app.reader
        .arrange(request.user, |conn| {
            groups::put_member(conn, request, &name, membership.role)
        })
        .await?;
    describe(&app, request.user, id).await
}

/// Remove a member, leave, or decline an invitation
#[utoipa::path(delete, path = "/groups/{id}/members/{name}", params(("id" = GroupId, Path), ("name" = String, Path)), responses((status = NO_CONTENT)))]
pub async fn remove_member(
    app: State,
    caller: Caller,
    Path((id, name)): Path<(GroupId, String)>,
    headers: HeaderMap,
) -> Result<NoContent> {
    let request = request(&caller, id, &headers)?;
    app.reader
        .arrange(request.user, |conn| {
            groups::remove_member(conn, request, &name)
        })
        .await
        .map(|()| NoContent)
}

/// Accept an invitation, or join a listed group
#[utoipa::path(post, path = "/groups/{id}/join", params(("id" = GroupId, Path)), responses((status = OK, body = Group)))]
pub async fn join_group(
    app: State,
    caller: Caller,
    Path(id): Path<GroupId>,
    headers: HeaderMap,
) -> Result<impl IntoResponse> {
    let request = request(&caller, id, &headers)?;
    app.reader
        .arrange(request.user, |conn| groups::join(conn, request))
        .await?;
    describe(&app, request.user, id).await
}

fn request(caller: &Caller, group: GroupId, headers: &HeaderMap) -> Result<Request> {
    Ok(Request {
        user: caller.user.id,
        group,
        version: expected_version(headers)?,
    })
}

async fn describe(app: &App, user: UserId, id: GroupId) -> Result<impl IntoResponse + use<>> {
    let read = app.store.read(|conn| {
        let mut group = Group::new(conn, user, groups::get(conn, user, id)?)?;
        if group.status == Some(MemberStatus::Active) {
            let member = |MemberRow {
                              name, role, status, ..
                          }| Member { name, role, status };
            group.members = Some(members::list(conn, id)?.into_iter().map(member).collect());
        }
        Ok(group)
    });
    let group = read.await?;
    Ok((
        [(header::ETAG, format!("\"{}\"", group.version))],
        Json(group),
    ))
}

impl Group {
    fn new(conn: &Connection, user: UserId, row: GroupRow) -> Result<Self> {
        let member = members::get(conn, row.id, user)?;
        let mut group = Self {
            id: row.id,
            name: row.name,
            visibility: row.visibility,
            version: row.version,
            owner: members::owner(conn, row.id)?.name,
            role: member.as_ref().map(|member| member.role),
            status: member.as_ref().map(|member| member.status),
            folder_id: None,
            unread_recommendations: 0,
            members: None,
        };
        if let Some(member) = member.filter(MemberRow::is_active) {
            group.folder_id = Some(folders::of_group(conn, row.id)?.id);
            group.unread_recommendations = recommendations::count_unread(conn, &member)?;
        }
        Ok(group)
    }
}
