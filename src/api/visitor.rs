//! Where a request came from, and at what address it was made. Only a listed proxy may say.

use std::{
    net::{IpAddr, SocketAddr},
    sync::{Arc, Once},
};

use axum::http::{HeaderMap, header};

use super::Settings;

pub const FORWARDED_FOR: &str = "x-forwarded-for";

/// An extension of every request.
#[derive(Clone)]
pub struct Visitor {
    /// The other end of the connection.
    pub(super) peer: IpAddr,
    pub(super) settings: Arc<Settings>,
}

impl Visitor {
    /// Each proxy appends the address that it heard from. The last that is not itself a listed
    /// proxy is the client's, and whatever stands before that is the client's own claim.
    pub fn address(&self, request: &HeaderMap) -> IpAddr {
        if !self.settings.trusts(self.peer) && request.contains_key(FORWARDED_FOR) {
            static ADVICE: Once = Once::new();
            ADVICE.call_once(|| {
                tracing::warn!(
                    from = %self.peer,
                    "ignoring X-Forwarded headers; if this is your proxy, list it in ROARFEED_TRUSTED_PROXIES"
                );
            });
        }
        let lines = request.get_all(FORWARDED_FOR).iter().rev();
        let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
        let mut address = self.peer;
        while self.settings.trusts(address)
            && let Some(hop) = hops.next().and_then(parse_hop)
        {
            address = hop;
        }
        address
    }

    /// Where the client reaches this server, without a slash at its end.
    pub fn base(&self, request: &HeaderMap) -> String {
        if let Some(public) = &self.settings.public_url {
            return public.clone();
        }
        let first = |name| Some(request.get(name)?.to_str().ok()?.split(',').next()?.trim());
        let forwarded = |name| first(name).filter(|_| self.settings.trusts(self.peer));
        let scheme = forwarded("x-forwarded-proto").unwrap_or("http");
        let host = forwarded("x-forwarded-host").or(first("host"));
        let prefix = forwarded("x-forwarded-prefix").unwrap_or_default();
        let (host, prefix) = (host.unwrap_or("localhost"), prefix.trim_end_matches('/'));
        format!("{scheme}://{host}{prefix}")
    }

    /// `Origin` is the browser's own word, so its cookie is safe even behind an unlisted proxy.
    pub fn uses_tls(&self, request: &HeaderMap) -> bool {
        let origin = request.get(header::ORIGIN);
        origin.is_some_and(|origin| origin.as_bytes().starts_with(b"https:"))
            || self.base(request).starts_with("https:")
    }
}

/// Some proxies add the port.
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    let with_port = |_| hop.parse().map(|address: SocketAddr| address.ip());
    Some(
        hop.parse::<IpAddr>()
            .or_else(with_port)
            .ok()?
            .to_canonical(),
    )
}
