//! What a query asks of a post's text, and how the index answers the same question.

use std::collections::HashSet;

use foldhash::fast::RandomState;
use roarfeed_worker::document::spaced_text;

use super::words::{fold, is_unspaced};
use crate::store::{index::Key, texts::Text};

/// The kinds of enclosure that `has:` knows.
pub const MEDIA: [&str; 3] = ["audio", "video", "image"];

/// The start of a word that is shorter than this is the start of too many to be worth looking up.
const SELECTIVE_PREFIX: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    /// The title, the author or the body.
    Any,
    Title,
    Author,
    Media,
}

/// A word or a phrase.
#[derive(PartialEq)]
pub struct Term {
    pub field: Field,
    /// Folded. A prefix lacks the space at the end.
    pub needle: String,
}

/// A post's text, folded.
pub struct Folded {
    title: String,
    author: String,
    body: String,
    media: String,
}

impl Term {
    /// `None` if `text` has no word.
    pub fn new(field: Field, text: &str, prefix: bool) -> Option<Self> {
        let mut needle = fold(text);
        let last = needle.split_ascii_whitespace().next_back()?;
        if prefix && !is_unspaced(last) {
            needle.pop();
        }
        Some(Self { field, needle })
    }

    pub fn is_in(&self, post: &Folded) -> bool {
        let has = |folded: &String| folded.contains(&self.needle);
        match self.field {
            Field::Any => has(&post.title) || has(&post.author) || has(&post.body),
            Field::Title => has(&post.title),
            Field::Author => has(&post.author),
            Field::Media => has(&post.media),
        }
    }

    /// The longest word that every matching post has whole.
    pub fn clue(&self) -> Option<&str> {
        let (whole, _) = self.needle.rsplit_once(' ')?;
        whole.split_ascii_whitespace().max_by_key(|word| word.len())
    }

    /// Every matching post has all these in the index.
    pub fn keys(&self) -> Vec<Key> {
        let key = |word: &str| Key {
            word: format!("{}{word}", self.field.tag()),
            prefix: false,
        };
        let mut keys: Vec<_> = pairs(&self.needle)
            .map(|pair| key(&pair.join("+")))
            .collect();
        let paired = !keys.is_empty();
        let words = self.words().filter(|word| !(paired && is_unspaced(word)));
        keys.extend(words.filter(|&word| word != "_").map(key));
        if !self.needle.ends_with(' ') {
            if self.ends_vaguely() && keys.len() > 1 {
                keys.pop();
            } else if let Some(last) = keys.last_mut() {
                last.prefix = true;
            }
        }
        keys
    }

    /// Whether having the keys is enough. The index does not know where in a post a word stands.
    pub fn keys_suffice(&self) -> bool {
        match self.words().count() {
            1 => true,
            2 => self.words().all(is_unspaced),
            _ => false,
        }
    }

    /// Whether it is only the first letter or two of a word, which most bodies match.
    pub fn is_vague(&self) -> bool {
        self.field == Field::Any && self.ends_vaguely() && self.words().count() == 1
    }

    fn ends_vaguely(&self) -> bool {
        let start = self.needle.rsplit(' ').next().unwrap_or_default();
        (1..SELECTIVE_PREFIX).contains(&start.chars().count())
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.needle.split_ascii_whitespace()
    }
}

impl Field {
    fn tag(self) -> &'static str {
        match self {
            Self::Any => "",
            Self::Title => "^",
            Self::Author => "@",
            Self::Media => "#",
        }
    }
}

impl Folded {
    /// `text` must have its content.
    pub fn new(text: &Text) -> Self {
        let types = || text.enclosures.iter().map(|file| &file.media_type);
        let has =
            |kind: &&str| types().any(|media_type| media_type.split('/').next() == Some(kind));
        Self {
            title: fold(&text.title),
            author: fold(text.author.as_deref().unwrap_or_default()),
            body: fold(&spaced_text(text.content.as_deref().unwrap_or_default())),
            media: fold(&Vec::from_iter(MEDIA.into_iter().filter(has)).join(" ")),
        }
    }

    /// Of all fields.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let fields = [&self.title, &self.author, &self.body, &self.media];
        fields
            .into_iter()
            .flat_map(|field| field.split_ascii_whitespace())
    }

    /// What the index keeps for the post, separated by spaces.
    pub fn keys(&self) -> String {
        let mut keys = String::with_capacity(self.body.len() + 3 * self.title.len());
        let mut seen =
            HashSet::with_capacity_and_hasher(self.body.len() / 6, RandomState::default());
        for (field, folded) in [
            (Field::Any, &self.body),
            (Field::Any, &self.title),
            (Field::Any, &self.author),
            (Field::Title, &self.title),
            (Field::Author, &self.author),
            (Field::Media, &self.media),
        ] {
            let tag = field.tag();
            if tag.is_empty() {
                // The index would drop repeats itself, but under the write lock.
                for word in folded
                    .split_ascii_whitespace()
                    .filter(|&word| seen.insert(word))
                {
                    keys.push_str(word);
                    keys.push(' ');
                }
            } else {
                keys.extend(
                    folded
                        .split_ascii_whitespace()
                        .flat_map(|word| [tag, word, " "]),
                );
            }
            if !folded.is_ascii() {
                keys.extend(
                    pairs(folded).flat_map(|[first, second]| [tag, first, "+", second, " "]),
                );
            }
        }
        keys
    }
}

/// Neighbouring characters of unspaced scripts.
fn pairs(folded: &str) -> impl Iterator<Item = [&str; 2]> {
    let mut previous = None;
    folded.split_ascii_whitespace().filter_map(move |word| {
        let unspaced = Some(word).filter(|word| is_unspaced(word));
        Some([std::mem::replace(&mut previous, unspaced)?, unspaced?])
    })
}
