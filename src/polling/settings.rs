use std::net::{AddrParseError, IpAddr};

use anyhow::{Context, ensure};
use clap::{Args, value_parser};
use ipnet::IpNet;
use roarfeed_worker::intervals::Intervals;
use url::Url;

use crate::time::DAY;

const MIN_INTERVAL: i64 = 15 * 60;
const MAX_INTERVAL: i64 = DAY;
const TIMEOUT: u64 = 60;

#[derive(Args)]
#[group(id = "polling")]
pub struct Settings {
    /// Private networks that feeds may be fetched from, such as 192.168.1.0/24,127.0.0.1
    #[arg(
        long,
        env = "ROARFEED_ALLOW_NETWORKS",
        global = true,
        value_name = "RANGES"
    )]
    #[arg(value_parser = networks, default_value = "", hide_default_value = true)]
    // Spelt in full so that clap takes the list as one value.
    pub allow_networks: std::vec::Vec<IpNet>,

    /// Fetch through this http://, https://, socks5:// or socks5h:// proxy
    #[arg(long, env = "ROARFEED_PROXY", global = true, value_name = "ADDRESS")]
    #[arg(hide_env_values = true)]
    pub proxy: Option<String>,

    /// The shortest time between two polls of a feed
    #[arg(
        long,
        env = "ROARFEED_MIN_INTERVAL",
        global = true,
        value_name = "SECONDS"
    )]
    #[arg(default_value_t = MIN_INTERVAL, value_parser = value_parser!(i64).range(1..=365 * DAY))]
    pub min_interval: i64,

    /// The longest time between two polls of a feed
    #[arg(
        long,
        env = "ROARFEED_MAX_INTERVAL",
        global = true,
        value_name = "SECONDS"
    )]
    #[arg(default_value_t = MAX_INTERVAL, value_parser = value_parser!(i64).range(1..=365 * DAY))]
    pub max_interval: i64,

    /// The time limit on a whole fetch, redirects included
    #[arg(
        long,
        env = "ROARFEED_FETCH_TIMEOUT",
        global = true,
        value_name = "SECONDS"
    )]
    #[arg(default_value_t = TIMEOUT, value_parser = value_parser!(u64).range(1..=3600))]
    pub fetch_timeout: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            allow_networks: Vec::new(),
            proxy: None,
            min_interval: MIN_INTERVAL,
            max_interval: MAX_INTERVAL,
            fetch_timeout: TIMEOUT,
        }
    }
}

impl Settings {
    pub fn check(&self) -> anyhow::Result<()> {
        let Intervals { min, max } = self.intervals();
        ensure!(
            min <= max,
            "ROARFEED_MIN_INTERVAL ({min} seconds) is above ROARFEED_MAX_INTERVAL ({max})"
        );
        self.proxy_url().map(drop)
    }

    pub(super) fn intervals(&self) -> Intervals {
        Intervals {
            min: self.min_interval,
            max: self.max_interval,
        }
    }

    /// Not clap's job, as its message would quote the proxy's password.
    pub(super) fn proxy_url(&self) -> anyhow::Result<Option<Url>> {
        let parse = |text: &str| {
            let known = |url: &Url| matches!(url.scheme(), "http" | "https" | "socks5" | "socks5h");
            let url = Url::parse(text)
                .ok()
                .filter(|url| known(url) && url.has_host());
            url.context(
                "ROARFEED_PROXY must be an http://, https://, socks5:// or socks5h:// address",
            )
        };
        let text = self.proxy.as_deref().filter(|text| !text.is_empty());
        text.map(parse).transpose()
    }
}

/// A lone address is a range of one.
pub fn networks(list: &str) -> Result<Vec<IpNet>, String> {
    let network = |text: &str| {
        let lone = |_| Ok(text.parse::<IpAddr>()?.into());
        let advice = |_: AddrParseError| format!("{text} is not a range such as 192.168.1.0/24");
        text.parse().or_else(lone).map_err(advice)
    };
    let items = list.split([',', ' ']).filter(|text| !text.is_empty());
    items.map(network).collect()
}
