//! ```text
//! all   = any { ["AND"] any }
//! any   = unary { "OR" unary }
//! unary = "-" unary | operator unary | "(" all ")" | text
//! ```

use std::{iter::Peekable, ops::Range, vec};

use chrono::{DateTime, NaiveDate, NaiveTime};

use super::{
    Condition, Expression, Query, Source,
    lexer::{self, Operator, Token},
    term::{Field, MEDIA, Term},
    words::fold_name,
};
use crate::{
    error::{Error, Result},
    reader::library::Library,
    time::Timestamp,
};

pub const MAX_CHARS: usize = 2_000;
const MAX_CONDITIONS: usize = 100;
const MAX_DEPTH: usize = 32;

type Span = Range<usize>;

struct Parser<'a> {
    text: &'a str,
    library: &'a Library,
    tokens: Peekable<vec::IntoIter<(Token<'a>, Span)>>,
    terms: Vec<Term>,
    conditions: usize,
}

/// What encloses the part that is being read.
#[derive(Clone, Copy, Default)]
struct Within {
    operator: Option<Operator>,
    depth: usize,
}

pub fn parse(text: &str, library: &Library) -> Result<Query> {
    if text.chars().nth(MAX_CHARS).is_some() {
        return Err(Error::Query {
            message: format!("A query can have at most {MAX_CHARS} characters."),
            span: MAX_CHARS..text.chars().count(),
        });
    }
    if text.trim().is_empty() {
        return Err(Error::Invalid("A query cannot be empty.".into()));
    }
    let mut parser = Parser {
        text,
        library,
        tokens: lexer::tokens(text)?.into_iter().peekable(),
        terms: Vec::new(),
        conditions: 0,
    };
    let root = parser.all(Within::default())?;
    if let Some((_, span)) = parser.tokens.next() {
        return Err(parser.fault(span, "closes nothing"));
    }
    Ok(Query {
        root: parser.required(root, 0..text.len(), "has no word to search for")?,
        terms: parser.terms,
    })
}

