//! The Google Reader API, as its apps speak it. `docs/apps.md` describes it.

mod atom;
mod counts;
mod icons;
mod items;
mod lists;
mod marks;
mod names;
mod subscriptions;
mod tags;

use std::{net::IpAddr, sync::Arc};

use axum::{
    Extension,
    extract::{Request, State},
    http::{HeaderMap, Method, StatusCode, header},
    response::{IntoResponse, Response},
};
use percent_encoding::percent_decode_str;
use serde_json::json;

use super::{apps::Params, extract::Json, problem::Problem, visitor::Visitor};
use crate::{
    accounts::apps::Proof,
    app::App,
    error::{Error, Result},
    store::credentials::Bearer,
};

/// Apps compare it byte for byte.
const OK: &str = "OK";

/// A request from an app that has proved who it is.
struct Call<'a> {
    app: &'a App,
    bearer: Bearer,
    params: Params,
    headers: HeaderMap,
    visitor: Visitor,
}

/// Routes by hand, since apps double slashes and prefixes, and a stream's name may hold anything.
pub async fn serve(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    request: Request,
) -> Result<Response, Response> {
    let from = visitor.address(request.headers());
    let uri = request.uri().clone();
    let mut path = uri.path();
    while let Some(rest) = below(path, "api/greader.php") {
        path = rest;
    }
    if path.trim_matches('/').is_empty() {
        return Ok(OK.into_response());
    }
    if below(path, "accounts/ClientLogin").is_some() {
        let params = Params::read(request).await?;
        return Ok(log_in(&app, from, &params).await.into_response());
    }
    if let Some(address) = below(path, "reader/icon") {
        return Ok(icons::serve(&app, address).await.into_response());
    }

    let bearer = admit(&app, from, request.headers()).await?;
    let is_post = request.method() == Method::POST;
    if is_post && below(path, "reader/api/0/subscription/import").is_some() {
        return subscriptions::import(&app, &bearer, request).await;
    }
    let call = Call {
        app: &app,
        bearer,
        visitor,
        headers: request.headers().clone(),
        params: Params::read(request).await?,
    };
    Ok(route(&call, path, is_post).await.into_response())
}

async fn route(call: &Call<'_>, path: &str, is_post: bool) -> Result<Response> {
    let decoded = |stream| percent_decode_str(stream).decode_utf8_lossy();
    if let Some(stream) = below(path, "reader/atom") {
        return atom::feed(call, &decoded(stream)).await;
    }
    let endpoint = below(path, "reader/api/0").unwrap_or_default();
    if let Some(stream) = below(endpoint, "stream/contents") {
        return items::of_stream(call, &decoded(stream)).await;
    }
    let written = match endpoint.trim_end_matches('/') {
        // The header is proof enough, so whatever comes back as `T` is ignored.
        "token" => return Ok("unused".into_response()),
        "user-info" => return Ok(lists::user_info(call)),
        "tag/list" => return lists::tags(call).await,
        "subscription/list" => return lists::subscriptions(call).await,
        "subscription/export" => return subscriptions::export(call).await,
        "unread-count" => return counts::unread(call).await,
        "stream/items/ids" => return items::ids(call).await,
        "stream/items/contents" => return items::with_ids(call).await,
        "subscription/quickadd" if is_post => return subscriptions::quick_add(call).await,
        "subscription/edit" if is_post => subscriptions::edit(call).await,
        "edit-tag" if is_post => marks::edit_tags(call).await,
        "mark-all-as-read" if is_post => marks::mark_all(call).await,
        "rename-tag" if is_post => tags::rename(call).await,
        "disable-tag" if is_post => tags::delete(call).await,
        _ => {
            let detail =
                "There is nothing at this address. Requests that change anything are POSTs.";
            return Ok(Problem::new(StatusCode::NOT_FOUND, detail).into_response());
        }
    };
    written.map(|()| OK.into_response())
}

/// Hands the token back, so that logins leave nothing behind and revoking it ends them all.
async fn log_in(app: &App, from: IpAddr, params: &Params) -> Result<Response> {
    let name = params.get("Email").unwrap_or_default();
    let token = params.get("Passwd").unwrap_or_default().trim();
    let proof = Proof::Login { name, token };
    app.accounts.admit_app(from, proof).await?;
    Ok(match params.get("output") {
        Some("json") => Json(json!({ "SID": token, "LSID": token, "Auth": token })).into_response(),
        _ => format!("SID={token}\nLSID={token}\nAuth={token}\n").into_response(),
    })
}

async fn admit(app: &App, from: IpAddr, headers: &HeaderMap) -> Result<Bearer, Response> {
    let token = headers.get(header::AUTHORIZATION).and_then(|value| {
        let (scheme, token) = value.to_str().ok()?.split_once(" auth=")?;
        scheme.eq_ignore_ascii_case("GoogleLogin").then_some(token)
    });
    let bearer = match token {
        Some(token) => app.accounts.admit_app(from, Proof::Token(token)).await,
        None => Err(Error::Unauthorized(
            "The header `Authorization: GoogleLogin auth=TOKEN` is missing. Does a proxy drop it?",
        )),
    };
    let bad_token = [
        ("x-reader-google-bad-token", "true"),
        ("google-bad-token", "true"),
    ];
    bearer.map_err(|error| match error {
        Error::Unauthorized(_) => (bad_token, error).into_response(),
        _ => error.into_response(),
    })
}

/// What follows the segments of `prefix`, however many slashes lie between them.
fn below<'a>(path: &'a str, prefix: &str) -> Option<&'a str> {
    let rest = prefix.split('/').try_fold(path, |path, segment| {
        let rest = path.trim_start_matches('/').strip_prefix(segment)?;
        (rest.is_empty() || rest.starts_with('/')).then_some(rest)
    });
    rest.map(|rest| rest.trim_start_matches('/'))
}
