//! One pass over a body's tags, for what an allow-list cannot do: lazy images, tracking pixels,
//! players, footnotes and relative addresses.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashSet;

use url::Url;

use super::elements::{Element, GLOBAL_ATTRIBUTES};
use super::writer::Writer;
use super::{ID_PREFIX, Sanitised, media};
use crate::links;
use crate::markup::{self, Lexer, Tag, Token};

const MAX_BYTES: usize = 4 << 20;
const CUT_NOTICE: &str = "<p><em>This post is too long to show in full.</em></p>";

/// These go with their content, even if they are never closed.
const CODE: [&str; 2] = ["script", "style"];
/// These go with their content. Other unknown elements leave theirs behind.
const NOT_FOR_READING: [&str; 10] = [
    "annotation",
    "annotation-xml",
    "datalist",
    "iframe",
    "noembed",
    "select",
    "svg",
    "template",
    "textarea",
    "title",
];

/// These help to tell a page's article from what surrounds it.
const HINTS: [&str; 7] = [
    "class",
    "style",
    "role",
    "rel",
    "itemprop",
    "hidden",
    "aria-hidden",
];
const STAND_INS: [(&str, &str); 3] = [("main", "section"), ("nav", "aside"), ("dialog", "aside")];

#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Body,
    /// A whole web page, whose article is yet to be found.
    Page,
}

type Attributes<'a> = Vec<(&'static str, Cow<'a, str>)>;

pub fn rewrite(html: &str, base: Option<&Url>, input: Input) -> Sanitised {
    let kept = &html[..html.floor_char_boundary(MAX_BYTES)];
    let mut rewriter = Rewriter {
        source: kept,
        input,
        base: base.map(links::base),
        out: Writer::for_input(kept.len()),
        ids: OnceCell::new(),
        last_image: None,
        in_noscript: false,
        picture: None,
    };
    rewriter.run();
    let notice = if kept.len() < html.len() {
        CUT_NOTICE
    } else {
        ""
    };
    Sanitised {
        html: rewriter.out.finish() + notice,
        picture: rewriter.picture,
    }
}

struct Rewriter<'a> {
    source: &'a str,
    input: Input,
    base: Option<Url>,
    out: Writer,
    ids: OnceCell<HashSet<Cow<'a, str>>>,
    last_image: Option<Cow<'a, str>>,
    in_noscript: bool,
    picture: Option<String>,
}

impl<'a> Rewriter<'a> {
    fn run(&mut self) {
        let mut lexer = Lexer::new(self.source);
        while let Some(token) = lexer.next() {
            match token {
                Token::Text(text) => self.out.text(text),
                Token::CData(text) => self.out.text(&htmlize::escape_text(text)),
                Token::End(name) => match self.element(name) {
                    Some(element) => self.out.end(element),
                    None => self.in_noscript &= !name.eq_ignore_ascii_case("noscript"),
                },
                Token::Start(tag) => match self.element(tag.name) {
                    Some(element) => self.keep(element, &tag),
                    None => self.replace(&tag, &mut lexer),
                },
            }
        }
    }

    fn element(&self, name: &str) -> Option<Element> {
        Element::named(name).or_else(|| {
            let mut stand_ins = STAND_INS.iter().filter(|_| self.input == Input::Page);
            Element::named(stand_ins.find(|(it, _)| it.eq_ignore_ascii_case(name))?.1)
        })
    }

    fn keep(&mut self, element: Element, tag: &Tag<'a>) {
        let mut attributes = Attributes::new();
        match element.name {
            _ if self.out.is_full() => {}
            "a" => attributes.extend(self.href(tag).map(|href| ("href", href))),
            "img" => match self.image(tag) {
                Some(sources) => attributes = sources,
                None => return,
            },
            "source" | "track" => attributes = self.sources(tag),
            "audio" | "video" => {
                attributes = self.sources(tag);
                let poster = tag.get("poster").and_then(|poster| self.resolve(poster));
                attributes.extend(poster.map(|poster| ("poster", poster)));
                attributes.extend([("controls", "".into()), ("preload", "none".into())]);
            }
            _ => {}
        }
        for (given, value) in tag.attributes() {
            let given = if given == "name" && element.name == "a" {
                "id"
            } else {
                given.trim_start_matches("xml:")
            };
            let hints = HINTS.into_iter().filter(|_| self.input == Input::Page);
            let mut allowed = element.attributes().chain(GLOBAL_ATTRIBUTES).chain(hints);
            if let Some(name) = allowed.find(|name| name.eq_ignore_ascii_case(given))
                && !matches!(name, "href" | "src" | "srcset" | "poster")
                && attributes.iter().all(|(taken, _)| *taken != name)
            {
                attributes.push((name, markup::unescape(value)));
            }
        }
        if self.out.start(element, &attributes) && tag.self_closing {
            self.out.end(element);
        }
    }

