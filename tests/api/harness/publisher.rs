//! A well-behaved publisher of RSS feeds on loopback.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Router,
    extract::{Path, State},
    http::StatusCode,
    routing::get,
};
use parking_lot::Mutex;
use roarfeed::time::{HOUR, Timestamp};
use tokio::net::TcpListener;

/// Midnight on 1 March 2024, from which items count their hours.
const EPOCH: i64 = 1_709_251_200;

pub struct Publisher {
    address: String,
    feeds: Feeds,
}

type Feeds = Arc<Mutex<HashMap<String, Feed>>>;

#[derive(Default)]
struct Feed {
    document: String,
    downloads: usize,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub guid: String,
    pub title: String,
    pub hour: i64,
    pub html: String,
    pub author: Option<String>,
    /// Its media type.
    pub enclosure: Option<&'static str>,
}

impl Item {
    pub fn new(title: &str, hour: i64) -> Self {
        Self {
            guid: title.into(),
            title: title.into(),
            hour,
            html: format!("<p>All about {title}.</p>"),
            author: None,
            enclosure: None,
        }
    }

    /// An hour apart, oldest first.
    pub fn each(titles: &[&str]) -> Vec<Self> {
        (0..)
            .zip(titles)
            .map(|(hour, title)| Self::new(title, hour))
            .collect()
    }

    pub fn this_hour() -> i64 {
        (Timestamp::now().0 - EPOCH) / HOUR
    }

    /// In RFC 3339.
    pub fn time(hour: i64) -> String {
        Timestamp(EPOCH + hour * HOUR).into()
    }
}

impl Publisher {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let feeds = Feeds::default();
        let router = Router::new()
            .route("/{name}", get(download))
            .with_state(feeds.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        Self { address, feeds }
    }

    /// Makes `items`, oldest first, the feed's current document. Returns its address.
    pub fn publish(&self, name: &str, items: &[Item]) -> String {
        let address = &self.address;
        let item = |Item {
                        guid,
                        title,
                        hour,
                        html,
                        author,
                        enclosure,
                    }: &Item| {
            let author = author.iter().map(|name| format!("<author>{name}</author>"));
            let file =
                enclosure.map(|kind| format!("<enclosure url='{address}/file' type='{kind}'/>"));
            let extras = String::from_iter(author.chain(file));
            format!(
                "<item><guid isPermaLink=\"false\">{guid}</guid><title><![CDATA[{title}]]></title>\
                 <link>{address}/{name}/{guid}</link><pubDate>{}</pubDate>\
                 <description><![CDATA[{html}]]></description>{extras}</item>",
                Item::time(*hour)
            )
        };
        let items: String = items.iter().rev().map(item).collect();
        self.feeds.lock().entry(name.into()).or_default().document = format!(
            "<rss version=\"2.0\"><channel><title>{name}</title><link>{address}/</link>{items}</channel></rss>"
        );
        format!("{address}/{name}")
    }

    /// From now on it is not found.
    pub fn withdraw(&self, name: &str) {
        self.feeds.lock().remove(name);
    }

    pub fn downloads(&self, name: &str) -> usize {
        self.feeds.lock()[name].downloads
    }
}

async fn download(
    State(feeds): State<Feeds>,
    Path(name): Path<String>,
) -> Result<String, StatusCode> {
    let mut feeds = feeds.lock();
    let feed = feeds.get_mut(&name).ok_or(StatusCode::NOT_FOUND)?;
    feed.downloads += 1;
    Ok(feed.document.clone())
}
