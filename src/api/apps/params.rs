//! Apps put a request's parameters in the query, the body or both.

use std::num::IntErrorKind;

use axum::{
    body::Bytes,
    extract::{FromRequest, Multipart, Request},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use url::form_urlencoded;

use crate::{
    api::problem::Problem,
    error::{Error, Result},
    time::Timestamp,
};

pub struct Params {
    /// The query's first.
    pairs: Vec<(String, String)>,
    body: Bytes,
}

impl Params {
    pub async fn read(request: Request) -> Result<Self, Response> {
        let query = request.uri().query().unwrap_or_default().as_bytes();
        let mut pairs = Vec::from_iter(form_urlencoded::parse(query).into_owned());
        let media_type = request.headers().get(header::CONTENT_TYPE);
        let mut body = Bytes::new();
        if media_type.is_some_and(|it| it.as_bytes().starts_with(b"multipart/")) {
            let parts = Multipart::from_request(request, &()).await;
            let mut parts = parts.map_err(|fault| refuse(fault.status(), fault.body_text()))?;
            let fields = async {
                while let Some(field) = parts.next_field().await? {
                    let name = field.name().unwrap_or_default().to_owned();
                    pairs.push((name, field.text().await?));
                }
                Ok::<_, axum::extract::multipart::MultipartError>(())
            };
            let fields = fields.await;
            fields.map_err(|fault| refuse(fault.status(), fault.body_text()))?;
        } else {
            let read = Bytes::from_request(request, &()).await;
            body = read.map_err(|fault| refuse(fault.status(), fault.body_text()))?;
            pairs.extend(form_urlencoded::parse(&body).into_owned());
        }
        Ok(Self { pairs, body })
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

fn refuse(status: StatusCode, detail: String) -> Response {
    Problem::new(status, detail).into_response()
}
