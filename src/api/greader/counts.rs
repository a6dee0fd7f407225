//! How many posts are unread in each stream, and when its latest arrived.

use std::{collections::HashMap, iter::Sum};

use axum::response::{IntoResponse, Response};
use serde::Serialize;

use super::{
    Call,
    names::{READING_LIST, feed_id, label_id},
};
use crate::{
    api::{
        apps::{FlatLabels, shown_feeds},
        extract::Json,
    },
    error::Result,
    reader::{
        library::Library,
        selection::Status,
        streams::{self, Stream},
    },
    store::Connection,
    time::Timestamp,
};

#[derive(Serialize)]
struct UnreadCounts {
    max: u64,
    unreadcounts: Vec<Row>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    id: String,
    count: u64,
    newest_item_timestamp_usec: String,
}

#[derive(Clone, Copy, Default)]
struct Count {
    unread: u64,
    newest: Option<Timestamp>,
}

pub async fn unread(call: &Call<'_>) -> Result<Response> {
    let view = call.app.reader.view(call.bearer.user.id, |conn, library| {
        unread_in(conn, library)
    });
    Ok(Json(view.await?).into_response())
}

fn unread_in(conn: &Connection, library: &Library) -> Result<UnreadCounts> {
    let mut counts = HashMap::<_, Count>::with_capacity(library.subscriptions.len());
    let arrivals = streams::last_arrivals(conn, library)?;
    for (subscription, newest) in library.subscriptions.iter().zip(arrivals) {
        let count = counts.entry(subscription.shown_as).or_default();
        count.unread += subscription.unread.len();
        count.newest = count.newest.max(newest);
    }
    let of_stream = |stream: Stream| -> Result<Count> {
        let matches = stream.matches(conn, library, Status::Unread)?;
        let parts = matches.iter().map(|matched| Count {
            unread: matched.seqs.len(),
            ..counts[&matched.subscription.shown_as]
        });
        Ok(parts.sum())
    };

    let feeds = shown_feeds(conn, library)?;
    let total: Count = feeds
        .iter()
        .filter_map(|it| counts.get(&it.id))
        .copied()
        .sum();
    let mut rows = vec![total.of(READING_LIST.into())];
    for shown in feeds {
        let count = counts.get(&shown.id).copied();
        let count = count.map_or_else(|| of_stream(Stream::Retired), Ok)?;
        rows.push(count.of(feed_id(shown.id)));
    }
    let flat = FlatLabels::of(library);
    for folder in &flat.folders {
        let count: Count = folder.subscriptions.iter().map(|id| counts[id]).sum();
        rows.push(count.of(label_id(&folder.name)));
    }
    for (id, name) in &flat.labels {
        rows.push(of_stream(Stream::Label(*id))?.of(label_id(name)));
    }
    Ok(UnreadCounts {
        max: total.unread,
        unreadcounts: rows,
    })
}

impl Count {
    fn of(self, stream: String) -> Row {
        let newest = self.newest.map_or(0, |time| time.0 * 1_000_000);
        Row {
            id: stream,
            count: self.unread,
            newest_item_timestamp_usec: newest.to_string(),
        }
    }
}

impl Sum for Count {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            unread: sum.unread + part.unread,
            newest: sum.newest.max(part.newest),
        })
    }
}
