use std::sync::Arc;

use axum::{
    body::Bytes,
    extract::{DefaultBodyLimit, rejection::BytesRejection},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use roarfeed_worker::opml::MAX_BYTES;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::State;
use crate::{
    api::{auth::Caller, extract::Json, problem::Problem},
    app::App,
    error::Result,
    reader::opml::{self, ImportSummary},
};

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new()
        .routes(routes!(import_opml, export_opml))
        .layer(DefaultBodyLimit::max(MAX_BYTES))
}

/// Import an OPML file
///
/// First fetches go on in the background.
#[utoipa::path(post, path = "/opml", request_body(content = String, content_type = "text/x-opml"), responses((status = OK, body = ImportSummary)))]
async fn import_opml(
    app: State,
    caller: Caller,
    file: Result<Bytes, BytesRejection>,
) -> Result<Json<ImportSummary>, Response> {
    let file = file.map_err(|rejection| match rejection.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => Problem::new(
            status,
            format!("An OPML file can be at most {} MiB.", MAX_BYTES >> 20),
        ),
        _ => rejection.into(),
    });
    let file = file.map_err(IntoResponse::into_response)?;
    let summary = opml::import(&app.reader, caller.user.id, &file).await;
    app.polling.wake();
    summary.map(Json).map_err(IntoResponse::into_response)
}

/// Export folders and subscriptions as OPML
#[utoipa::path(get, path = "/opml", responses((status = OK, body = String, content_type = "text/x-opml")))]
async fn export_opml(app: State, caller: Caller) -> Result<impl IntoResponse> {
    let headers = [
        (header::CONTENT_TYPE, "text/x-opml; charset=utf-8"),
        (
            header::CONTENT_DISPOSITION,
            "attachment; filename=\"roarfeed.opml\"",
        ),
    ];
    Ok((
        headers,
        app.reader
            .view(caller.user.id, |_, library| opml::export(library))
            .await?,
    ))
}
