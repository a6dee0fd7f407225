//! axum's extractors, refusing with problem documents.

use axum::{
    body::{Body, HttpBody},
    extract::{FromRequest, FromRequestParts, Request},
    http::{HeaderValue, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};

use super::problem::Problem;
use crate::error::Error;

/// Room for a reply is set aside at once, as growing into it would copy it several times.
const USUAL_PAGE_BYTES: usize = 120 << 10;

pub struct Json<T>(pub T);

#[derive(FromRequestParts)]
#[from_request(via(axum::extract::Query), rejection(Problem))]
pub struct Query<T>(pub T);

#[derive(FromRequestParts)]
#[from_request(via(axum::extract::Path), rejection(Problem))]
pub struct Path<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Json<T> {
    type Rejection = Problem;

    /// A body whose fields are all optional may be left out.
    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let json = match request.body().is_end_stream() {
            true => axum::Json::from_bytes(b"{}"),
            false => axum::Json::from_request(request, state).await,
        };
        Ok(Self(json?.0))
    }
}

impl<T: Serialize> Json<T> {
    /// A `Vec` takes a page's many small writes faster than `axum::Json`'s buffer does.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut body = Vec::with_capacity(USUAL_PAGE_BYTES);
        serde_json::to_writer(&mut body, &self.0).map_err(|error| Error::Internal(error.into()))?;
        Ok(body)
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        self.to_bytes().map(written_json).into_response()
    }
}

/// A reply whose body is JSON already.
pub fn written_json(body: impl Into<Body>) -> Response {
    let json = HeaderValue::from_static("application/json");
    ([(CONTENT_TYPE, json)], body.into()).into_response()
}

/// Refuses a list that is too long. `what` is in the plural.
pub fn at_most(most: usize, what: &str, count: usize) -> Result<(), Error> {
    match count <= most {
        true => Ok(()),
        false => Err(Error::Invalid(format!(
            "One request can name at most {most} {what}."
        ))),
    }
}

/// With `#[serde(default)]`, tells a field that is null, `Some(None)`, from one that is left out.
pub fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    field: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}
