//! The OpenAPI document, which also says what parameters each route takes.

use std::{collections::HashMap, sync::LazyLock};

use axum::{
    extract::{MatchedPath, Request},
    http::Method,
    middleware::Next,
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};
use utoipa::OpenApi;

use crate::{
    api::{auth::SESSION_COOKIE, extract::written_json, problem::Problem},
    error::{Error, Result},
    reader::{selection::Status, timeline::Order},
};

pub static DOCUMENT: LazyLock<String> = LazyLock::new(|| format!("{:#}\n", document()));

/// The names of the query parameters, by method in lower case and path.
static PARAMETERS: LazyLock<HashMap<(String, String), Vec<String>>> = LazyLock::new(|| {
    let names = |operation: &Value| {
        let parameters = operation["parameters"].as_array().into_iter().flatten();
        let in_query = parameters.filter(|parameter| parameter["in"] == "query");
        in_query
            .filter_map(|parameter| Some(parameter["name"].as_str()?.to_owned()))
            .collect()
    };
    operations(&mut document())
        .map(|(path, method, operation)| {
            ((method.clone(), format!("/api/v1{path}")), names(operation))
        })
        .collect()
});

#[derive(OpenApi)]
#[openapi(
    info(title = "Roarfeed"),
    servers((url = "/api/v1")),
    security(("token" = []), ("session" = [])),
    components(schemas(Problem, Status, Order, super::folders::FolderOrder))
)]
struct Outline;

pub fn outline() -> utoipa::openapi::OpenApi {
    Outline::openapi()
}

/// This document
#[utoipa::path(get, path = "/openapi.json", security(()), responses((status = OK, body = Object)))]
pub async fn openapi() -> impl IntoResponse {
    written_json(DOCUMENT.as_str())
}

/// A misspelt filter that was ignored would give a wrong answer that looks right.
pub async fn refuse_unknown_parameters(
    path: MatchedPath,
    request: Request,
    next: Next,
) -> Result<Response> {
    if let Some(query) = request.uri().query() {
        let method = match request.method() {
            &Method::HEAD => "get".to_owned(),
            method => method.as_str().to_lowercase(),
        };
        let mut names = url::form_urlencoded::parse(query.as_bytes()).map(|(name, _)| name);
        if let Some(known) = PARAMETERS.get(&(method, path.as_str().to_owned()))
            && let Some(name) = names.find(|name| !known.iter().any(|known| known == name))
        {
            let known = if known.is_empty() {
                "none".to_owned()
            } else {
                known.join(", ")
            };
            return Err(Error::Invalid(format!(
                "Unknown parameter `{name}`. This request takes {known}."
            )));
        }
    }
    Ok(next.run(request).await)
}

/// The routes' own entries, and what holds for all of them.
fn document() -> Value {
    let mut document = json!(super::documented_routes().into_openapi());
    document["components"]["securitySchemes"] = json!({
        "token": { "type": "http", "scheme": "bearer" },
        "session": { "type": "apiKey", "in": "cookie", "name": SESSION_COOKIE },
    });
    for (_, _, operation) in operations(&mut document) {
        operation["responses"]["default"] = json!({
            "description": "A problem",
            "content": { "application/problem+json": { "schema": { "$ref": "#/components/schemas/Problem" } } },
        });
    }
    document
}

fn operations(document: &mut Value) -> impl Iterator<Item = (&String, &String, &mut Value)> {
    let paths = document["paths"].as_object_mut().into_iter().flatten();
    paths.flat_map(|(path, methods)| {
        let methods = methods.as_object_mut().into_iter().flatten();
        methods.map(move |(method, operation)| (path, method, operation))
    })
}
