//! The Fever API: one address, whose parameters say which parts the reply has.

mod feeds;
mod items;
mod marks;

use std::sync::Arc;

use axum::{
    Extension, Json,
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{
    apps::{self, Params},
    visitor::Visitor,
};
use crate::{
    accounts::apps::Proof,
    app::App,
    error::{Error, Result},
    reader::{posts, streams::Stream},
    store::{credentials::Bearer, texts::Detail},
    time::Timestamp,
};

const API_VERSION: u8 = 3;

type Parts = Map<String, Value>;

pub async fn serve(
    State(app): State<Arc<App>>,
    visitor: Extension<Visitor>,
    request: Request,
) -> Result<Response, Response> {
    let from = visitor.address(request.headers());
    let params = Params::read(request).await?;
    let refusal = || Json(json!({ "api_version": API_VERSION, "auth": 0 })).into_response();
    let Some(key) = params.get("api_key") else {
        return Ok(refusal());
    };
    Ok(
        match app.accounts.admit_app(from, Proof::FeverKey(key)).await {
            Ok(bearer) => answer(&app, &bearer, &params).await.into_response(),
            Err(Error::Unauthorized(_)) => refusal(),
            Err(error) => error.into_response(),
        },
    )
}

#[derive(Serialize)]
struct Reply<'a> {
    api_version: u8,
    auth: u8,
    last_refreshed_on_time: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Vec<items::Item<'a>>>,
    #[serde(flatten)]
    parts: Parts,
}

async fn answer(app: &App, bearer: &Bearer, params: &Params) -> Result<Response> {
    let changed = marks::apply(app, bearer, params).await?;
    let mut parts = Parts::new();
    if params.has("favicons") {
        parts.insert("favicons".into(), feeds::icons(app, bearer.user.id).await?);
    }
    if params.has("links") {
        parts.insert("links".into(), json!([]));
    }
    let view = app.reader.view(bearer.user.id, |conn, library| {
        let numberings = &app.reader.numberings;
        feeds::describe(conn, library, params, &mut parts)?;
        for (name, stream) in [
            ("unread_item_ids", Stream::Unread),
            ("saved_item_ids", Stream::Starred),
        ] {
            if params.has(name) || changed == Some(stream) {
                let ids = items::ids(conn, library, numberings, stream)?;
                parts.insert(name.into(), ids.into());
            }
        }
        let mut posts = Vec::new();
        if params.has("items") {
            let total: u64 = library.active().map(|each| each.feed.live.len()).sum();
            parts.insert("total_items".into(), total.into());
            let page = items::page(conn, library, numberings, params)?;
            posts.extend(posts::with_texts(
                conn,
                &app.reader.texts,
                page,
                Detail::Content,
            )?);
        }
        let reply = Reply {
            api_version: API_VERSION,
            auth: 1,
            last_refreshed_on_time: Timestamp::now().0,
            items: params
                .has("items")
                .then(|| posts.iter().map(items::Item::new).collect()),
            parts,
        };
        apps::json_with_posts(&reply, &posts)
    });
    view.await
}
