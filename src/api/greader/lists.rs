//! The user, their labels, their subscriptions and their counts.

use std::collections::HashMap;

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{
    Call, icons,
    names::{READING_LIST, STARRED, feed_id, label_id},
};
use crate::{
    api::apps::{FlatLabels, shown_feeds},
    error::Result,
    reader::{
        selection::Status,
        streams::{self, Stream},
    },
    store::sync,
    time::Timestamp,
};

pub fn user_info(call: &Call) -> Response {
    let (id, name) = (call.bearer.user.id.to_string(), &call.bearer.user.name);
    let user = json!({ "userId": id, "userName": name, "userProfileId": id, "userEmail": name });
    Json(user).into_response()
}

pub async fn tags(call: &Call<'_>) -> Result<Response> {
    let view = call.app.reader.view(call.bearer.user.id, |_, library| {
        let flat = FlatLabels::of(library);
        let tag = |name: &str, kind| json!({ "id": label_id(name), "label": name, "type": kind });
        let mut tags = vec![json!({ "id": STARRED })];
        tags.extend(
            flat.folders
                .iter()
                .map(|folder| tag(&folder.name, "folder")),
        );
        tags.extend(flat.labels.iter().map(|(_, name)| tag(name, "tag")));
        Ok(unless_unchanged(call, "tags", tags))
    });
    view.await
}

pub async fn subscriptions(call: &Call<'_>) -> Result<Response> {
    let view = call.app.reader.view(call.bearer.user.id, |conn, library| {
        let mut categories = HashMap::<_, Vec<_>>::new();
        for folder in FlatLabels::of(library).folders {
            for id in folder.subscriptions {
                let category = json!({ "id": label_id(&folder.name), "label": folder.name });
                categories.entry(id).or_default().push(category);
            }
        }
        let server = call.visitor.base(&call.headers);
        let icons = icons::Addresses::new(conn, call.bearer.credential, &server)?;
        let (mut subscriptions, now) = (Vec::new(), Timestamp::now());
        for shown in shown_feeds(conn, library)? {
            // Icons are looked for when first asked for.
            let may_have_icon = match shown.feed {
                Some(feed) => sync::has_icon(conn, feed, now)? != Some(false),
                None => false,
            };
            subscriptions.push(json!({
                "id": feed_id(shown.id),
                "title": shown.title,
                "url": shown.url,
                "htmlUrl": shown.site_url,
                "iconUrl": if may_have_icon { icons.of(shown.id) } else { String::new() },
                "categories": categories.remove(&shown.id).unwrap_or_default(),
            }));
        }
        Ok(unless_unchanged(call, "subscriptions", subscriptions))
    });
    view.await
}

#[derive(Clone, Copy, Default)]
struct Count {
    unread: u64,
    newest: Option<Timestamp>,
}

pub async fn unread_counts(call: &Call<'_>) -> Result<Response> {
    let view = call.app.reader.view(call.bearer.user.id, |conn, library| {
        let mut counts = HashMap::<_, Count>::new();
        for subscription in &library.subscriptions {
            let newest = streams::last_arrival(conn, subscription)?;
            let count = counts.entry(subscription.shown_as).or_default();
            count.unread += subscription.unread.len();
            count.newest = count.newest.max(newest);
        }
        let sum = |parts: &mut dyn Iterator<Item = Count>| {
            parts.fold(Count::default(), |sum, part| Count {
                unread: sum.unread + part.unread,
                newest: sum.newest.max(part.newest),
            })
        };
        let of_stream = |stream: Stream| -> Result<_> {
            let matches = stream.matches(conn, library, Status::Unread)?;
            Ok(sum(&mut matches.iter().map(|matched| Count {
                unread: matched.seqs.len(),
                ..counts[&matched.subscription.shown_as]
            })))
        };

        let total = sum(&mut library.tree.subscriptions().iter().map(|id| counts[id]));
        let mut rows = vec![(READING_LIST.to_owned(), total)];
        for shown in shown_feeds(conn, library)? {
            let count = counts.get(&shown.id).copied();
            rows.push((
                feed_id(shown.id),
                count.map_or_else(|| of_stream(Stream::Retired), Ok)?,
            ));
        }
        let flat = FlatLabels::of(library);
        for folder in &flat.folders {
            let mut parts = folder.subscriptions.iter().map(|id| counts[id]);
            rows.push((label_id(&folder.name), sum(&mut parts)));
        }
        for (id, name) in &flat.labels {
            rows.push((label_id(name), of_stream(Stream::Label(*id))?));
        }
        let rows = Vec::from_iter(rows.into_iter().map(|(id, count)| {
            let newest = count
                .newest
                .map_or(0, |time| time.0 * 1_000_000)
                .to_string();
            json!({ "id": id, "count": count.unread, "newestItemTimestampUsec": newest })
        }));
        Ok(Json(json!({ "max": total.unread, "unreadcounts": rows })).into_response())
    });
    view.await
}

/// NetNewsWire asks for these lists on every sync, with the tag of the copy that it has.
fn unless_unchanged(call: &Call, name: &str, list: Vec<Value>) -> Response {
    let json = Value::from_iter([(name, list)]).to_string();
    let tag = format!("\"{}\"", hex::encode(&Sha256::digest(&json)[..16]));
    let held = call.headers.get(header::IF_NONE_MATCH);
    // A proxy that compresses the reply marks its tag as weak.
    if held.is_some_and(|held| held.as_bytes().ends_with(tag.as_bytes())) {
        return (StatusCode::NOT_MODIFIED, [(header::ETAG, tag)]).into_response();
    }
    let headers = [
        (header::ETAG, &*tag),
        (header::CONTENT_TYPE, "application/json"),
    ];
    (headers, json).into_response()
}
