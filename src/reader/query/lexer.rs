//! Cuts a query into tokens.

use std::ops::Range;

use crate::error::{Error, Result};

/// Phones and word processors turn straight quotes into these.
const QUOTES: [char; 4] = ['"', '“', '”', '„'];

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Open,
    Close,
    Or,
    And,
    Minus,
    Operator(Operator),
    /// A word, or what stood in quotes.
    Text {
        text: &'a str,
        prefix: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Title,
    Author,
    Feed,
    Folder,
    Label,
    Is,
    Has,
    After,
    Before,
}

/// Each token with its bytes in `query`.
pub fn tokens(query: &str) -> Result<Vec<(Token<'_>, Range<usize>)>> {
    let mut tokens: Vec<(Token, Range<usize>)> = Vec::new();
    let mut rest = query.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = query.len() - rest.len();
        let after_first = &rest[first.len_utf8()..];
        // What follows `title:` directly is its value, even if it looks like `OR` or `is:`.
        let is_value =
            matches!(tokens.last(), Some((Token::Operator(_), span)) if span.end == start);
        let (token, length) = match first {
            '(' => (Token::Open, 1),
            ')' => (Token::Close, 1),
            '-' if after_first.starts_with(|next: char| !next.is_whitespace() && next != ')') => {
                (Token::Minus, 1)
            }
            _ if QUOTES.contains(&first) => {
                let unclosed = || fault(query, start..query.len(), "has no closing quote");
                let (text, after) = after_first.split_once(QUOTES).ok_or_else(unclosed)?;
                let stars = after.len() - after.trim_start_matches('*').len();
                let prefix = stars > 0 || text.ends_with('*');
                (
                    Token::Text { text, prefix },
                    rest.len() - after.len() + stars,
                )
            }
            _ => word(rest, is_value),
        };
        tokens.push((token, start..start + length));
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// Says what is wrong with these bytes of `query`.
pub fn fault(query: &str, span: Range<usize>, complaint: &str) -> Error {
    let characters = |end| query[..end].chars().count();
    let (start, end) = (characters(span.start), characters(span.end));
    Error::Query {
        message: format!("`{}` at character {} {complaint}.", &query[span], start + 1),
        span: start..end,
    }
}

fn word(rest: &str, is_value: bool) -> (Token<'_>, usize) {
    let ends = |next: char| next.is_whitespace() || "()".contains(next) || QUOTES.contains(&next);
    let text = &rest[..rest.find(ends).unwrap_or(rest.len())];
    if !is_value
        && let Some((name, _)) = text.split_once(':')
        && let Some(operator) = operator(name)
    {
        return (Token::Operator(operator), name.len() + 1);
    }
    let token = match text {
        "OR" if !is_value => Token::Or,
        "AND" if !is_value => Token::And,
        _ => Token::Text {
            text,
            prefix: text.ends_with('*'),
        },
    };
    (token, text.len())
}

fn operator(name: &str) -> Option<Operator> {
    Some(match name.to_ascii_lowercase().as_str() {
        "title" => Operator::Title,
        "author" => Operator::Author,
        "feed" => Operator::Feed,
        "folder" => Operator::Folder,
        "label" => Operator::Label,
        "is" => Operator::Is,
        "has" => Operator::Has,
        "after" => Operator::After,
        "before" => Operator::Before,
        _ => return None,
    })
}
