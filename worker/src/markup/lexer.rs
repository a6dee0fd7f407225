//! Splits XML or HTML into tags and text, in linear time, and never fails.
//!
//! An XML library cannot do this job: after a bare `<` or a stray quote it takes the following
//! elements for part of one tag, and the posts in them are lost.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memmem};

use super::unescape;

/// Comments, declarations and processing instructions are skipped.
#[derive(Debug, Clone, Copy)]
pub enum Token<'a> {
    /// With its character references unresolved.
    Text(&'a str),
    CData(&'a str),
    Start(Tag<'a>),
    End(&'a str),
}

#[derive(Debug, Clone, Copy)]
pub struct Tag<'a> {
    pub name: &'a str,
    pub self_closing: bool,
    attributes: &'a str,
}

pub struct Lexer<'a> {
    rest: &'a str,
    /// How many more bytes may be searched in vain for end tags, which keeps the time linear.
    patience: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            rest: text,
            patience: text.len().saturating_mul(8),
        }
    }

    /// The raw content of the element just opened, however broken the markup in it is.
    ///
    /// Gives `None`, and stays in place, if `parent` or the text ends before the element does.
    pub fn content(&mut self, name: &str, parent: Option<&str>) -> Option<&'a str> {
        let text = self.rest;
        let (mut at, mut depth) = (0, 0);
        let mut searched = text.len();
        while let Some(found) = memchr(b'<', &text.as_bytes()[at..]) {
            let rest = &text[at + found + 1..];
            let tag_at = at + found;
            at = tag_at + 1;
            if let Some((_, after)) = section(rest) {
                at = text.len() - after.len();
            } else if let Some(after) = end_tag(rest, name) {
                if depth == 0 {
                    self.rest = after;
                    return Some(&text[..tag_at]);
                }
                depth -= 1;
            } else if parent.is_some_and(|parent| end_tag(rest, parent).is_some()) {
                searched = tag_at;
                break;
            } else if strip_name(rest, name).is_some_and(|after| after.starts_with(['>', ' '])) {
                depth += 1;
            }
        }
        self.spend(searched);
        None
    }

    /// Skips past the element's first end tag, as browsers do for `script`. Says if there was one.
    pub fn skip_raw_text(&mut self, name: &str) -> bool {
        let text = self.rest;
        let after =
            memchr_iter(b'<', text.as_bytes()).find_map(|at| end_tag(&text[at + 1..], name));
        match after {
            Some(after) => self.rest = after,
            None => self.spend(text.len()),
        }
        after.is_some()
    }

    /// The raw text and CDATA up to the next tag.
    pub fn text_before_tag(&mut self) -> &'a str {
        let text = self.rest;
        loop {
            let rest = self.rest;
            if !matches!(self.next(), Some(Token::Text(_) | Token::CData(_))) {
                self.rest = rest;
                return &text[..text.len() - rest.len()];
            }
        }
    }

    /// Once patience runs out, what was searched is skipped rather than searched again.
    fn spend(&mut self, searched: usize) {
        match self.patience.checked_sub(searched) {
            Some(left) => self.patience = left,
            None => self.rest = &self.rest[searched..],
        }
    }

    fn text(&mut self) -> Token<'a> {
        let bytes = self.rest.as_bytes();
        let length = memchr(b'<', &bytes[1..]).map_or(bytes.len(), |at| at + 1);
        let text;
        (text, self.rest) = self.rest.split_at(length);
        Token::Text(text)
    }

    /// `rest` follows the `<`. Gives `None` for a tag that the text ends in.
    fn start_tag(&mut self, rest: &'a str) -> Option<Token<'a>> {
        let (name, after_name) = split_where(rest, |byte| ends_name(byte) || byte == b'=');
        let mut attributes = Attributes(after_name);
        let last = attributes.by_ref().last();
        let inside = &after_name[..after_name.len() - attributes.0.len()];
        let closed = attributes.0.strip_prefix('>');
        if closed.is_none() && !inside.contains('=') {
            // No tag after all, as in `a<b`.
            return Some(self.text());
        }
        self.rest = closed.unwrap_or(attributes.0);
        let slash_is_value =
            last.is_some_and(|(_, value)| value.ends_with('/') && inside.ends_with(value));
        let self_closing = inside.trim_end().ends_with('/') && !slash_is_value;
        let tag = Tag {
            name,
            self_closing,
            attributes: inside,
        };
        (!attributes.0.is_empty()).then_some(Token::Start(tag))
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            match self.rest.as_bytes() {
                [] => return None,
                [b'<', b'!' | b'?', ..] => {
                    let rest = &self.rest[1..];
                    let (cdata, after) =
                        section(rest).unwrap_or_else(|| (None, split_at(rest, ">").1));
                    self.rest = after;
                    if let Some(text) = cdata {
                        return Some(Token::CData(text));
                    }
                }
                [b'<', b'/', first, ..] if first.is_ascii_alphabetic() => {
                    let (name, rest) = split_where(&self.rest[2..], ends_name);
                    let rest = split_where(rest, |byte| matches!(byte, b'<' | b'>')).1;
                    self.rest = rest.strip_prefix('>').unwrap_or(rest);
                    return (!rest.is_empty()).then_some(Token::End(name));
                }
                [b'<', first, ..] if first.is_ascii_alphabetic() => {
                    return self.start_tag(&self.rest[1..]);
                }
                _ => return Some(self.text()),
            }
        }
    }
}

