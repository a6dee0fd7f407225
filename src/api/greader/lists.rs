//! The user, their tags and their subscriptions.

use std::collections::HashMap;

use anyhow::Context;
use axum::{
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{
    Call, icons,
    names::{STARRED, feed_id, label_id},
};
use crate::{
    api::{
        apps::{FlatLabels, shown_feeds},
        extract::{Json, written_json},
    },
    error::Result,
    store::sync,
    time::Timestamp,
};

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum List<'a> {
    Tags(Vec<Value>),
    Subscriptions(Vec<Subscription<'a>>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Subscription<'a> {
    id: String,
    title: String,
    url: String,
    html_url: &'a str,
    /// Empty if there is none.
    icon_url: String,
    categories: Vec<Category<'a>>,
}

#[derive(Serialize)]
struct Category<'a> {
    id: String,
    label: &'a str,
}

pub fn user_info(call: &Call) -> Response {
    let (id, name) = (call.bearer.user.id.to_string(), &call.bearer.user.name);
    let user = json!({ "userId": id, "userName": name, "userProfileId": id, "userEmail": name });
    Json(user).into_response()
}

pub async fn tags(call: &Call<'_>) -> Result<Response> {
    let view = call.app.reader.view(call.bearer.user.id, |_, library| {
        let flat = FlatLabels::of(library);
        let tag = |name: &str, kind| json!({ "id": label_id(name), "label": name, "type": kind });
        let mut tags = vec![json!({ "id": STARRED })];
        tags.extend(flat.folders.iter().map(|it| tag(&it.name, "folder")));
        tags.extend(flat.labels.iter().map(|(_, name)| tag(name, "tag")));
        unless_unchanged(call, &List::Tags(tags))
    });
    view.await
}

pub async fn subscriptions(call: &Call<'_>) -> Result<Response> {
    let view = call.app.reader.view(call.bearer.user.id, |conn, library| {
        let flat = FlatLabels::of(library);
        let mut categories = HashMap::<_, Vec<_>>::new();
        for folder in &flat.folders {
            for &id in &folder.subscriptions {
                categories.entry(id).or_default().push(Category {
                    id: label_id(&folder.name),
                    label: &folder.name,
                });
            }
        }
        let server = call.visitor.base(&call.headers);
        let icons = icons::Addresses::new(conn, call.bearer.credential, &server)?;
        let have_icons = sync::have_icons(conn, library.user, Timestamp::now())?;
        // Icons are looked for when first asked for.
        let may_have_icon = |feed: &_| have_icons.get(feed) != Some(&false);
        let listed = shown_feeds(conn, library)?.into_iter().map(|shown| {
            let icon = shown.feed.filter(may_have_icon).map(|_| icons.of(shown.id));
            Subscription {
                id: feed_id(shown.id),
                title: shown.title,
                url: shown.url,
                html_url: shown.site_url,
                icon_url: icon.unwrap_or_default(),
                categories: categories.remove(&shown.id).unwrap_or_default(),
            }
        });
        unless_unchanged(call, &List::Subscriptions(listed.collect()))
    });
    view.await
}

/// NetNewsWire asks for these lists on every sync, with the tag of the copy that it has.
fn unless_unchanged(call: &Call, list: &List) -> Result<Response> {
    let json = serde_json::to_vec(list).context("cannot write JSON")?;
    let tag = format!("\"{}\"", hex::encode(&Sha256::digest(&json)[..16]));
    let held = call.headers.get(header::IF_NONE_MATCH);
    // A proxy that compresses the reply marks its tag as weak.
    if held.is_some_and(|held| held.as_bytes().ends_with(tag.as_bytes())) {
        return Ok((StatusCode::NOT_MODIFIED, [(header::ETAG, tag)]).into_response());
    }
    Ok(([(header::ETAG, tag)], written_json(json)).into_response())
}
