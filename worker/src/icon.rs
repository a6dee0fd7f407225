//! Finds a site's icon.

use url::Url;

use crate::fetch::{Fetcher, Request, Response, Validators};
use crate::{compute, page};

const MAX_ICON_BYTES: usize = 256 << 10;
const MAX_PAGE_BYTES: usize = 2 << 20;
const MOST_LINKS: usize = 3;

pub struct Icon {
    /// Always a type of image, and judged from the bytes.
    pub media_type: String,
    pub bytes: Vec<u8>,
}

/// Tries the icon that the feed names, those that the site's page names, and `/favicon.ico`.
pub async fn find(fetcher: &Fetcher, named: Option<&Url>, site: &Url) -> Option<Icon> {
    if let Some(icon) = first_image(fetcher, named.into_iter().cloned().collect()).await {
        return Some(icon);
    }
    let mut links = match get(fetcher, site, "text/html", MAX_PAGE_BYTES).await {
        Some(it) => {
            compute(move || page::links(&it.body, it.content_type.as_deref(), &it.url).icons).await
        }
        None => Vec::new(),
    };
    links.truncate(MOST_LINKS);
    links.extend(site.join("/favicon.ico"));
    links.dedup();
    first_image(fetcher, links).await
}

async fn first_image(fetcher: &Fetcher, urls: Vec<Url>) -> Option<Icon> {
    for url in urls {
        if let Some(response) = get(fetcher, &url, "image/*", MAX_ICON_BYTES).await
            && let Some(media_type) = image_type(&response)
        {
            return Some(Icon {
                media_type: media_type.to_owned(),
                bytes: response.body,
            });
        }
    }
    None
}

async fn get(
    fetcher: &Fetcher,
    url: &Url,
    accept: &'static str,
    max_bytes: usize,
) -> Option<Response> {
    let request = Request {
        url,
        accept,
        max_bytes,
        validators: Validators::default(),
    };
    fetcher.get(&request).await.ok()
}

fn image_type(response: &Response) -> Option<&'static str> {
    const SVG: &str = "image/svg+xml";
    match infer::get(&response.body) {
        Some(kind) if kind.matcher_type() == infer::MatcherType::Image => Some(kind.mime_type()),
        // SVG has no signature.
        _ => response
            .content_type
            .as_ref()?
            .starts_with(SVG)
            .then_some(SVG),
    }
}
