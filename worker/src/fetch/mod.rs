//! The one way out to the network: every request passes the network rule and the limits here.

mod api;
mod body;
mod fault;
mod headers;
mod hosts;
mod network;

use std::time::{Duration, SystemTime};

use anyhow::Context;
use ipnet::IpNet;
use reqwest::{StatusCode, header};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, error::Elapsed, timeout_at};
use url::Url;

use crate::FeedUrl;
pub use api::Call;
pub use body::Room;
pub use fault::Fault;
pub use headers::Validators;
pub use hosts::{CONNECTIONS_PER_HOST, host_of};

const MAX_REDIRECTS: usize = 10;
const USER_AGENT: &str = concat!("Roarfeed/", env!("CARGO_PKG_VERSION"), " (feed reader)");

pub struct Fetcher {
    client: reqwest::Client,
    rule: network::NetworkRule,
    hosts: hosts::Hosts,
    memory: body::Memory,
    timeout: Duration,
}

pub struct Request<'a> {
    pub url: &'a Url,
    pub accept: &'static str,
    /// Counted after decompression.
    pub max_bytes: usize,
    pub validators: Validators,
}

pub struct Response {
    pub requested: SystemTime,
    /// Where the answer came from, after every redirect.
    pub url: Url,
    /// Where an unbroken chain of permanent redirects led.
    pub moved_to: Option<FeedUrl>,
    /// The validators still hold, so the body is empty.
    pub not_modified: bool,
    pub validators: Validators,
    pub max_age: Option<Duration>,
    pub content_type: Option<String>,
    pub body: Vec<u8>,
    pub room: Room,
}

/// The answer at the end of the redirects, with its body still to come.
struct Head {
    response: reqwest::Response,
    url: Url,
    moved_to: Option<FeedUrl>,
    _turn: OwnedSemaphorePermit,
}

/// Why one attempt ended without a response.
enum Halt {
    Fault(Fault),
    OutOfTime,
    /// The body is large, and every place for one is taken.
    NoRoom,
}

impl Fetcher {
    /// `allowed` lists the private networks that may be fetched from; `timeout` covers a whole fetch.
    pub fn new(allowed: &[IpNet], proxy: Option<Url>, timeout: Duration) -> anyhow::Result<Self> {
        // This fails only when a provider is installed already.
        #[allow(
            deprecated,
            reason = "ring lacks only post-quantum key exchange, and builds far faster"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let rule = network::NetworkRule::new(allowed, proxy.clone());
        let mut client = reqwest::Client::builder()
            .user_agent(USER_AGENT)
            .redirect(reqwest::redirect::Policy::none())
            .dns_resolver(rule.clone())
            // A proxy named by the environment would look names up out of the rule's sight.
            .no_proxy()
            // Enough to go through a host's feeds; longer would pile up sockets and their buffers.
            .pool_idle_timeout(Duration::from_secs(1))
            .http2_initial_stream_window_size(512 << 10);
        if let Some(proxy) = proxy {
            client = client.proxy(reqwest::Proxy::all(proxy).map_err(|e| e.without_url())?);
        }
        let advice = "could not set up HTTPS; are the system's CA certificates installed?";
        Ok(Self {
            client: client.build().context(advice)?,
            rule,
            hosts: hosts::Hosts::default(),
            memory: body::Memory::new(),
            timeout,
        })
    }

    pub async fn get(&self, request: &Request<'_>) -> Result<Response, Fault> {
        self.with_room(|room| self.attempt(request, room)).await
    }

    async fn with_room<T, F>(&self, attempt: impl Fn(Room) -> F) -> Result<T, Fault>
    where
        F: Future<Output = Result<T, Halt>>,
    {
        let mut room = Room::default();
        loop {
            match attempt(room).await {
                Ok(response) => return Ok(response),
                Err(Halt::Fault(fault)) => return Err(fault),
                Err(Halt::OutOfTime) => return Err(Fault::TimedOut(self.timeout)),
                // Hang up and ask again later: waiting with half a body would hold others' memory.
                Err(Halt::NoRoom) => room = self.memory.large_room().await,
            }
        }
    }

