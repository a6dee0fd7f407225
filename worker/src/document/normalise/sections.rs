//! Comments and CDATA sections that lack their end, and would swallow the posts after them.

use std::borrow::Cow;

use memchr::memmem;

use crate::markup::{Lexer, Token};

const CDATA: &str = "<![CDATA[";
const CDATA_END: &str = "]]>";

/// Takes out their openings.
pub fn without_unclosed(text: &str) -> Cow<'_, str> {
    let mut text = without_runaway_cdata(text);
    // In a feed that reaches its end, a section that does not was never meant as one.
    for (opening, closing) in [("<!--", "-->"), (CDATA, CDATA_END)] {
        let from = memmem::rfind(text.as_bytes(), closing.as_bytes()).unwrap_or(0);
        let (closed, rest) = text.split_at(from);
        let ends_feed = |rest: &str| {
            ["</rss>", "</feed>", "</rdf:RDF>"]
                .iter()
                .any(|end| rest.contains(end))
        };
        if memmem::find(rest.as_bytes(), opening.as_bytes())
            .is_some_and(|at| ends_feed(&rest[at..]))
        {
            text = [closed, &rest.replace(opening, "")].concat().into();
        }
    }
    text
}

/// Those that would borrow the end of a later section.
fn without_runaway_cdata(text: &str) -> Cow<'_, str> {
    let (mut mended, mut copied) = (String::new(), 0);
    let mut openings = memmem::find_iter(text.as_bytes(), CDATA).peekable();
    let end = memmem::Finder::new(CDATA_END);
    while let (Some(at), Some(&next)) = (openings.next(), openings.peek()) {
        let inside = &text[at + CDATA.len()..next];
        if end.find(inside.as_bytes()).is_none() && ends_element(&text[..at], inside) {
            mended.push_str(&text[copied..at]);
            copied = at + CDATA.len();
        }
    }
    match copied {
        0 => text.into(),
        _ => (mended + &text[copied..]).into(),
    }
}

/// Whether `inside` holds the end tag of the element that `before` has just opened. A script or a
/// quoted feed may hold a CDATA opening too, but not that.
fn ends_element(before: &str, inside: &str) -> bool {
    let last_tag = before
        .rfind('<')
        .and_then(|at| Lexer::new(&before[at..]).next());
    matches!(last_tag, Some(Token::Start(tag)) if Lexer::new(inside).content(tag.name, None).is_some())
}
