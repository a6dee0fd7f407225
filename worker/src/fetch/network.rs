//! The network rule: only public addresses, and those that the operator allows, are connected to.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, LazyLock};

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use super::Fault;

/// The special-purpose ranges that are not globally reachable. IPv6 lists only those inside
/// `2000::/3`, as nothing outside it is public.
static SPECIAL: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 \
     192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 \
     224.0.0.0/3 2001::/23 2001:db8::/32 3fff::/20"
        .split(' ')
        .map(|range| range.parse().expect("a valid range"))
        .collect()
});

/// Applies the rule. As reqwest's resolver it hands the connector only addresses that pass, so a
/// name cannot change its answer between the check and the connection.
#[derive(Clone)]
pub(super) struct NetworkRule {
    allowed: Arc<[IpNet]>,
    proxy: Option<Url>,
}

impl NetworkRule {
    pub fn new(allowed: &[IpNet], proxy: Option<Url>) -> Self {
        let allowed = allowed.into();
        Self { allowed, proxy }
    }

    /// Covers what never reaches the resolver: IP literals, and names that a proxy will look up.
    pub async fn check(&self, url: &Url) -> Result<(), Fault> {
        let permitted = match url.host() {
            Some(Host::Ipv4(ip)) => self.permits(ip.into()),
            Some(Host::Ipv6(ip)) => self.permits(ip.into()),
            // The proxy may pick any of a name's addresses.
            Some(Host::Domain(name)) if self.proxy.is_some() => {
                look_up(name).await?.all(|found| self.permits(found.ip()))
            }
            Some(Host::Domain(_)) => true,
            None => false,
        };
        permitted.then_some(()).ok_or(Fault::PrivateNetwork)
    }

    fn permits(&self, ip: IpAddr) -> bool {
        let ip = match ip {
            IpAddr::V6(v6) => embedded_ipv4(v6).map_or(ip, IpAddr::V4),
            IpAddr::V4(_) => ip,
        };
        let within = |ranges: &[IpNet]| ranges.iter().any(|range| range.contains(&ip));
        let unicast = !matches!(ip, IpAddr::V6(v6) if v6.segments()[0] >> 13 != 1);
        within(&self.allowed) || (unicast && !within(&SPECIAL))
    }
}

impl Resolve for NetworkRule {
    fn resolve(&self, name: Name) -> Resolving {
        let rule = self.clone();
        Box::pin(async move {
            let is_proxy = rule.proxy.as_ref().and_then(Url::host_str) == Some(name.as_str());
            let permitted: Vec<_> = look_up(name.as_str())
                .await?
                .filter(|found| is_proxy || rule.permits(found.ip()))
                .collect();
            if permitted.is_empty() {
                return Err(Fault::PrivateNetwork.into());
            }
            Ok(Box::new(permitted.into_iter()) as Addrs)
        })
    }
}

async fn look_up(name: &str) -> Result<impl Iterator<Item = SocketAddr>, Fault> {
    let found = tokio::net::lookup_host((name, 0)).await;
    found.map_err(|_| Fault::UnknownHost)
}

/// The IPv4 address that a mapped, NAT64 or 6to4 address leads to.
fn embedded_ipv4(ip: Ipv6Addr) -> Option<Ipv4Addr> {
    match ip.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => Some((u32::from(high) << 16 | u32::from(low)).into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn permitted<'a>(allowed: &[&str], addresses: &'a str) -> Vec<&'a str> {
        let allowed: Vec<IpNet> = allowed.iter().map(|net| net.parse().unwrap()).collect();
        let rule = NetworkRule::new(&allowed, None);
        let addresses = addresses.split_whitespace();
        addresses
            .filter(|ip| rule.permits(ip.parse().unwrap()))
            .collect()
    }

    #[test]
    fn special_addresses_are_refused() {
        let special = "0.0.0.0 0.1.2.3 10.255.0.1 100.64.0.1 100.127.255.255 127.9.9.9
            169.254.169.254 172.16.0.1 172.31.255.255 192.0.0.8 192.168.1.1 198.19.0.1 224.0.0.1
            255.255.255.255 :: ::1 fe80::1 fec0::1 fc00::1 fd12::1 ff02::1 2001:db8::1 2001::1
            ::ffff:127.0.0.1 ::ffff:0:10.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1
            2002:c0a8:101::1";
        assert_eq!(permitted(&[], special), [""; 0]);
    }

    #[test]
    fn public_addresses_pass() {
        let public = "9.255.255.255 11.0.0.1 100.128.0.1 172.32.0.1 223.255.255.1 2a00::1
            2001:4000::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2002:b00:1::1";
        assert_eq!(permitted(&[], public).len(), 10);
    }

    #[test]
    fn allowing_a_range_opens_only_that_range() {
        let addresses = "10.1.0.1 10.2.0.1 ::ffff:10.1.0.1 fd00::1 fe80::1 127.0.0.1";
        assert_eq!(
            permitted(&["10.1.0.0/16", "fd00::/8"], addresses),
            ["10.1.0.1", "::ffff:10.1.0.1", "fd00::1"]
        );
    }
}
