//! The keys that identify a stack. Two runs conflict if they share a key.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::LazyLock;

use tapgate_config::Suite;
use tapgate_policy::SurfaceUrls;
use url::{Host, Url};

pub type LockKeys = BTreeSet<String>;

/// DNS is not consulted: it can block, and one public address may serve many stacks.
static HOSTS_FILE: LazyLock<String> = LazyLock::new(|| std::fs::read_to_string("/etc/hosts").unwrap_or_default());

/// Returns the keys that are known before the application starts.
pub fn collect_declared_keys(suite: &Suite) -> LockKeys {
    let app = &suite.registry.app;
    let mut keys = collect_origin_keys(&tapgate_policy::collect_declared_urls(suite));
    keys.extend(app.stack.iter().map(|name| format!("the stack `{name}`")));
    if keys.is_empty() && (app.adapter.is_some() || app.start.is_some()) {
        keys.insert(format!("the application of {}", suite.directory.display()));
    }
    keys
}

pub fn collect_origin_keys(urls: &SurfaceUrls) -> LockKeys {
    urls.values().map(|url| format_origin_key(url, &HOSTS_FILE)).collect()
}

/// The key omits the scheme, because one port belongs to one server.
fn format_origin_key(url: &Url, hosts_file: &str) -> String {
    let format_address = |address: IpAddr| match address.to_canonical() {
        local if local.is_unspecified() || local == Ipv6Addr::LOCALHOST => Ipv4Addr::LOCALHOST.to_string(),
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => format!("[{address}]"),
    };
    let host = match url.host() {
        Some(Host::Ipv4(address)) => format_address(address.into()),
        Some(Host::Ipv6(address)) => format_address(address.into()),
        _ => match url.host_str().unwrap_or_default().trim_end_matches('.') {
            name if name == "localhost" || name.ends_with(".localhost") => Ipv4Addr::LOCALHOST.to_string(),
            name => find_loopback_address(hosts_file, name).map_or_else(|| name.into(), format_address),
        },
    };
    format!("{host}:{}", url.port_or_known_default().unwrap_or_default())
}

/// Returns the loopback address to which a hosts file maps `name`, if any.
fn find_loopback_address(hosts_file: &str, name: &str) -> Option<IpAddr> {
    hosts_file.lines().find_map(|line| {
        let mut fields = line.split('#').next()?.split_whitespace();
        let address: IpAddr = fields.next()?.parse().ok()?;
        (address.is_loopback() && fields.any(|alias| alias.eq_ignore_ascii_case(name))).then_some(address)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equivalent_origins_share_a_key() {
        let get_key = |url: &str| format_origin_key(&url.parse().unwrap(), "");
        let hosts =
            ["localhost", "LOCALHOST.", "a.localhost", "127.1", "0.0.0.0", "[::1]", "[::]", "[::ffff:127.0.0.1]"];
        for host in hosts {
            assert_eq!(get_key(&format!("http://{host}/base")), "127.0.0.1:80", "{host}");
        }
        assert_eq!(get_key("https://Example.org."), get_key("http://example.org:443"));
        assert_ne!(get_key("http://127.0.0.1:1"), get_key("http://127.0.0.1:2"));
        assert_ne!(get_key("http://127.0.0.1"), get_key("http://127.0.0.2"));
    }

    #[test]
    fn hosts_file_alias_of_loopback_shares_its_key() {
        let hosts_file = "127.0.0.1 localhost Shop.test # old.test\n::1 six.test\n10.0.0.7 remote.test\n";
        let get_key = |host: &str| format_origin_key(&format!("http://{host}:8080").parse().unwrap(), hosts_file);
        assert_eq!(get_key("shop.test"), "127.0.0.1:8080");
        assert_eq!(get_key("six.test"), "127.0.0.1:8080");
        assert_eq!(get_key("old.test"), "old.test:8080");
        assert_eq!(get_key("remote.test"), "remote.test:8080");
    }
}
