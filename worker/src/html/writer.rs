//! Writes HTML that is cheap to parse, whatever it is given.
//!
//! An HTML parser's time grows with the square of the depth, and it copies every open inline element
//! into each new block. So here elements are closed in order, and depth and copies are bounded.

use super::elements::{Element, Kind};

const MAX_DEPTH: usize = 100;
const MAX_ELEMENTS: usize = 100_000;
/// html5ever writes a text or value in time that grows with its length times its count of `&` and
/// of some letters beyond ASCII. So longer texts are split at those, and longer values dropped.
const MAX_RUN: usize = 8192;
/// An unknown element, which ammonia removes without joining the texts around it.
const TEXT_BREAK: &str = "<x-break></x-break>";

pub struct Writer {
    html: String,
    /// With the length of the start tag, if the parser may copy it.
    open: Vec<(Element, usize)>,
    elements: usize,
    /// Bytes of text since the last break.
    run: usize,
    /// How many more bytes of tags may be written or copied.
    budget: usize,
}

impl Writer {
    pub fn for_input(length: usize) -> Self {
        Self {
            html: String::with_capacity(length + length / 8),
            open: Vec::new(),
            elements: 0,
            run: 0,
            budget: length * 8 + (256 << 10),
        }
    }

    /// Past the limits, only text is kept.
    pub fn is_full(&self) -> bool {
        self.budget == 0 || self.elements >= MAX_ELEMENTS
    }

    /// `text` may hold character references.
    pub fn text(&mut self, text: &str) {
        // The lexer ends a text before each `<`.
        let (escaped, mut rest) = text
            .strip_prefix('<')
            .map_or(("", text), |rest| ("&lt;", rest));
        self.html.push_str(escaped);
        loop {
            let room = rest.ceil_char_boundary(MAX_RUN.saturating_sub(self.run));
            let Some(found) = rest[room..].find(is_slow_to_write) else {
                break;
            };
            self.html.extend([&rest[..room + found], TEXT_BREAK]);
            (rest, self.run) = (&rest[room + found..], 0);
        }
        self.html.push_str(rest);
        self.run += rest.len();
    }

    /// Says whether the element could be placed.
    pub fn start(&mut self, element: Element, attributes: &[(&str, impl AsRef<str>)]) -> bool {
        if self.is_full() || !self.make_room(element) || self.open.len() >= MAX_DEPTH {
            if element.separates_words() {
                self.html.push(' ');
            }
            return false;
        }
        let start = self.html.len();
        self.html.extend(["<", element.name]);
        for (name, value) in attributes {
            let value = htmlize::escape_attribute(value.as_ref());
            if value.len() > MAX_RUN && value.contains(is_slow_to_write) {
                continue;
            }
            self.html.extend([" ", name, "=\"", &value, "\""]);
        }
        self.html.push('>');
        let length = self.html.len() - start;
        let copies = match element.separates_words() && element.name != "br" {
            true => self.open.iter().map(|(_, length)| length).sum(),
            false => 0,
        };
        self.budget = self.budget.saturating_sub(length + copies);
        self.elements += 1;
        match element.kind {
            Kind::Void => {}
            Kind::Inline => self.open.push((element, length)),
            _ => self.open.push((element, 0)),
        }
        true
    }

    pub fn end(&mut self, element: Element) {
        // Only a table's own tags reach out of it.
        let in_table = element.kind == Kind::TablePart || element.name == "table";
        self.close(
            &[element.name],
            if in_table {
                &["table"]
            } else {
                &["table", "td", "th"]
            },
        );
    }

    pub fn finish(mut self) -> String {
        self.close_from(0);
        self.html
    }

    /// Ends the elements that this one ends by implication. Says whether it may stand here.
    fn make_room(&mut self, element: Element) -> bool {
        let in_math = self.find(&["math"], &[]).is_some();
        if element.name == "math" {
            return !in_math;
        }
        if in_math || element.kind == Kind::Math {
            return in_math && element.kind == Kind::Math;
        }
        match element.name {
            "a" => self.close(&["a"], &["table"]),
            "li" => self.close(&["li"], &["ul", "ol", "table"]),
            "dd" | "dt" => self.close(&["dd", "dt"], &["dl", "table"]),
            _ => {}
        }
        if element.kind == Kind::TablePart {
            let parents: &[&str] = match element.name {
                "td" | "th" => &["table", "thead", "tbody", "tfoot", "tr"],
                "tr" => &["table", "thead", "tbody", "tfoot"],
                _ => &["table"],
            };
            let parent = self.find(parents, &[]);
            return parent
                .inspect(|parent| self.close_from(parent + 1))
                .is_some();
        }
        // The parser ends the paragraph itself, and carries its open links into the block.
        if (element.kind == Kind::Block || element.name == "hr")
            && let Some(paragraph) = self.find(&["p"], &[])
        {
            self.open.remove(paragraph);
        }
        true
    }

    /// The innermost open element of these names, looking no further out than `bounds`.
    fn find(&self, names: &[&str], bounds: &[&str]) -> Option<usize> {
        let stops = |name| names.contains(&name) || bounds.contains(&name);
        let found = self.open.iter().rposition(|(open, _)| stops(open.name))?;
        names.contains(&self.open[found].0.name).then_some(found)
    }

    fn close(&mut self, names: &[&str], bounds: &[&str]) {
        if let Some(depth) = self.find(names, bounds) {
            self.close_from(depth);
        }
    }

    fn close_from(&mut self, depth: usize) {
        for (element, _) in self.open.drain(depth..).rev() {
            self.html.extend(["</", element.name, ">"]);
        }
    }
}

fn is_slow_to_write(character: char) -> bool {
    matches!(character, '&' | '\u{80}'..='\u{bf}')
}
