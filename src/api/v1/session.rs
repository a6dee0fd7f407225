//! Logging in and out in a browser, and the first account.

use axum::{
    Extension,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, NoContent},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::State;
use crate::{
    api::{
        auth::{Caller, session_cookie},
        extract::Json,
        visitor::Visitor,
    },
    app::App,
    error::{Error, Result},
    store::{credentials::Kind, users::User},
};

#[derive(Serialize, ToSchema)]
pub struct SetupStatus {
    /// There is no account yet.
    needed: bool,
}

/// Tell whether the first account is still to be made
#[utoipa::path(get, path = "/setup", security(()), responses((status = OK, body = SetupStatus)))]
pub async fn setup_status(app: State) -> Result<Json<SetupStatus>> {
    Ok(Json(SetupStatus {
        needed: !app.accounts.exist().await?,
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// From the link that the server printed.
    secret: String,
    name: String,
    password: String,
}

/// Make the first account, an admin's, and log in
#[utoipa::path(post, path = "/setup", security(()), request_body = Setup, responses((status = CREATED, body = User)))]
pub async fn set_up(
    app: State,
    visitor: Extension<Visitor>,
    headers: HeaderMap,
    Json(setup): Json<Setup>,
) -> Result<impl IntoResponse> {
    let user = app
        .accounts
        .set_up(&setup.secret, &setup.name, &setup.password)
        .await?;
    Ok((
        StatusCode::CREATED,
        start_session(&app, user, &visitor, &headers).await?,
    ))
}

/// Get the user who is asking
#[utoipa::path(get, path = "/session", responses((status = OK, body = User)))]
pub async fn current_user(caller: Caller) -> Json<User> {
    Json(caller.user)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Login {
    name: String,
    password: String,
}

/// Log in, setting the session cookie
#[utoipa::path(post, path = "/session", security(()), request_body = Login, responses((status = OK, body = User)))]
pub async fn log_in(
    app: State,
    visitor: Extension<Visitor>,
    headers: HeaderMap,
    Json(login): Json<Login>,
) -> Result<impl IntoResponse> {
    let user = app
        .accounts
        .check_password(visitor.address(&headers), &login.name, &login.password)
        .await?;
    start_session(&app, user, &visitor, &headers).await
}

/// Log out
#[utoipa::path(delete, path = "/session", responses((status = NO_CONTENT)))]
pub async fn log_out(
    app: State,
    caller: Caller,
    visitor: Extension<Visitor>,
    headers: HeaderMap,
) -> Result<impl IntoResponse> {
    app.accounts
        .revoke(caller.user.id, Kind::Session, caller.credential)
        .await?;
    Ok((
        [(
            header::SET_COOKIE,
            session_cookie(None, visitor.uses_tls(&headers)),
        )],
        NoContent,
    ))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PasswordChange {
    current: String,
    password: String,
}

/// Change the password, which ends the other sessions
#[utoipa::path(put, path = "/password", request_body = PasswordChange, responses((status = NO_CONTENT)))]
pub async fn change_password(
    app: State,
    caller: Caller,
    visitor: Extension<Visitor>,
    headers: HeaderMap,
    Json(change): Json<PasswordChange>,
) -> Result<NoContent> {
    match app
        .accounts
        .check_password(
            visitor.address(&headers),
            &caller.user.name,
            &change.current,
        )
        .await
    {
        // A 401 would tell the client that its login had ended.
        Err(Error::Unauthorized(_)) => {
            return Err(Error::Forbidden("The current password is wrong."));
        }
        checked => checked?,
    };
    app.accounts
        .set_password(caller.user.id, &change.password, Some(caller.credential))
        .await?;
    Ok(NoContent)
}

async fn start_session(
    app: &App,
    user: User,
    visitor: &Visitor,
    headers: &HeaderMap,
) -> Result<impl IntoResponse + use<>> {
    let user_agent = headers
        .get(header::USER_AGENT)
        .and_then(|value| value.to_str().ok());
    let session = app
        .accounts
        .start_session(user.id, user_agent.unwrap_or_default())
        .await?;
    Ok((
        [(
            header::SET_COOKIE,
            session_cookie(Some(&session.secret), visitor.uses_tls(headers)),
        )],
        Json(user),
    ))
}
