use std::collections::BTreeMap;

use axum::{http::HeaderMap, response::NoContent};
use roarfeed_worker::opml::MAX_FEEDS;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{State, if_match, marks::Undoable};
use crate::{
    api::{
        auth::Caller,
        extract::{Json, Path, at_most, present},
    },
    app::App,
    error::Result,
    ids::{FolderId, SubscriptionId, UserId},
    reader::{counts, library, subscriptions, undo},
    store::{
        self, Connection,
        feeds::{self, Schedule},
    },
    time::Timestamp,
};

pub const MAX_FOLDERS: usize = 1_000;
/// Subscriptions times folders.
const MAX_PLACES: usize = 100_000;

#[derive(Serialize, ToSchema)]
pub struct Subscription {
    id: SubscriptionId,
    /// Where the feed is fetched from. Null if it comes only through a group.
    #[schema(required)]
    url: Option<String>,
    title: String,
    #[schema(required)]
    site_url: Option<String>,
    /// Empty at the top level.
    folder_ids: Vec<FolderId>,
    /// Posts come with the text of their own pages, where that can be had.
    full_text: bool,
    /// The last poll's fault, in plain words.
    #[schema(required)]
    error: Option<String>,
    /// The publisher answered 410, so the feed is no longer polled.
    gone: bool,
    /// A permanent redirect has changed `url`.
    moved: bool,
    /// Null until the first fetch.
    #[schema(required)]
    last_poll: Option<Timestamp>,
    #[schema(required)]
    last_success: Option<Timestamp>,
    /// Null once the feed is gone.
    #[schema(required)]
    next_poll: Option<Timestamp>,
    /// When the newest post was published.
    #[schema(required)]
    last_post: Option<Timestamp>,
}

#[derive(Serialize, ToSchema)]
pub struct Subscriptions {
    subscriptions: Vec<Subscription>,
}

