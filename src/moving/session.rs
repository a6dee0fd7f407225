//! Logging in to a server of the Google Reader API, and calling it.

use std::sync::Arc;

use roarfeed_worker::{
    FeedUrl,
    fetch::{Call, Fault, Fetcher},
};
use serde::de::DeserializeOwned;
use url::{Url, form_urlencoded::Serializer};

use crate::error::{Error, Result};

const MAX_REPLY_BYTES: usize = 128 << 20;
/// Where FreshRSS has the API, below its own address.
const FRESHRSS: &str = "api/greader.php/";

/// Holds no password, and lasts no longer than one import.
pub struct Session {
    fetcher: Arc<Fetcher>,
    /// Ends in a slash.
    base: Url,
    authorization: String,
    /// Miniflux knows the sender of a POST only by this.
    post_token: String,
}

impl Session {
    pub async fn log_in(
        fetcher: Arc<Fetcher>,
        address: &str,
        name: &str,
        password: &str,
    ) -> Result<Self> {
        let credentials = form([("Email", name.trim()), ("Passwd", password)]);
        for base in bases(address)? {
            let call = Call {
                url: below(&base, "accounts/ClientLogin"),
                authorization: None,
                form: Some(credentials.clone()),
                max_bytes: MAX_REPLY_BYTES,
            };
            let reply = match fetcher.call(&call).await {
                Ok(reply) => reply,
                Err(Fault::Status { status, .. }) if matches!(status.as_u16(), 400 | 404 | 405) => {
                    continue;
                }
                Err(fault) => return Err(refusal(&fault)),
            };
            let reply = String::from_utf8_lossy(&reply);
            let Some(token) = reply.lines().find_map(|line| line.strip_prefix("Auth=")) else {
                continue;
            };
            let mut session = Self {
                fetcher,
                base,
                authorization: format!("GoogleLogin auth={}", token.trim()),
                post_token: String::new(),
            };
            let token = session.call("token", &[], None).await;
            let token = token.map_err(|fault| failure(&fault))?;
            session.post_token = String::from_utf8_lossy(&token).trim().to_owned();
            return Ok(session);
        }
        let advice = "There is no Google Reader API at this address. Check the address, and that \
                      the API is switched on in the other reader's settings.";
        Err(Error::Invalid(advice.into()))
    }

    pub fn is_freshrss(&self) -> bool {
        self.base.path().ends_with(FRESHRSS)
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str, query: &[(&str, &str)]) -> Result<T> {
        parse(path, self.call(path, query, None).await)
    }

    /// `None` if the server refuses this request as one that it does not know.
    pub async fn try_get<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &[(&str, &str)],
    ) -> Result<Option<T>> {
        match self.call(path, query, None).await {
            Err(Fault::Status { status, .. }) if matches!(status.as_u16(), 400 | 404 | 501) => {
                Ok(None)
            }
            reply => parse(path, reply).map(Some),
        }
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        fields: &[(&str, &str)],
    ) -> Result<T> {
        let fields = form(fields.iter().copied().chain([("T", &*self.post_token)]));
        parse(path, self.call(path, &[], Some(fields)).await)
    }

    async fn call(
        &self,
        path: &str,
        query: &[(&str, &str)],
        form: Option<String>,
    ) -> Result<Vec<u8>, Fault> {
        let mut url = below(&self.base, &format!("reader/api/0/{path}"));
        (url.query_pairs_mut().append_pair("output", "json")).extend_pairs(query);
        let call = Call {
            url,
            authorization: Some(&self.authorization),
            form,
            max_bytes: MAX_REPLY_BYTES,
        };
        self.fetcher.call(&call).await
    }
}

/// Where the API may be, given an address as people type or paste it.
fn bases(typed: &str) -> Result<Vec<Url>> {
    let scheme = if typed.contains("://") {
        ""
    } else {
        "https://"
    };
    let url = FeedUrl::parse(&format!("{scheme}{}", typed.trim()));
    let fault = |why| Error::Invalid(format!("That is not a server's address: {why}."));
    let mut base = url.map_err(fault)?.url().clone();
    if !base.username().is_empty() || base.password().is_some() {
        let advice = "Give the name and the password by themselves, not in the address.";
        return Err(Error::Invalid(advice.into()));
    }
    // FreshRSS shows its pages under `/i/`.
    let path = format!(
        "{}/",
        base.path().trim_end_matches('/').trim_end_matches("/i")
    );
    base.set_path(&path);
    base.set_query(None);
    let freshrss = (!path.ends_with(FRESHRSS)).then(|| below(&base, FRESHRSS));
    Ok(Vec::from_iter([base].into_iter().chain(freshrss)))
}

fn below(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}{path}", base.path()));
    url
}

fn form<'a>(fields: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    Serializer::new(String::new()).extend_pairs(fields).finish()
}

/// The reply is never quoted, as it may hold secrets.
fn parse<T: DeserializeOwned>(path: &str, reply: Result<Vec<u8>, Fault>) -> Result<T> {
    let reply = reply.map_err(|fault| failure(&fault))?;
    serde_json::from_str(&String::from_utf8_lossy(&reply)).map_err(|_| {
        Error::Invalid(format!(
            "The other reader's answer to `{path}` is not in the shape of the Google Reader API."
        ))
    })
}

fn refusal(fault: &Fault) -> Error {
    let advice = match fault {
        Fault::Status { status, .. } if matches!(status.as_u16(), 401 | 403) => {
            "The other reader refuses this name and password. It wants those that its apps use, \
             which are set apart from its own login."
        }
        Fault::Status { status, .. } if status.is_redirection() => {
            "This address redirects, and a password is never sent on. Give the address that the \
             other reader's pages end up at, such as the one with https://."
        }
        fault => return failure(fault),
    };
    Error::Invalid(advice.into())
}

fn failure(fault: &Fault) -> Error {
    Error::Invalid(format!("The other reader could not be read. {fault}"))
}
