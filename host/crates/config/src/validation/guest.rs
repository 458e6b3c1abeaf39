//! Validates the row keys that configure a guest, such as `env` and `serial`.

use tapgate_diagnostics::Diagnostic;

use crate::error_codes::{CONFLICTING_KEYS, EXCEEDS_LANE, INVALID_NAME};
use crate::key_path::KeyPath;
use crate::tables::{EnvironmentValue, Registry, ScenarioConfig};
use crate::validation_errors::ValidationErrors;

const UTC_NAMES: [&str; 2] = ["UTC", "Etc/UTC"];

pub fn validate_guest_keys(
    scenario: &ScenarioConfig,
    registry: &Registry,
    table_path: &KeyPath,
    errors: &mut ValidationErrors,
) {
    if scenario.command.is_some() {
        return reject_guest_keys(scenario, table_path, errors);
    }
    if scenario.parallel && scenario.serial {
        let help = "keep `serial` to run all files on one instance, or `parallel` to give each test its own";
        let diagnostic = Diagnostic::new(CONFLICTING_KEYS, "both `parallel` and `serial` are set").with_help(help);
        errors.add_error(table_path.join_key("serial"), diagnostic);
    }
    if let Some(config) = &scenario.config
        && (config.file_name().is_none() || config.to_string_lossy().contains(['*', '\0']))
    {
        let message = format!("{config:?} is not the path of a file");
        let help = "name one configuration file, such as \"pytest.ini\", or remove `config`";
        errors.add_invalid_value(table_path.join_key("config"), message, help);
    }
    for (name, value) in &scenario.env {
        let key_path = table_path.join_key("env").join_key(name);
        if !is_variable_name(name) {
            let diagnostic = Diagnostic::new(INVALID_NAME, format!("{name:?} is not a valid variable name"))
                .with_help("use ASCII letters, digits and `_`, and do not start with a digit");
            errors.add_error(key_path.clone(), diagnostic);
        }
        if name == "TZ" && !matches!(value, EnvironmentValue::Text(zone) if UTC_NAMES.contains(&zone.as_str())) {
            let message = "`TZ` would be ignored, because a guest's local time zone is always UTC";
            errors.add_invalid_value(key_path.clone(), message, "remove it, or set it to \"UTC\"");
        }
        validate_value(value, &scenario.lane, registry, key_path, errors);
    }
}

fn reject_guest_keys(scenario: &ScenarioConfig, table_path: &KeyPath, errors: &mut ValidationErrors) {
    let keys = [
        ("env", !scenario.env.is_empty(), "set a container's variables with `env` under [variants.NAME]"),
        ("config", scenario.config.is_some(), "remove it"),
        ("allow_no_assertions", scenario.allow_no_assertions, "remove it"),
        ("parallel", scenario.parallel, "remove it"),
        ("serial", scenario.serial, "remove it; `locks` and `exclusive` keep rows from running concurrently"),
    ];
    for (key, _, help) in keys.into_iter().filter(|(_, is_set, _)| *is_set) {
        let message = format!("`{key}` applies only to a row with `source`, and this row has `command`");
        errors.add_error(table_path.join_key(key), Diagnostic::new(CONFLICTING_KEYS, message).with_help(help));
    }
}

fn is_variable_name(name: &str) -> bool {
    name.starts_with(|character: char| !character.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn validate_value(
    value: &EnvironmentValue,
    lane_name: &str,
    registry: &Registry,
    key_path: KeyPath,
    errors: &mut ValidationErrors,
) {
    match value {
        EnvironmentValue::Text(text) if text.contains('\0') => {
            errors.add_invalid_value(key_path, "the value contains a NUL character", "remove it");
        }
        EnvironmentValue::Text(_) => {}
        EnvironmentValue::Surface(name) => {
            errors.validate_reference(key_path.join_key("surface"), "surface", name, &registry.surfaces);
        }
        EnvironmentValue::Secret(name) => {
            let key_path = key_path.join_key("secret");
            let is_missing_from_lane = registry.lanes.get(lane_name).is_some_and(|lane| !lane.secrets.contains(name));
            if is_missing_from_lane && registry.secrets.contains_key(name) {
                let diagnostic = Diagnostic::new(EXCEEDS_LANE, format!("its lane does not grant the secret `{name}`"))
                    .with_help(format!("add {name:?} to `secrets` under [lanes.{lane_name}]"));
                errors.add_error(key_path, diagnostic);
            } else {
                errors.validate_reference(key_path, "secret", name, &registry.secrets);
            }
        }
    }
}
