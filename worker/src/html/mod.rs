//! Post bodies: made safe for any page or app, or reduced to text.

mod elements;
mod media;
mod rewrite;
mod writer;

use std::borrow::Cow;
use std::sync::LazyLock;

use url::Url;

use self::{elements::Element, rewrite::Input};
use crate::markup::{self, Lexer, Token};

/// Put before every id and `#fragment` link, so that a post cannot take over the page's own ids.
const ID_PREFIX: &str = "user-content-";

pub struct Sanitised {
    pub html: String,
    /// The first picture that is no icon.
    pub picture: Option<String>,
}

/// HTML that is safe to show, with absolute addresses. Without a `base`, relative ones are dropped.
pub fn sanitise(html: &str, base: Option<&Url>) -> String {
    sanitise_body(html, base).html
}

/// The words, with single spaces between them.
pub fn plain_text(sanitised_html: &str) -> String {
    markup::one_line(&spaced_text(sanitised_html), usize::MAX)
}

/// The words, with any white space between them. Several times as fast as [`plain_text`].
pub fn spaced_text(sanitised_html: &str) -> String {
    text(sanitised_html, usize::MAX)
}

pub fn sanitise_body(html: &str, base: Option<&Url>) -> Sanitised {
    // The rewrite decides what a reader wants. Safety rests on ammonia alone, which comes last.
    static AMMONIA: LazyLock<ammonia::Builder> = LazyLock::new(policy);
    let Sanitised { html, picture } = rewrite::rewrite(html, base, Input::Body);
    let html = markup::without_controls(AMMONIA.clean(&html).to_string().into());
    Sanitised {
        html: html.into_owned(),
        picture,
    }
}

/// A web page without its scripts, with absolute addresses and of bounded depth. Not safe to show.
pub fn simplify_page(html: &str, base: &Url) -> String {
    rewrite::rewrite(html, Some(base), Input::Page).html
}

/// The start of the plain text, in at most `limit` characters.
pub fn excerpt(html: &str, limit: usize) -> String {
    markup::one_line(&text(html, limit), limit)
}

/// Plain text as HTML, with its paragraphs and line breaks.
pub fn from_text(text: &str) -> String {
    let mut html = String::new();
    let mut gap = "<p>";
    for line in text.lines().map(str::trim) {
        if line.is_empty() {
            gap = "<p>";
        } else {
            html.extend([gap, &quick_xml::escape::partial_escape(line)]);
            gap = "<br>";
        }
    }
    html
}

/// Stops once it has more than `enough` visible characters.
fn text(html: &str, enough: usize) -> String {
    let mut text = String::new();
    let mut visible = 0;
    let mut lexer = Lexer::new(html);
    while let Some(token) = lexer.next().filter(|_| visible <= enough) {
        let name = match token {
            Token::Text(piece) | Token::CData(piece) => {
                let piece = markup::unescape(piece);
                if enough < html.len() {
                    visible += piece
                        .chars()
                        .filter(|character| !character.is_whitespace())
                        .count();
                }
                text += &piece;
                continue;
            }
            Token::Start(tag) if !tag.self_closing && (tag.is("script") || tag.is("style")) => {
                lexer.skip_raw_text(tag.name);
                continue;
            }
            Token::Start(tag) => tag.name,
            Token::End(name) => name,
        };
        if Element::named(name).is_some_and(Element::separates_words) {
            text.push(' ');
        }
    }
    text
}

fn policy() -> ammonia::Builder<'static> {
    let attributes = Element::all().map(|element| (element.name, element.attributes().collect()));
    let mut builder = ammonia::Builder::empty();
    builder
        .tags(Element::all().map(|element| element.name).collect())
        .tag_attributes(attributes.collect())
        .generic_attributes(elements::GLOBAL_ATTRIBUTES.into())
        .clean_content_tags(Default::default())
        .url_schemes(["http", "https", "mailto", "tel", "magnet", "data"].into())
        .url_relative(ammonia::UrlRelative::Custom(Box::new(only_fragments)))
        .id_prefix(Some(ID_PREFIX))
        .attribute_filter(|element, attribute, value| {
            let is_address = matches!(attribute, "href" | "src" | "poster");
            let is_data = || Url::parse(value).is_ok_and(|url| url.scheme() == "data");
            let allowed = !is_address
                || value.starts_with("http")
                || element == "img" && media::is_inline_picture(value)
                || !is_data();
            allowed.then_some(value.into())
        });
    builder
}

fn only_fragments(href: &str) -> Option<Cow<'_, str>> {
    href.starts_with('#').then_some(href.into())
}
