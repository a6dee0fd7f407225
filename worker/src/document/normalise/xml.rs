//! RSS of any version, and Atom 0.3 and 1.0.

use std::borrow::Cow;
use std::rc::Rc;

use url::Url;

use super::atom::{Atom, Field, Format, relation};
use super::hints::Hints;
use super::root::find_root;
use super::value::{self, Reading};
use super::vocabulary::{Meaning, Scope, Vocabulary};
use super::{Head, Sink};
use crate::document::{MAX_DEPTH, Unreadable};
use crate::links;
use crate::markup::{Lexer, Tag, Token};

/// How many bytes `xml:base` may add to a document's links in all.
const MAX_BASE_GROWTH: usize = 32 << 20;

pub fn to_atom(text: &str, address: &Url, entries: Sink) -> Result<Head, Unreadable> {
    let mut lexer = Lexer::new(text);
    let (root, in_page) = find_root(&mut lexer)?;
    let mut reader = Reader {
        lexer,
        address,
        entries,
        is_atom: root.is("feed") || root.is("entry"),
        vocabulary: Vocabulary::default(),
        open: Vec::new(),
        head: Atom::new("feed"),
        entry: None,
        hints: Hints::default(),
        has_channel: root.is("feed") || root.is("channel"),
        has_entries: false,
        base_growth: 0,
    };
    reader.read(&root)?;
    let cut_off = !reader.open.is_empty();
    if in_page && !reader.has_entries && (cut_off || !reader.has_channel) {
        return Err(Unreadable::WebPage);
    }
    if !reader.has_entries && !reader.has_channel && !cut_off {
        return Err(Unreadable::NotAFeed);
    }
    Ok(Head {
        atom: reader.head.finish(),
        ttl: reader.hints.ttl(),
        cut_off,
    })
}

struct Reader<'a, 's> {
    lexer: Lexer<'a>,
    address: &'a Url,
    entries: Sink<'s>,
    is_atom: bool,
    vocabulary: Vocabulary<'a>,
    open: Vec<Open<'a>>,
    head: Atom,
    /// The entry being read, and its element's place in `open`.
    entry: Option<(Atom, usize)>,
    hints: Hints,
    has_channel: bool,
    has_entries: bool,
    base_growth: usize,
}

struct Open<'a> {
    name: &'a str,
    scope: Scope,
    base: Option<Rc<Url>>,
}

