//! Subscriptions as apps list them.

use crate::{
    error::Result,
    ids::{FeedId, SubscriptionId},
    reader::{
        library::{Library, Subscription},
        selection::Status,
        streams::Stream,
    },
    store::Connection,
};

/// Stands in for the feeds that were left while posts of theirs were starred or labelled. Apps file
/// every post under a feed that they know, so they would lose or refuse those posts without it.
const RETIRED: SubscriptionId = SubscriptionId(i32::MAX as i64);

pub struct ShownFeed<'a> {
    pub id: SubscriptionId,
    pub title: String,
    pub url: String,
    pub site_url: &'a str,
    /// `None` for the stand-in.
    pub feed: Option<FeedId>,
}

/// In display order.
pub fn shown_feeds<'a>(conn: &Connection, library: &'a Library) -> Result<Vec<ShownFeed<'a>>> {
    // Some apps tell feeds apart by address, so each needs one. This domain never resolves.
    let no_address = |id| format!("https://roarfeed.invalid/{id}");
    let mut feeds = Vec::new();
    for id in library.tree.subscriptions() {
        let subscription = library.subscription(id)?;
        let about = &subscription.feed.about;
        feeds.push(ShownFeed {
            id,
            title: subscription.title(),
            url: about.url.clone().unwrap_or_else(|| no_address(id)),
            site_url: about.site_url.as_deref().unwrap_or_default(),
            feed: Some(subscription.feed.id),
        });
    }
    if !Stream::Retired
        .matches(conn, library, Status::All)?
        .is_empty()
    {
        feeds.push(ShownFeed {
            id: RETIRED,
            title: "Saved from unsubscribed feeds".into(),
            url: no_address(RETIRED),
            site_url: "",
            feed: None,
        });
    }
    Ok(feeds)
}

/// The feed under which apps see a subscription's posts.
pub fn feed_id_of(subscription: &Subscription) -> SubscriptionId {
    if subscription.active {
        subscription.shown_as
    } else {
        RETIRED
    }
}

pub fn feed_stream(library: &Library, id: SubscriptionId) -> Stream {
    match library.subscription(id) {
        Ok(subscription) if subscription.active => Stream::Subscription(id),
        _ if id == RETIRED => Stream::Retired,
        _ => Stream::Nothing,
    }
}
