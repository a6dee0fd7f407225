//! A post in Google Reader's shape, as APIs and starred-items files give it. Any field may be
//! missing or null, and numbers come as strings too.

use roarfeed_worker::document::{Enclosure, Foreign, parse_date};
use serde::Deserialize;

use super::parts::{Origin, State};
use crate::greader_ids::{label_name, state_name};

/// As milliseconds it is in 1973, so no real time can be read both ways.
const YEAR_5138: i64 = 100_000_000_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    title: Option<String>,
    author: Option<String>,
    published: Option<Number>,
    crawl_time_msec: Option<Number>,
    canonical: Option<Vec<Link>>,
    alternate: Option<Vec<Link>>,
    content: Option<Body>,
    summary: Option<Body>,
    enclosure: Option<Vec<Link>>,
    categories: Option<Vec<String>>,
    origin: Option<Source>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a number was expected")]
pub enum Number {
    Whole(i64),
    Fraction(f64),
    Text(String),
}

#[derive(Deserialize)]
struct Link {
    href: Option<String>,
    /// What Miniflux calls an enclosure's `href`.
    url: Option<String>,
    r#type: Option<String>,
    length: Option<Number>,
}

#[derive(Deserialize)]
struct Body {
    content: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Source {
    stream_id: Option<String>,
    /// Only in FreshRSS's files, whose stream ids are numbers.
    feed_url: Option<String>,
    title: Option<String>,
    html_url: Option<String>,
}

/// Undoes what a reader does to titles and authors.
pub type Mend = fn(&str) -> String;

impl Item {
    pub fn stream_id(&self) -> Option<&str> {
        self.origin.as_ref()?.stream_id.as_deref()
    }

    /// Those items state their star, and leave their folders out of their labels.
    pub fn is_from_freshrss_file(&self) -> bool {
        (self.origin.as_ref()).is_some_and(|origin| origin.feed_url.is_some())
    }

    /// Otherwise it is JSON of some other kind.
    pub fn is_a_post(&self) -> bool {
        let links = self.canonical.as_ref().or(self.alternate.as_ref());
        links.is_some() || self.content.is_some() || self.summary.is_some() || self.origin.is_some()
    }

    pub fn origin(&self, mend: Mend) -> Origin {
        let unknown = Source::default();
        let source = self.origin.as_ref().unwrap_or(&unknown);
        let in_stream = self.stream_id().and_then(|id| id.strip_prefix("feed/"));
        Origin::new(
            source.feed_url.as_deref().or(in_stream),
            source.title.as_deref().map(mend).as_deref(),
            source.html_url.as_deref(),
        )
    }

    pub fn state(&self) -> State {
        let categories = || self.categories.iter().flatten();
        let has = |state| categories().any(|id| state_name(id) == Some(state));
        State {
            read: has("read") && !has("kept-unread"),
            starred: has("starred"),
            labels: Vec::from_iter(
                categories()
                    .filter_map(|id| label_name(id))
                    .map(String::from),
            ),
            saved: None,
        }
    }

    pub fn into_post(self, mend: Mend) -> Foreign {
        let crawled = self.crawl_time_msec.and_then(|number| number.get());
        let crawled = crawled.filter(|&time| time != 0).map(|time| time / 1000);
        let links = self.canonical.into_iter().chain(self.alternate).flatten();
        let mut bodies = self.content.into_iter().chain(self.summary);
        let enclosures = self.enclosure.into_iter().flatten().filter_map(|link| {
            Some(Enclosure {
                url: link.href.or(link.url)?,
                media_type: link.r#type.unwrap_or_default(),
                length: link.length.and_then(|length| length.get()?.try_into().ok()),
            })
        });
        let filled = |text: &String| !text.is_empty();
        Foreign {
            title: self.title.as_deref().map(mend).unwrap_or_default(),
            url: links.filter_map(|link| link.href).find(filled),
            author: self.author.as_deref().map(mend),
            published: self.published.and_then(Number::time).or(crawled),
            html: bodies
                .find_map(|body| body.content.filter(filled))
                .unwrap_or_default(),
            thumbnail: None,
            enclosures: enclosures.collect(),
        }
    }
}

impl Number {
    pub fn get(&self) -> Option<i64> {
        match self {
            Self::Whole(number) => Some(*number),
            Self::Fraction(number) => Some(*number as i64),
            Self::Text(text) => text.parse().ok(),
        }
    }

    /// In seconds, though tools that write this shape also give finer units, or a date in words.
    fn time(self) -> Option<i64> {
        let Some(time) = self.get() else {
            let Self::Text(text) = self else { return None };
            return Some(parse_date(&text)?.timestamp());
        };
        let mut readings = [1, 1_000, 1_000_000].into_iter().map(|unit| time / unit);
        readings.find(|&time| time != 0 && time < YEAR_5138)
    }
}
