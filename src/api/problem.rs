//! Errors as RFC 9457 problem documents.

use axum::{
    extract::{
        multipart::{MultipartError, MultipartRejection},
        rejection::{BytesRejection, JsonRejection, PathRejection, QueryRejection},
    },
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Serialize;
use utoipa::ToSchema;

use super::extract::Json;
use crate::error::{DiskFault, Error};

#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    r#type: &'static str,
    title: &'static str,
    #[serde(serialize_with = "status_as_number")]
    #[schema(value_type = u16)]
    status: StatusCode,
    /// What went wrong, in words for the person who asked.
    detail: String,
    /// For a faulty query: where the fault is.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    span: Option<Span>,
}

/// Unicode code points, counted from 0, up to but without `end`.
#[derive(Debug, Serialize, ToSchema)]
pub struct Span {
    start: usize,
    end: usize,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        Self {
            r#type: "about:blank",
            title: status.canonical_reason().unwrap_or_default(),
            status,
            detail: detail.into(),
            span: None,
        }
    }

    fn of_rejection(status: StatusCode, detail: String) -> Self {
        match status {
            StatusCode::PAYLOAD_TOO_LARGE => Self::new(
                status,
                "The request's body is larger than this address takes.",
            ),
            // axum blames the server for a multipart body that breaks off.
            StatusCode::INTERNAL_SERVER_ERROR => Self::new(StatusCode::BAD_REQUEST, detail),
            _ => Self::new(status, detail),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let content_type = [(header::CONTENT_TYPE, "application/problem+json")];
        (self.status, content_type, Json(self)).into_response()
    }
}

impl From<Problem> for Response {
    fn from(problem: Problem) -> Self {
        problem.into_response()
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let (status, extra_header) = match &self {
            Self::Invalid(_) => (StatusCode::BAD_REQUEST, None),
            Self::Query { message, span } => {
                let mut problem = Problem::new(StatusCode::BAD_REQUEST, message);
                problem.span = Some(Span {
                    start: span.start,
                    end: span.end,
                });
                return problem.into_response();
            }
            Self::Unauthorized(_) => {
                let challenge = (header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
                (StatusCode::UNAUTHORIZED, Some([challenge]))
            }
            Self::Forbidden(_) => (StatusCode::FORBIDDEN, None),
            Self::NotFound(_) => (StatusCode::NOT_FOUND, None),
            Self::Conflict(_) => (StatusCode::CONFLICT, None),
            Self::Stale => (StatusCode::PRECONDITION_FAILED, None),
            Self::Throttled { seconds } => (
                StatusCode::TOO_MANY_REQUESTS,
                Some([(header::RETRY_AFTER, (*seconds).into())]),
            ),
            Self::Disk(fault) => {
                tracing::error!("a request failed: {fault}");
                match fault {
                    DiskFault::Full => (StatusCode::INSUFFICIENT_STORAGE, None),
                    _ => (StatusCode::SERVICE_UNAVAILABLE, None),
                }
            }
            Self::Internal(cause) => {
                tracing::error!("a request failed: {cause:#}");
                let detail = "The server could not do that. Its log has the cause.";
                return Problem::new(StatusCode::INTERNAL_SERVER_ERROR, detail).into_response();
            }
        };
        (extra_header, Problem::new(status, self.to_string())).into_response()
    }
}

macro_rules! from_rejections {
    ($($rejection:ty),*) => {$(
        impl From<$rejection> for Problem {
            fn from(rejection: $rejection) -> Self {
                Self::of_rejection(rejection.status(), rejection.body_text())
            }
        }
    )*};
}

from_rejections!(
    BytesRejection,
    JsonRejection,
    MultipartError,
    MultipartRejection,
    PathRejection,
    QueryRejection
);

fn status_as_number<S: serde::Serializer>(status: &StatusCode, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_u16(status.as_u16())
}
