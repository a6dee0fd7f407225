//! How sync apps prove who they are: with a token, or with something made from one.

use std::net::IpAddr;

use sha2::{Digest, Sha256};

use super::{Accounts, credentials::digest};
use crate::{
    error::{Error, Result},
    ids::{CredentialId, SubscriptionId, UserId},
    store::{
        Connection,
        credentials::{self, Bearer, Kind},
    },
};

const WRONG: Error = Error::Unauthorized(
    "The name or the password is wrong. An app's password is a token: see “Connect an app”.",
);

/// What an app presents.
#[derive(Clone, Copy)]
pub enum Proof<'a> {
    Login { name: &'a str, token: &'a str },
    Token(&'a str),
    FeverKey(&'a str),
}

/// Vouches for addresses that are fetched without credentials, for as long as one token lasts.
pub struct Signer {
    pub user: UserId,
    key: [u8; 32],
}

impl Accounts {
    /// Only failures meet the throttle. A token is too long to guess, so holding a right one back
    /// would protect nothing, and would let one app with a stale token lock out its neighbours.
    pub async fn admit_app(&self, from: IpAddr, proof: Proof<'_>) -> Result<Bearer> {
        let bearer = match proof {
            Proof::Login { name, token } => {
                let bearer = self.authenticate(Kind::Token, token.trim()).await?;
                bearer.filter(|bearer| bearer.user.name.eq_ignore_ascii_case(name.trim()))
            }
            Proof::Token(token) => self.authenticate(Kind::Token, token.trim()).await?,
            Proof::FeverKey(key) => self.authenticate_fever(key).await?,
        };
        if bearer.is_none() {
            self.app_throttle.count_failure(from)?;
            tracing::warn!(%from, "an app's login failed");
        }
        bearer.ok_or(WRONG)
    }
}

impl Signer {
    /// `None` once the token is revoked.
    pub fn of(conn: &Connection, token: CredentialId) -> Result<Option<Self>> {
        let found = credentials::token_hash(conn, token)?;
        Ok(found.map(|(user, key)| Self { user, key }))
    }

    /// The message has a fixed length, so a plain hash cannot be extended.
    pub fn sign(&self, subscription: SubscriptionId) -> String {
        let message = Sha256::new_with_prefix(self.key).chain_update(subscription.0.to_be_bytes());
        hex::encode(&message.finalize()[..16])
    }

    /// Compares hashes, so that the time taken says nothing about the signature.
    pub fn signed(&self, subscription: SubscriptionId, signature: &str) -> bool {
        digest(&self.sign(subscription)) == digest(signature)
    }
}