impl<'a> Tag<'a> {
    pub fn is(&self, name: &str) -> bool {
        self.local_name().eq_ignore_ascii_case(name)
    }

    pub fn local_name(&self) -> &'a str {
        self.name.rsplit(':').next().unwrap_or(self.name)
    }

    /// Names and raw values.
    pub fn attributes(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        Attributes(self.attributes)
    }

    pub fn has(&self, name: &str) -> bool {
        self.attributes()
            .any(|(found, _)| found.eq_ignore_ascii_case(name))
    }

    /// The trimmed value, unless it is empty. The name may be in any letter case.
    pub fn get(&self, name: &str) -> Option<Cow<'a, str>> {
        let (_, value) = self
            .attributes()
            .find(|(found, _)| found.eq_ignore_ascii_case(name))?;
        Some(unescape(value.trim())).filter(|value| !value.is_empty())
    }
}

/// Stops at the `>` that ends the tag, or at a `<` if that is missing.
struct Attributes<'a>(&'a str);

impl<'a> Iterator for Attributes<'a> {
    type Item = (&'a str, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        self.0 = split_where(self.0, |byte| !byte.is_ascii_whitespace() && byte != b'/').1;
        if self.0.is_empty() || self.0.starts_with(['<', '>']) {
            return None;
        }
        let name;
        (name, self.0) = split_where(self.0, |byte| ends_name(byte) || byte == b'=');
        let Some(rest) = self.0.trim_start().strip_prefix('=').map(str::trim_start) else {
            return Some((name.trim(), ""));
        };
        let value;
        (value, self.0) = match rest.chars().next() {
            Some('"') => quoted(&rest[1..], b'"'),
            Some('\'') => quoted(&rest[1..], b'\''),
            // As a word processor leaves them.
            Some(quote @ ('“' | '”')) => split_at(&rest[quote.len_utf8()..], "”"),
            _ => split_where(rest, |byte| {
                byte.is_ascii_whitespace() || matches!(byte, b'<' | b'>')
            }),
        };
        Some((name.trim(), value))
    }
}

/// A value and what follows it. In `"a "b" c" next=`, the last quote before `next=` ends the value.
fn quoted(text: &str, mark: u8) -> (&str, &str) {
    let Some(first) = memchr(mark, text.as_bytes()) else {
        return (text, "");
    };
    let (gap, _) = split_where(&text[first..], |byte| {
        matches!(byte, b'=' | b'<' | b'>' | b'\n')
    });
    let end = first + gap.bytes().rposition(|byte| byte == mark).unwrap_or(0);
    (&text[..end], &text[end + 1..])
}

/// If `text`, which follows a `<`, opens CDATA or a comment: the former's content, and what follows.
pub fn section(text: &str) -> Option<(Option<&str>, &str)> {
    if let Some(rest) = text.strip_prefix("![CDATA[") {
        let (content, after) = split_at(rest, "]]>");
        return Some((Some(content), after));
    }
    text.starts_with("!--")
        .then(|| (None, split_at(&text[1..], "-->").1))
}

/// If `text`, which follows a `<`, is the end tag of `name`: what follows.
fn end_tag<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    strip_name(text.strip_prefix('/')?, name)?
        .trim_ascii_start()
        .strip_prefix('>')
}

fn strip_name<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (found, rest) = text.split_at_checked(name.len())?;
    found.eq_ignore_ascii_case(name).then_some(rest)
}

fn ends_name(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b'/' | b'<' | b'>')
}

fn split_where(text: &str, stop: impl Fn(u8) -> bool) -> (&str, &str) {
    text.split_at(text.bytes().position(stop).unwrap_or(text.len()))
}

fn split_at<'a>(text: &'a str, mark: &str) -> (&'a str, &'a str) {
    match memmem::find(text.as_bytes(), mark.as_bytes()) {
        Some(at) => (&text[..at], &text[at + mark.len()..]),
        None => (text, ""),
    }
}
