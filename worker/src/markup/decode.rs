use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use memchr::memmem;

use super::without_controls;

/// How far into a document its XML declaration may be; server warnings can come first.
const DECLARATION_WINDOW: usize = 8192;

/// The text, by its byte order mark, else its XML declaration, else the header, else as UTF-8.
pub fn decode<'a>(bytes: &'a [u8], content_type: Option<&str>) -> Cow<'a, str> {
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    let declared = declaration(bytes).and_then(|text| label(text, "encoding"));
    let encoding = declared
        .map(Encoding::output_encoding)
        .or_else(|| label(content_type?, "charset"))
        .unwrap_or(UTF_8);
    without_controls(encoding.decode(bytes).0)
}

fn declaration(bytes: &[u8]) -> Option<&str> {
    let window = &bytes[..bytes.len().min(DECLARATION_WINDOW)];
    let (before, rest) = window.split_at(memmem::find(window, b"<?xml")?);
    // One that a post quotes says nothing about the document.
    let quoted = ["<rss", "<feed", "\"items\""].map(|mark| memmem::find(before, mark.as_bytes()));
    if quoted.iter().any(Option::is_some) {
        return None;
    }
    str::from_utf8(&rest[..memchr::memchr(b'>', rest)?]).ok()
}

fn label(parameters: &str, name: &str) -> Option<&'static Encoding> {
    let parameters = parameters.to_ascii_lowercase();
    let mut words = parameters.split(['=', '"', '\'', ';', '?', ' ', '\t', '\r', '\n']);
    words.find(|word| *word == name)?;
    Encoding::for_label_no_replacement(words.find(|word| !word.is_empty())?.as_bytes())
}