/// Each part gives `None` if it holds nothing but punctuation, as in `Tom & Jerry`.
impl Parser<'_> {
    fn all(&mut self, within: Within) -> Result<Option<Expression>> {
        let mut parts = Vec::new();
        while !self.at_end() {
            if let Some((_, span)) = self.tokens.next_if(|(token, _)| *token == Token::And) {
                if parts.is_empty() || self.at_end() {
                    return Err(self.fault(span, "needs a word on each side"));
                }
            } else {
                parts.extend(self.any(within)?);
            }
        }
        Ok(join(parts, Expression::All))
    }

    fn any(&mut self, within: Within) -> Result<Option<Expression>> {
        let mut parts = Vec::from_iter(self.unary(within)?);
        while let Some((_, span)) = self.tokens.next_if(|(token, _)| *token == Token::Or) {
            let right = self.unary(within)?.filter(|_| !parts.is_empty());
            parts.push(self.required(right, span, "needs a word on each side")?);
        }
        Ok(join(parts, Expression::Any))
    }

    fn unary(&mut self, mut within: Within) -> Result<Option<Expression>> {
        let starts = |token: Token| !matches!(token, Token::Close | Token::Or | Token::And);
        let Some((token, span)) = self.tokens.next_if(|(token, _)| starts(*token)) else {
            return Ok(None);
        };
        within.depth += 1;
        if within.depth > MAX_DEPTH {
            return Err(self.fault(span, &format!("is nested more than {MAX_DEPTH} deep")));
        }
        match token {
            Token::Minus => Ok(self.unary(within)?.map(negate)),
            Token::Operator(operator) => {
                within.operator = Some(operator);
                let value = self.unary(within)?;
                self.required(value, span, "needs a word after it")
                    .map(Some)
            }
            Token::Text { text, prefix } => {
                self.conditions += 1;
                if self.conditions > MAX_CONDITIONS {
                    let complaint = format!("is past the limit of {MAX_CONDITIONS} terms");
                    return Err(self.fault(span, &complaint));
                }
                let condition = self.condition(within.operator, text, prefix);
                condition.map_err(|complaint| self.fault(span, complaint))
            }
            _ => {
                let inner = self.all(within)?;
                match self.tokens.next() {
                    Some(_) => Ok(inner),
                    None => Err(self.fault(span, "is never closed")),
                }
            }
        }
    }

    fn condition(
        &mut self,
        operator: Option<Operator>,
        value: &str,
        prefix: bool,
    ) -> Result<Option<Expression>, &'static str> {
        let is = Expression::Is;
        let expression = match operator {
            None => return Ok(self.term(Field::Any, value, prefix)),
            Some(Operator::Title) => return Ok(self.term(Field::Title, value, prefix)),
            Some(Operator::Author) => return Ok(self.term(Field::Author, value, prefix)),
            Some(Operator::Feed) => {
                let term = Term::new(Field::Any, value, prefix);
                return Ok(term.map(|term| is(Condition::From(Source::Titled(term)))));
            }
            Some(Operator::Has) => {
                if !MEDIA.iter().any(|kind| kind.eq_ignore_ascii_case(value)) {
                    return Err("must be `audio`, `video` or `image`");
                }
                return Ok(self.term(Field::Media, value, false));
            }
            Some(Operator::Folder) => is(self.folder(value).ok_or("is not one of your folders")?),
            Some(Operator::Label) => is(self.label(value).ok_or("is not one of your labels")?),
            Some(Operator::Is) => match value.to_ascii_lowercase().as_str() {
                "unread" => is(Condition::Unread),
                "read" => negate(is(Condition::Unread)),
                "starred" => is(Condition::Starred),
                _ => return Err("must be `unread`, `read` or `starred`"),
            },
            Some(Operator::After) => is(Condition::Since(time(value)?)),
            Some(Operator::Before) => negate(is(Condition::Since(time(value)?))),
        };
        Ok(Some(expression))
    }

    fn term(&mut self, field: Field, text: &str, prefix: bool) -> Option<Expression> {
        let term = Term::new(field, text, prefix)?;
        let known = self.terms.iter().position(|known| *known == term);
        let number = known.unwrap_or_else(|| {
            self.terms.push(term);
            self.terms.len() - 1
        });
        Some(Expression::Is(Condition::Text(number)))
    }

    fn folder(&self, name: &str) -> Option<Condition> {
        let (name, folders) = (fold_name(name), self.library.tree.named().iter());
        let mut named = folders
            .filter(|folder| fold_name(&folder.name) == name)
            .peekable();
        named.peek()?;
        let covered = named.flat_map(|folder| &folder.covers);
        let mut ids = Vec::from_iter(covered.map(|&index| self.library.subscriptions[index].id));
        ids.sort_unstable();
        Some(Condition::From(Source::Among(ids)))
    }

    fn label(&self, name: &str) -> Option<Condition> {
        let (name, labels) = (fold_name(name), self.library.labels.iter());
        let named = labels.filter(|label| fold_name(&label.name) == name);
        let ids = Vec::from_iter(named.map(|label| label.id));
        (!ids.is_empty()).then_some(Condition::Labelled(ids))
    }

    fn at_end(&mut self) -> bool {
        self.tokens
            .peek()
            .is_none_or(|(token, _)| *token == Token::Close)
    }

    fn required(
        &self,
        part: Option<Expression>,
        span: Span,
        complaint: &str,
    ) -> Result<Expression> {
        part.ok_or_else(|| self.fault(span, complaint))
    }

    fn fault(&self, span: Span, complaint: &str) -> Error {
        lexer::fault(self.text, span, complaint)
    }
}

fn negate(expression: Expression) -> Expression {
    Expression::Not(Box::new(expression))
}

fn join(mut parts: Vec<Expression>, many: fn(Vec<Expression>) -> Expression) -> Option<Expression> {
    if parts.len() > 1 {
        Some(many(parts))
    } else {
        parts.pop()
    }
}

/// The start of a year, a month or a day in UTC, or an RFC 3339 time.
fn time(text: &str) -> Result<Timestamp, &'static str> {
    let day = |rest| NaiveDate::parse_from_str(&format!("{text}{rest}"), "%Y-%m-%d").ok();
    let day = ["", "-01", "-01-01"].into_iter().find_map(day);
    let midnight = day.map(|day| day.and_time(NaiveTime::MIN).and_utc());
    let time = midnight.or_else(|| Some(DateTime::parse_from_rfc3339(text).ok()?.to_utc()));
    // Otherwise `24-03-01` would pass for a day of the year 24.
    let has_year = text.bytes().take_while(u8::is_ascii_digit).count() == 4;
    let time = time.filter(|_| has_year);
    time.map(Timestamp::from)
        .ok_or("must be a date such as 2024-03-01")
}
