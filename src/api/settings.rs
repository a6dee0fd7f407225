use std::{net::IpAddr, time::Duration};

use clap::{Args, value_parser};
use ipnet::IpNet;
use url::Url;

use crate::polling::networks;

const CLIENT_TIMEOUT: u64 = 60;

#[derive(Args)]
#[group(id = "http")]
pub struct Settings {
    /// The address at which people reach Roarfeed, such as https://example.org/news/
    #[arg(long, env = "ROARFEED_PUBLIC_URL", global = true, value_name = "URL")]
    #[arg(value_parser = public_url, default_value = "", hide_default_value = true)]
    // Spelt in full so that clap leaves the empty value to the parser.
    pub public_url: std::option::Option<String>,

    /// Reverse proxies whose X-Forwarded headers are believed, such as 127.0.0.1,10.0.0.0/24
    #[arg(
        long,
        env = "ROARFEED_TRUSTED_PROXIES",
        global = true,
        value_name = "RANGES"
    )]
    #[arg(value_parser = networks, default_value = "", hide_default_value = true)]
    trusted_proxies: std::vec::Vec<IpNet>,

    /// How long a client may keep the server waiting
    #[arg(
        long,
        env = "ROARFEED_CLIENT_TIMEOUT",
        global = true,
        value_name = "SECONDS"
    )]
    #[arg(default_value_t = CLIENT_TIMEOUT, value_parser = value_parser!(u64).range(1..=3600))]
    client_timeout: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            public_url: None,
            trusted_proxies: Vec::new(),
            client_timeout: CLIENT_TIMEOUT,
        }
    }
}

impl Settings {
    pub(super) fn trusts(&self, proxy: IpAddr) -> bool {
        let mut ranges = self.trusted_proxies.iter();
        ranges.any(|range| range.contains(&proxy))
    }

    pub(super) fn patience(&self) -> Duration {
        Duration::from_secs(self.client_timeout)
    }
}

/// Without a slash at its end.
fn public_url(text: &str) -> Result<Option<String>, &'static str> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    let plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.as_str() == url.origin().ascii_serialization() + url.path()
    };
    let url = Url::parse(text).ok().filter(plain);
    let url = url.ok_or("give https:// or http://, a host and, if there is one, a path")?;
    Ok(Some(url.as_str().trim_end_matches('/').to_owned()))
}
