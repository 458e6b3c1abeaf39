//! The `secrets` grant, and the keys of `[secrets.*]` that restrict where a secret is sent.

use std::fmt;

use tapgate_config::{KeyPath, Lane, Registry, Secret, SecretLocation, ValidationErrors, parse_base_url};
use url::Url;

use crate::capability_policy::CapabilityPolicy;
use crate::decision::{AccessResult, Denial, Permit};
use crate::endpoint::Endpoint;
use crate::grants::{AccessRequest, Grants};
use crate::lane_entry::{Comparison, LaneEntry};

const KEY: &str = "secrets";

#[derive(Debug, Clone, Copy)]
pub enum SecretAccess<'a> {
    /// Obtains the placeholder of the secret with this name.
    Hold(&'a str),
    /// Substitutes the value in one part of a request.
    Send { name: &'a str, url: &'a Url, location: SecretLocation },
    /// Uses the secret with this name as the key of an HMAC or a JWT.
    Sign(&'a str),
}

impl fmt::Display for SecretAccess<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hold(name) => write!(formatter, "use the secret `{name}`"),
            Self::Send { name, url, location } => write!(formatter, "send the secret `{name}` to {url} ({location})"),
            Self::Sign(name) => write!(formatter, "sign with the secret `{name}`"),
        }
    }
}

impl AccessRequest for SecretAccess<'_> {
    fn get_capability_name(&self) -> &'static str {
        "secret"
    }

    fn evaluate_grants(&self, grants: &Grants) -> AccessResult {
        match *self {
            Self::Hold(name) => grants.require_name(KEY, &grants.lane().secrets, name),
            Self::Send { name, url, location } => {
                require_location(grants, name, location)?;
                require_destination(grants, name, url)
            }
            Self::Sign(name) => require_location(grants, name, SecretLocation::Sign),
        }
    }
}

fn require_location(grants: &Grants, name: &str, location: SecretLocation) -> AccessResult {
    grants.decide(SecretAccess::Hold(name))?;
    let rule = format!("secrets.{name}.in");
    if grants.registry().secrets[name].locations.contains(&location) {
        return Ok(Permit::from_rule(rule));
    }
    Err(Denial { rule, reason: format!("to allow it there, add \"{location}\" to `in` under [secrets.{name}]") })
}

fn require_destination(grants: &Grants, name: &str, url: &Url) -> AccessResult {
    let destinations = grants.list_secret_destinations(name);
    if let Some((rule, _)) = destinations.into_iter().find(|(_, endpoint)| endpoint.contains_url(url)) {
        return Ok(Permit::from_rule(rule));
    }
    let (key, value) = match grants.find_surface(url) {
        Some((surface, _)) => ("surfaces", surface.clone()),
        None => ("urls", url.origin().ascii_serialization()),
    };
    let remedy = format!("to allow it, under [secrets.{name}] add {key} = [{value:?}]");
    Err(Denial {
        rule: format!("secrets.{name}.{key}"),
        reason: format!("this URL is not a destination of the secret; {remedy}"),
    })
}

impl Grants {
    /// Returns each endpoint that the secret `name` may be sent to, with the rule that allows it.
    pub fn list_secret_destinations(&self, name: &str) -> Vec<(String, Endpoint)> {
        let secret = &self.registry().secrets[name];
        let surface_urls = secret.surfaces.iter().map(|surface| self.surfaces().get(surface).cloned());
        let literal_urls = secret.urls.iter().map(|url| parse_base_url(url).ok());
        let attach_rule = |key: &'static str| {
            move |(index, url): (usize, Option<Url>)| {
                Some((format!("secrets.{name}.{key}[{index}]"), Endpoint::new(url?)))
            }
        };
        let surface_destinations = surface_urls.enumerate().filter_map(attach_rule("surfaces"));
        surface_destinations.chain(literal_urls.enumerate().filter_map(attach_rule("urls"))).collect()
    }
}

pub(super) struct SecretsPolicy;

impl CapabilityPolicy for SecretsPolicy {
    fn validate_grant(&self, lane: &Lane, registry: &Registry, lane_path: &KeyPath, errors: &mut ValidationErrors) {
        errors.validate_references(lane_path.join_key(KEY), "secret", &lane.secrets, &registry.secrets);
    }

    fn list_rules(&self, grants: &Grants) -> Vec<String> {
        let names = &grants.lane().secrets;
        let mut rules = grants.list_element_rules(KEY, names);
        rules.extend(names.iter().flat_map(|name| grants.list_secret_destinations(name)).map(|(rule, _)| rule));
        rules
    }

    fn list_audit_entries<'a>(&self, grants: &'a Grants) -> Vec<LaneEntry<'a>> {
        let add_note = |entry: LaneEntry<'a>| {
            let note = summarize_uses(&grants.registry().secrets[&entry.value]);
            entry.with_note(note)
        };
        LaneEntry::from_list(KEY, &grants.lane().secrets, Comparison::Exact).into_iter().map(add_note).collect()
    }
}

/// Describes in one phrase how `secret` may be used.
fn summarize_uses(secret: &Secret) -> String {
    let destinations = [&secret.surfaces[..], &secret.urls].concat().join(", ");
    let request_parts = secret.locations.iter().filter(|location| **location != SecretLocation::Sign);
    let request_parts: Vec<String> = request_parts.map(ToString::to_string).collect();
    let can_be_sent = !destinations.is_empty() && !request_parts.is_empty();
    let uses = [
        can_be_sent.then(|| format!("to {destinations} in {}", request_parts.join(", "))),
        secret.locations.contains(&SecretLocation::Sign).then(|| "signs".into()),
        (!secret.reveal_to.is_empty()).then(|| format!("revealed to {}", secret.reveal_to.join(", "))),
    ];
    let uses: Vec<String> = uses.into_iter().flatten().collect();
    if uses.is_empty() { "has no destination".into() } else { uses.join("; ") }
}
