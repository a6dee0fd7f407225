use feed_rs::model::Link;
use serde::{Deserialize, Serialize};
use url::Url;

use super::normalise::relation;
use crate::links;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enclosure {
    pub url: String,
    #[serde(rename = "type")]
    pub media_type: String,
    /// In bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<u64>,
}

/// An enclosure as the feed gives it.
#[derive(Debug, Hash)]
pub struct Attachment {
    pub href: String,
    media_type: String,
    length: Option<u64>,
}

impl Attachment {
    pub fn resolve(&self, base: Option<&Url>) -> Option<Enclosure> {
        Some(Enclosure {
            url: links::resolve(&self.href, base)?.into(),
            media_type: self.media_type.clone(),
            length: self.length,
        })
    }

    fn new(link: &Link) -> Self {
        Self::of(&link.href, link.media_type.as_deref(), link.length)
    }

    pub fn of(href: &str, media_type: Option<&str>, length: Option<u64>) -> Self {
        let stated = media_type.and_then(well_formed);
        // `image/*` comes from Media RSS's `medium`.
        let exact = stated.clone().filter(|stated| !stated.ends_with('*'));
        let media_type = exact
            .or_else(|| by_extension(href).map(str::to_owned))
            .or(stated);
        Self {
            href: href.to_owned(),
            media_type: media_type.unwrap_or_else(|| "application/octet-stream".into()),
            length: length.filter(|&length| length > 0),
        }
    }

    fn is_playable(&self) -> bool {
        self.media_type.starts_with("audio/") || self.media_type.starts_with("video/")
    }

    fn is_picture(&self) -> bool {
        self.media_type.starts_with("image/")
    }
}

/// An entry's attachments, and the address of its thumbnail.
pub fn media(links: &[Link]) -> (Vec<Attachment>, Option<String>) {
    let related = |relation| {
        links
            .iter()
            .filter(move |link| link.rel.as_deref() == Some(relation))
    };
    let declared: Vec<_> = related(relation::ENCLOSURE).map(Attachment::new).collect();
    let mut offered: Vec<_> = related(relation::MEDIA).map(Attachment::new).collect();
    let picture = declared
        .iter()
        .chain(&offered)
        .find(|attachment| attachment.is_picture());
    let thumbnail = related(relation::THUMBNAIL).next().map(|link| &link.href);
    let thumbnail = thumbnail.or(picture.map(|picture| &picture.href)).cloned();

    // Beside an enclosure, Media RSS gives its cover or other encodings of it.
    let can_play = declared.iter().any(Attachment::is_playable);
    offered.retain(|media| {
        media.is_playable() && !can_play || media.is_picture() && declared.is_empty()
    });
    let mut attachments: Vec<Attachment> = Vec::new();
    for attachment in declared.into_iter().chain(offered) {
        if attachments
            .iter()
            .all(|taken| taken.href != attachment.href)
        {
            attachments.push(attachment);
        }
    }
    (attachments, thumbnail)
}

fn well_formed(media_type: &str) -> Option<String> {
    let essence = media_type.split(';').next()?.trim();
    let is_token = |part: &str| {
        (1..=100).contains(&part.len())
            && part
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b".+-_*".contains(&byte))
    };
    let (kind, format) = essence.split_once('/')?;
    (is_token(kind) && is_token(format)).then(|| essence.to_ascii_lowercase())
}

fn by_extension(href: &str) -> Option<&'static str> {
    let (_, extension) = href.split(['?', '#']).next()?.rsplit_once('.')?;
    Some(match extension.to_ascii_lowercase().as_str() {
        "mp3" => "audio/mpeg",
        "m4a" => "audio/mp4",
        "ogg" | "opus" => "audio/ogg",
        "mp4" | "m4v" => "video/mp4",
        "webm" => "video/webm",
        "jpg" | "jpeg" => "image/jpeg",
        "png" => "image/png",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "pdf" => "application/pdf",
        _ => return None,
    })
}
