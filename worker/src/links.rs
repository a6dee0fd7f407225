//! Addresses found in feeds and pages.

use std::borrow::Cow;

use url::Url;

/// Longer addresses are dropped.
pub const MAX_BYTES: usize = 8192;

const TRACKING_PREFIXES: [&str; 4] = ["utm_", "mtm_", "pk_c", "pk_k"];
const TRACKING_NAMES: [&str; 18] = [
    "fbclid",
    "gclid",
    "dclid",
    "gbraid",
    "wbraid",
    "msclkid",
    "yclid",
    "twclid",
    "ttclid",
    "igshid",
    "mc_cid",
    "mc_eid",
    "mkt_tok",
    "_hsenc",
    "_hsmi",
    "vero_id",
    "oly_enc_id",
    "oly_anon_id",
];

/// The address without credentials and query, which must not seep into links resolved against it.
pub fn base(address: &Url) -> Url {
    let mut base = address.clone();
    _ = base.set_username("");
    _ = base.set_password(None);
    base.set_query(None);
    base.set_fragment(None);
    base
}

/// The absolute address, if it is http or https.
pub fn resolve(href: &str, base: Option<&Url>) -> Option<Url> {
    let url = Url::options().base_url(base).parse(href).ok()?;
    (matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_BYTES).then_some(url)
}

/// What follows `http://` or `https://`.
pub fn after_scheme(href: &str) -> Option<&str> {
    href.strip_prefix("https://")
        .or_else(|| href.strip_prefix("http://"))
}

/// Leaves the other parameters exactly as they are.
pub fn without_tracking(href: &str) -> Cow<'_, str> {
    let (page, fragment) = href.split_at(href.find('#').unwrap_or(href.len()));
    match page.split_once('?') {
        Some((path, query)) if query.split('&').any(is_tracking) => {
            let kept: Vec<_> = query.split('&').filter(|pair| !is_tracking(pair)).collect();
            let mark = if kept.is_empty() { "" } else { "?" };
            [path, mark, &kept.join("&"), fragment].concat().into()
        }
        _ => href.into(),
    }
}

fn is_tracking(pair: &str) -> bool {
    let name = pair.split('=').next().unwrap_or(pair);
    TRACKING_NAMES.contains(&name)
        || TRACKING_PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix))
}
