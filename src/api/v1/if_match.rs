//! `If-Match`, with which a client refuses to change a group that has changed since it looked.

use axum::http::{HeaderMap, header};

use crate::{
    app::App,
    error::{Error, Result},
    ids::UserId,
    reader::groups,
    store::Connection,
};

pub fn expected_version(headers: &HeaderMap) -> Result<Option<i64>> {
    let tag = headers.get(header::IF_MATCH).filter(|&tag| tag != "*");
    // Proxies that compress a reply make its tag a weak one.
    let number = |tag: &str| tag.trim_start_matches("W/").trim_matches('"').parse().ok();
    tag.map(|tag| tag.to_str().ok().and_then(number).ok_or(Error::Stale))
        .transpose()
}

/// Changes the user's tree. The header counts only if `work` edits a group's folder.
pub async fn arrange<T>(
    app: &App,
    user: UserId,
    headers: &HeaderMap,
    work: impl FnOnce(&Connection) -> Result<T>,
) -> Result<T> {
    let version = expected_version(headers)?;
    let checked = |conn: &Connection| {
        let result = work(conn)?;
        groups::refuse_stale_edits(conn, version).map(|()| result)
    };
    app.reader.arrange(user, checked).await
}
