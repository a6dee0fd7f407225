//! Subscribing, filing and unsubscribing.

use axum::{
    body::Bytes,
    extract::{DefaultBodyLimit, FromRequest, Request},
    http::header,
    response::{IntoResponse, Response},
};
use roarfeed_worker::opml::MAX_BYTES;
use serde_json::json;

use super::{
    Call, OK,
    names::{self, MAX_TAGS, Streams},
    tags,
};
use crate::{
    api::{extract::Json, problem::Problem},
    app::App,
    error::{Error, Result},
    ids::{FolderId, SubscriptionId},
    polling::subscribe::Joined,
    reader::{arranging, opml, streams::Stream, subscriptions, undo},
    store::{Connection, credentials::Bearer},
    time::Timestamp,
};

const MAX_FEEDS: usize = 1_000;

pub async fn quick_add(call: &Call<'_>) -> Result<Response> {
    let reply = match subscribe(call, call.params.require("quickadd")?).await {
        Ok(id) => {
            let view = call.app.reader.view(call.bearer.user.id, |_, library| {
                let subscription = library.subscription(id)?;
                Ok(json!({
                    "numResults": 1,
                    "query": subscription.feed.about.url.as_deref().unwrap_or_default(),
                    "streamId": names::feed_id(id),
                    "streamName": subscription.title(),
                }))
            });
            view.await?
        }
        Err(error @ (Error::Internal(_) | Error::Disk(_))) => return Err(error),
        Err(error) => json!({ "numResults": 0, "error": error.to_string() }),
    };
    Ok(Json(reply).into_response())
}

pub async fn edit(call: &Call<'_>) -> Result<()> {
    call.params.require("s")?;
    let mut feeds = Vec::from_iter(
        call.params
            .all("s", MAX_FEEDS)?
            .into_iter()
            .map(String::from),
    );
    match call.params.require("ac")? {
        "unsubscribe" => return unsubscribe(call, &feeds).await,
        "edit" => {}
        "subscribe" => {
            for feed in &mut feeds {
                let known = call.app.reader.view(call.bearer.user.id, |_, library| {
                    Ok(Streams::of(library).find(feed) != Stream::Nothing)
                });
                if !known.await? {
                    *feed = names::feed_id(subscribe(call, feed).await?);
                }
            }
        }
        _ => {
            let fault = "`ac` must be `subscribe`, `edit` or `unsubscribe`.";
            return Err(Error::Invalid(fault.into()));
        }
    }
    let mark = call.app.reader.mark(call.bearer.user.id, |conn, library| {
        arranging(conn, library.user, |conn| {
            rename_and_file(call, conn, &Streams::of(library), &feeds)
        })
    });
    mark.await
}

pub async fn export(call: &Call<'_>) -> Result<Response> {
    let file = call
        .app
        .reader
        .view(call.bearer.user.id, |_, library| opml::export(library));
    let media_type = [(header::CONTENT_TYPE, "text/x-opml; charset=utf-8")];
    Ok((media_type, file.await?).into_response())
}

pub async fn import(
    app: &App,
    bearer: &Bearer,
    mut request: Request,
) -> Result<Response, Response> {
    DefaultBodyLimit::max(MAX_BYTES).apply(&mut request);
    let file = Bytes::from_request(request, &()).await;
    let file = file.map_err(|refusal| Problem::from(refusal).into_response())?;
    let summary = opml::import(&app.reader, bearer.user.id, &file).await;
    app.polling.wake();
    Ok(summary.map(|_| OK).into_response())
}

/// An app cannot be asked to choose, so of a site's feeds it gets the first.
async fn subscribe(call: &Call<'_>, address: &str) -> Result<SubscriptionId> {
    let (polling, user) = (&call.app.polling, call.bearer.user.id);
    let address = address.strip_prefix("feed/").unwrap_or(address);
    let mut joined = polling.subscribe(user, address, None, &[], None).await?;
    if let Joined::Choice(feeds) = &joined
        && let Some(first) = feeds.first()
    {
        joined = polling.subscribe(user, &first.url, None, &[], None).await?;
    }
    match joined {
        Joined::Feed(subscribed) => Ok(subscribed.id),
        Joined::Choice(_) => Err(Error::NotFound("feed")),
    }
}

/// One that is not followed is as good as left.
async fn unsubscribe(call: &Call<'_>, feeds: &[String]) -> Result<()> {
    let user = call.bearer.user.id;
    let mark = call.app.reader.mark(user, |conn, library| {
        let (streams, now) = (Streams::of(library), Timestamp::now());
        let ids = feeds
            .iter()
            .filter_map(|feed| subscription(&streams, feed).transpose());
        let mut ids = ids.collect::<Result<Vec<_>>>()?;
        ids.sort_unstable();
        ids.dedup();
        let action = arranging(conn, user, |conn| {
            subscriptions::unsubscribe(conn, user, &ids, now)
        })?;
        undo::credit_app(conn, action, call.bearer.credential, now)
    });
    mark.await
}

fn rename_and_file(
    call: &Call,
    conn: &Connection,
    streams: &Streams,
    feeds: &[String],
) -> Result<()> {
    let (user, flat) = (streams.library.user, streams.labels());
    let named = |parameter| -> Result<Vec<_>> {
        let names = call.params.all(parameter, MAX_TAGS)?.into_iter();
        let names = names
            .filter_map(names::label_name)
            .filter(|name| !name.trim().is_empty());
        Ok(names.collect())
    };
    let removed = Vec::from_iter(named("r")?.into_iter().filter_map(|name| flat.folder(name)));
    let mut added = Vec::new();
    for name in named("a")? {
        added.extend(tags::folder_named(conn, user, flat, name)?);
    }
    let mut titles = call.params.all("t", MAX_FEEDS)?.into_iter();
    let mut filed = streams.library.tree.folders_by_subscription();
    for feed in feeds {
        let id = subscription(streams, feed)?.ok_or(Error::NotFound("subscription"))?;
        // An app sends the title that it shows along with a move, which must not pin it.
        let shown = streams.library.subscription(id)?.title();
        if let Some(title) = titles
            .next()
            .filter(|it| !it.trim().is_empty() && *it != shown)
        {
            subscriptions::rename(conn, user, id, Some(title))?;
        }
        if !added.is_empty() || !removed.is_empty() {
            let folders = filed.entry(id).or_default();
            refile(folders, &added, &removed);
            subscriptions::set_folders(conn, user, id, folders)?;
        }
    }
    Ok(())
}

/// Adding alone is a move. Of several folders it leaves only the first, the one that the app shows.
fn refile(folders: &mut Vec<FolderId>, added: &[FolderId], removed: &[FolderId]) {
    let is_move =
        removed.is_empty() && !added.is_empty() && !added.iter().any(|id| folders.contains(id));
    let left = folders.first().copied().filter(|_| is_move);
    folders.retain(|id| Some(*id) != left && !removed.contains(id) && !added.contains(id));
    folders.extend(added);
}

fn subscription(streams: &Streams, feed: &str) -> Result<Option<SubscriptionId>> {
    match streams.find(feed) {
        Stream::Subscription(id) => Ok(Some(id)),
        Stream::Retired => Err(Error::Invalid(
            "This is not a real feed. It goes when its posts lose their stars and labels.".into(),
        )),
        _ => Ok(None),
    }
}
