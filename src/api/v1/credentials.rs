//! A user's own tokens and sessions.

use axum::{http::StatusCode, response::NoContent};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::State;
use crate::{
    api::{
        auth::Caller,
        extract::{Json, Path},
    },
    app::App,
    error::Result,
    ids::CredentialId,
    store::credentials::Kind,
    time::Timestamp,
};

#[derive(Serialize, ToSchema)]
pub struct Credential {
    id: CredentialId,
    /// A token's name, or a session's User-Agent.
    name: String,
    created: Timestamp,
    /// To the hour.
    #[schema(required)]
    last_used: Option<Timestamp>,
    /// This request came with it.
    current: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Sessions {
    sessions: Vec<Credential>,
}

/// List the browsers that are logged in
#[utoipa::path(get, path = "/sessions", responses((status = OK, body = Sessions)))]
pub async fn list_sessions(app: State, caller: Caller) -> Result<Json<Sessions>> {
    Ok(Json(Sessions {
        sessions: list(&app, &caller, Kind::Session).await?,
    }))
}

/// Log a browser out
#[utoipa::path(delete, path = "/sessions/{id}", params(("id" = CredentialId, Path)), responses((status = NO_CONTENT)))]
pub async fn end_session(
    app: State,
    caller: Caller,
    Path(id): Path<CredentialId>,
) -> Result<NoContent> {
    app.accounts
        .revoke(caller.user.id, Kind::Session, id)
        .await
        .map(|()| NoContent)
}

#[derive(Serialize, ToSchema)]
pub struct Tokens {
    tokens: Vec<Credential>,
}

/// List tokens
#[utoipa::path(get, path = "/tokens", responses((status = OK, body = Tokens)))]
pub async fn list_tokens(app: State, caller: Caller) -> Result<Json<Tokens>> {
    Ok(Json(Tokens {
        tokens: list(&app, &caller, Kind::Token).await?,
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    name: String,
}

#[derive(Serialize, ToSchema)]
pub struct IssuedToken {
    id: CredentialId,
    name: String,
    /// Shown only this once.
    token: String,
}

/// Make a token
#[utoipa::path(post, path = "/tokens", request_body = NewToken, responses((status = CREATED, body = IssuedToken)))]
pub async fn create_token(
    app: State,
    caller: Caller,
    Json(new): Json<NewToken>,
) -> Result<(StatusCode, Json<IssuedToken>)> {
    let issued = app.accounts.issue_token(&caller.user, &new.name).await?;
    let token = IssuedToken {
        id: issued.id,
        name: new.name.trim().to_owned(),
        token: issued.secret,
    };
    Ok((StatusCode::CREATED, Json(token)))
}

/// Revoke a token
#[utoipa::path(delete, path = "/tokens/{id}", params(("id" = CredentialId, Path)), responses((status = NO_CONTENT)))]
pub async fn revoke_token(
    app: State,
    caller: Caller,
    Path(id): Path<CredentialId>,
) -> Result<NoContent> {
    app.accounts
        .revoke(caller.user.id, Kind::Token, id)
        .await
        .map(|()| NoContent)
}

async fn list(app: &App, caller: &Caller, kind: Kind) -> Result<Vec<Credential>> {
    let credentials = app
        .accounts
        .credentials(caller.user.id, kind)
        .await?
        .into_iter();
    let credentials = credentials.map(|credential| Credential {
        id: credential.id,
        name: credential.name,
        created: credential.created,
        last_used: credential.last_used,
        current: credential.id == caller.credential,
    });
    Ok(credentials.collect())
}
