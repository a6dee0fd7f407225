//! The elements and attributes that a body may keep.

use std::collections::HashMap;
use std::sync::LazyLock;

pub const GLOBAL_ATTRIBUTES: [&str; 4] = ["id", "dir", "lang", "title"];

/// Names, their kind, and their own attributes.
const TABLE: [(&str, Kind, &str); 20] = [
    ("a", Kind::Inline, "href"),
    (
        "abbr b bdi bdo cite code del dfn em i ins kbd mark picture q rp rt ruby s samp small span \
         strike strong sub sup tt u var",
        Kind::Inline,
        "",
    ),
    ("time", Kind::Inline, "datetime"),
    ("audio", Kind::Inline, "src controls loop preload"),
    (
        "video",
        Kind::Inline,
        "src controls loop preload poster width height",
    ),
    ("br hr wbr", Kind::Void, ""),
    ("img", Kind::Void, "src srcset sizes alt width height"),
    (
        "source",
        Kind::Void,
        "src srcset sizes type media width height",
    ),
    ("track", Kind::Void, "src kind srclang label"),
    (
        "address article aside blockquote center dd div dl dt figcaption figure footer h1 h2 h3 h4 \
         h5 h6 header hgroup p pre section summary table ul",
        Kind::Block,
        "",
    ),
    ("details", Kind::Block, "open"),
    ("ol", Kind::Block, "start reversed type"),
    ("li", Kind::Block, "value"),
    ("caption tbody tfoot thead tr", Kind::TablePart, ""),
    ("td th", Kind::TablePart, "colspan rowspan scope align"),
    ("math", Kind::Math, "display alttext"),
    (
        "mi mn ms mtext mstyle",
        Kind::Math,
        "mathvariant displaystyle scriptlevel",
    ),
    (
        "mo",
        Kind::Math,
        "form fence separator stretchy symmetric largeop movablelimits lspace rspace minsize maxsize",
    ),
    (
        "mtable mtr mtd",
        Kind::Math,
        "columnalign columnspan rowspan displaystyle",
    ),
    (
        "menclose merror mfenced mfrac mmultiscripts mover mpadded mphantom mprescripts mroot mrow \
         mspace msqrt msub msubsup msup munder munderover none semantics",
        Kind::Math,
        "accent accentunder linethickness notation open close width height depth",
    ),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Inline,
    /// Has no content and no end tag.
    Void,
    Block,
    TablePart,
    Math,
}

#[derive(Debug, Clone, Copy)]
pub struct Element {
    pub name: &'static str,
    pub kind: Kind,
    attributes: &'static str,
}

impl Element {
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.into_iter().flat_map(|(names, kind, attributes)| {
            names.split(' ').map(move |name| Self {
                name,
                kind,
                attributes,
            })
        })
    }

    /// In any letter case, and with any XHTML or MathML prefix.
    pub fn named(name: &str) -> Option<Self> {
        static BY_NAME: LazyLock<HashMap<&str, Element>> = LazyLock::new(|| {
            Element::all()
                .map(|element| (element.name, element))
                .collect()
        });
        if let Some(element) = BY_NAME.get(name) {
            return Some(*element);
        }
        let local = match name.split_once(':') {
            // Word's `o:p` is no paragraph.
            Some(("o", _)) => return None,
            Some((_, local)) => local,
            None => name,
        };
        BY_NAME.get(local.to_ascii_lowercase().as_str()).copied()
    }

    pub fn attributes(self) -> impl Iterator<Item = &'static str> {
        self.attributes.split_ascii_whitespace()
    }

    pub fn separates_words(self) -> bool {
        matches!(self.kind, Kind::Block | Kind::TablePart) || matches!(self.name, "br" | "hr")
    }
}
