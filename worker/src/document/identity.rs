use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::links;

/// What a post is recognised by: a hash of each of its parts, or zero where it lacks one.
///
/// Identities are stored, so a change to how a part is hashed needs a migration.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity([u64; 6]);

#[derive(Debug, Clone, Copy)]
pub(super) enum Part {
    Guid,
    Link,
    Title,
    Date,
    /// The body and the first enclosure, which alone may tell two episodes apart.
    Text,
    /// All else that a reader sees, such as the author and the enclosures.
    Rest,
}

impl Identity {
    pub fn to_bytes(self) -> Vec<u8> {
        self.0.map(u64::to_le_bytes).concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (words, []) = bytes.as_chunks() else {
            return None;
        };
        let words: [[u8; 8]; 6] = words.try_into().ok()?;
        Some(Self(words.map(u64::from_le_bytes)))
    }

    pub(super) fn new(
        guid: &str,
        link: Option<&str>,
        title: &str,
        date: Option<i64>,
        [body, attachment]: [&str; 2],
        rest: u64,
    ) -> Self {
        let hash = |text: &str| {
            if text.is_empty() {
                0
            } else {
                xxh3_64(text.as_bytes())
            }
        };
        let address = |text| hash(links::after_scheme(text).unwrap_or(text));
        let date = date.map_or(0, i64::cast_unsigned);
        Self([
            address(guid),
            link.map_or(0, address),
            hash(title),
            date,
            hash(body) ^ address(attachment).rotate_left(1),
            rest,
        ])
    }

    pub(super) fn get(&self, part: Part) -> Option<u64> {
        Some(self.0[part as usize]).filter(|&hash| hash != 0)
    }

    /// With every other part blanked.
    pub(super) fn only(&self, parts: &[Part]) -> Self {
        let mut kept = [0; 6];
        for &part in parts {
            kept[part as usize] = self.0[part as usize];
        }
        Self(kept)
    }
}

/// For `Part::Rest` only, where a hash that another build computes differently costs just one
/// needless update.
pub(super) fn digest(value: &impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}
