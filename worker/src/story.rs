//! What two posts of different feeds have in common when they tell the same story.

use xxhash_rust::xxh3::xxh3_64;

use crate::links;

/// Shorter titles, such as "Weekly update", come together by chance.
const MIN_TITLE_WIDTH: usize = 30;
/// From here on, scripts say a word in a character or two.
const FIRST_WIDE: char = '\u{2e80}';

/// A link without what differs between copies of it. `None` for a site's front page.
pub fn link(url: &str) -> Option<String> {
    let url = links::without_tracking(url);
    let rest = links::after_scheme(&url)?;
    let (rest, fragment) = rest.split_once('#').unwrap_or((rest, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    let host = host.rsplit('@').next()?.to_ascii_lowercase();
    let host = host.strip_prefix("www.").unwrap_or(&host);
    let path = path.strip_suffix("index.html").unwrap_or(path);
    let path = path.trim_end_matches('/');
    let mut parameters = Vec::from_iter(query.split_terminator('&'));
    parameters.sort_unstable();
    let query = parameters.join("&");
    let fragment = if names_a_post(fragment) { fragment } else { "" };
    (path.len() + query.len() + fragment.len() > 0)
        .then(|| [host, "/", path, "?", &query, "#", fragment].concat())
}

/// A title's words, in lower case. `None` unless it is long.
pub fn title(title: &str) -> Option<String> {
    // C, C++ and C# are three things.
    let words = title.split(|it: char| !it.is_alphanumeric() && !matches!(it, '+' | '#'));
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    let title = words.join(" ").to_lowercase();
    let widths = title.chars().map(|it| 1 + usize::from(it >= FIRST_WIDE));
    (widths.sum::<usize>() >= MIN_TITLE_WIDTH).then_some(title)
}

/// The same in every version, as it is stored.
pub fn hash(link_or_title: &str) -> u32 {
    xxh3_64(link_or_title.as_bytes()) as u32
}

/// `#/notes/a` and `#comment-12` do; `#more` and `#xtor=RSS-1` do not.
fn names_a_post(fragment: &str) -> bool {
    fragment.starts_with(['/', '!'])
        || fragment.contains(|it: char| it.is_ascii_digit()) && !fragment.contains('=')
}