    async fn attempt(&self, request: &Request<'_>, mut room: Room) -> Result<Response, Halt> {
        let (requested, deadline) = (SystemTime::now(), Instant::now() + self.timeout);
        let head = timeout_at(deadline, self.follow(request)).await??;
        let (status, headers) = (head.response.status(), head.response.headers());
        let conditional = head.moved_to.is_none() && request.validators != Validators::default();
        let not_modified = conditional && status == StatusCode::NOT_MODIFIED;
        if !status.is_success() && !not_modified {
            let retry_after = headers::retry_after(headers);
            return Err(Halt::Fault(Fault::Status {
                status,
                retry_after,
            }));
        }
        Ok(Response {
            requested,
            url: head.url,
            moved_to: head.moved_to,
            not_modified,
            validators: Validators::from_headers(headers),
            max_age: headers::max_age(headers),
            content_type: headers::text(headers, header::CONTENT_TYPE).map(str::to_owned),
            body: if not_modified {
                Vec::new()
            } else {
                let (memory, max_bytes) = (&self.memory, request.max_bytes);
                let body = memory.read(head.response, max_bytes, deadline, &mut room);
                body.await?
            },
            room,
        })
    }

    async fn follow(&self, request: &Request<'_>) -> Result<Head, Fault> {
        let (mut url, mut moved_to, mut permanent) = (request.url.clone(), None, true);
        for _ in 0..=MAX_REDIRECTS {
            let _turn = self.hosts.wait_turn(&url).await;
            self.rule.check(&url).await?;
            // reqwest turns the address's credentials into a Basic header.
            let mut get = self.client.get(url.clone());
            // A new home must show a feed before it is believed, and a 304 shows nothing.
            if moved_to.is_none() {
                get = request.validators.add_to(get);
            }
            let response = get.header(header::ACCEPT, request.accept).send().await?;
            let status = response.status().as_u16();
            if !matches!(status, 301 | 302 | 303 | 307 | 308) {
                return Ok(Head {
                    response,
                    url,
                    moved_to,
                    _turn,
                });
            }
            let target = headers::text(response.headers(), header::LOCATION)
                .and_then(|location| follow_link(&url, location))
                .ok_or(Fault::BadRedirect)?;
            url = target.url().clone();
            permanent &= matches!(status, 301 | 308);
            if permanent {
                moved_to = Some(target);
            }
        }
        Err(Fault::RedirectLoop)
    }
}

/// Resolves a link. Credentials go along only within one origin, or up to the same host's HTTPS.
pub(crate) fn follow_link(from: &Url, link: &str) -> Option<FeedUrl> {
    let mut to = from.join(link).ok()?;
    let no_downgrade = to.scheme() == from.scheme() || to.scheme() == "https";
    if no_downgrade && host_of(&to) == host_of(from) && !has_credentials(&to) {
        to.set_username(from.username()).ok()?;
        to.set_password(from.password()).ok()?;
    }
    FeedUrl::parse(to.as_str()).ok()
}

pub(crate) fn has_credentials(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<reqwest::Error> for Halt {
    fn from(error: reqwest::Error) -> Self {
        Self::Fault(error.into())
    }
}

impl From<Elapsed> for Halt {
    fn from(_: Elapsed) -> Self {
        Self::OutOfTime
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_stay_with_their_host() {
        for (from, link, carried) in [
            ("http://ann:pw@a.test/feed", "/new", true),
            ("http://ann:pw@a.test/feed", "http://a.test/new", true),
            ("http://ann:pw@a.test/feed", "https://a.test/new", true),
            ("https://ann:pw@a.test/feed", "http://a.test/new", false),
            ("http://ann:pw@a.test/feed", "http://a.test:81/new", false),
            ("http://ann:pw@a.test/feed", "//b.test/new", false),
            ("http://ann:pw@a.test/feed", "http://www.a.test/", false),
        ] {
            let to = follow_link(&from.parse().unwrap(), link).unwrap();
            assert_eq!(has_credentials(to.url()), carried, "{from} to {link}");
        }
    }
}
