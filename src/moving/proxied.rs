//! Miniflux serves some media through itself, at `…/proxy/SIGNATURE/ADDRESS` in Base64. Those would
//! stop working when it is switched off, so they get their own addresses back.

use base64::prelude::{BASE64_URL_SAFE, Engine};
use quick_xml::escape::escape;
use roarfeed_worker::{FeedUrl, document::Foreign};

/// Of SHA-256, in Base64.
const SIGNATURE_LENGTH: usize = 44;
/// What stands around an address in `src` and `srcset`.
const ENDS: [char; 3] = ['"', ' ', ','];

pub fn restore(mut post: Foreign) -> Foreign {
    for file in &mut post.enclosures {
        if let Some(url) = original(&file.url) {
            file.url = url.as_str().to_owned();
        }
    }
    if post.html.contains("/proxy/") {
        let mut html = String::new();
        for piece in post.html.split_inclusive(ENDS) {
            let word = piece.trim_end_matches(ENDS);
            match original(word) {
                Some(url) => html.extend([&escape(url.as_str()), &piece[word.len()..]]),
                None => html += piece,
            }
        }
        post.html = html;
    }
    post
}

fn original(address: &str) -> Option<FeedUrl> {
    let (signature, encoded) = address.rsplit_once("/proxy/")?.1.split_once('/')?;
    let bytes = BASE64_URL_SAFE.decode(encoded).ok()?;
    let url = FeedUrl::parse(str::from_utf8(&bytes).ok()?).ok()?;
    (signature.len() == SIGNATURE_LENGTH).then_some(url)
}
