//! What the cases in `tests/cases` cannot say about reading feeds, pages and OPML.

mod articles;
mod bodies;
mod dates;
mod documents;
mod fuzz;
mod identity;
mod limits;
mod opml;
mod pages;

use roarfeed_worker::document::{self, Document, Post, Unreadable};
use url::Url;

fn address() -> Url {
    Url::parse("https://ann:secret@example.com/blog/feed?token=secret").unwrap()
}

fn parse(text: &str) -> Result<Document, Unreadable> {
    document::parse(text.as_bytes(), None, &address())
}

fn rss(channel: &str) -> String {
    format!("<rss version=\"2.0\"><channel>{channel}</channel></rss>")
}

/// The post that an RSS item with these fields becomes.
fn post(fields: &str) -> Post {
    parse(&rss(&format!("<item>{fields}</item>")))
        .unwrap()
        .items[0]
        .clean()
}
