//! Feeds, their groups and their icons.

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::try_join_all;
use serde::Serialize;

use crate::{
    api::apps::{FlatLabels, Params, ShownFeed, shown_feeds},
    app::App,
    error::Result,
    ids::{FolderId, SubscriptionId, UserId},
    polling::SiteIcon,
    reader::{library::Library, streams::Stream},
    store::{Connection, feeds, sync},
    time::Timestamp,
};

/// The parts of a reply that `groups` and `feeds` ask for.
#[derive(Serialize)]
pub struct Tree<'a> {
    feeds_groups: Vec<Members>,
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<Vec<Group>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    feeds: Option<Vec<Feed<'a>>>,
}

#[derive(Serialize)]
struct Members {
    group_id: FolderId,
    /// Separated by commas.
    feed_ids: String,
}

#[derive(Serialize)]
struct Group {
    id: FolderId,
    title: String,
}

#[derive(Serialize)]
struct Feed<'a> {
    id: SubscriptionId,
    /// 0 if there is none.
    favicon_id: i64,
    title: String,
    url: String,
    site_url: &'a str,
    is_spark: u8,
    last_updated_on_time: i64,
}

#[derive(Serialize)]
pub struct Icon {
    id: SubscriptionId,
    data: String,
}

pub fn tree<'a>(
    conn: &Connection,
    library: &'a Library,
    params: &Params,
) -> Result<Option<Tree<'a>>> {
    if !params.has("groups") && !params.has("feeds") {
        return Ok(None);
    }
    let shown = shown_feeds(conn, library)?;
    let (groups, feeds_groups) = groups(library, &shown);
    let feeds = params
        .has("feeds")
        .then(|| feeds(conn, library.user, shown));
    Ok(Some(Tree {
        feeds_groups,
        groups: params.has("groups").then_some(groups),
        feeds: feeds.transpose()?,
    }))
}

pub fn group_stream(library: &Library, id: i64) -> Stream {
    match FolderId(id) {
        FolderId(0) => Stream::Everything,
        id if id == library.tree.root().id => Stream::Folder(None),
        id if library.tree.folder(id).is_ok() => Stream::Folder(Some(id)),
        _ => Stream::Nothing,
    }
}

pub async fn icons(app: &App, user: UserId) -> Result<Vec<Icon>> {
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
        Ok(Some(Icon { id, data }))
    });
    Ok(try_join_all(icons).await?.into_iter().flatten().collect())
}

fn groups(library: &Library, shown: &[ShownFeed]) -> (Vec<Group>, Vec<Members>) {
    let folders = FlatLabels::of(library).folders.into_iter();
    let mut groups = Vec::from_iter(folders.map(|it| (it.id, it.name, it.subscriptions)));
    // ReadYou fails on a feed that is in no group.
    let root = library.tree.root();
    let stand_in = shown.iter().filter(|it| it.feed.is_none()).map(|it| it.id);
    let unfiled = Vec::from_iter(root.subscriptions().chain(stand_in));
    if !unfiled.is_empty() {
        groups.push((root.id, "Unfiled".into(), unfiled));
    }
    let parts = groups.into_iter().map(|(id, title, feeds)| {
        let members = Members {
            group_id: id,
            feed_ids: Vec::from_iter(feeds.iter().map(ToString::to_string)).join(","),
        };
        (Group { id, title }, members)
    });
    parts.unzip()
}

fn feeds<'a>(conn: &Connection, user: UserId, shown: Vec<ShownFeed<'a>>) -> Result<Vec<Feed<'a>>> {
    let have_icons = sync::have_icons(conn, user, Timestamp::now())?;
    let schedules = feeds::schedules(conn, user)?;
    let feeds = shown.into_iter().map(|shown| {
        let has_icon = shown.feed.and_then(|feed| have_icons.get(&feed)) == Some(&true);
        let updated = shown.feed.and_then(|feed| schedules[&feed].last_success);
        Feed {
            id: shown.id,
            favicon_id: if has_icon { shown.id.0 } else { 0 },
            title: shown.title,
            url: shown.url,
            site_url: shown.site_url,
            is_spark: 0,
            last_updated_on_time: updated.map_or(0, |time| time.0),
        }
    });
    Ok(feeds.collect())
}
