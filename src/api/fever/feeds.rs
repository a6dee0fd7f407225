//! Feeds, their groups and their icons.

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::try_join_all;
use serde_json::{Value, json};

use super::Parts;
use crate::{
    api::apps::{FlatLabels, Params, ShownFeed, shown_feeds},
    app::App,
    error::Result,
    ids::{FolderId, UserId},
    polling::SiteIcon,
    reader::{library::Library, streams::Stream},
    store::{Connection, feeds, sync},
    time::Timestamp,
};

pub fn describe(
    conn: &Connection,
    library: &Library,
    params: &Params,
    parts: &mut Parts,
) -> Result<()> {
    if !params.has("groups") && !params.has("feeds") {
        return Ok(());
    }
    let shown = shown_feeds(conn, library)?;
    let folders = FlatLabels::of(library).folders.into_iter();
    let mut groups = Vec::from_iter(folders.map(|it| (it.id, it.name, it.subscriptions)));
    // ReadYou fails on a feed that is in no group.
    let root = library.tree.root();
    let stand_in = shown.iter().filter(|it| it.feed.is_none()).map(|it| it.id);
    let unfiled = Vec::from_iter(root.subscriptions().chain(stand_in));
    if !unfiled.is_empty() {
        groups.push((root.id, "Unfiled".into(), unfiled));
    }

    let members = groups.iter().map(|(id, _, feeds)| {
        let feeds = Vec::from_iter(feeds.iter().map(ToString::to_string));
        json!({ "group_id": id, "feed_ids": feeds.join(",") })
    });
    parts.insert("feeds_groups".into(), members.collect());
    if params.has("groups") {
        let groups = groups
            .iter()
            .map(|(id, title, _)| json!({ "id": id, "title": title }));
        parts.insert("groups".into(), groups.collect());
    }
    if params.has("feeds") {
        let feeds = shown.iter().map(|shown| feed(conn, shown));
        parts.insert("feeds".into(), feeds.collect::<Result<_>>()?);
    }
    Ok(())
}

pub fn group_stream(library: &Library, id: i64) -> Stream {
    match FolderId(id) {
        FolderId(0) => Stream::Everything,
        id if id == library.tree.root().id => Stream::Folder(None),
        id if library.tree.folder(id).is_ok() => Stream::Folder(Some(id)),
        _ => Stream::Nothing,
    }
}

/// Each under its subscription's id.
pub async fn icons(app: &App, user: UserId) -> Result<Value> {
    let feeds = app.reader.view(user, |_, library| {
        let shown = library.active().filter(|it| it.id == it.shown_as);
        Ok(Vec::from_iter(shown.map(|it| (it.id, it.feed.id))))
    });
    let icons = feeds.await?.into_iter().map(|(id, feed)| async move {
        let SiteIcon::Found(icon) = app.polling.icon(feed).await? else {
            return Result::<_>::Ok(None);
        };
        let data = format!(
            "{};base64,{}",
            icon.media_type,
            BASE64_STANDARD.encode(icon.bytes)
        );
        Ok(Some(json!({ "id": id, "data": data })))
    });
    Ok(try_join_all(icons).await?.into_iter().flatten().collect())
}

fn feed(conn: &Connection, shown: &ShownFeed) -> Result<Value> {
    let (mut icon, mut updated) = (None, None);
    if let Some(feed) = shown.feed {
        icon = sync::has_icon(conn, feed, Timestamp::now())?;
        updated = feeds::schedule(conn, feed)?.last_success;
    }
    Ok(json!({
        "id": shown.id,
        "favicon_id": if icon == Some(true) { shown.id.0 } else { 0 },
        "title": shown.title,
        "url": shown.url,
        "site_url": shown.site_url,
        "is_spark": 0,
        "last_updated_on_time": updated.map_or(0, |time| time.0),
    }))
}
