//! The Fever API: one address, whose parameters say which parts the reply has.

mod feeds;
mod items;
mod marks;

use std::sync::Arc;

use axum::{
    Extension,
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use serde::Serialize;
use serde_json::json;

use super::{
    apps::Params,
    extract::{Json, written_json},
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
const ID_LISTS: [(&str, Stream); 2] = [
    ("unread_item_ids", Stream::Unread),
    ("saved_item_ids", Stream::Starred),
];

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
    #[serde(flatten)]
    tree: Option<feeds::Tree<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    favicons: Option<Vec<feeds::Icon>>,
    /// Roarfeed has no "hot links".
    #[serde(skip_serializing_if = "Option::is_none")]
    links: Option<[(); 0]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_items: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Vec<items::Item<'a>>>,
}

async fn answer(app: &App, bearer: &Bearer, params: &Params) -> Result<Response> {
    let changed = marks::apply(app, bearer, params).await?;
    let favicons = match params.has("favicons") {
        true => Some(feeds::icons(app, bearer.user.id).await?),
        false => None,
    };
    let view = app.reader.view(bearer.user.id, |conn, library| {
        let (numberings, texts) = (&app.reader.numberings, &app.reader.texts);
        let (has_items, mut posts) = (params.has("items"), Vec::new());
        if has_items {
            let page = items::page(conn, library, numberings, params)?;
            posts.extend(posts::with_texts(conn, texts, page, Detail::Content)?);
        }
        let reply = Reply {
            api_version: API_VERSION,
            auth: 1,
            last_refreshed_on_time: Timestamp::now().0,
            tree: feeds::tree(conn, library, params)?,
            favicons,
            links: params.has("links").then_some([]),
            total_items: has_items.then(|| library.active().map(|it| it.feed.live.len()).sum()),
            items: has_items.then(|| posts.iter().map(items::Item::new).collect()),
        };
        let mut json = Json(reply).to_bytes()?;
        for (name, stream) in ID_LISTS {
            if params.has(name) || changed == Some(stream) {
                items::add_ids(conn, library, numberings, stream, name, &mut json)?;
            }
        }
        Ok(written_json(json))
    });
    view.await
}
