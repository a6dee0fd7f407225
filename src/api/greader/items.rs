//! Listing posts, as ids or whole.

use std::borrow::Cow;

use axum::response::{IntoResponse, Response};
use serde::Serialize;

use super::{
    Call,
    names::{self, MAX_TAGS, READ, READING_LIST, STARRED, Streams},
};
use crate::{
    api::{
        apps::{Params, feed_id_of},
        extract::{Json, written_json},
    },
    error::Result,
    html::Html,
    ids::PostId,
    reader::{
        posts::{self, Post},
        streams::Query,
    },
    store::{
        Connection, arrivals,
        posts::Direction,
        texts::{Detail, Text},
    },
    time::Timestamp,
};

/// The size of a page when an app names none, and the most that it gets.
struct PageSize(i64, i64);
const IDS: PageSize = PageSize(10_000, 1_000_000);
const ITEMS: PageSize = PageSize(20, 1_000);

/// Written by hand, as it is long and nothing in it needs escaping.
pub async fn ids(call: &Call<'_>) -> Result<Response> {
    let view = call.app.reader.view(call.bearer.user.id, |conn, library| {
        let stream = call.params.get("s").unwrap_or(READING_LIST);
        let query = query(&call.params, &Streams::of(library), stream, IDS)?;
        let (mut json, mut digits) = (String::from(r#"{"itemRefs":["#), itoa::Buffer::new());
        let next = query.list(conn, library, &call.app.reader.numberings, |post| {
            json.push_str(r#"{"id":""#);
            json.push_str(digits.format(post.id.0));
            json.push_str(r#""},"#);
        })?;
        json.truncate(json.trim_end_matches(',').len());
        json += &next.map_or("]}".into(), |id| format!(r#"],"continuation":"{id}"}}"#));
        Ok(written_json(json))
    });
    view.await
}

pub async fn with_ids(call: &Call<'_>) -> Result<Response> {
    let mut ids = names::item_ids(&call.params)?;
    ids.sort_unstable();
    if direction(&call.params) == Direction::Newest {
        ids.reverse();
    }
    let view = call.app.reader.view(call.bearer.user.id, |conn, library| {
        let posts = posts::with_ids(conn, library, &ids)?;
        envelope(call, conn, &Streams::of(library), READING_LIST, posts, None)
    });
    view.await
}

pub async fn of_stream(call: &Call<'_>, in_path: &str) -> Result<Response> {
    page(call, in_path, |conn, streams, id, posts, next| {
        envelope(call, conn, streams, id, posts, next)
    })
    .await
}

/// Renders a page of a stream, given its name, its posts and the id to continue after.
pub async fn page(
    call: &Call<'_>,
    in_path: &str,
    render: impl FnOnce(&Connection, &Streams, &str, Vec<Post>, Option<PostId>) -> Result<Response>,
) -> Result<Response> {
    let stream = Some(in_path).filter(|name| !name.is_empty());
    let stream = stream.or(call.params.get("s")).unwrap_or(READING_LIST);
    if call.params.get("c").is_none() {
        // The app's next `ot` is the time at which this sync began. A write that is under way may
        // carry an earlier time, and would be missed by both syncs unless this one waits for it.
        call.app.store.write(|_| Ok(())).await?;
    }
    let view = call.app.reader.view(call.bearer.user.id, |conn, library| {
        let streams = Streams::of(library);
        let query = query(&call.params, &streams, stream, ITEMS)?;
        let (posts, next) = query.posts(conn, library, &call.app.reader.numberings)?;
        render(conn, &streams, stream, posts, next)
    });
    view.await
}

fn query(params: &Params, streams: &Streams, stream: &str, size: PageSize) -> Result<Query> {
    let filters = |name| -> Result<_> {
        let ids = params.all(name, MAX_TAGS)?.into_iter();
        Ok(ids
            .filter(|id| !id.is_empty())
            .map(|id| streams.find(id))
            .collect())
    };
    let limit = params.number("n")?.filter(|&n| n > 0);
    Ok(Query {
        stream: streams.find(stream),
        within: filters("it")?,
        without: filters("xt")?,
        since: params.time("ot")?,
        until: params.time("nt")?,
        direction: direction(params),
        after: params.number("c")?.map(PostId),
        limit: limit.unwrap_or(size.0).min(size.1) as usize,
    })
}

fn direction(params: &Params) -> Direction {
    match params.get("r") {
        Some("o") => Direction::Oldest,
        _ => Direction::Newest,
    }
}

fn envelope(
    call: &Call,
    conn: &Connection,
    streams: &Streams,
    id: &str,
    posts: Vec<Post>,
    next: Option<PostId>,
) -> Result<Response> {
    let posts = Vec::from_iter(posts::with_texts(
        conn,
        &call.app.reader.texts,
        posts,
        Detail::Content,
    )?);
    let items = posts.iter().map(|(post, text)| {
        let arrived = arrivals::time_of(conn, post.id)?;
        Ok(Item::new(
            streams,
            post,
            text,
            arrived.unwrap_or(post.row.published),
        ))
    });
    let envelope = Envelope {
        id,
        updated: Timestamp::now().0,
        items: items.collect::<Result<_>>()?,
        continuation: next.map(|id| id.to_string()),
    };
    Ok(Json(envelope).into_response())
}

#[derive(Serialize)]
struct Envelope<'a> {
    id: &'a str,
    updated: i64,
    items: Vec<Item<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    continuation: Option<String>,
}

/// Nothing here is ever null: one such field makes an app lose the whole batch.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Item<'a> {
    id: String,
    title: &'a str,
    author: &'a str,
    published: i64,
    updated: i64,
    crawl_time_msec: String,
    timestamp_usec: String,
    canonical: [Link<'a>; 1],
    alternate: [Link<'a>; 1],
    summary: Summary,
    categories: Vec<Cow<'static, str>>,
    origin: Origin<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    enclosure: Vec<Link<'a>>,
}

#[derive(Serialize)]
struct Link<'a> {
    href: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#type: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    length: Option<i64>,
}

#[derive(Serialize)]
struct Summary {
    direction: &'static str,
    content: Html,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Origin<'a> {
    stream_id: String,
    title: String,
    html_url: &'a str,
}

impl<'a> Item<'a> {
    fn new(streams: &Streams, post: &Post<'a>, text: &'a Text, arrived: Timestamp) -> Self {
        let href = text.url.as_deref().unwrap_or_default();
        let link = |r#type| {
            [Link {
                href,
                r#type,
                length: None,
            }]
        };
        let enclosures = text.enclosures.iter().map(|enclosure| Link {
            href: &enclosure.url,
            r#type: Some(&enclosure.media_type),
            length: enclosure.length.and_then(|length| length.try_into().ok()),
        });
        let about = &post.subscription.feed.about;
        Self {
            id: names::item_id(post.id.0),
            title: &text.title,
            author: text.author.as_deref().unwrap_or_default(),
            published: post.row.published.0,
            updated: post.row.published.0,
            crawl_time_msec: format!("{}000", arrived.0),
            timestamp_usec: format!("{}000000", arrived.0),
            canonical: link(None),
            alternate: link(Some("text/html")),
            summary: Summary {
                direction: "ltr",
                content: text.content.clone().unwrap_or_default(),
            },
            categories: categories(streams, post),
            origin: Origin {
                stream_id: names::feed_id(feed_id_of(post.subscription)),
                title: post.subscription.title(),
                html_url: about.site_url.as_deref().unwrap_or_default(),
            },
            enclosure: enclosures.collect(),
        }
    }
}

/// Without its folders, whose names some apps would mistake for states.
fn categories(streams: &Streams, post: &Post) -> Vec<Cow<'static, str>> {
    let mut categories = vec![READING_LIST.into()];
    categories.extend(post.is_read().then_some(READ.into()));
    categories.extend(post.is_starred().then_some(STARRED.into()));
    for (label, seqs) in post.subscription.labelled() {
        if seqs.contains(post.row.seq) {
            let mut labels = streams.labels().labels.iter();
            let name = labels.find(|(id, _)| id == label);
            categories.extend(name.map(|(_, name)| names::label_id(name).into()));
        }
    }
    categories
}
