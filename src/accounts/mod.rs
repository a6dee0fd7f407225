//! Who may log in, and how they prove it.

pub mod apps;
pub mod credentials;
mod passwords;
mod throttle;

use std::{net::IpAddr, sync::Arc};

use anyhow::Context;
use parking_lot::Mutex;

use self::throttle::Throttle;
use crate::{
    error::{Error, Result},
    ids::{CredentialId, UserId},
    reader::{arranging, groups},
    store::{
        self, Connection, Store, folders,
        users::{self, User},
    },
    time::Timestamp,
    upkeep,
};

const MAX_NAME_CHARS: usize = 64;

pub struct Accounts {
    store: Arc<Store>,
    throttle: Throttle,
    /// Apart, so that an app with a stale token keeps nobody from logging in.
    app_throttle: Throttle,
    /// Opens the first account, once. It lives only in this process and in the link that it prints.
    setup_secret: Mutex<Option<String>>,
}

impl Accounts {
    pub fn new(store: Arc<Store>) -> Self {
        Self {
            store,
            throttle: Throttle::default(),
            app_throttle: Throttle::default(),
            setup_secret: Mutex::default(),
        }
    }

    pub async fn exist(&self) -> Result<bool> {
        self.store.read(|conn| Ok(users::any(conn)?)).await
    }

    /// The secret that makes the first account. `None` if there is an account.
    pub async fn offer_setup(&self) -> Result<Option<String>> {
        let secret = (!self.exist().await?).then(credentials::new_secret);
        self.setup_secret.lock().clone_from(&secret);
        Ok(secret)
    }

    /// Makes the first account, an admin's.
    pub async fn set_up(&self, secret: &str, name: &str, password: &str) -> Result<User> {
        const DONE: Error = Error::Forbidden("The first account exists already. Log in instead.");
        const STALE: Error = Error::Forbidden(
            "This link is not valid. Use the one that Roarfeed printed when it last started.",
        );
        let expected = self.setup_secret.lock().as_deref().map(credentials::digest);
        if expected != Some(credentials::digest(secret)) {
            return Err(if self.exist().await? { DONE } else { STALE });
        }
        let hash = passwords::hash(password).await?;
        let first = |conn: &Connection| match users::any(conn)? {
            true => Err(DONE),
            false => insert(conn, name, Some(&hash), true),
        };
        let user = self.store.write(first).await?;
        self.setup_secret.lock().take();
        Ok(user)
    }

    /// With no password, the user can get in only by token.
    pub async fn add(&self, name: &str, password: Option<&str>, admin: bool) -> Result<User> {
        let hash = match password {
            Some(password) => Some(passwords::hash(password).await?),
            None => None,
        };
        self.store
            .write(|conn| insert(conn, name, hash.as_deref(), admin))
            .await
    }

    pub async fn list(&self) -> Result<Vec<User>> {
        self.store.read(|conn| Ok(users::list(conn)?)).await
    }

    pub async fn get(&self, id: UserId) -> Result<User> {
        self.store
            .read(|conn| users::get(conn, id)?.ok_or(Error::NotFound("user")))
            .await
    }

    pub async fn named(&self, name: &str) -> Result<User> {
        let user = self
            .store
            .read(|conn| Ok(users::by_name(conn, name)?))
            .await?;
        user.ok_or_else(|| Error::Invalid(format!("There is no user named {name:?}.")))
    }

    pub async fn check_password(&self, from: IpAddr, name: &str, password: &str) -> Result<User> {
        let attempt = self.throttle.attempt(from, name)?;
        let find = |conn: &Connection| match users::by_name(conn, name.trim())? {
            Some(user) => Ok((users::password_hash(conn, user.id)?, Some(user))),
            None => Ok((None, None)),
        };
        let (hash, user) = self.store.read(find).await?;
        let matches = passwords::verify(password, hash).await?;
        let Some(user) = user.filter(|_| matches) else {
            // Not the name: people type their password there by mistake.
            tracing::warn!(%from, "a login failed");
            return Err(Error::Unauthorized("The name or the password is wrong."));
        };
        attempt.succeeded();
        Ok(user)
    }

    /// Also ends the user's browser sessions, but for `keeping`.
    pub async fn set_password(
        &self,
        user: UserId,
        password: &str,
        keeping: Option<CredentialId>,
    ) -> Result<()> {
        let hash = passwords::hash(password).await?;
        let change = |conn: &Connection| {
            users::get(conn, user)?.ok_or(Error::NotFound("user"))?;
            users::set_password_hash(conn, user, &hash)?;
            Ok(store::credentials::delete_sessions(conn, user, keeping)?)
        };
        self.store.write(change).await
    }

    pub async fn set_admin(&self, user: UserId, admin: bool) -> Result<()> {
        self.store
            .write(|conn| Ok(users::set_admin(conn, user, admin)?))
            .await
    }

    /// Erases all that was theirs alone, even if the caller gives up. Their groups pass to others.
    pub async fn remove(&self, user: UserId) -> Result<()> {
        let remove = |conn: &Connection| {
            arranging(conn, user, |conn| groups::hand_over_all(conn, user))?;
            Ok(users::delete(conn, user)?)
        };
        self.store.write(remove).await?;
        let store = self.store.clone();
        let erase = tokio::spawn(async move { upkeep::erase_abandoned(&store).await });
        erase.await.context("erasing a user's feeds ended early")?
    }
}

fn insert(conn: &Connection, name: &str, password_hash: Option<&str>, admin: bool) -> Result<User> {
    let name = name.trim();
    let allowed = |c: char| c.is_alphanumeric() || "._-+@".contains(c);
    if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || !name.chars().all(allowed) {
        return Err(Error::Invalid(format!(
            "A user's name takes 1 to {MAX_NAME_CHARS} letters, digits and . _ - + @, with no spaces."
        )));
    }
    let id = users::insert(conn, name, password_hash, admin, Timestamp::now())?;
    let id = id.ok_or_else(|| Error::Conflict(format!("There is already a user named {name}.")))?;
    folders::insert_root(conn, id)?;
    Ok(User {
        id,
        name: name.to_owned(),
        admin,
    })
}
