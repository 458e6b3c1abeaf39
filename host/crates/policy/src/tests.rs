//! Tests that span the capabilities.

use std::sync::Arc;

use tapgate_config::{Document, Environment, ImageRef, Lane, SecretLocation, Suite};
use tapgate_diagnostics::CommandError;
use url::Url;

use crate::capabilities::*;
use crate::endpoint::collect_declared_urls;
use crate::grants::{AccessRequest, Grants};

const REGISTRY: &str = r#"
gate.off = "no log"
judge.model = "small"
surfaces.api.url = "http://app.test"
surfaces.web.url = "http://web.test"
secrets.token = { env = "TOKEN", surfaces = ["api"], reveal_to = ["redis:*"] }
mounts.data.source = "data"
variants.cache.image = "redis:7"
lanes.empty = {}

[lanes.full]
description = "Every key is set"
skip_if_missing = true
http = [{ surface = "api" }]
browser = ["web"]
app = ["org"]
secrets = ["token"]
inbox = true
judge = true
docker = { images = ["redis:*"], variants = ["cache"], mounts = ["data"], pull = true }
"#;

fn parse_suite(text: &str) -> Result<Suite, CommandError> {
    let documents = vec![Document { path: "registry.toml".into(), text: text.into() }];
    Suite::from_documents("/suite".into(), documents, Environment::Unbound, validate_grants)
}

fn create_grants(lane_name: &str) -> Grants {
    let suite = parse_suite(REGISTRY).unwrap();
    let urls = collect_declared_urls(&suite);
    Grants::new(Arc::new(suite), lane_name, Arc::new(urls))
}

#[test]
fn each_listed_rule_allows_an_access_that_an_empty_lane_denies() {
    let api_url = &Url::parse("http://app.test/a").unwrap();
    let web_url = &Url::parse("http://web.test/").unwrap();
    let image: &ImageRef = &"redis:7".parse().unwrap();
    let expected_rules: [(&dyn AccessRequest, &str); _] = [
        (&HttpAccess { method: "GET", url: api_url }, "lanes.full.http[0]"),
        (&BrowserAccess(web_url), "lanes.full.browser[0]"),
        (&AppAccess("org"), "lanes.full.app[0]"),
        (&SecretAccess::Hold("token"), "lanes.full.secrets[0]"),
        (
            &SecretAccess::Send { name: "token", url: api_url, location: SecretLocation::Header },
            "secrets.token.surfaces[0]",
        ),
        (&InboxAccess, "lanes.full.inbox"),
        (&JudgeAccess, "lanes.full.judge"),
        (&DockerAccess::Image(image), "lanes.full.docker.images[0]"),
        (&DockerAccess::Variant("cache"), "lanes.full.docker.variants[0]"),
        (&DockerAccess::Mount("data"), "lanes.full.docker.mounts[0]"),
        (&DockerAccess::Pull(image), "lanes.full.docker.pull"),
        (&DockerAccess::Reveal { secret: "token", image }, "secrets.token.reveal_to[0]"),
    ];
    let full_lane = create_grants("full");
    let empty_lane = create_grants("empty");
    for (access, rule) in expected_rules {
        assert_eq!(full_lane.decide(access).unwrap().rule, rule);
        assert!(empty_lane.decide(access).unwrap_err().reason.contains("under [lanes.empty]"), "{access}");
    }
    assert_eq!(full_lane.list_rules(), expected_rules.map(|(_, rule)| rule));
    assert!(empty_lane.list_rules().is_empty());
}

#[test]
fn denial_suggests_merging_with_an_existing_list() {
    let get_reason = |lane_name| create_grants(lane_name).decide(AppAccess("other")).unwrap_err().reason;
    assert!(get_reason("empty").ends_with(r#"add app = ["other"]"#));
    assert!(get_reason("full").ends_with(r#"add app = ["other"], merged with the existing list"#));
}

#[test]
fn every_key_of_a_lane_has_an_audit_entry() {
    let grants = create_grants("full");
    let entries = grants.list_audit_entries();
    for key in serde_json::to_value(Lane::default()).unwrap().as_object().unwrap().keys() {
        let has_entry = entries.iter().any(|entry| entry.key.split(['.', '[']).next() == Some(key));
        assert!(has_entry, "`{key}` has no audit entry, or the lane `full` does not set it");
    }
}

#[test]
fn granted_surfaces_come_from_every_capability() {
    assert_eq!(list_granted_surfaces(create_grants("full").lane()), ["api", "web"]);
}

#[test]
fn errors_of_grant_keys_are_reported_with_the_other_registry_errors() {
    let text = "version = 2\n[lanes.a]\nhttp = [{ surface = 'x', url = 'http://x' }]\nbrowser = ['x']\nsecrets = ['x']\n\
                judge = true\ndocker = { images = ['X'], limits.count = 0 }";
    let message = parse_suite(text).unwrap_err().format_with_label();
    for expected in [
        "error[registry-unsupported-version]: registry.toml:1:1: version:",
        "error[registry-conflicting-keys]: registry.toml:3:9: lanes.a.http[0]:",
        "error[registry-unknown-name]: registry.toml:4:12: lanes.a.browser[0]:",
        "error[registry-unknown-name]: registry.toml:5:12: lanes.a.secrets[0]:",
        "error[registry-missing-key]: registry.toml:6:1: lanes.a.judge:",
        "error[invalid-image-reference]: registry.toml:7:22: lanes.a.docker.images[0]:",
        "error[registry-invalid-value]: registry.toml:7:35: lanes.a.docker.limits.count:",
    ] {
        assert!(message.contains(expected), "no {expected:?} in:\n{message}");
    }
}
