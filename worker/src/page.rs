//! What a web page says about its feeds and icons.

use quick_xml::events::Event;
use url::Url;

#[derive(Debug, Default)]
pub struct PageLinks {
    pub feeds: Vec<FeedLink>,
    /// Best first.
    pub icons: Vec<Url>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FeedLink {
    pub url: Url,
    pub title: Option<String>,
}

pub fn links(body: &[u8], _content_type: Option<&str>, address: &Url) -> PageLinks {
    let text = String::from_utf8_lossy(body);
    let mut reader = quick_xml::Reader::from_str(&text);
    reader.config_mut().check_end_names = false;
    let mut links = PageLinks::default();
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => {
                let get = |name| crate::opml::attribute(&tag, name);
                match (
                    get("rel").as_deref(),
                    get("href").and_then(|href| address.join(&href).ok()),
                ) {
                    (Some("alternate"), Some(url)) => links.feeds.push(FeedLink {
                        url,
                        title: get("title"),
                    }),
                    (Some("icon"), Some(url)) => links.icons.push(url),
                    _ => {}
                }
            }
            Ok(Event::Eof) | Err(_) => return links,
            Ok(_) => {}
        }
    }
}
