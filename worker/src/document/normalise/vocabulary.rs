//! What each element of RSS, Atom and their extensions means to Roarfeed.

use std::collections::HashMap;

use super::atom::{Field, relation};
use super::value::Reading;
use crate::markup::Tag;

/// A mark in a namespace's address, and its usual prefix. RSS and Atom share the empty one.
const NAMESPACES: [(&str, &str); 11] = [
    ("w3.org/2005/atom", ""),
    ("purl.org/atom/ns", ""),
    ("/modules/content", "content"),
    ("/modules/syndication", "sy"),
    ("purl.org/rss/1.0/modules", "other"),
    ("purl.org/rss/1.0", ""),
    ("purl.org/dc/", "dc"),
    ("yahoo.com/mrss", "media"),
    ("itunes.com/dtds", "itunes"),
    ("/feedburner/", "feedburner"),
    ("w3.org/1999/xhtml", "xhtml"),
];
const MAX_PREFIXES: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Feed,
    Entry,
    /// Within an RSS channel's `image`.
    Image,
    Ignored,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// Holds further elements.
    Opens(Scope),
    Entry,
    /// Of several sources for a field, the lowest rank wins.
    Field(Field, u8, Reading),
    /// With its rank, as for a field.
    Guid(u8),
    /// With the relation that it has unless it states one.
    Link(&'static str),
    /// A link that may hold further elements.
    Media,
    Person(&'static str),
    Ttl,
    UpdatePeriod,
    UpdateFrequency,
}

/// Prefixes are bound for the whole document: feeds do not rebind them, but often leave them out.
#[derive(Default)]
pub struct Vocabulary<'a> {
    prefixes: HashMap<&'a str, &'static str>,
}

impl<'a> Vocabulary<'a> {
    pub fn meaning(&mut self, tag: &Tag<'a>, scope: Scope) -> Meaning {
        use Field::{Content, Icon, Published, Title, Updated};
        use Reading::{Declared, EscapedTwice, Html, Plain};
        use Scope::{Entry, Feed, Ignored, Image};

        let prefix = self.usual_prefix(tag);
        let name = tag.local_name().to_ascii_lowercase();
        match (scope, prefix, name.as_str()) {
            (_, "", "item" | "entry") => Meaning::Entry,
            (Feed, "", "channel") => Meaning::Opens(Feed),
            (Feed | Entry, "", "title") => Meaning::Field(Title, 0, Declared),
            (Feed | Entry, "dc", "title") => Meaning::Field(Title, 1, EscapedTwice),
            (Feed | Entry, "", "link") => Meaning::Link(relation::PAGE),
            (Feed | Entry, "", "author") | (Entry, "dc", "creator") => Meaning::Person("author"),

            (Feed, "", "icon") => Meaning::Field(Icon, 0, Plain),
            (Feed, "", "logo") | (Image, "", "url") => Meaning::Field(Icon, 1, Plain),
            (Feed, "", "image") => Meaning::Opens(Image),
            (Feed, "", "ttl") => Meaning::Ttl,
            (Feed, "sy", "updateperiod") => Meaning::UpdatePeriod,
            (Feed, "sy", "updatefrequency") => Meaning::UpdateFrequency,

            (Entry, "", "guid") => Meaning::Guid(0),
            (Entry, "", "id") => Meaning::Guid(1),
            (Entry, "media" | "itunes", "title") => Meaning::Field(Title, 2, EscapedTwice),
            (Entry, "content", "encoded") | (Entry, "xhtml", "body") => {
                Meaning::Field(Content, 0, Html)
            }
            (Entry, "", "content") => Meaning::Field(Content, 1, Declared),
            (Entry, "", "description") => Meaning::Field(Content, 2, Html),
            (Entry, "", "summary") => Meaning::Field(Content, 3, Declared),
            (Entry, "dc", "description") | (Entry, "itunes", "summary") => {
                Meaning::Field(Content, 4, Html)
            }
            (Entry, "media", "description") => Meaning::Field(Content, 5, Declared),
            (Entry, "itunes", "subtitle") => Meaning::Field(Content, 6, Html),
            (Entry, "", "pubdate" | "published" | "issued") => Meaning::Field(Published, 0, Plain),
            (Entry, "dc", "date" | "issued") => Meaning::Field(Updated, 0, Plain),
            (Entry, "" | "dc", "created") => Meaning::Field(Updated, 1, Plain),
            (Entry, "" | "dc", "updated" | "modified") => Meaning::Field(Updated, 2, Plain),
            (Entry, "itunes", "author") => Meaning::Person("contributor"),
            (Entry, "feedburner", "origlink") => Meaning::Link(relation::ORIGINAL),
            (Entry, _, "enclosure") => Meaning::Link(relation::ENCLOSURE),
            (Entry, "media", "thumbnail") | (Entry, "itunes", "image") => {
                Meaning::Link(relation::THUMBNAIL)
            }
            (Entry, "media", "content") => Meaning::Media,
            (Entry, "media", "group") => Meaning::Opens(Entry),
            (Feed | Entry | Image | Ignored, _, _) => Meaning::Opens(Ignored),
        }
    }

    /// Notes the prefixes that the tag declares.
    pub fn usual_prefix(&mut self, tag: &Tag<'a>) -> &'a str {
        let mut default = "";
        for (name, address) in tag
            .attributes()
            .filter(|(name, _)| name.starts_with("xmlns"))
        {
            let address = address.to_ascii_lowercase();
            let Some(&(_, usual)) = NAMESPACES.iter().find(|(mark, _)| address.contains(mark))
            else {
                continue;
            };
            match name.strip_prefix("xmlns:") {
                Some(prefix) if self.prefixes.len() < MAX_PREFIXES => {
                    _ = self.prefixes.insert(prefix, usual)
                }
                Some(_) => {}
                // On `content` and the like, an XHTML namespace is meant for the children.
                None if usual == "xhtml" && !tag.is("body") => {}
                None => default = usual,
            }
        }
        match tag.name.split_once(':') {
            Some((prefix, _)) => match self.prefixes.get(prefix) {
                Some(usual) => usual,
                None if prefix == "atom" => "",
                None => prefix,
            },
            None => default,
        }
    }
}
