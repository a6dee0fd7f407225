//! The sites that the feeds come from. They serve bytes made beforehand, on one thread, so as to
//! leave the processors to the server being measured.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::header::{CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

use crate::corpus::Corpus;
use crate::documents;

const HOSTS: u8 = 200;

pub struct Publishers {
    hosts: Vec<SocketAddr>,
    shelf: Arc<Mutex<Shelf>>,
    _runtime: Runtime,
}

/// How many requests for feeds got each answer.
#[derive(Debug, Default, PartialEq)]
pub struct Answers {
    pub documents: usize,
    pub not_modified: usize,
}

#[derive(Default)]
struct Shelf {
    documents: Vec<Document>,
    delay: Duration,
    answers: Answers,
}

struct Document {
    etag: HeaderValue,
    body: Bytes,
}

impl Publishers {
    pub fn start() -> Result<Self> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        let shelf = Arc::default();
        let router = Router::new()
            .route("/{feed}/feed", get(answer))
            .route("/{feed}/posts/{post}", get(article))
            .with_state(Arc::clone(&shelf));
        let mut hosts = Vec::new();
        for host in 1..=HOSTS {
            let address = (Ipv4Addr::new(127, 0, 1, host), 0);
            let listener = runtime.block_on(TcpListener::bind(address))?;
            hosts.push(listener.local_addr()?);
            let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
            runtime.spawn(axum::serve(listener, router.clone()).into_future());
        }
        Ok(Self {
            hosts,
            shelf,
            _runtime: runtime,
        })
    }

    pub fn publish(&self, corpus: &Corpus) {
        self.publish_documents(documents::feeds(corpus, |feed| self.site(feed)));
    }

    /// One for each feed.
    pub fn publish_documents(&self, documents: Vec<String>) {
        let bytes: usize = documents.iter().map(String::len).sum();
        eprintln!("  publishing {:.1} MB", bytes as f64 / 1e6);
        self.shelf.lock().documents = documents.into_iter().map(Document::new).collect();
    }

    pub fn answer_after(&self, delay: Duration) {
        self.shelf.lock().delay = delay;
    }

    pub fn opml(&self, corpus: &Corpus) -> String {
        self.opml_of(corpus, |_| true)
    }

    pub fn opml_of(&self, corpus: &Corpus, wanted: impl Fn(usize) -> bool) -> String {
        documents::opml(corpus, |feed| self.site(feed), wanted)
    }

    /// The answers given since the last call.
    pub fn take_answers(&self) -> Answers {
        std::mem::take(&mut self.shelf.lock().answers)
    }

    pub fn address(&self, feed: usize) -> String {
        self.site(feed) + "/feed"
    }

    pub fn site(&self, feed: usize) -> String {
        format!("http://{}/{feed}", self.hosts[feed % self.hosts.len()])
    }
}

impl Document {
    fn new(xml: String) -> Self {
        let mut hasher = DefaultHasher::new();
        xml.hash(&mut hasher);
        let etag = format!("\"{:x}\"", hasher.finish());
        Self {
            etag: etag.try_into().expect("hex digits make a header"),
            body: xml.into_bytes().into_boxed_slice().into(),
        }
    }
}

/// Every post's own page.
async fn article() -> Html<String> {
    let paragraph = "<p>This is the whole article, of which the feed has only the start.</p>";
    Html(format!(
        "<title>A post</title><article>{}</article>",
        paragraph.repeat(50)
    ))
}

async fn answer(
    State(shelf): State<Arc<Mutex<Shelf>>>,
    Path(feed): Path<usize>,
    headers: HeaderMap,
) -> Response {
    let delay = shelf.lock().delay;
    tokio::time::sleep(delay).await;

    let shelf = &mut *shelf.lock();
    let Some(document) = shelf.documents.get(feed) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let etag = [(ETAG, document.etag.clone())];
    if headers.get(IF_NONE_MATCH) == Some(&document.etag) {
        shelf.answers.not_modified += 1;
        return (StatusCode::NOT_MODIFIED, etag).into_response();
    }
    shelf.answers.documents += 1;
    let media_type = [(CONTENT_TYPE, "application/xml")];
    (etag, media_type, document.body.clone()).into_response()
}
