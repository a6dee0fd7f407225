//! Writes the Atom for one entry, or for a feed's head.

use quick_xml::escape::escape;

use crate::links;

/// Of links and people together.
const MAX_REPEATS: usize = 100;

/// The values of `rel` that carry what Atom has no element for.
pub mod relation {
    pub const PAGE: &str = "alternate";
    /// The page behind a link that goes through a counting redirect.
    pub const ORIGINAL: &str = "original";
    /// Serves as the page if there is none, like a guid that is an address.
    pub const STAND_IN: &str = "related";
    pub const ENCLOSURE: &str = "enclosure";
    /// Media RSS content.
    pub const MEDIA: &str = "media";
    pub const THUMBNAIL: &str = "thumbnail";
}

/// An element that comes once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Id,
    Title,
    Content,
    Published,
    Updated,
    Icon,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Html,
}

pub struct Atom {
    root: &'static str,
    xml: String,
    /// For each field, the rank of the source that it was last written from.
    ranks: [u8; 6],
    repeats: usize,
}

impl Atom {
    pub fn new(root: &'static str) -> Self {
        let mut xml = String::with_capacity(1024);
        xml.extend(["<", root, ">"]);
        Self {
            root,
            xml,
            ranks: [u8::MAX; 6],
            repeats: 0,
        }
    }

    /// Whether `field` has no source yet of this rank or a better, that is, lower one.
    pub fn wants(&self, field: Field, rank: u8) -> bool {
        rank < self.ranks[field as usize]
    }

    pub fn field(
        &mut self,
        field: Field,
        rank: u8,
        value: &str,
        format: Format,
        base: Option<&str>,
    ) {
        let value = value.trim();
        if value.is_empty() || !self.wants(field, rank) {
            return;
        }
        // Of a repeated element, feed-rs keeps the last.
        self.ranks[field as usize] = rank;
        let name = ["id", "title", "content", "published", "updated", "icon"][field as usize];
        self.xml.reserve(value.len() + 256);
        self.xml.extend(["<", name]);
        self.attribute("type", (format == Format::Html).then_some("html"));
        self.attribute("xml:base", base);
        self.xml.push('>');
        self.text(value);
        self.xml.extend(["</", name, ">"]);
    }

    pub fn link(
        &mut self,
        relation: &str,
        href: &str,
        media_type: Option<&str>,
        length: Option<&str>,
    ) {
        let href = href.trim();
        if !href.is_empty() && href.len() <= links::MAX_BYTES && self.may_repeat() {
            self.xml.push_str("<link");
            self.attribute("rel", Some(relation));
            self.attribute("href", Some(href));
            self.attribute("type", media_type);
            self.attribute("length", length);
            self.xml.push_str("/>");
        }
    }

    /// `role` is `author`, or `contributor` for one who stands in for a missing author.
    pub fn person(&mut self, role: &str, name: &str) {
        if !name.trim().is_empty() && self.may_repeat() {
            self.xml.extend(["<", role, "><name>"]);
            self.text(name);
            self.xml.extend(["</name></", role, ">"]);
        }
    }

    pub fn finish(self) -> String {
        self.xml + "</" + self.root + ">"
    }

    fn may_repeat(&mut self) -> bool {
        self.repeats += 1;
        self.repeats <= MAX_REPEATS
    }

    fn attribute(&mut self, name: &str, value: Option<&str>) {
        if let Some(value) = value {
            self.xml.extend([" ", name, "=\"", &escape(value), "\""]);
        }
    }

    /// As CDATA, which is read far faster than escaped markup.
    fn text(&mut self, text: &str) {
        self.xml.push_str("<![CDATA[");
        match memchr::memmem::find(text.as_bytes(), b"]]>") {
            Some(_) => self.xml.push_str(&text.replace("]]>", "]]]]><![CDATA[>")),
            None => self.xml.push_str(text),
        }
        self.xml.push_str("]]>");
    }
}
