//! API tokens and browser sessions: random secrets, stored only as hashes.

use md5::Md5;
use sha2::{Digest, Sha256};

use super::Accounts;
use crate::{
    error::{Error, Result},
    ids::{CredentialId, UserId},
    names,
    store::{
        Connection,
        credentials::{self, Bearer, Credential, Hashes, Kind},
        users::User,
    },
    time::{DAY, HOUR, Timestamp},
};

/// A session that goes unused for this long has ended.
const IDLE_SECONDS: i64 = 90 * DAY;

/// A new credential. Its secret cannot be had again.
pub struct Issued {
    pub id: CredentialId,
    pub secret: String,
}

impl Accounts {
    pub async fn issue_token(&self, user: &User, name: &str) -> Result<Issued> {
        let name = names::check("A token's name", name)?;
        let secret = new_secret();
        let fever_key = hex::encode(Md5::digest(format!("{}:{secret}", user.name)));
        let hashes = Hashes {
            secret: digest(&secret),
            fever_key: Some(digest(&fever_key)),
        };
        let insert = |conn: &Connection| {
            Ok(credentials::insert(
                conn,
                user.id,
                Kind::Token,
                name,
                &hashes,
                Timestamp::now(),
            )?)
        };
        Ok(Issued {
            id: self.store.write(insert).await?,
            secret,
        })
    }

    pub async fn start_session(&self, user: UserId, user_agent: &str) -> Result<Issued> {
        let name = names::fit(user_agent).unwrap_or_default();
        let (secret, now) = (new_secret(), Timestamp::now());
        let hashes = Hashes {
            secret: digest(&secret),
            fever_key: None,
        };
        let insert = |conn: &Connection| {
            credentials::delete_idle_sessions(conn, user, now.plus(-IDLE_SECONDS))?;
            let id = credentials::insert(conn, user, Kind::Session, &name, &hashes, now)?;
            credentials::touch(conn, id, now)?;
            Ok(id)
        };
        Ok(Issued {
            id: self.store.write(insert).await?,
            secret,
        })
    }

    /// Whose secret this is, if anybody's.
    pub async fn authenticate(&self, kind: Kind, secret: &str) -> Result<Option<Bearer>> {
        let hash = digest(secret);
        let bearer = self
            .store
            .read(|conn| Ok(credentials::bearer(conn, kind, &hash)?))
            .await?;
        let now = Timestamp::now();
        let is_idle = |bearer: &Bearer| {
            kind == Kind::Session && bearer.last_used < Some(now.plus(-IDLE_SECONDS))
        };
        Ok(bearer
            .filter(|bearer| !is_idle(bearer))
            .inspect(|bearer| self.note_use(bearer, now)))
    }

    /// Whose token this Fever key was made from, if anybody's.
    pub(super) async fn authenticate_fever(&self, key: &str) -> Result<Option<Bearer>> {
        let hash = digest(&key.trim().to_ascii_lowercase());
        let bearer = self
            .store
            .read(|conn| Ok(credentials::fever_bearer(conn, &hash)?));
        Ok(bearer
            .await?
            .inspect(|bearer| self.note_use(bearer, Timestamp::now())))
    }

    pub async fn credentials(&self, user: UserId, kind: Kind) -> Result<Vec<Credential>> {
        self.store
            .read(|conn| Ok(credentials::list(conn, user, kind)?))
            .await
    }

    pub async fn revoke(&self, user: UserId, kind: Kind, id: CredentialId) -> Result<()> {
        let revoked = self
            .store
            .write(|conn| Ok(credentials::delete(conn, user, kind, id)?))
            .await?;
        revoked.then_some(()).ok_or(Error::NotFound(match kind {
            Kind::Token => "token",
            Kind::Session => "session",
        }))
    }

    /// Hourly and in the background, so that reading neither waits for a write nor fails with one.
    fn note_use(&self, bearer: &Bearer, now: Timestamp) {
        if bearer.last_used < Some(now.plus(-HOUR)) {
            let (store, id) = (self.store.clone(), bearer.credential);
            tokio::spawn(async move {
                if let Err(error) = store
                    .write(|conn| Ok(credentials::touch(conn, id, now)?))
                    .await
                {
                    tracing::warn!("cannot record the use of a credential: {error}");
                }
            });
        }
    }
}

/// 160 random bits in hex, as some sync apps mangle any other character.
pub(super) fn new_secret() -> String {
    let mut bytes = [0; 20];
    getrandom::fill(&mut bytes).expect("the system has a source of random numbers");
    hex::encode(bytes)
}

pub(super) fn digest(secret: &str) -> [u8; 32] {
    Sha256::digest(secret).into()
}
