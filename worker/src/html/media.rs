//! Pictures and players in a body.

use std::borrow::Cow;

use url::Url;

use crate::links;
use crate::markup::Tag;

/// Where lazy loaders keep the real address.
const LAZY_SRC: [&str; 6] = [
    "data-src",
    "data-lazy-src",
    "data-original",
    "data-lazy",
    "data-original-src",
    "data-actualsrc",
];
const LAZY_SRCSET: [&str; 2] = ["data-srcset", "data-lazy-srcset"];

/// Counting images that state no size.
const COUNTERS: [&str; 7] = [
    "feeds.feedburner.com/~r/",
    "feedproxy.google.com/~r/",
    "pixel.wp.com/",
    "stats.wordpress.com/",
    "medium.com/_/stat",
    "www.google-analytics.com/",
    "www.facebook.com/tr?",
];

pub fn src<'a>(tag: &Tag<'a>) -> Option<Cow<'a, str>> {
    LAZY_SRC
        .iter()
        .chain(&["src"])
        .find_map(|name| tag.get(name))
}

/// The candidates that can be resolved, as a `srcset` again.
pub fn srcset(tag: &Tag, base: Option<&Url>) -> Option<String> {
    const MAX_CANDIDATES: usize = 20;
    let given = LAZY_SRCSET
        .iter()
        .chain(&["srcset"])
        .find_map(|name| tag.get(name))?;
    let mut rest = given.as_ref();
    let mut candidates = Vec::new();
    while !rest.is_empty() && candidates.len() < MAX_CANDIDATES {
        // An address may hold commas, but not end in one.
        let (href, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let (size, after) = match href.ends_with(',') {
            true => ("", after),
            false => after.split_once(',').unwrap_or((after, "")),
        };
        if let Some(url) = links::resolve(href.trim_end_matches(','), base) {
            candidates.push(format!("{url} {}", size.trim()).trim_end().to_owned());
        }
        rest = after.trim_start();
    }
    (!candidates.is_empty()).then(|| candidates.join(", "))
}

/// SVG is left out, since it can hold script.
pub fn is_inline_picture(src: &str) -> bool {
    let format = src
        .strip_prefix("data:image/")
        .and_then(|rest| rest.split_once(';'));
    matches!(format, Some(("png" | "jpeg" | "gif" | "webp" | "avif", _)))
}

/// Whether an image or frame is there to count readers.
pub fn is_tracker(tag: &Tag, src: &str) -> bool {
    let invisible = match (pixels(tag, "width"), pixels(tag, "height")) {
        (Some(width), Some(height)) => width.max(height) <= 2 || width.min(height) == 0,
        (Some(side), None) | (None, Some(side)) => side <= 1,
        (None, None) => false,
    };
    let place = links::after_scheme(src).unwrap_or_default();
    invisible
        || style(tag, "display").as_deref() == Some("none")
        || style(tag, "visibility").as_deref() == Some("hidden")
        || COUNTERS.iter().any(|counter| place.starts_with(counter))
}

pub fn is_icon(tag: &Tag) -> bool {
    let class = tag.get("class").unwrap_or_default();
    let small = |side| pixels(tag, side).is_some_and(|pixels| pixels < 64);
    small("width") || small("height") || class.contains("emoji") || class.contains("smiley")
}

/// The page on which to watch what an embedded player shows.
pub fn watch_page(player: &Url) -> String {
    let host = player
        .host_str()
        .unwrap_or_default()
        .trim_start_matches("www.");
    let path: Vec<_> = player.path().split('/').skip(1).collect();
    match (host, path.as_slice()) {
        ("youtube.com" | "youtube-nocookie.com", ["embed" | "v", id]) if *id != "videoseries" => {
            format!("https://www.youtube.com/watch?v={id}")
        }
        _ => player.to_string(),
    }
}

fn pixels(tag: &Tag, side: &str) -> Option<u32> {
    let number = |value: &str| value.trim_end_matches("px").parse().ok();
    style(tag, side)
        .and_then(|value| number(&value))
        .or_else(|| number(&tag.get(side)?))
}

fn style(tag: &Tag, property: &str) -> Option<String> {
    let style = tag.get("style")?.to_ascii_lowercase();
    let mut declarations = style.split(';').filter_map(|text| text.split_once(':'));
    let (_, value) = declarations.find(|(name, _)| name.trim() == property)?;
    Some(
        value
            .trim_end()
            .trim_end_matches("!important")
            .trim()
            .to_owned(),
    )
}
