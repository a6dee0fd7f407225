//! JSON Feed. A value of the wrong type is read if its meaning is plain, and skipped if not.

use std::fmt;

use serde::Deserializer;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::atom::{Atom, Field, Format, relation};
use super::{Head, Sink};
use crate::document::Unreadable;
use crate::markup;

pub fn to_atom(text: &str, entries: Sink) -> Result<Head, Unreadable> {
    match read(text, entries) {
        Err(Unreadable::BrokenJson { .. }) => read(&repair(text), entries),
        outcome => outcome,
    }
}

/// Hands on no entry unless the whole text is JSON.
fn read(text: &str, entries: Sink) -> Result<Head, Unreadable> {
    let mut head = Atom::new("feed");
    let (mut items, mut is_feed) = (None, false);
    members(text, |key, value| match key {
        "version" => is_feed = string(value).contains("jsonfeed.org"),
        "items" => items = Some(value),
        "title" => title(&mut head, value),
        "favicon" => head.field(Field::Icon, 0, &string(value), Format::Text, None),
        "icon" => head.field(Field::Icon, 1, &string(value), Format::Text, None),
        "home_page_url" => head.link(relation::PAGE, &string(value), None, None),
        "author" | "authors" => authors(&mut head, value),
        _ => {}
    })
    .map_err(|error| Unreadable::BrokenJson { line: error.line() })?;

    let mut outcome = Ok(());
    each(items.unwrap_or("[]"), |item| {
        // With no version, only JSON Feed's own names tell it from any other list of items.
        is_feed = is_feed || item.contains("\"content_html\"") || item.contains("\"content_text\"");
        if is_feed && outcome.is_ok() && item.starts_with('{') {
            outcome = entries(&entry(item));
        }
    });
    outcome?;
    if !is_feed {
        return Err(Unreadable::NotAFeed);
    }
    Ok(Head {
        atom: head.finish(),
        ttl: None,
        cut_off: false,
    })
}

fn entry(item: &str) -> String {
    let mut atom = Atom::new("entry");
    _ = members(item, |key, value| {
        let mut field = |field, rank, format| atom.field(field, rank, &string(value), format, None);
        match key {
            "id" => field(Field::Id, 0, Format::Text),
            "title" => title(&mut atom, value),
            "content_html" => field(Field::Content, 0, Format::Html),
            "content_text" => field(Field::Content, 1, Format::Text),
            "summary" => field(Field::Content, 2, Format::Text),
            "date_published" => field(Field::Published, 0, Format::Text),
            "date_modified" => field(Field::Updated, 0, Format::Text),
            "url" => atom.link(relation::PAGE, &string(value), None, None),
            "external_url" => atom.link(relation::STAND_IN, &string(value), None, None),
            "image" | "banner_image" => atom.link(relation::THUMBNAIL, &string(value), None, None),
            "author" | "authors" => authors(&mut atom, value),
            "attachments" => each(value, |attachment| {
                let [url, media_type, size] =
                    strings(attachment, ["url", "mime_type", "size_in_bytes"]);
                atom.link(relation::ENCLOSURE, &url, Some(&media_type), Some(&size));
            }),
            _ => {}
        }
    });
    atom.finish()
}

/// WordPress leaves character references in titles, which should be plain text.
fn title(atom: &mut Atom, value: &str) {
    atom.field(
        Field::Title,
        0,
        &markup::unescape(&string(value)),
        Format::Text,
        None,
    );
}

fn authors(atom: &mut Atom, value: &str) {
    each(value, |author| {
        let [name] = if author.starts_with('{') {
            strings(author, ["name"])
        } else {
            [string(author)]
        };
        atom.person("author", &name);
    });
}

/// Mends what templates leave: raw line breaks and tabs in strings, and trailing commas.
fn repair(json: &str) -> String {
    let mut out = String::with_capacity(json.len());
    let (mut in_string, mut escaped) = (false, false);
    for (at, character) in json.char_indices() {
        match character {
            '\n' if in_string && !escaped => out.push_str("\\n"),
            '\r' | '\t' if in_string => out.push(' '),
            ',' if !in_string && json[at + 1..].trim_start().starts_with([']', '}']) => {}
            _ => out.push(character),
        }
        in_string ^= character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
    }
    out
}

/// A string's text or a number's digits. Empty for anything else.
fn string(value: &str) -> String {
    struct Lossy;
    impl Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a string")
        }

        // Only as bytes does serde_json allow half of a surrogate pair.
        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(markup::without_controls(String::from_utf8_lossy(bytes)).into_owned())
        }
    }
    match value.bytes().next() {
        Some(b'"') => serde_json::Deserializer::from_str(value)
            .deserialize_bytes(Lossy)
            .unwrap_or_default(),
        Some(b'-' | b'0'..=b'9') => value.to_owned(),
        _ => String::new(),
    }
}

fn strings<const N: usize>(object: &str, keys: [&str; N]) -> [String; N] {
    let mut found = [const { String::new() }; N];
    _ = members(object, |key, value| {
        if let Some(index) = keys.iter().position(|wanted| *wanted == key) {
            found[index] = string(value);
        }
    });
    found
}

/// Each element of an array, or else the value itself.
fn each<'a>(value: &'a str, mut visit: impl FnMut(&'a str)) {
    if value.starts_with('[') {
        _ = members(value, |_, element| visit(element));
    } else {
        visit(value);
    }
}

/// Visits an object's or array's values as JSON text, so that no tree is ever built.
fn members<'a>(json: &'a str, visit: impl FnMut(&str, &'a str)) -> serde_json::Result<()> {
    struct Members<F>(F);
    impl<'a, F: FnMut(&str, &'a str)> Visitor<'a> for Members<F> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object or array")
        }

        fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<(), A::Error> {
            while let Some((key, value)) = map.next_entry::<String, &RawValue>()? {
                self.0(&key, value.get());
            }
            Ok(())
        }

        fn visit_seq<A: SeqAccess<'a>>(mut self, mut array: A) -> Result<(), A::Error> {
            while let Some(value) = array.next_element::<&RawValue>()? {
                self.0("", value.get());
            }
            Ok(())
        }
    }
    serde_json::Deserializer::from_str(json).deserialize_any(Members(visit))
}
