//! The `http` grant.

use std::fmt;

use tapgate_config::error_codes::CONFLICTING_KEYS;
use tapgate_config::{
    HttpRule, KeyPath, Lane, PathPattern, Registry, ValidationErrors, mask_url_credentials, parse_base_url,
    parse_method,
};
use tapgate_diagnostics::Diagnostic;
use url::Url;

use crate::address::AddressScope;
use crate::capability_policy::CapabilityPolicy;
use crate::decision::{AccessResult, Denial};
use crate::endpoint::decode_segments;
use crate::grants::{AccessRequest, Grants};
use crate::http_grant::HttpGrant;
use crate::lane_entry::{Comparison, LaneEntry};

const KEY: &str = "http";

/// Sends one request.
#[derive(Debug, Clone, Copy)]
pub struct HttpAccess<'a> {
    /// In upper case.
    pub method: &'a str,
    pub url: &'a Url,
}

impl fmt::Display for HttpAccess<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.method, self.url)
    }
}

impl AccessRequest for HttpAccess<'_> {
    fn get_capability_name(&self) -> &'static str {
        KEY
    }

    fn evaluate_grants(&self, grants: &Grants) -> AccessResult {
        let Self { method, url } = *self;
        let deny = |reason: &str| Err(Denial { rule: grants.format_key(KEY), reason: reason.into() });
        if !matches!(url.scheme(), "http" | "https") {
            return deny("only http and https URLs can be granted");
        }
        if !url.username().is_empty() || url.password().is_some() {
            return deny("a URL with user-info is never granted; set an Authorization header");
        }
        if method == "CONNECT" {
            return deny("CONNECT is never granted, since a tunnel can reach any host");
        }
        let path = decode_segments(url);
        if let Some(grant) = grants.http().iter().find(|grant| grant.allows_request(method, url, path.as_ref())) {
            return Ok(grant.permit.clone());
        }
        if path.is_none() && grants.http().iter().any(|grant| grant.endpoint.has_same_origin(url)) {
            return deny(
                "no path rule covers an encoded separator, a `;` or an empty segment: servers read them differently",
            );
        }
        let surface = grants.find_surface(url);
        if surface.is_none()
            && let Some((name, base_url)) =
                grants.surfaces().iter().find(|(_, base_url)| is_loopback_alias(url, base_url))
        {
            return deny(&format!(
                "hosts compare as written; the surface `{name}` is at {base_url}, so use its client"
            ));
        }
        let (destination, base_path) = match surface {
            Some((name, base_url)) => (format!("surface = {name:?}"), base_url.path().trim_end_matches('/')),
            None => (format!("url = {:?}", url.origin().ascii_serialization()), ""),
        };
        let path = url.path().strip_prefix(base_path).filter(|path| !path.is_empty()).unwrap_or("/");
        let remedy = format_args!("add http = [{{ {destination}, methods = [{method:?}], paths = [{path:?}] }}]");
        Err(grants.create_list_denial(KEY, &grants.lane().http, remedy))
    }
}

/// Returns whether the two URLs use different names for the same loopback port.
fn is_loopback_alias(url: &Url, base_url: &Url) -> bool {
    let is_loopback = |url: &Url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
    is_loopback(url) && is_loopback(base_url) && url.host_str() != base_url.host_str() && url.port() == base_url.port()
}

pub(super) struct HttpPolicy;

impl CapabilityPolicy for HttpPolicy {
    fn validate_grant(&self, lane: &Lane, registry: &Registry, lane_path: &KeyPath, errors: &mut ValidationErrors) {
        for (index, rule) in lane.http.iter().enumerate() {
            validate_rule(rule, registry, &lane_path.join_key(KEY).join_index(index), errors);
        }
    }

    fn list_rules(&self, grants: &Grants) -> Vec<String> {
        grants.list_element_rules(KEY, &grants.lane().http)
    }

    fn list_audit_entries<'a>(&self, grants: &'a Grants) -> Vec<LaneEntry<'a>> {
        let rules = &grants.lane().http;
        assert_eq!(rules.len(), grants.http().len(), "every surface has a URL, so every rule is compiled");
        rules
            .iter()
            .zip(grants.http())
            .enumerate()
            .map(|(index, (rule, grant))| describe_rule(index, rule, grant))
            .collect()
    }

    fn list_surfaces<'a>(&self, lane: &'a Lane) -> Vec<&'a String> {
        lane.http.iter().filter_map(|rule| rule.surface.as_ref()).collect()
    }
}

fn validate_rule(rule: &HttpRule, registry: &Registry, rule_path: &KeyPath, errors: &mut ValidationErrors) {
    errors.validate_exactly_one(rule_path, [("surface", rule.surface.is_some()), ("url", rule.url.is_some())]);
    match (&rule.surface, &rule.url) {
        (Some(surface), None) => {
            errors.validate_reference(rule_path.join_key("surface"), "surface", surface, &registry.surfaces);
        }
        (None, Some(url)) => errors.add_if_error(rule_path.join_key("url"), parse_base_url(url)),
        _ => {}
    }
    errors.validate_proxy(rule_path, rule.proxy.as_deref());
    for (key, is_set) in [("proxy", rule.proxy.is_some()), ("ca", rule.ca.is_some())] {
        if is_set && let Some(surface) = &rule.surface {
            let diagnostic = Diagnostic::new(CONFLICTING_KEYS, format!("`{key}` is allowed only on a rule with `url`"))
                .with_help(format!("set `{key}` under [surfaces.{surface}]"));
            errors.add_error(rule_path.join_key(key), diagnostic);
        }
    }
    for (key, list) in [("methods", &rule.methods), ("paths", &rule.paths)] {
        if list.as_ref().is_some_and(Vec::is_empty) {
            let help = format!("omit `{key}` to allow all {key}, or remove the rule");
            errors.add_invalid_value(rule_path.join_key(key), "an empty list allows nothing", help);
        }
    }
    for (index, method) in rule.methods.iter().flatten().enumerate() {
        errors.add_if_error(rule_path.join_key("methods").join_index(index), parse_method(method));
    }
    for (index, path) in rule.paths.iter().flatten().enumerate() {
        errors.add_if_error(rule_path.join_key("paths").join_index(index), path.parse::<PathPattern>());
    }
}

/// The audit compares the compiled `grant` and shows the text of `rule`. It appends `ca` with the file's digest.
fn describe_rule<'a>(index: usize, rule: &HttpRule, grant: &'a HttpGrant) -> LaneEntry<'a> {
    let HttpRule { surface, url, methods: _, paths, proxy, ca: _ } = rule;
    let mut phrases = vec![
        grant.methods.as_ref().map_or("any method".into(), |methods| methods.join(" ")),
        format!("to {}", surface.as_ref().or(url.as_ref()).map_or("", String::as_str)),
        paths.as_ref().map_or("(any path)".into(), |paths| paths.join(" ")),
    ];
    phrases.extend(proxy.iter().map(|proxy| format!("through {}", mask_url_credentials(proxy))));
    LaneEntry::new(format!("{KEY}[{index}]"), phrases.join(" "), Comparison::Requests(grant))
        .with_alert_if(grant.permit.address_scope == AddressScope::Public, "an outside host")
        .with_alert_if(proxy.is_some(), "the proxy resolves the host name and sees plain requests, secrets included")
}
