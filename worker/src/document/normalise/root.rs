use crate::document::Unreadable;
use crate::markup::{Lexer, Tag, Token};

/// Skips what a server may print before a feed, and says whether that was HTML.
pub fn find_root<'a>(lexer: &mut Lexer<'a>) -> Result<(Tag<'a>, bool), Unreadable> {
    let (mut in_page, mut first) = (false, true);
    while let Some(token) = lexer.next() {
        let Token::Start(tag) = token else { continue };
        let among = |names: &[&str]| names.iter().any(|name| tag.is(name));
        if among(&["rss", "feed", "rdf"]) || first && among(&["channel", "entry"]) {
            return Ok((tag, in_page));
        } else if first && tag.is("opml") {
            return Err(Unreadable::Opml);
        } else if among(&["script", "textarea"]) {
            lexer.skip_raw_text(tag.name);
        }
        in_page |= among(&[
            "html", "head", "body", "meta", "script", "div", "p", "h1", "br",
        ]);
        first = false;
    }
    Err(if in_page {
        Unreadable::WebPage
    } else {
        Unreadable::NotAFeed
    })
}
