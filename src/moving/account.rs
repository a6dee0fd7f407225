//! Reading an account through the Google Reader API. It changes nothing there, and asks for posts
//! by id, as Miniflux has no `stream/contents`.

use std::collections::{HashMap, HashSet};

use roarfeed_worker::opml::MAX_FEEDS;
use serde::Deserialize;
use tokio::runtime::Handle;

use super::{
    account_tree::{Feed, Subscriptions, Tags, sort_tags, tree},
    greader::{Item, Mend, Number},
    parts::{Part, Sink, Source},
    proxied,
    session::Session,
};
use crate::{
    app::App,
    error::{Error, Result},
    greader_ids::{READING_LIST, STARRED, item_id, label_id},
};

const MAX_POSTS: usize = 5_000_000;
const MAX_PLACES: usize = 2 * MAX_FEEDS;
const IDS_AT_ONCE: &str = "10000";
const POSTS_AT_ONCE: usize = 100;
const IDS: &str = "stream/items/ids";

pub struct Account {
    session: Session,
    runtime: Handle,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ids {
    item_refs: Option<Vec<Id>>,
    continuation: Option<serde_json::Value>,
}

#[derive(Deserialize)]
struct Id {
    id: Number,
}

#[derive(Deserialize)]
struct Items {
    items: Vec<Item>,
}

impl Account {
    /// Logs in, and starts to read. The password is used for nothing else.
    pub async fn open(app: &App, address: &str, name: &str, password: &str) -> Result<Source> {
        let fetcher = app.polling.fetcher().await?.clone();
        let account = Self {
            session: Session::log_in(fetcher, address, name, password).await?,
            runtime: Handle::current(),
        };
        Ok(Source::spawn(move |sink| account.read(sink)))
    }

    fn read(&self, sink: &mut Sink) -> Result<()> {
        let mend: Mend = match self.session.is_freshrss() {
            true => |text| {
                text.replace('＆', "&")
                    .replace('＜', "<")
                    .replace('＞', ">")
            },
            false => str::to_owned,
        };
        let Subscriptions { subscriptions } =
            (self.runtime).block_on(self.session.get("subscription/list", &[]))?;
        let Tags { tags } = self.runtime.block_on(self.session.get("tag/list", &[]))?;
        if subscriptions.len().max(tags.len()) > MAX_FEEDS {
            let limit = format!("An account can have at most {MAX_FEEDS} feeds, and as many tags.");
            return Err(Error::Invalid(limit));
        }
        let feeds = Vec::from_iter(
            subscriptions
                .iter()
                .map(|it| (&*it.id, Feed::new(it, mend))),
        );
        if feeds
            .iter()
            .map(|(_, feed)| feed.folders.len())
            .sum::<usize>()
            > MAX_PLACES
        {
            let limit =
                format!("An account's feeds can have at most {MAX_PLACES} places in folders.");
            return Err(Error::Invalid(limit));
        }
        let (folders, labels) = sort_tags(&tags, &feeds);
        let (opml, full_text) = (tree(&folders, &feeds), Vec::new());
        sink.send(Part::Tree { opml, full_text })?;
        for &label in &labels {
            sink.send(Part::Label(own_name(label)))?;
        }

        // Each feed's own stream too, as FreshRSS leaves hidden feeds out of the reading list.
        let streams = feeds.iter().map(|(id, _)| id.to_string());
        let streams = streams.chain(labels.iter().map(|name| label_id(name)));
        let streams = streams.chain([READING_LIST.into(), STARRED.into()]);
        let ids = self.runtime.block_on(self.ids(streams))?;

        let feeds: HashMap<_, _> = feeds.into_iter().collect();
        let (folders, labels) = (
            HashSet::<_>::from_iter(folders),
            HashSet::<_>::from_iter(labels),
        );
        let mut done = 0;
        for chunk in ids.chunks(POSTS_AT_ONCE) {
            let items = self.runtime.block_on(self.items(chunk))?;
            done += chunk.len();
            sink.share = Some(done as f64 / ids.len() as f64);
            for item in items {
                let feed = item.stream_id().and_then(|id| feeds.get(id));
                let origin = feed.map_or_else(|| item.origin(mend).into(), |it| it.origin.clone());
                let mut state = item.state();
                // Most readers list a post's folder among its labels.
                state.labels.retain(|name| {
                    let is_its_folder = feed.is_some_and(|feed| feed.folders.contains(name));
                    !is_its_folder && (labels.contains(&**name) || !folders.contains(&**name))
                });
                state.labels = Vec::from_iter(state.labels.iter().map(|name| own_name(name)));
                sink.post(origin, proxied::restore(item.into_post(mend)), state)?;
            }
        }
        Ok(())
    }

    /// Each once, stream by stream.
    async fn ids(&self, streams: impl Iterator<Item = String>) -> Result<Vec<i64>> {
        let (mut ids, mut seen) = (Vec::new(), HashSet::new());
        for stream in streams {
            let mut listed = self.ids_in(&stream).await?;
            listed.sort_unstable();
            ids.extend(listed.into_iter().filter(|&id| seen.insert(id)));
            within_limit(ids.len())?;
        }
        Ok(ids)
    }

    async fn ids_in(&self, stream: &str) -> Result<Vec<i64>> {
        let (mut ids, mut continuations) = (Vec::new(), HashSet::new());
        let mut continuation: Option<String> = None;
        loop {
            // Oldest first, so that new posts do not shift Miniflux's offsets.
            let mut query = vec![("s", stream), ("n", IDS_AT_ONCE), ("r", "o")];
            query.extend(continuation.as_deref().map(|after| ("c", after)));
            let page: Option<Ids> = match stream {
                READING_LIST | STARRED => Some(self.session.get(IDS, &query).await?),
                _ => self.session.try_get(IDS, &query).await?,
            };
            let Some(Ids {
                item_refs: Some(listed),
                continuation: next,
            }) = page
            else {
                return Ok(ids);
            };
            for Id { id } in &listed {
                let odd = || Error::Invalid("The other reader's ids are not numbers.".into());
                ids.push(id.get().ok_or_else(odd)?);
            }
            within_limit(ids.len())?;
            let next =
                next.map(|next| next.as_str().map_or_else(|| next.to_string(), String::from));
            let Some(next) = next.filter(|next| !next.is_empty() && !listed.is_empty()) else {
                return Ok(ids);
            };
            if !continuations.insert(next.clone()) {
                let fault = "The other reader lists the same posts over and over.";
                return Err(Error::Invalid(fault.into()));
            }
            continuation = Some(next);
        }
    }

    async fn items(&self, ids: &[i64]) -> Result<Vec<Item>> {
        let ids = Vec::from_iter(ids.iter().copied().map(item_id));
        let fields = Vec::from_iter(ids.iter().map(|id| ("i", &**id)).chain([("r", "o")]));
        let Items { items } = self.session.post("stream/items/contents", &fields).await?;
        Ok(items)
    }
}

/// Without what Roarfeed adds so that apps do not take a label for a folder or a state.
fn own_name(label: &str) -> String {
    label.strip_suffix(" (label)").unwrap_or(label).to_owned()
}

fn within_limit(posts: usize) -> Result<()> {
    let limit = || Error::Invalid(format!("An account can have at most {MAX_POSTS} posts."));
    (posts <= MAX_POSTS).then_some(()).ok_or_else(limit)
}
