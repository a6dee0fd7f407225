//! Managing accounts, for admins.

use axum::{http::StatusCode, response::NoContent};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::State;
use crate::{
    api::{
        auth::{Admin, Caller},
        extract::{Json, Path},
    },
    error::{Error, Result},
    ids::UserId,
    store::users::User,
};

#[derive(Serialize, ToSchema)]
pub struct Users {
    users: Vec<User>,
}

/// List users
#[utoipa::path(get, path = "/users", responses((status = OK, body = Users)))]
pub async fn list_users(app: State, _: Admin) -> Result<Json<Users>> {
    Ok(Json(Users {
        users: app.accounts.list().await?,
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    name: String,
    password: String,
    admin: Option<bool>,
}

/// Add a user
#[utoipa::path(post, path = "/users", request_body = NewUser, responses((status = CREATED, body = User)))]
pub async fn add_user(
    app: State,
    _: Admin,
    Json(new): Json<NewUser>,
) -> Result<(StatusCode, Json<User>)> {
    let user = app
        .accounts
        .add(
            &new.name,
            Some(&new.password),
            new.admin.unwrap_or_default(),
        )
        .await?;
    Ok((StatusCode::CREATED, Json(user)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UserEdit {
    password: Option<String>,
    admin: Option<bool>,
}

/// Set another user's password or role
#[utoipa::path(patch, path = "/users/{id}", params(("id" = UserId, Path)), request_body = UserEdit, responses((status = OK, body = User)))]
pub async fn edit_user(
    app: State,
    Admin(caller): Admin,
    Path(id): Path<UserId>,
    Json(edit): Json<UserEdit>,
) -> Result<Json<User>> {
    check_other(&caller, id)?;
    if let Some(password) = &edit.password {
        app.accounts.set_password(id, password, None).await?;
    }
    if let Some(admin) = edit.admin {
        app.accounts.set_admin(id, admin).await?;
    }
    app.accounts.get(id).await.map(Json)
}

/// Remove another user, with their folders, subscriptions and read state
#[utoipa::path(delete, path = "/users/{id}", params(("id" = UserId, Path)), responses((status = NO_CONTENT)))]
pub async fn remove_user(
    app: State,
    Admin(caller): Admin,
    Path(id): Path<UserId>,
) -> Result<NoContent> {
    check_other(&caller, id)?;
    app.accounts.remove(id).await.map(|()| NoContent)
}

/// This keeps one admin on the server, and a stolen login from replacing its own password.
fn check_other(caller: &Caller, id: UserId) -> Result<()> {
    if caller.user.id == id {
        return Err(Error::Conflict(
            "An admin cannot change or remove their own account here.".into(),
        ));
    }
    Ok(())
}