    fn replace(&mut self, tag: &Tag<'a>, lexer: &mut Lexer<'a>) {
        if tag.is("iframe") || tag.is("embed") || tag.is("object") {
            self.link_to_player(tag);
        }
        if tag.self_closing {
            return;
        }
        self.in_noscript |= tag.is("noscript");
        if CODE.iter().any(|name| tag.is(name)) {
            if !lexer.skip_raw_text(tag.name) {
                *lexer = Lexer::new("");
            }
        } else if NOT_FOR_READING.iter().any(|name| tag.is(name))
            || self.input == Input::Page && tag.is("button")
        {
            lexer.skip_raw_text(tag.name);
        }
    }

    fn href(&self, tag: &Tag<'a>) -> Option<Cow<'a, str>> {
        let href = tag.get("href")?;
        if let Some(id) = href.strip_prefix('#').or_else(|| self.own_fragment(&href)) {
            let id = id.strip_prefix(ID_PREFIX).unwrap_or(id);
            return (!id.is_empty()).then(|| format!("#{ID_PREFIX}{id}").into());
        }
        if ["mailto:", "tel:", "magnet:"]
            .iter()
            .any(|scheme| href.starts_with(scheme))
        {
            return Some(href);
        }
        let href = self.resolve(href)?;
        match links::without_tracking(&href) {
            Cow::Owned(shorter) => Some(shorter.into()),
            Cow::Borrowed(_) => Some(href),
        }
    }

    /// The fragment of a link that names the post's own page and an element of this body.
    fn own_fragment<'h>(&self, href: &'h str) -> Option<&'h str> {
        let (page, id) = href.split_once('#')?;
        let page = links::resolve(page, self.base.as_ref())?;
        let ids = || {
            let id = |token| match token {
                Token::Start(tag) => tag.get("id").or_else(|| tag.get("name")),
                _ => None,
            };
            Lexer::new(self.source).filter_map(id).collect()
        };
        let is_own = Some(links::base(&page)) == self.base;
        (is_own && self.ids.get_or_init(ids).contains(id)).then_some(id)
    }

    /// `None` for an image that is not to be shown.
    fn image(&mut self, tag: &Tag<'a>) -> Option<Attributes<'a>> {
        let mut sources = self.sources(tag);
        if sources.is_empty() {
            sources.push((
                "src",
                tag.get("src").filter(|src| media::is_inline_picture(src))?,
            ));
        }
        let (name, src) = &sources[0];
        // A lazy loader repeats the image for readers without script.
        let repeated = self.in_noscript && self.last_image.as_ref() == Some(src);
        if repeated || media::is_tracker(tag, src) {
            return None;
        }
        self.last_image = Some(src.clone());
        if self.picture.is_none() && *name == "src" && !media::is_icon(tag) {
            self.picture = links::resolve(src, None).map(String::from);
        }
        Some(sources)
    }

    fn sources(&self, tag: &Tag<'a>) -> Attributes<'a> {
        let src = media::src(tag).and_then(|src| self.resolve(src));
        let srcset = media::srcset(tag, self.base.as_ref()).map(Cow::from);
        let found = [("src", src), ("srcset", srcset)].into_iter();
        found
            .filter_map(|(name, value)| Some((name, value?)))
            .collect()
    }

    fn link_to_player(&mut self, tag: &Tag<'a>) {
        let src = media::src(tag)
            .or_else(|| tag.get("data"))
            .filter(|_| !self.out.is_full());
        let player = src.and_then(|src| links::resolve(&src, self.base.as_ref()));
        let (Some(player), Some(paragraph), Some(link)) =
            (player, Element::named("p"), Element::named("a"))
        else {
            return;
        };
        if media::is_tracker(tag, player.as_str()) {
            return;
        }
        let host = player.host_str().unwrap_or_default();
        let title = tag.get("title").unwrap_or("Embedded content".into());
        self.out.start(paragraph, &Attributes::new());
        self.out
            .start(link, &[("href", media::watch_page(&player))]);
        self.out
            .text(&htmlize::escape_text(format!("{title} ({host})")));
        self.out.end(paragraph);
    }

    fn resolve(&self, href: Cow<'a, str>) -> Option<Cow<'a, str>> {
        // Most are absolute, and ammonia parses those anyway.
        if links::after_scheme(&href).is_some() {
            return Some(href);
        }
        links::resolve(&href, self.base.as_ref()).map(|url| String::from(url).into())
    }
}
