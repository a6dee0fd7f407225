//! Apps put a request's parameters in the query, the body or both.

use std::num::IntErrorKind;

use axum::{
    body::Bytes,
    extract::{FromRequest, Multipart, Request},
    http::{StatusCode, header},
};
use url::form_urlencoded;

use crate::{
    api::problem::Problem,
    error::{Error, Result},
    time::Timestamp,
};

/// They are read before a login is checked, and each costs far more memory than its bytes.
const MAX_PAIRS: usize = 20_000;

pub struct Params {
    /// The query's first.
    pairs: Vec<(String, String)>,
    body: Bytes,
}

impl Params {
    pub async fn read(request: Request) -> Result<Self, Problem> {
        let mut params = Self {
            pairs: Vec::new(),
            body: Bytes::new(),
        };
        params.add_form(request.uri().query().unwrap_or_default().as_bytes())?;
        let media_type = request.headers().get(header::CONTENT_TYPE);
        if media_type.is_some_and(|it| it.as_bytes().starts_with(b"multipart/")) {
            let mut parts = Multipart::from_request(request, &()).await?;
            while let Some(field) = parts.next_field().await? {
                let name = field.name().unwrap_or_default().to_owned();
                params.add((name, field.text().await?))?;
            }
        } else {
            let body = Bytes::from_request(request, &()).await?;
            params.add_form(&body)?;
            params.body = body;
        }
        Ok(params)
    }

    fn add_form(&mut self, form: &[u8]) -> Result<(), Problem> {
        let mut pairs = form_urlencoded::parse(form).into_owned();
        pairs.try_for_each(|pair| self.add(pair))
    }

    fn add(&mut self, pair: (String, String)) -> Result<(), Problem> {
        if self.pairs.len() == MAX_PAIRS {
            let detail = format!("One request can have at most {MAX_PAIRS} parameters.");
            return Err(Problem::new(StatusCode::BAD_REQUEST, detail));
        }
        self.pairs.push(pair);
        Ok(())
    }

    pub fn has(&self, name: &str) -> bool {
        self.pairs.iter().any(|(key, _)| key == name)
    }

    /// An empty value counts as none.
    pub fn get(&self, name: &str) -> Option<&str> {
        let mut pairs = self.pairs.iter();
        let pair = pairs.find(|(key, value)| key == name && !value.is_empty())?;
        Some(&pair.1)
    }

    pub fn require(&self, name: &str) -> Result<&str> {
        self.get(name)
            .ok_or_else(|| Error::Invalid(format!("The parameter `{name}` is missing.")))
    }

    /// Empty values too.
    pub fn all(&self, name: &str, most: usize) -> Result<Vec<&str>> {
        let pairs = self.pairs.iter().filter(|(key, _)| key == name);
        at_most(most, name, pairs.map(|(_, value)| value.as_str()))
    }

    /// Numbers separated by commas.
    pub fn numbers(&self, name: &str, most: usize) -> Result<Vec<i64>> {
        let values = self.get(name).unwrap_or_default().split(',');
        let values = at_most(most, name, values.filter(|it| !it.trim().is_empty()))?;
        values.into_iter().map(|it| number(name, it)).collect()
    }

    pub fn number(&self, name: &str) -> Result<Option<i64>> {
        self.get(name).map(|it| number(name, it)).transpose()
    }

    /// Apps disagree about the unit, which the size gives away. 0 counts as none.
    pub fn time(&self, name: &str) -> Result<Option<Timestamp>> {
        let time = self.number(name)?.filter(|&time| time > 0);
        Ok(time.map(|mut time| {
            while time >= 100_000_000_000 {
                time /= 1000;
            }
            Timestamp(time)
        }))
    }

    /// The rest of the body after `&name=`, for an app that does not escape its last value.
    pub fn unescaped(&self, name: &str) -> Option<&str> {
        let body = str::from_utf8(&self.body).ok()?;
        Some(body.split_once(&format!("&{name}="))?.1)
    }
}

/// Drops a fraction, and clamps what is too large.
fn number(name: &str, text: &str) -> Result<i64> {
    let whole = text.split_once('.').map_or(text, |(whole, _)| whole);
    let parsed = whole.trim().parse::<i64>();
    parsed.or_else(|fault| match fault.kind() {
        IntErrorKind::PosOverflow => Ok(i64::MAX),
        _ => Err(Error::Invalid(format!("`{name}` must be a number."))),
    })
}

fn at_most<T>(most: usize, name: &str, values: impl Iterator<Item = T>) -> Result<Vec<T>> {
    let values = Vec::from_iter(values.take(most + 1));
    if values.len() > most {
        return Err(Error::Invalid(format!(
            "`{name}` can have at most {most} values in one request."
        )));
    }
    Ok(values)
}
