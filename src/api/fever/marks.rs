use super::feeds::group_stream;
use crate::{
    api::apps::{MAX_IDS, Params, feed_stream},
    app::App,
    error::{Error, Result},
    ids::{PostId, SubscriptionId},
    reader::{marks, posts, streams::Stream},
    store::{credentials::Bearer, journal::Change},
    time::Timestamp,
};

/// Makes the change that the request asks for, if any. Returns the list that it may have changed.
pub async fn apply(app: &App, bearer: &Bearer, params: &Params) -> Result<Option<Stream>> {
    let Some(target) = params.get("mark") else {
        return Ok(None);
    };
    let (change, list) = match params.require("as")? {
        "read" => (Change::Read, Stream::Unread),
        "unread" => (Change::Unread, Stream::Unread),
        "saved" => (Change::STAR, Stream::Starred),
        "unsaved" => (Change::UNSTAR, Stream::Starred),
        _ => {
            return Err(Error::Invalid(
                "`as` must be `read`, `unread`, `saved` or `unsaved`.".into(),
            ));
        }
    };
    params.require("id")?;
    let user = bearer.user.id;
    match (target, params.number("id").ok().flatten()) {
        ("item", _) => {
            let ids = Vec::from_iter(params.numbers("id", MAX_IDS)?.into_iter().map(PostId));
            let write = app.store.write(|conn| {
                let posts = posts::locate(conn, user, &ids)?;
                marks::set(conn, user, &posts, change, Timestamp::now())
            });
            write.await?
        }
        ("feed" | "group", Some(id)) if change == Change::Read => {
            let before = params.time("before")?;
            let mark = app.reader.mark(user, |conn, library| {
                let stream = match target {
                    "feed" => feed_stream(library, SubscriptionId(id)),
                    _ => group_stream(library, id),
                };
                stream.mark_read(conn, library, before, bearer.credential)
            });
            mark.await?
        }
        // ReadYou sends `as=unread` for these, which the protocol does not have.
        ("feed" | "group", Some(_)) => {}
        _ => {
            let fault = "`mark` must be `item`, `feed` or `group`, and `id` a number.";
            return Err(Error::Invalid(fault.into()));
        }
    }
    Ok(Some(list))
}
