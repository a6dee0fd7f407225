//! Server-sent events. Each stream watches the database, so it sees every process's changes alike.

use std::{convert::Infallible, sync::Arc, time::Duration};

use axum::{
    http::StatusCode,
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures_util::{StreamExt, stream};
use serde_json::json;

use super::State;
use crate::{
    api::{auth::Caller, problem::Problem},
    app::App,
    error::Result,
    ids::{CredentialId, UndoId},
    reader::{changes, library::Library, undo},
    store::{Connection, credentials, undos::Action},
    time::Timestamp,
};

const MAX_PER_USER: usize = 100;
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// Follow changes as server-sent events
///
/// `ready` comes first. `posts` (arrived or edited) and `state` (read or starred) carry
/// `{subscription_ids}`; `tree` covers folders, subscriptions and the health of feeds. `undo`
/// carries a new action, as `GET /undo` lists it.
#[utoipa::path(get, path = "/events", responses((status = OK, body = String, content_type = "text/event-stream")))]
pub async fn events(app: State, caller: Caller) -> Result<Response> {
    let Some(share) = app.traffic.event_streams.take(caller.user.id, MAX_PER_USER) else {
        let detail = format!("One user can have at most {MAX_PER_USER} event streams open.");
        return Ok(Problem::new(StatusCode::TOO_MANY_REQUESTS, detail).into_response());
    };
    let (app, credential) = (app.0, caller.credential);
    let stopping = app.stopping.clone().cancelled_owned();
    let seen = app.reader.view(caller.user.id, |conn, library| {
        let mut seen = Seen {
            library: library.clone(),
            action: None,
        };
        seen.new_actions(conn)?;
        Ok(seen)
    });
    let seen = seen.await?;
    let changes = stream::unfold(
        (app, seen, share),
        move |(app, mut seen, share)| async move {
            tokio::time::sleep(LOOK_EVERY).await;
            let events = look(&app, credential, &mut seen).await?;
            Some((stream::iter(events), (app, seen, share)))
        },
    );
    let ready = Event::default()
        .event("ready")
        .retry(Duration::from_secs(2))
        .data("{}");
    let events = stream::iter([ready])
        .chain(changes.flatten())
        .take_until(stopping);
    let events = Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default());
    // nginx would otherwise hold events back until it had a buffer full.
    Ok(([("x-accel-buffering", "no")], events).into_response())
}

/// What the client has been told.
struct Seen {
    library: Arc<Library>,
    action: Option<UndoId>,
}

impl Seen {
    fn catch_up(&mut self, conn: &Connection, library: &Arc<Library>) -> Result<Vec<Event>> {
        let earlier = std::mem::replace(&mut self.library, library.clone());
        let mut events = events_between(&earlier, library);
        if earlier.versions.user != library.versions.user {
            let event = |action| {
                Event::default()
                    .event("undo")
                    .data(json!(action).to_string())
            };
            events.extend(self.new_actions(conn)?.iter().rev().map(event));
        }
        Ok(events)
    }

    /// Latest first.
    fn new_actions(&mut self, conn: &Connection) -> Result<Vec<Action>> {
        let mut actions = undo::list(conn, self.library.user, Timestamp::now())?;
        actions.retain(|action| Some(action.id) > self.action);
        self.action = actions.first().map(|action| action.id).or(self.action);
        Ok(actions)
    }
}

/// `None` ends the stream: the login is over, or the client will find the fault on reconnecting.
async fn look(app: &App, credential: CredentialId, seen: &mut Seen) -> Option<Vec<Event>> {
    let view = app.reader.view(seen.library.user, |conn, library| {
        let logged_in = credentials::exists(conn, credential)?;
        logged_in.then(|| seen.catch_up(conn, library)).transpose()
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
