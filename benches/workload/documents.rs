//! The corpus as RSS, Atom and OPML.

use chrono::DateTime;
use fastrand::Rng;
use roarfeed::time::Timestamp;

use crate::corpus::{Corpus, Post, folder_name, post_url};
use crate::prose::Prose;

pub const SHORT_BODY_BYTES: usize = 200;

/// Each feed's document, RSS and Atom by turns. `site` gives a feed's address.
pub fn feeds(corpus: &Corpus, site: impl Fn(usize) -> String) -> Vec<String> {
    let prose = Prose::new(&mut Rng::with_seed(corpus.seed));
    let document = |(feed, posts): (usize, &Vec<Post>)| {
        let site = site(feed);
        let entries = posts.iter().rev();
        let entries = entries.map(|&post| Entry::new(corpus, &prose, &site, post));
        match feed % 2 {
            0 => rss(feed, &site, entries),
            _ => atom(feed, &site, entries),
        }
    };
    corpus.feeds.iter().enumerate().map(document).collect()
}

/// A document of short posts that no corpus knows, one for each date.
pub fn short_posts(
    feed: usize,
    site: &str,
    dates: impl DoubleEndedIterator<Item = Timestamp>,
    prose: &Prose,
    rng: &mut Rng,
) -> String {
    let entry = |date: Timestamp| Entry {
        url: post_url(site, rng.usize(..)),
        title: prose.title(rng),
        published: DateTime::from_timestamp_secs(date.0).unwrap_or_default(),
        body: prose.body(rng, SHORT_BODY_BYTES),
    };
    rss(feed, site, dates.rev().map(entry))
}

pub fn opml(
    corpus: &Corpus,
    site: impl Fn(usize) -> String,
    wanted: impl Fn(usize) -> bool,
) -> String {
    let mut xml = String::from(r#"<opml version="2.0"><head/><body>"#);
    for folder in 0..corpus.folders {
        xml += &format!(r#"<outline text="{}">"#, folder_name(folder));
        for feed in (0..corpus.feeds.len())
            .filter(|&feed| corpus.folder_of_feed(feed) == folder && wanted(feed))
        {
            let site = site(feed);
            xml += &format!(
                r#"<outline type="rss" text="Feed {feed}" xmlUrl="{site}/feed" htmlUrl="{site}"/>"#
            );
        }
        xml += "</outline>";
    }
    xml + "</body></opml>"
}

/// What the posts say, to check searches against.
pub struct Texts<'a>(&'a Corpus, Prose);

impl<'a> Texts<'a> {
    pub fn new(corpus: &'a Corpus) -> Self {
        Self(corpus, Prose::new(&mut Rng::with_seed(corpus.seed)))
    }

    /// With a space on each side of every word, and `/` between the title and the body.
    pub fn words(&self, post: Post) -> String {
        let Entry { title, body, .. } = Entry::new(self.0, &self.1, "", post);
        let between_tags = body.split(['<', '>']).step_by(2);
        let words = between_tags.flat_map(|text| text.split([' ', '.']));
        let words = words
            .filter(|word| !word.is_empty())
            .flat_map(|word| [word, " "]);
        format!(" {title} / {}", String::from_iter(words))
    }
}

struct Entry {
    url: String,
    title: String,
    published: DateTime<chrono::Utc>,
    body: String,
}

impl Entry {
    fn new(corpus: &Corpus, prose: &Prose, site: &str, post: Post) -> Self {
        // A generator for each post, so that its text is the same in every edition of its feed.
        let rng = &mut Rng::with_seed(corpus.seed.rotate_left(32) ^ post as u64).fork();
        Self {
            url: post_url(site, post),
            title: prose.title(rng),
            published: corpus.published(post),
            body: prose.body(rng, corpus.body_bytes),
        }
    }
}

fn rss(feed: usize, site: &str, entries: impl Iterator<Item = Entry>) -> String {
    let mut xml = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"><channel>
        <title>Feed {feed}</title><link>{site}</link><description>Generated</description>"#
    );
    for entry in entries {
        let (url, date) = (entry.url, entry.published.to_rfc2822());
        xml += &format!(
            "<item><title>{}</title><link>{url}</link><guid>{url}</guid><pubDate>{date}</pubDate>\
            <description><![CDATA[{}]]></description></item>",
            entry.title, entry.body
        );
    }
    xml + "</channel></rss>"
}

fn atom(feed: usize, site: &str, entries: impl Iterator<Item = Entry>) -> String {
    let mut xml = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?><feed xmlns="http://www.w3.org/2005/Atom">
        <title>Feed {feed}</title><link href="{site}"/><id>{site}</id>"#
    );
    for entry in entries {
        let (url, date) = (entry.url, entry.published.format("%FT%TZ"));
        xml += &format!(
            "<entry><title>{}</title><link href='{url}'/><id>{url}</id><updated>{date}</updated>\
            <content type='html'>{}</content></entry>",
            entry.title,
            entry.body.replace('<', "&lt;").replace('>', "&gt;")
        );
    }
    xml + "</feed>"
}
