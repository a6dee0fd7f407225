//! Who is asking. A handler can name a user only through one of these extractors.

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, header, request::Parts},
};
use axum_extra::extract::cookie::{Cookie, CookieJar};

use crate::{
    app::App,
    error::{Error, Result},
    ids::CredentialId,
    store::{credentials::Kind, users::User},
};

pub const SESSION_COOKIE: &str = "roarfeed_session";
/// No other origin can send this header, as the server grants no CORS request with cookies.
const CSRF_HEADER: &str = "x-requested-with";
/// Names the user whom a page believes to be logged in, so that its queued marks reach no other.
const USER_HEADER: &str = "roarfeed-user";
/// The most that browsers allow. The server ends a session sooner if it goes unused.
const COOKIE_SECONDS: u32 = 400 * 24 * 60 * 60;

pub struct Caller {
    pub user: User,
    pub credential: CredentialId,
}

pub struct Admin(pub Caller);

impl FromRequestParts<Arc<App>> for Caller {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let (kind, secret) = presented(&request.headers).ok_or(Error::Unauthorized(
            "Log in, or send a token as `Authorization: Bearer TOKEN`.",
        ))?;
        let bearer = app.accounts.authenticate(kind, &secret).await?;
        let bearer = bearer.ok_or(Error::Unauthorized(match kind {
            Kind::Token => "That token is unknown or was revoked.",
            Kind::Session => "This login has ended. Log in again.",
        }))?;
        if kind == Kind::Session
            && !request.method.is_safe()
            && !request.headers.contains_key(CSRF_HEADER)
        {
            return Err(Error::Forbidden(
                "With the session cookie, a change needs the header `X-Requested-With: roarfeed`.",
            ));
        }
        let expected = request.headers.get(USER_HEADER);
        if expected.is_some_and(|id| id != bearer.user.id.to_string().as_str()) {
            return Err(Error::Unauthorized(
                "Somebody else has logged in in this browser. Log in again.",
            ));
        }
        Ok(Self {
            user: bearer.user,
            credential: bearer.credential,
        })
    }
}

impl FromRequestParts<Arc<App>> for Admin {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let caller = Caller::from_request_parts(request, app).await?;
        caller
            .user
            .admin
            .then_some(Self(caller))
            .ok_or(Error::Forbidden("Only an admin can do that."))
    }
}

/// A `Set-Cookie` value; with no secret, one that removes the cookie. It names no path, so the
/// browser keeps it to the API's own directory, under whatever sub-path a proxy gives that.
pub(super) fn session_cookie(secret: Option<&str>, over_tls: bool) -> String {
    let secure = if over_tls { "; Secure" } else { "" };
    let (secret, seconds) = secret.map_or(("", 0), |secret| (secret, COOKIE_SECONDS));
    format!("{SESSION_COOKIE}={secret}; HttpOnly; SameSite=Strict; Max-Age={seconds}{secure}")
}

/// Any other `Authorization` scheme is a proxy's business.
fn presented(headers: &HeaderMap) -> Option<(Kind, String)> {
    let token = || {
        let (scheme, token) = headers
            .get(header::AUTHORIZATION)?
            .to_str()
            .ok()?
            .split_once(' ')?;
        scheme
            .eq_ignore_ascii_case("bearer")
            .then(|| (Kind::Token, token.trim().to_owned()))
    };
    let session = || {
        let cookies = CookieJar::from_headers(headers);
        Some((
            Kind::Session,
            cookies.get(SESSION_COOKIE).map(Cookie::value)?.to_owned(),
        ))
    };
    token().or_else(session)
}
