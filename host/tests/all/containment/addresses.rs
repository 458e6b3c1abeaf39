//! The addresses that a grant allows. These tests call only the evaluator, and open no connection.

use std::sync::Arc;

use tapgate_config::{Document, Environment, Suite};
use tapgate_policy::{AddressScope, Grants, HttpAccess, collect_declared_urls};

const PRIVATE_ADDRESSES: &str =
    "127.0.0.1 127.255.0.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.0.1
    169.254.169.254 100.64.0.1 100.127.255.255 168.63.129.16 192.0.0.192 198.18.0.1 224.0.0.1 255.255.255.255
    :: ::1 fe80::1 fc00::1 fd00:ec2::254 fec0::1 ff02::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1
    64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001:0:4136:e378::1";
const PUBLIC_ADDRESSES: &str = "1.1.1.1 172.15.255.255 172.32.0.1 100.63.255.255 100.128.0.1 169.253.0.1 223.255.255.1
    2606:4700::1111 ::ffff:1.1.1.1 64:ff9b::101:101 2002:101:101::";

fn create_grants(rule: &str) -> Grants {
    let text =
        format!("surfaces.app.url = \"http://app.test\"\ngate.off = \"no log\"\nlanes.lane.http = [{{ {rule} }}]");
    let document = Document { path: "registry.toml".into(), text };
    let suite = Arc::new(
        Suite::from_documents("/".into(), vec![document], Environment::Unbound, tapgate_policy::validate_grants)
            .unwrap(),
    );
    Grants::new(suite.clone(), "lane", Arc::new(collect_declared_urls(&suite)))
}

fn get_address_scope(rule: &str, url: &str) -> Option<AddressScope> {
    create_grants(rule)
        .decide(HttpAccess { method: "GET", url: &url.parse().unwrap() })
        .ok()
        .map(|permit| permit.address_scope)
}

#[test]
fn external_host_may_resolve_only_to_public_addresses() {
    let scope = get_address_scope("url = \"https://status.example\"", "https://status.example/").unwrap();
    for (addresses, is_allowed) in [(PRIVATE_ADDRESSES, false), (PUBLIC_ADDRESSES, true)] {
        for address in addresses.split_whitespace() {
            assert_eq!(scope.allows(address.parse().unwrap()), is_allowed, "{address}");
        }
    }
}

#[test]
fn private_addresses_require_a_surface_or_an_explicitly_private_host() {
    assert_eq!(get_address_scope("surface = \"app\"", "http://app.test/"), Some(AddressScope::Any));
    for (origin, expected) in [
        ("http://localhost:1", AddressScope::Any),
        ("http://shop.localhost", AddressScope::Any),
        ("http://10.0.0.1", AddressScope::Any),
        ("http://app.test", AddressScope::Public),
        ("http://localhost.example", AddressScope::Public),
        ("http://notlocalhost", AddressScope::Public),
    ] {
        assert_eq!(get_address_scope(&format!("url = \"{origin}\""), origin), Some(expected), "{origin}");
    }
}

#[test]
fn grant_to_an_external_host_covers_no_other_origin() {
    let rule = "url = \"https://status.example\"";
    let literals = PRIVATE_ADDRESSES
        .split_whitespace()
        .map(|item| if item.contains(':') { format!("[{item}]") } else { item.into() });
    let names = "localhost status.example.evil.test evil-status.example a.status.example status.example:444 \
        status.example@evil.test 2130706433 0x7f.1";
    for host in literals.chain(names.split_whitespace().map(Into::into)) {
        assert_eq!(get_address_scope(rule, &format!("https://{host}/")), None, "{host}");
    }
    assert_eq!(get_address_scope(rule, "http://status.example:443/"), None);
    assert_eq!(get_address_scope(rule, "https://STATUS.example:443/"), Some(AddressScope::Public));
}
