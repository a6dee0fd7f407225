//! Posts that come from another reader, and how they are recognised among a feed's.

use xxhash_rust::xxh3::xxh3_64;

use super::Enclosure;
use crate::links;

/// Few enough that two readers' excerpts of one text both hold them.
const OPENING_LETTERS: usize = 100;

/// A post as another reader tells it. Nothing in it is trusted.
pub struct Foreign {
    /// Plain text.
    pub title: String,
    pub url: Option<String>,
    pub author: Option<String>,
    pub published: Option<i64>,
    pub html: String,
    pub thumbnail: Option<String>,
    pub enclosures: Vec<Enclosure>,
}

/// What two readers are likely to agree on about a post. They share no guid, clean bodies in their
/// own ways, and each makes up a date for a post that has none.
pub struct Traits<'a> {
    pub title: &'a str,
    pub url: Option<&'a str>,
    pub published: i64,
    pub excerpt: &'a str,
    /// The address of a picture or an enclosure, for a post that has no words.
    pub media: Option<&'a str>,
}

/// Hashes of several traits each, from the strongest evidence to the weakest. They are stored, so a
/// change to how they are made needs a migration.
#[derive(Clone, Copy)]
pub struct Keys(pub [Option<i64>; Self::COUNT]);

impl Keys {
    pub const COUNT: usize = 5;
    /// How many hold the date. The last does not, and so also fits a notice that recurs.
    pub const DATED: usize = 4;
}

impl Traits<'_> {
    pub fn keys(&self) -> Keys {
        let url = links::without_tracking(self.url.unwrap_or_default());
        let link = links::after_scheme(&url).unwrap_or(&url);
        let title = &String::from_iter(letters(self.title));
        let date = &self.published.to_string();
        let mut opening = String::from_iter(letters(self.excerpt).take(OPENING_LETTERS));
        if opening.is_empty() {
            opening.extend(self.media.and_then(|url| url.split('?').next()));
        }
        let key = |tells: bool, parts: &[&str]| {
            tells.then(|| xxh3_64(parts.join("\n").as_bytes()).cast_signed())
        };
        Keys([
            key(true, &["0", link, title, date, &opening]),
            key(!title.is_empty(), &["1", link, title, date]),
            key(!link.is_empty(), &["2", link, date]),
            key(!opening.is_empty(), &["3", title, date, &opening]),
            key(true, &["4", link, title, &opening]),
        ])
    }
}

/// Without the spacing and punctuation that readers treat differently.
pub fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|letter| letter.is_alphanumeric())
}
