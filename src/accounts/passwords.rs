//! Argon2id, off the async threads.

use anyhow::Context;
use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use tokio::{sync::Semaphore, task::block_in_place};

use crate::error::{Error, Result};

const MIN_CHARS: usize = 8;
const MAX_CHARS: usize = 1024;

/// Each hash takes 19 MiB and a core, so a flood of logins queues here.
static HASHING: Semaphore = Semaphore::const_new(2);

pub async fn hash(password: &str) -> Result<String> {
    if !(MIN_CHARS..=MAX_CHARS).contains(&password.chars().count()) {
        return Err(Error::Invalid(format!(
            "A password takes {MIN_CHARS} to {MAX_CHARS} characters."
        )));
    }
    let hash = with_argon2(|argon2| argon2.hash_password(password.as_bytes())).await;
    Ok(hash.context("cannot hash a password")?.to_string())
}

/// Takes as long with no hash, so that the time does not tell which names exist.
pub async fn verify(password: &str, hash: Option<String>) -> Result<bool> {
    let hash = hash.map(|hash| PasswordHash::new(&hash)).transpose();
    let hash = hash.context("a password hash is damaged")?;
    let verify = |argon2: Argon2| match &hash {
        Some(hash) => argon2.verify_password(password.as_bytes(), hash).is_ok(),
        None => {
            let _ = std::hint::black_box(argon2.hash_password(password.as_bytes()));
            false
        }
    };
    Ok(with_argon2(verify).await)
}

async fn with_argon2<T>(work: impl FnOnce(Argon2) -> T) -> T {
    let _turn = HASHING.acquire().await;
    block_in_place(|| work(Argon2::default()))
}
