use std::borrow::Cow;

/// The longest character reference, with its `&` and `;`.
const LONGEST_REFERENCE: usize = 33;

/// Resolves XML's and HTML's character references, once. Only those that end in `;` count, so that
/// `?a=1&copy=2` survives.
pub fn unescape(text: &str) -> Cow<'_, str> {
    let mut out = String::new();
    let mut copied = 0;
    for at in memchr::memchr_iter(b'&', text.as_bytes()) {
        let Some(name) = reference(&text[at..]).filter(|_| at >= copied) else {
            continue;
        };
        if copied == 0 {
            out.reserve(text.len());
        }
        out.push_str(&text[copied..at]);
        copied = at + name.len() + 2;
        match name {
            "lt" => out.push('<'),
            "gt" => out.push('>'),
            "amp" => out.push('&'),
            "quot" => out.push('"'),
            _ => match surrogate_pair(name, &text[copied..]) {
                Some((character, second_length)) => {
                    out.push(character);
                    copied += second_length;
                }
                None if number(name) == Some(0) => {}
                None => out += &without_controls(htmlize::unescape_attribute(&text[at..copied])),
            },
        }
    }
    if copied == 0 {
        text.into()
    } else {
        (out + &text[copied..]).into()
    }
}

/// Drops the control characters that XML forbids. Those that separate words become spaces.
pub fn without_controls(text: Cow<'_, str>) -> Cow<'_, str> {
    let forbidden = |byte: u8| (byte < b' ') & (byte != b'\t') & (byte != b'\n') & (byte != b'\r');
    // With no early exit, this loop is vectorised.
    if !text
        .bytes()
        .fold(false, |found, byte| found | forbidden(byte))
    {
        return text;
    }
    let mend = |character| match character {
        '\x0b' | '\x0c' => Some(' '),
        ..' ' if forbidden(character as u8) => None,
        _ => Some(character),
    };
    text.chars().filter_map(mend).collect()
}

/// The words with single spaces between them, in at most `limit` characters. `…` marks a cut.
pub fn one_line(text: &str, limit: usize) -> String {
    let words = text
        .split_whitespace()
        .flat_map(|word| " ".chars().chain(word.chars()));
    let mut characters = words.filter(|character| !character.is_control()).skip(1);
    let mut line = String::with_capacity(text.len().min(limit));
    line.extend(characters.by_ref().take(limit));
    if characters.next().is_some() {
        line.pop();
        let last_space = line.rfind(' ').filter(|at| line.len() - at < 30);
        line.truncate(last_space.unwrap_or(line.len()));
        line.push('…');
    }
    line
}

/// What stands between `&` and `;` at the start of `text`.
fn reference(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('&')?;
    let mut bytes = rest.bytes().take(LONGEST_REFERENCE);
    let length = bytes.position(|byte| !byte.is_ascii_alphanumeric() && byte != b'#')?;
    (rest.as_bytes()[length] == b';').then(|| &rest[..length])
}

fn number(name: &str) -> Option<u16> {
    let digits = name.strip_prefix('#')?;
    match digits.strip_prefix(['x', 'X']) {
        Some(hex) => u16::from_str_radix(hex, 16).ok(),
        None => digits.parse().ok(),
    }
}

/// A character written as two UTF-16 halves, and the length of the second reference.
fn surrogate_pair(first: &str, rest: &str) -> Option<(char, usize)> {
    let high = number(first).filter(|unit| (0xd800..0xdc00).contains(unit))?;
    let second = reference(rest)?;
    let character = char::decode_utf16([high, number(second)?]).next()?.ok()?;
    Some((character, second.len() + 2))
}