impl<'a> Reader<'a, '_> {
    fn read(&mut self, root: &Tag<'a>) -> Result<(), Unreadable> {
        self.vocabulary.usual_prefix(root);
        if root.is("entry") {
            self.start_entry(root)?;
        } else {
            self.descend(root, Scope::Feed)?;
        }
        while let Some(scope) = self.open.last().map(|open| open.scope) {
            match self.lexer.next() {
                Some(Token::Start(tag)) => self.start(&tag, scope)?,
                Some(Token::End(name)) => {
                    if let Some(depth) = self
                        .open
                        .iter()
                        .rposition(|open| open.name.eq_ignore_ascii_case(name))
                    {
                        self.close_from(depth)?;
                    }
                }
                Some(_) => {}
                None => break,
            }
        }
        Ok(())
    }

    fn start(&mut self, tag: &Tag<'a>, scope: Scope) -> Result<(), Unreadable> {
        match self.vocabulary.meaning(tag, scope) {
            // An extension's own list of items.
            Meaning::Entry if scope == Scope::Ignored && self.entry.is_some() => {
                self.descend(tag, scope)?
            }
            Meaning::Entry => self.start_entry(tag)?,
            // HTML that has strayed between the fields is never closed.
            Meaning::Opens(_) if ["br", "hr", "img", "meta"].iter().any(|name| tag.is(name)) => {}
            Meaning::Opens(inner) => {
                self.has_channel |= inner == Scope::Feed;
                self.descend(tag, inner)?;
            }
            Meaning::Media => {
                self.link(tag, relation::MEDIA, "")?;
                self.descend(tag, scope)?;
            }
            meaning => {
                let raw = self.raw_content(tag);
                self.leaf(tag, meaning, raw)?;
            }
        }
        Ok(())
    }

    fn leaf(&mut self, tag: &Tag<'a>, meaning: Meaning, raw: &str) -> Result<(), Unreadable> {
        match meaning {
            Meaning::Field(field, rank, reading) => self.field(tag, field, rank, reading, raw)?,
            Meaning::Guid(rank) => {
                let guid = value::characters(raw);
                self.target()
                    .field(Field::Id, rank, &guid, Format::Text, None);
                let denied = tag
                    .get("isPermaLink")
                    .is_some_and(|given| given.eq_ignore_ascii_case("false"));
                if !denied && links::after_scheme(&guid).is_some() {
                    self.target().link(relation::STAND_IN, &guid, None, None);
                }
            }
            Meaning::Link(relation) => self.link(tag, relation, raw)?,
            Meaning::Person(role) => self.target().person(role, &value::person(raw)),
            Meaning::Ttl => self.hints.minutes = value::characters(raw).trim().parse().ok(),
            Meaning::UpdatePeriod => {
                self.hints.period = value::characters(raw).trim().to_ascii_lowercase()
            }
            Meaning::UpdateFrequency => {
                self.hints.frequency = value::characters(raw).trim().parse().ok()
            }
            Meaning::Opens(_) | Meaning::Entry | Meaning::Media => {}
        }
        Ok(())
    }

    fn field(
        &mut self,
        tag: &Tag<'a>,
        field: Field,
        rank: u8,
        reading: Reading,
        raw: &str,
    ) -> Result<(), Unreadable> {
        if let Some(src) = tag.get("src").filter(|_| field == Field::Content) {
            let src = self.resolve(tag, src)?;
            self.target().link(relation::STAND_IN, &src, None, None);
        }
        // RSS states no types: its titles are text and its bodies HTML.
        let untyped = !self.is_atom && !tag.has("type");
        let reading = match field {
            Field::Title if untyped => Reading::EscapedTwice,
            Field::Content if untyped && !tag.name.contains(':') => Reading::Html,
            _ => reading,
        };
        if !self.target().wants(field, rank) {
            return Ok(());
        }
        if let Some((mut text, format)) = value::read(tag, raw, reading) {
            let mut base = None;
            match field {
                Field::Content => base = self.base(tag)?,
                Field::Icon => text = self.resolve(tag, text)?,
                _ => {}
            }
            self.target()
                .field(field, rank, &text, format, base.as_deref().map(Url::as_str));
        }
        Ok(())
    }

    fn link(&mut self, tag: &Tag<'a>, usual: &'static str, raw: &str) -> Result<(), Unreadable> {
        let relation = match tag
            .get("rel")
            .map(|rel| rel.to_ascii_lowercase())
            .as_deref()
        {
            _ if usual != relation::PAGE => usual,
            None | Some("alternate") => relation::PAGE,
            Some("enclosure") => relation::ENCLOSURE,
            Some(_) => return Ok(()),
        };
        let href = ["href", "url", "rdf:resource"]
            .iter()
            .find_map(|name| tag.get(name));
        let href = self.resolve(tag, href.unwrap_or_else(|| value::characters(raw)))?;
        let medium = || Some(format!("{}/*", tag.get("medium")?).into());
        let media_type = tag.get("type").or_else(medium);
        let length = tag.get("length").or_else(|| tag.get("fileSize"));
        self.target()
            .link(relation, &href, media_type.as_deref(), length.as_deref());
        Ok(())
    }

    fn start_entry(&mut self, tag: &Tag<'a>) -> Result<(), Unreadable> {
        if tag.self_closing {
            return Ok(());
        }
        // The last one lacks its end tag.
        if let Some((_, depth)) = self.entry {
            self.close_from(depth)?;
        }
        let mut entry = Atom::new("entry");
        if let Some(about) = tag.get("rdf:about") {
            entry.field(Field::Id, 2, &about, Format::Text, None);
            if links::after_scheme(&about).is_some() {
                entry.link(relation::STAND_IN, &about, None, None);
            }
        }
        self.entry = Some((entry, self.open.len()));
        self.descend(tag, Scope::Entry)
    }

    fn descend(&mut self, tag: &Tag<'a>, scope: Scope) -> Result<(), Unreadable> {
        if self.open.len() >= MAX_DEPTH {
            return Err(Unreadable::TooDeep);
        }
        if !tag.self_closing {
            let base = if scope == Scope::Ignored {
                None
            } else {
                self.base(tag)?
            };
            self.open.push(Open {
                name: tag.name,
                scope,
                base,
            });
        }
        Ok(())
    }

    fn close_from(&mut self, depth: usize) -> Result<(), Unreadable> {
        self.open.truncate(depth);
        if let Some((entry, _)) = self.entry.take_if(|(_, opened_at)| *opened_at >= depth) {
            self.has_entries = true;
            (self.entries)(&entry.finish())?;
        }
        Ok(())
    }

    /// An element with no end tag holds the text up to the next tag.
    fn raw_content(&mut self, tag: &Tag<'a>) -> &'a str {
        if tag.self_closing {
            return "";
        }
        let parent = self.open.last().map(|open| open.name);
        self.lexer
            .content(tag.name, parent)
            .unwrap_or_else(|| self.lexer.text_before_tag())
    }

    fn target(&mut self) -> &mut Atom {
        self.entry
            .as_mut()
            .map_or(&mut self.head, |(entry, _)| entry)
    }

    /// The `xml:base` in force on the tag. A malformed one is ignored.
    fn base(&mut self, tag: &Tag) -> Result<Option<Rc<Url>>, Unreadable> {
        let inherited = self.open.last().and_then(|open| open.base.clone());
        let outer = inherited.as_deref().unwrap_or(self.address);
        let own = tag
            .get("xml:base")
            .and_then(|href| links::resolve(&href, Some(outer)));
        let base = own.map(|url| Rc::new(links::base(&url))).or(inherited);
        self.base_growth += base.as_ref().map_or(0, |base| base.as_str().len());
        if self.base_growth > MAX_BASE_GROWTH {
            Err(Unreadable::BaseTooLong)
        } else {
            Ok(base)
        }
    }

    /// Without an `xml:base`, a relative address waits for the feed's site to be known.
    fn resolve<'h>(&mut self, tag: &Tag, href: Cow<'h, str>) -> Result<Cow<'h, str>, Unreadable> {
        let base = self.base(tag)?.filter(|_| !href.trim().is_empty());
        let resolved = base.and_then(|base| links::resolve(&href, Some(&base)));
        Ok(resolved.map_or(href, |url| String::from(url).into()))
    }
}