/// List subscriptions in display order, each once
#[utoipa::path(get, path = "/subscriptions", responses((status = OK, body = Subscriptions)))]
pub async fn list_subscriptions(app: State, caller: Caller) -> Result<Json<Subscriptions>> {
    let view = app.reader.view(caller.user.id, |conn, library| {
        let (schedules, now) = (feeds::schedules(conn, library.user)?, Timestamp::now());
        let mut folders = library.tree.folders_by_subscription();
        let listed = library.tree.subscriptions().into_iter().map(|id| {
            let subscription = library.subscription(id)?;
            let schedule = &schedules[&subscription.feed.id];
            let folders = folders.remove(&id).unwrap_or_default();
            Ok(Subscription::new(subscription, schedule, folders, now))
        });
        Ok(Json(Subscriptions {
            subscriptions: listed.collect::<Result<_>>()?,
        }))
    });
    view.await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SubscriptionEdit {
    /// Null brings back the feed's own title.
    #[serde(default, deserialize_with = "present")]
    title: Option<Option<String>>,
    folder_ids: Option<Vec<FolderId>>,
    full_text: Option<bool>,
}

/// Change a subscription's title, folders or full text setting
#[utoipa::path(patch, path = "/subscriptions/{id}", params(("id" = SubscriptionId, Path)), request_body = SubscriptionEdit, responses((status = OK, body = Subscription)))]
pub async fn edit_subscription(
    app: State,
    caller: Caller,
    Path(id): Path<SubscriptionId>,
    headers: HeaderMap,
    Json(edit): Json<SubscriptionEdit>,
) -> Result<Json<Subscription>> {
    at_most(
        MAX_FOLDERS,
        "folders",
        edit.folder_ids.as_ref().map_or(0, Vec::len),
    )?;
    let user = caller.user.id;
    let edited = if_match::arrange(&app, user, &headers, |conn| {
        subscriptions::get(conn, user, id)?;
        if let Some(title) = &edit.title {
            subscriptions::rename(conn, user, id, title.as_deref())?;
        }
        if let Some(always) = edit.full_text {
            store::subscriptions::set_full_text(conn, id, always)?;
        }
        if let Some(folders) = &edit.folder_ids {
            subscriptions::set_folders(conn, user, id, folders)?;
        }
        Ok(())
    });
    edited.await?;
    describe(&app, user, id).await.map(Json)
}

/// Unsubscribe, keeping the stars and the read state
#[utoipa::path(delete, path = "/subscriptions/{id}", params(("id" = SubscriptionId, Path)), responses((status = OK, body = Undoable)))]
pub async fn unsubscribe(
    app: State,
    caller: Caller,
    Path(id): Path<SubscriptionId>,
    headers: HeaderMap,
) -> Result<Json<Undoable>> {
    unsubscribe_many(app, caller, headers, Json(Unsubscription { ids: vec![id] })).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Unsubscription {
    ids: Vec<SubscriptionId>,
}

/// Unsubscribe from several feeds, with one undo
#[utoipa::path(post, path = "/subscriptions/unsubscribe", request_body = Unsubscription, responses((status = OK, body = Undoable)))]
pub async fn unsubscribe_many(
    app: State,
    caller: Caller,
    headers: HeaderMap,
    Json(body): Json<Unsubscription>,
) -> Result<Json<Undoable>> {
    at_most(MAX_FEEDS, "subscriptions", body.ids.len())?;
    let user = caller.user.id;
    let undo = if_match::arrange(&app, user, &headers, |conn| {
        let action = subscriptions::unsubscribe(conn, user, &body.ids, Timestamp::now())?;
        undo::credit(conn, action, caller.credential)
    })
    .await?;
    Ok(Json(Undoable { undo }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Move {
    ids: Vec<SubscriptionId>,
    folder_ids: Vec<FolderId>,
}

/// File several subscriptions in exactly these folders
#[utoipa::path(post, path = "/subscriptions/move", request_body = Move, responses((status = NO_CONTENT)))]
pub async fn move_subscriptions(
    app: State,
    caller: Caller,
    headers: HeaderMap,
    Json(body): Json<Move>,
) -> Result<NoContent> {
    let (feeds, folders) = (body.ids.len(), body.folder_ids.len());
    at_most(MAX_FEEDS, "subscriptions", feeds)?;
    at_most(MAX_FOLDERS, "folders", folders)?;
    at_most(
        MAX_PLACES,
        "pairs of a subscription and a folder",
        feeds * folders,
    )?;
    let user = caller.user.id;
    let file = |conn: &Connection| {
        body.ids
            .iter()
            .try_for_each(|&id| subscriptions::set_folders(conn, user, id, &body.folder_ids))
    };
    if_match::arrange(&app, user, &headers, file)
        .await
        .map(|()| NoContent)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Position {
    /// Null is the top level.
    folder_id: Option<FolderId>,
    /// The subscription to go ahead of. Null is last.
    before_id: Option<SubscriptionId>,
}

/// Reorder a subscription within a folder that it is in
#[utoipa::path(put, path = "/subscriptions/{id}/position", params(("id" = SubscriptionId, Path)), request_body = Position, responses((status = NO_CONTENT)))]
pub async fn position_subscription(
    app: State,
    caller: Caller,
    Path(id): Path<SubscriptionId>,
    headers: HeaderMap,
    Json(to): Json<Position>,
) -> Result<NoContent> {
    let user = caller.user.id;
    let reorder =
        |conn: &Connection| subscriptions::reorder(conn, user, id, to.folder_id, to.before_id);
    if_match::arrange(&app, user, &headers, reorder)
        .await
        .map(|()| NoContent)
}

#[derive(Serialize, ToSchema)]
pub struct Activity {
    /// By subscription, the posts published in each of the last 12 weeks, oldest first.
    #[schema(value_type = BTreeMap<String, Vec<u32>>)]
    weeks: BTreeMap<SubscriptionId, counts::Weeks>,
}

/// Count each subscription's posts per week
#[utoipa::path(get, path = "/subscriptions/activity", responses((status = OK, body = Activity)))]
pub async fn activity(app: State, caller: Caller) -> Result<Json<Activity>> {
    let weeks = app
        .reader
        .view(caller.user.id, |conn, library| {
            counts::posts_per_week(conn, library, Timestamp::now())
        })
        .await?;
    Ok(Json(Activity { weeks }))
}

pub async fn describe(app: &App, user: UserId, id: SubscriptionId) -> Result<Subscription> {
    let view = app.reader.view(user, |conn, library| {
        let subscription = library.subscription(id)?;
        let schedule = feeds::schedule(conn, subscription.feed.id)?;
        let folders = library.tree.folders_by_subscription().remove(&id);
        let (folders, now) = (folders.unwrap_or_default(), Timestamp::now());
        Ok(Subscription::new(subscription, &schedule, folders, now))
    });
    view.await
}

impl Subscription {
    fn new(
        subscription: &library::Subscription,
        schedule: &Schedule,
        folder_ids: Vec<FolderId>,
        now: Timestamp,
    ) -> Self {
        let feed = &subscription.feed;
        Self {
            id: subscription.id,
            url: feed.about.url.clone(),
            title: subscription.title(),
            site_url: feed.about.site_url.clone(),
            folder_ids,
            full_text: subscription.full_text,
            error: feed.about.error.clone(),
            gone: schedule.gone,
            moved: feed.about.moved,
            last_poll: schedule.last_poll,
            last_success: schedule.last_success,
            next_poll: (!schedule.gone).then(|| schedule.next_poll.max(now)),
            last_post: feed.newest,
        }
    }
}
