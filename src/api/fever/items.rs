use serde::Serialize;

use super::feeds::group_stream;
use crate::{
    api::apps::{Params, feed_id_of, feed_stream},
    error::Result,
    html::Html,
    ids::{PostId, SubscriptionId},
    reader::{
        library::Library,
        numbering::Numberings,
        posts::{self, Post},
        streams::{Query, Stream},
    },
    store::{Connection, posts::Direction, texts::Text},
};

/// A shorter page tells an app that it has everything.
const PAGE: usize = 50;
/// Of posts, feeds or groups. Apps name 50 at most.
const MAX_NAMED: usize = 1_000;

#[derive(Serialize)]
pub struct Item<'a> {
    id: PostId,
    feed_id: SubscriptionId,
    title: &'a str,
    author: &'a str,
    html: Html,
    url: &'a str,
    is_saved: u8,
    is_read: u8,
    created_on_time: i64,
}

impl<'a> Item<'a> {
    pub fn new((post, text): &'a (Post, Text)) -> Self {
        Self {
            id: post.id,
            feed_id: feed_id_of(post.subscription),
            title: &text.title,
            author: text.author.as_deref().unwrap_or_default(),
            html: text.content.clone().unwrap_or_default(),
            url: text.url.as_deref().unwrap_or_default(),
            is_saved: post.is_starred().into(),
            is_read: post.is_read().into(),
            created_on_time: post.row.published.0,
        }
    }
}

/// Adds all of a stream's, separated by commas, as the field `name` of the object in `json`.
/// Written by hand, as it is long and nothing in it needs escaping.
pub fn add_ids(
    conn: &Connection,
    library: &Library,
    numberings: &Numberings,
    stream: Stream,
    name: &str,
    json: &mut Vec<u8>,
) -> Result<()> {
    json.pop();
    json.extend(format!(r#","{name}":""#).bytes());
    let mut digits = itoa::Buffer::new();
    Query::of(stream).list(conn, library, numberings, |post| {
        json.extend_from_slice(digits.format(post.id.0).as_bytes());
        json.push(b',');
    })?;
    json.pop_if(|last| *last == b',');
    json.extend(br#""}"#);
    Ok(())
}

pub fn page<'a>(
    conn: &Connection,
    library: &'a Library,
    numberings: &Numberings,
    params: &Params,
) -> Result<Vec<Post<'a>>> {
    if params.has("with_ids") {
        let mut ids = Vec::from_iter(
            params
                .numbers("with_ids", MAX_NAMED)?
                .into_iter()
                .map(PostId),
        );
        ids.sort_unstable();
        ids.dedup();
        return posts::with_ids(conn, library, &ids);
    }
    let (direction, after) = match params.number("max_id")? {
        Some(max) => (Direction::Newest, Some(max).filter(|&max| max > 0)),
        None if params.has("max_id") && !params.has("since_id") => (Direction::Newest, None),
        None => (Direction::Oldest, params.number("since_id")?),
    };
    let feeds = params.numbers("feed_ids", MAX_NAMED)?.into_iter();
    let groups = params.numbers("group_ids", MAX_NAMED)?.into_iter();
    let mut streams = Vec::from_iter(feeds.map(|id| feed_stream(library, SubscriptionId(id))));
    streams.extend(groups.map(|id| group_stream(library, id)));
    if streams.is_empty() {
        streams = vec![Stream::Everything, Stream::Retired];
    }

    // The page of several streams is the best of each one's page.
    let mut listed = Vec::new();
    for stream in streams {
        let query = Query {
            direction,
            after: after.map(PostId),
            limit: PAGE,
            ..Query::of(stream)
        };
        query.list(conn, library, numberings, |post| listed.push(post))?;
    }
    listed.sort_by_key(|post| post.id);
    listed.dedup_by_key(|post| post.id);
    if direction == Direction::Newest {
        listed.reverse();
    }
    let page = listed.into_iter().take(PAGE);
    page.map(|post| Post::at(conn, post.subscription, post.seq))
        .collect()
}
