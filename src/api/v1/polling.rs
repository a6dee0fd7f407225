//! The requests that make the server fetch something.

use axum::{
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    State,
    if_match::expected_version,
    subscriptions::{MAX_FOLDERS, Subscription, describe},
};
use crate::{
    api::{
        auth::Caller,
        extract::{Json, Path, at_most},
        problem::Problem,
    },
    app::App,
    error::{Error, Result},
    ids::{FolderId, SubscriptionId, UserId},
    polling::{
        SiteIcon,
        subscribe::{Joined, Preview},
    },
    reader::selection::Selection,
};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSubscription {
    /// A feed's or a site's address, with or without a scheme.
    url: String,
    #[serde(default)]
    folder_ids: Vec<FolderId>,
    title: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct FeedChoice {
    #[serde(flatten)]
    problem: Problem,
    feeds: Vec<Preview>,
}

/// Subscribe to a feed, or to a site's only feed
///
/// Its first posts are stored by the time of the reply.
#[utoipa::path(post, path = "/subscriptions", request_body = NewSubscription, responses(
    (status = CREATED, body = Subscription),
    (status = OK, body = Subscription, description = "The feed was followed already"),
    (status = CONFLICT, body = FeedChoice, content_type = "application/problem+json", description = "The site has several feeds"),
))]
pub async fn subscribe(
    app: State,
    caller: Caller,
    headers: HeaderMap,
    Json(new): Json<NewSubscription>,
) -> Result<Response> {
    at_most(MAX_FOLDERS, "folders", new.folder_ids.len())?;
    let (user, title) = (caller.user.id, new.title.as_deref());
    let version = expected_version(&headers)?;
    let joining = app
        .polling
        .subscribe(user, &new.url, title, &new.folder_ids, version);
    Ok(match unless_stopping(&app, joining).await? {
        Joined::Feed(subscribed) => {
            let status = match subscribed.is_new {
                true => StatusCode::CREATED,
                false => StatusCode::OK,
            };
            (status, Json(describe(&app, user, subscribed.id).await?)).into_response()
        }
        Joined::Choice(feeds) => {
            let status = StatusCode::CONFLICT;
            let problem = Problem::new(status, "This site has several feeds. Choose one.");
            let content_type = [(header::CONTENT_TYPE, "application/problem+json")];
            (status, content_type, Json(FeedChoice { problem, feeds })).into_response()
        }
    })
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Discovery {
    /// A feed's or a site's address, with or without a scheme.
    url: String,
}

#[derive(Serialize, ToSchema)]
pub struct Discovered {
    /// Never empty.
    feeds: Vec<Preview>,
}

/// Preview the feeds at an address
#[utoipa::path(post, path = "/discover", request_body = Discovery, responses((status = OK, body = Discovered)))]
pub async fn discover(
    app: State,
    caller: Caller,
    Json(body): Json<Discovery>,
) -> Result<Json<Discovered>> {
    let feeds = unless_stopping(&app, app.polling.preview(caller.user.id, &body.url)).await?;
    Ok(Json(Discovered { feeds }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Refresh {
    folder: Option<FolderId>,
    subscription: Option<SubscriptionId>,
}

/// Poll a subscription, a folder's subtree or everything ahead of other feeds
///
/// Each feed is refreshed at most once a minute; a further request waits for that.
#[utoipa::path(post, path = "/refresh", request_body = Refresh, responses((status = ACCEPTED)))]
pub async fn refresh(app: State, caller: Caller, Json(body): Json<Refresh>) -> Result<StatusCode> {
    let selection = Selection {
        folder: body.folder,
        subscription: body.subscription,
        ..Selection::default()
    };
    let feeds = app.reader.view(caller.user.id, |_, library| {
        let subscriptions = selection.subscriptions(library)?;
        Ok(Vec::from_iter(subscriptions.iter().map(|it| it.feed.id)))
    });
    app.polling.refresh(&feeds.await?).await?;
    Ok(StatusCode::ACCEPTED)
}

/// Get the site's icon
#[utoipa::path(get, path = "/subscriptions/{id}/icon", params(("id" = SubscriptionId, Path)), responses(
    (status = OK, content_type = "image/*"),
    (status = NO_CONTENT, description = "The site has none; or, when the reply may not be cached, none was found yet"),
))]
pub async fn icon(app: State, caller: Caller, Path(id): Path<SubscriptionId>) -> Result<Response> {
    icon_of(&app, caller.user.id, id).await
}

pub async fn icon_of(app: &App, user: UserId, id: SubscriptionId) -> Result<Response> {
    let feed = app
        .reader
        .view(user, |_, library| Ok(library.subscription(id)?.feed.id));
    let cached = [(header::CACHE_CONTROL, "private, max-age=86400")];
    // An SVG that is opened as a page could otherwise run script as its reader.
    let inert = [(
        header::CONTENT_SECURITY_POLICY,
        "sandbox; default-src 'none'; style-src 'unsafe-inline'",
    )];
    Ok(match app.polling.icon(feed.await?).await? {
        SiteIcon::Found(icon) => {
            let content_type = [(header::CONTENT_TYPE, icon.media_type)];
            (cached, inert, content_type, icon.bytes).into_response()
        }
        SiteIcon::None => (StatusCode::NO_CONTENT, cached).into_response(),
        SiteIcon::NotYet => StatusCode::NO_CONTENT.into_response(),
    })
}

/// A stalled site must not keep the server from stopping.
async fn unless_stopping<T>(app: &App, work: impl Future<Output = Result<T>>) -> Result<T> {
    let done = app.stopping.run_until_cancelled(work).await;
    done.unwrap_or_else(|| Err(Error::Internal(anyhow::anyhow!("the server is stopping"))))
}
