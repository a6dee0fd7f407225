//! What readers hand to the importer.

use std::{mem, sync::Arc};

use anyhow::{Context, anyhow};
use roarfeed_worker::{
    FeedUrl,
    document::{Foreign, Item, Keys, sanitise},
    opml::Opml,
};
use tokio::sync::mpsc;
use url::Url;

use super::{
    format::{Rule, SavedText, Search},
    recognition,
};
use crate::{
    error::{Error, Result},
    names,
    store::ingest::Prepared,
    time::Timestamp,
};

/// One batch is one transaction, which is the longest that a person's write waits for an import.
const BATCH_POSTS: usize = 256;
const BATCH_BYTES: usize = 1 << 20;
const MAX_LABELS_ON_A_POST: usize = 1_000;

pub enum Part {
    /// Folders and subscriptions, with no history to come.
    Opml(Opml),
    /// Folders and subscriptions, all of whose posts are to come.
    Tree {
        opml: Opml,
        full_text: Vec<FeedUrl>,
    },
    Label(String),
    /// With the share of the source that has been read, if that is known.
    Posts(Vec<Incoming>, Option<f64>),
    Search(Search),
    Rule(Rule),
    End,
}

/// The feed that a post came from.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Origin {
    pub url: Option<FeedUrl>,
    pub title: Option<String>,
    pub site_url: Option<Url>,
}

pub struct Incoming {
    pub origin: Arc<Origin>,
    pub post: Prepared,
    pub keys: Keys,
    pub state: State,
}

pub struct State {
    pub read: bool,
    pub starred: bool,
    pub labels: Vec<String>,
    /// The text that was starred or labelled, if that is not the post's.
    pub saved: Option<SavedText>,
}

/// An account or a file that is being read. Dropping it stops that.
pub struct Source(mpsc::Receiver<Result<Part>>);

/// The readers' end, for a thread of its own: cleaning posts there overlaps with storing them.
pub struct Sink {
    sender: mpsc::Sender<Result<Part>>,
    batch: Vec<Incoming>,
    bytes: usize,
    pub share: Option<f64>,
}

impl Origin {
    pub fn new(url: Option<&str>, title: Option<&str>, site_url: Option<&str>) -> Self {
        let url = url.and_then(|url| FeedUrl::parse(url).ok());
        let site_url = site_url.and_then(|url| FeedUrl::parse(url).ok());
        Self {
            // Roarfeed gives apps these for feeds whose address they must not learn.
            url: url.filter(|url| url.url().host_str() != Some("roarfeed.invalid")),
            title: title.and_then(names::fit),
            site_url: site_url.map(|site| site.url().clone()),
        }
    }

    pub fn name(&self) -> &str {
        let host = self.url.as_ref().and_then(|url| url.url().host_str());
        self.title.as_deref().or(host).unwrap_or("Imported posts")
    }
}

impl State {
    pub fn is_saved(&self) -> bool {
        self.starred || !self.labels.is_empty()
    }
}

impl Source {
    pub(super) fn spawn(read: impl FnOnce(&mut Sink) -> Result<()> + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel(1);
        let mut sink = Sink {
            sender,
            batch: Vec::new(),
            bytes: 0,
            share: None,
        };
        std::thread::spawn(move || {
            let outcome = read(&mut sink);
            // These fail only if the importer has gone, and then nobody is left to tell.
            _ = sink.flush();
            _ = sink.sender.blocking_send(outcome.map(|()| Part::End));
        });
        Self(receiver)
    }

    pub(super) async fn next(&mut self) -> Result<Part> {
        let part = self.0.recv().await;
        part.context("the import's reader panicked")?
    }
}

impl Sink {
    pub fn send(&mut self, part: Part) -> Result<()> {
        self.flush()?;
        let sent = self.sender.blocking_send(Ok(part));
        sent.map_err(|_| anyhow!("the import has stopped").into())
    }

    pub fn post(&mut self, origin: Arc<Origin>, post: Foreign, mut state: State) -> Result<()> {
        if state.labels.len() > MAX_LABELS_ON_A_POST {
            return Err(Error::Invalid(format!(
                "A post can be imported with at most {MAX_LABELS_ON_A_POST} labels."
            )));
        }
        state.labels = Vec::from_iter(state.labels.iter().filter_map(|name| names::fit(name)));
        if let Some(saved) = &mut state.saved {
            saved.title = names::fit(&saved.title).unwrap_or_default();
            saved.content = sanitise(&saved.content, None);
            self.bytes += saved.content.len();
        }
        let post = Prepared::new(&Item::foreign(post)).context("cannot compress a post")?;
        let keys = recognition::keys(&post.text()?, post.published(Timestamp::now()));
        self.bytes += post.bytes() + state.labels.iter().map(String::len).sum::<usize>();
        self.batch.push(Incoming {
            origin,
            post,
            keys,
            state,
        });
        if self.batch.len() >= BATCH_POSTS || self.bytes >= BATCH_BYTES {
            self.flush()?;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        self.bytes = 0;
        match mem::take(&mut self.batch) {
            batch if batch.is_empty() => Ok(()),
            batch => self.send(Part::Posts(batch, self.share)),
        }
    }
}
