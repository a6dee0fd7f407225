//! Marking, starring and labelling posts.

use std::collections::BTreeMap;

use super::{
    Call,
    names::{self, MAX_TAGS, Streams},
    tags,
};
use crate::{
    error::Result,
    reader::{
        labels, marks, posts,
        streams::{self, Stream},
    },
    store::{Connection, journal::Change},
    time::Timestamp,
};

/// Skips unknown posts and states: an app would send a refused batch again on every sync.
pub async fn edit_tags(call: &Call<'_>) -> Result<()> {
    let user = call.bearer.user.id;
    let ids = names::item_ids(&call.params)?;
    let (added, removed) = (
        call.params.all("a", MAX_TAGS)?,
        call.params.all("r", MAX_TAGS)?,
    );
    let mark = call.app.reader.mark(user, |conn, library| {
        let posts = posts::locate(conn, user, &ids)?;
        if posts.is_empty() {
            return Ok(());
        }
        let streams = Streams::of(library);
        let removed = removed.iter().filter_map(|tag| adding(&streams, tag));
        let mut changes = Vec::from_iter(removed.map(Change::opposite));
        for tag in added {
            changes.extend(match adding(&streams, tag) {
                None => new_label(conn, &streams, tag)?,
                known => known,
            });
        }
        // The last word on each state counts.
        let changes = BTreeMap::from_iter(changes.into_iter().map(|it| (it.label(), it)));
        changes.into_values().try_for_each(|change| match change {
            Change::Read | Change::BulkRead => {
                streams::read_posts(conn, library, &posts, call.bearer.credential)
            }
            _ => marks::set(conn, user, &posts, change, Timestamp::now()),
        })
    });
    mark.await
}

pub async fn mark_all(call: &Call<'_>) -> Result<()> {
    let (stream, arrived_by) = (call.params.require("s")?, call.params.time("ts")?);
    let mark = call.app.reader.mark(call.bearer.user.id, |conn, library| {
        let stream = Streams::of(library).find(stream);
        stream.mark_read(conn, library, arrived_by, call.bearer.credential)
    });
    mark.await
}

/// What adding a tag that exists does.
fn adding(streams: &Streams, tag: &str) -> Option<Change> {
    match streams.find(tag) {
        Stream::Read => Some(Change::Read),
        Stream::Unread => Some(Change::Unread),
        Stream::Starred => Some(Change::STAR),
        Stream::Label(id) => Some(Change::Label(id)),
        _ => {
            // An app may still know a label by the name that a folder has taken from it.
            let name = names::label_name(tag)?;
            let label = streams.library.labels.iter().find(|it| it.name == name)?;
            Some(Change::Label(label.id))
        }
    }
}

fn new_label(conn: &Connection, streams: &Streams, tag: &str) -> Result<Option<Change>> {
    let Some(name) = names::label_name(tag) else {
        return Ok(None);
    };
    tags::refuse_folders_name(streams.labels(), name)?;
    let id = labels::find_or_create(conn, streams.library.user, name)?;
    Ok(Some(Change::Label(id)))
}
