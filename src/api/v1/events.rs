//! Server-sent events. Each stream watches the database, so it sees every process's changes alike.

use std::{convert::Infallible, sync::Arc, time::Duration};

use axum::response::{
    IntoResponse, Sse,
    sse::{Event, KeepAlive},
};
use futures_util::{StreamExt, stream};
use serde_json::json;

use super::State;
use crate::{
    api::auth::Caller,
    app::App,
    error::Result,
    ids::CredentialId,
    reader::{changes, library::Library},
    store::credentials,
};

const LOOK_EVERY: Duration = Duration::from_millis(250);

/// Follow changes as server-sent events
///
/// `ready` comes first. `posts` (arrived or edited) and `state` (read or starred) carry
/// `{subscription_ids}`; `tree` covers folders, subscriptions and the health of feeds.
#[utoipa::path(get, path = "/events", responses((status = OK, body = String, content_type = "text/event-stream")))]
pub async fn events(app: State, caller: Caller) -> Result<impl IntoResponse> {
    let (app, credential) = (app.0, caller.credential);
    let stopping = app.stopping.clone().cancelled_owned();
    let library = app
        .reader
        .view(caller.user.id, |_, library| Ok(library.clone()))
        .await?;
    let changes = stream::unfold((app, library), move |(app, seen)| async move {
        tokio::time::sleep(LOOK_EVERY).await;
        let now = look(&app, credential, &seen).await?;
        Some((stream::iter(events_between(&seen, &now)), (app, now)))
    });
    let ready = Event::default()
        .event("ready")
        .retry(Duration::from_secs(2))
        .data("{}");
    let events = stream::iter([ready])
        .chain(changes.flatten())
        .take_until(stopping);
    let events = Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default());
    // nginx would otherwise hold events back until it had a buffer full.
    Ok(([("x-accel-buffering", "no")], events))
}

/// `None` ends the stream: the login is over, or the client will find the fault on reconnecting.
async fn look(app: &App, credential: CredentialId, seen: &Library) -> Option<Arc<Library>> {
    let view = app.reader.view(seen.user, |conn, library| {
        Ok(credentials::exists(conn, credential)?.then(|| library.clone()))
    });
    view.await.ok().flatten()
}

fn events_between(old: &Library, new: &Library) -> Vec<Event> {
    let changes = changes::between(old, new);
    let tree = changes
        .tree
        .then(|| Event::default().event("tree").data("{}"));
    let lists = [("posts", changes.posts), ("state", changes.state)].into_iter();
    let lists = lists.filter(|(_, ids)| !ids.is_empty()).map(|(name, ids)| {
        Event::default()
            .event(name)
            .data(json!({ "subscription_ids": ids }).to_string())
    });
    tree.into_iter().chain(lists).collect()
}
