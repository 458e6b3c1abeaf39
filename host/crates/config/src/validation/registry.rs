//! Validates the top-level keys, and calls the validator of each table.

use tapgate_diagnostics::Diagnostic;

use super::application::{validate_app, validate_surface};
use super::gate::validate_gate;
use super::resources::{validate_judge, validate_secret, validate_variant};
use super::scenario::validate_scenario;
use crate::error_codes::{INVALID_NAME, UNSUPPORTED_VERSION};
use crate::key_path::KeyPath;
use crate::tables::{Lane, Registry};
use crate::validation_errors::ValidationErrors;

/// Validates the grant keys of the lane at the given path. The meaning of those keys is defined by `tapgate-policy`,
/// which depends on this crate, so the caller passes `tapgate_policy::validate_grants`.
pub type GrantValidator = fn(&Lane, &Registry, &KeyPath, &mut ValidationErrors);

pub fn validate_registry(registry: &Registry, validate_grants: GrantValidator, errors: &mut ValidationErrors) {
    if registry.version != 1 {
        let message = format!("this tapgate reads version 1, not {}", registry.version);
        errors.add_error("version".into(), Diagnostic::new(UNSUPPORTED_VERSION, message).with_help("upgrade tapgate"));
    }
    validate_app(&registry.app, &"app".into(), errors);
    validate_gate(&registry.gate, registry, &"gate".into(), errors);
    if let Some(judge) = &registry.judge {
        validate_judge(judge, registry, &"judge".into(), errors);
    }
    for (name, surface) in &registry.surfaces {
        validate_surface(surface, &registry.app, &validate_name("surfaces", name, errors), errors);
    }
    for (name, secret) in &registry.secrets {
        validate_secret(secret, registry, &validate_name("secrets", name, errors), errors);
    }
    for name in registry.mounts.keys() {
        validate_name("mounts", name, errors);
    }
    for (name, variant) in &registry.variants {
        validate_variant(variant, registry, &validate_name("variants", name, errors), errors);
    }
    for (name, lane) in &registry.lanes {
        let lane_path = validate_name("lanes", name, errors);
        validate_grants(lane, registry, &lane_path, errors);
        if lane.timeout.0.is_zero() {
            let help = "give a duration such as \"60s\"";
            errors.add_invalid_value(lane_path.join_key("timeout"), "the timeout must be greater than 0", help);
        }
    }
    for (id, scenario) in &registry.scenarios {
        validate_scenario(scenario, registry, &validate_name("scenarios", id, errors), errors);
    }
    for (path, reason) in &registry.unregistered {
        let key_path = KeyPath::from("unregistered").join_key(path);
        if path.trim().is_empty() || path.contains('*') {
            let help = "name a file or a directory, relative to the registry; globs are not supported";
            errors.add_invalid_value(key_path.clone(), format!("{path:?} is not a path"), help);
        }
        errors.validate_reason(key_path, reason);
    }
}

/// Names are used in directory names, filters and TAP points, so they exclude every character that those interpret.
pub fn is_valid_name(name: &str) -> bool {
    name.len() <= 120
        && name.starts_with(|character: char| character.is_alphanumeric() || character == '_')
        && name.chars().all(|character| character.is_alphanumeric() || "-_.".contains(character))
}

/// Returns the key path of the entry `name` of `table`.
fn validate_name(table: &str, name: &str, errors: &mut ValidationErrors) -> KeyPath {
    let key_path = KeyPath::from(table).join_key(name);
    if !is_valid_name(name) {
        let diagnostic = Diagnostic::new(INVALID_NAME, format!("{name:?} cannot be a name"))
            .with_help("use up to 120 letters, digits, `-`, `_` and `.`, starting with a letter or digit");
        errors.add_error(key_path.clone(), diagnostic);
    }
    key_path
}
