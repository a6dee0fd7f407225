use std::{
    fs::File,
    io::{Seek, Write},
    path::Path,
};

use anyhow::Context;
use axum::{
    body::Body,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use tokio::task::block_in_place;
use utoipa::ToSchema;

use super::State;
use crate::{
    api::{auth::Caller, extract::Json, problem::Problem},
    app::App,
    error::{Error, Result},
    moving::{self, Account, Export, Job, Jobs, MAX_FILE_BYTES},
};

#[derive(Serialize, ToSchema)]
pub struct LatestImport {
    /// Null if there was none since the server started.
    #[schema(required)]
    import: Option<Job>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OtherAccount {
    /// The other reader's address.
    url: String,
    name: String,
    /// Used once, to log in there, and never stored.
    password: String,
}

/// Follow the latest import
#[utoipa::path(get, path = "/import", responses((status = OK, body = LatestImport)))]
pub async fn latest_import(app: State, caller: Caller) -> Json<LatestImport> {
    let import = app.imports.latest(caller.user.id);
    Json(LatestImport { import })
}

/// Import OPML, starred items or an export
///
/// The file is the body. It is read in the background, so `GET /import` tells of any fault in it.
#[utoipa::path(post, path = "/import", request_body(content = String, content_type = "application/octet-stream"), responses((status = ACCEPTED, body = Job)))]
pub async fn import_file(
    app: State,
    caller: Caller,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    let turn = Jobs::turn(&app, caller.user.id)?;
    let Some((file, length)) = receive(&app, &headers, body).await? else {
        let limit = format!("A file can be at most {} GiB.", MAX_FILE_BYTES >> 30);
        return Ok(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, limit).into_response());
    };
    let source = moving::file(&app, caller.user.id, file, Some(length)).await?;
    Ok((StatusCode::ACCEPTED, Json(turn.start(source))).into_response())
}

/// Import an account of a reader that has the Google Reader API
///
/// It answers once it has logged in there, and goes on in the background.
#[utoipa::path(post, path = "/import/account", request_body = OtherAccount, responses((status = ACCEPTED, body = Job)))]
pub async fn import_account(
    app: State,
    caller: Caller,
    Json(other): Json<OtherAccount>,
) -> Result<(StatusCode, Json<Job>)> {
    let turn = Jobs::turn(&app, caller.user.id)?;
    let source = Account::open(&app, &other.url, &other.name, &other.password).await?;
    Ok((StatusCode::ACCEPTED, Json(turn.start(source))))
}

/// Export everything, as JSON Lines
#[utoipa::path(get, path = "/export", responses((status = OK, body = String, content_type = "application/jsonl")))]
pub async fn export_everything(app: State, caller: Caller) -> impl IntoResponse {
    let start = (Export::new(caller.user.id), app.0);
    let chunks = stream::try_unfold(start, |(mut export, app)| async {
        let chunk = export.next_chunk(&app.reader).await?;
        Result::<_>::Ok(chunk.map(|chunk| (chunk, (export, app))))
    });
    let chunks = chunks.inspect_err(|error| tracing::error!("an export failed: {error:#}"));
    let headers = [
        (header::CONTENT_TYPE, "application/jsonl"),
        (
            header::CONTENT_DISPOSITION,
            "attachment; filename=\"roarfeed.jsonl\"",
        ),
    ];
    (headers, Body::from_stream(chunks))
}

/// Into a file with no name, beside the database, as the temporary directory may be in memory.
/// `None` if it is too large.
async fn receive(app: &App, headers: &HeaderMap, body: Body) -> Result<Option<(File, u64)>> {
    let announced = headers.get(header::CONTENT_LENGTH);
    if announced.and_then(|length| length.to_str().ok()?.parse().ok()) > Some(MAX_FILE_BYTES) {
        return Ok(None);
    }
    let create = app.store.read(|conn| {
        let directory = conn.path().and_then(|path| Path::new(path).parent());
        let directory = directory.context("the database is in no directory")?;
        tempfile::tempfile_in(directory).map_err(Error::of_writing)
    });
    let (mut file, mut length) = (create.await?, 0);
    let mut chunks = body.into_data_stream();
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| Error::Invalid("The upload broke off.".into()))?;
        length += chunk.len() as u64;
        if length > MAX_FILE_BYTES {
            return Ok(None);
        }
        block_in_place(|| file.write_all(&chunk)).map_err(Error::of_writing)?;
    }
    file.rewind().context("cannot read an upload")?;
    Ok(Some((file, length)))
}
