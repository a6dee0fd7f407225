//! Apps fetch icons without credentials, so each address carries a signature of its own.

use axum::response::Response;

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
    /// `server` is where the app reaches this server.
    pub fn new(conn: &Connection, token: CredentialId, server: &str) -> Result<Self> {
        Ok(Self {
            base: format!("{server}/reader/icon/{token}"),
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
