//! Which addresses a granted host name may resolve to.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AddressScope {
    /// For an external host name in a `url` rule. Its DNS records must not redirect a request to a private address.
    Public,
    /// For a surface or `localhost`: the operator's own application, which may have any address.
    Any,
}

impl AddressScope {
    pub fn allows(self, address: IpAddr) -> bool {
        self == Self::Any || is_public_address(address)
    }
}

/// The addresses of every name for which [`is_localhost_name`] holds, in the order in which to try them.
pub const LOOPBACK_ADDRESSES: [IpAddr; 2] = [IpAddr::V6(Ipv6Addr::LOCALHOST), IpAddr::V4(Ipv4Addr::LOCALHOST)];

/// Returns whether RFC 6761 reserves the lowercase `host_name` for loopback, whatever DNS and `/etc/hosts` say.
pub fn is_localhost_name(host_name: &str) -> bool {
    host_name.strip_suffix('.').unwrap_or(host_name).rsplit('.').next() == Some("localhost")
}

pub fn is_public_address(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_reserved = matches!(
        address.octets(),
        [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] | [168, 63, 129, 16]
    );
    !(is_reserved || address.is_loopback() || address.is_private() || address.is_link_local())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let is_embedded_public = |high: u16, low: u16| is_public_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        // NAT64 and 6to4 route to the embedded IPv4 address. Teredo obfuscates that address, so it is never public.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => is_embedded_public(high, low),
        [0x2001, 0, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}
