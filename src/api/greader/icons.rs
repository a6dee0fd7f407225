//! Apps fetch icons without credentials, so each address carries a signature of its own.

use axum::{http::HeaderMap, response::Response};

use crate::{
    accounts::apps::Signer,
    api::v1,
    app::App,
    error::{Error, Result},
    ids::{CredentialId, SubscriptionId},
    store::Connection,
};

const UNKNOWN: Error = Error::NotFound("icon");

pub struct Addresses {
    base: String,
    signer: Signer,
}

impl Addresses {
    /// Under the address that the app asked at, as far as a proxy passes that on.
    pub fn new(conn: &Connection, token: CredentialId, request: &HeaderMap) -> Result<Self> {
        let get = |name| Some(request.get(name)?.to_str().ok()?.split(',').next()?.trim());
        let scheme = get("x-forwarded-proto").unwrap_or("http");
        let host = get("x-forwarded-host")
            .or(get("host"))
            .unwrap_or("localhost");
        let prefix = get("x-forwarded-prefix")
            .unwrap_or_default()
            .trim_end_matches('/');
        Ok(Self {
            base: format!("{scheme}://{host}{prefix}/reader/icon/{token}"),
            signer: Signer::of(conn, token)?
                .ok_or(Error::Unauthorized("That token was revoked."))?,
        })
    }

    pub fn of(&self, id: SubscriptionId) -> String {
        format!("{}/{id}/{}", self.base, self.signer.sign(id))
    }
}

pub async fn serve(app: &App, address: &str) -> Result<Response> {
    let (token, id, signature) = parse(address).ok_or(UNKNOWN)?;
    let signer = app.store.read(|conn| Signer::of(conn, token)).await?;
    let signer = signer.filter(|signer| signer.signed(id, signature));
    v1::icon_of(app, signer.ok_or(UNKNOWN)?.user, id).await
}

fn parse(address: &str) -> Option<(CredentialId, SubscriptionId, &str)> {
    let mut parts = address.splitn(3, '/');
    let mut number = || parts.next()?.parse().ok();
    Some((
        CredentialId(number()?),
        SubscriptionId(number()?),
        parts.next()?,
    ))
}
