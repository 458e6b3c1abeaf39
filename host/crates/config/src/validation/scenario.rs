//! Validates `[scenarios.*]`.

use tapgate_diagnostics::Diagnostic;

use super::guest::validate_guest_keys;
use crate::error_codes::{EXCEEDS_LANE, INVALID_VALUE};
use crate::input_pattern::InputPattern;
use crate::key_path::KeyPath;
use crate::tables::{Lane, Registry, ScenarioConfig};
use crate::validation_errors::ValidationErrors;

pub fn validate_scenario(
    scenario: &ScenarioConfig,
    registry: &Registry,
    table_path: &KeyPath,
    errors: &mut ValidationErrors,
) {
    errors.validate_exactly_one(
        table_path,
        [("source", scenario.source.is_some()), ("command", scenario.command.is_some())],
    );
    errors.validate_command(table_path.join_key("command"), &scenario.command);
    errors.validate_command(table_path.join_key("build"), &scenario.build);
    validate_inputs(scenario, &table_path.join_key("inputs"), errors);
    validate_guest_keys(scenario, registry, table_path, errors);
    let surfaces = scenario.surfaces.iter().flatten();
    errors.validate_references(table_path.join_key("surfaces"), "surface", surfaces, &registry.surfaces);
    let applies_to = scenario.applies_to.iter().flatten();
    errors.validate_references(table_path.join_key("applies_to"), "variant", applies_to, &registry.variants);
    errors.validate_references(table_path.join_key("with"), "variant", &scenario.with, &registry.variants);
    for (variant, reason) in &scenario.gaps {
        let gap_path = table_path.join_key("gaps").join_key(variant);
        errors.validate_reference(gap_path.clone(), "variant", variant, &registry.variants);
        errors.validate_reason(gap_path, reason);
    }
    if let Some(reason) = &scenario.excluded {
        errors.validate_reason(table_path.join_key("excluded"), reason);
    }
    let variants = scenario.list_case_variants(registry);
    if variants.is_empty() {
        let help = "name a variant in `applies_to`";
        errors.add_invalid_value(table_path.join_key("applies_to"), "this row has no case", help);
    }
    if (1..variants.len()).any(|index| variants[..index].contains(&variants[index])) {
        errors.add_invalid_value(table_path.join_key("applies_to"), "a variant is named twice", "name each once");
    }
    match registry.lanes.get(&scenario.lane) {
        Some(lane) => validate_against_lane(scenario, lane, registry, table_path, errors),
        None if scenario.lane.is_empty() => {
            errors.add_missing_key(table_path.clone(), "this row has no lane", "add `lane = \"…\"`");
        }
        None => errors.validate_reference(table_path.join_key("lane"), "lane", &scenario.lane, &registry.lanes),
    }
}

fn validate_inputs(scenario: &ScenarioConfig, key_path: &KeyPath, errors: &mut ValidationErrors) {
    let Some(inputs) = &scenario.inputs else { return };
    if scenario.build.is_none() {
        errors.add_missing_key(key_path.clone(), "`inputs` requires `build`", "add `build`, or remove `inputs`");
    } else if inputs.is_empty() {
        errors.add_invalid_value(key_path.clone(), "`inputs` is empty", "list what `build` reads, or remove `inputs`");
    }
    for (index, text) in inputs.iter().enumerate() {
        let result = InputPattern::parse(text).map_err(|error| Diagnostic::new(INVALID_VALUE, error));
        errors.add_if_error(key_path.join_index(index), result);
    }
}

/// A row may use less than its lane allows, and never more.
fn validate_against_lane(
    scenario: &ScenarioConfig,
    lane: &Lane,
    registry: &Registry,
    table_path: &KeyPath,
    errors: &mut ValidationErrors,
) {
    let create_error = |message: String, change: &str| {
        Diagnostic::new(EXCEEDS_LANE, message).with_help(format!("{change} under [lanes.{}]", scenario.lane))
    };
    if let Some(timeout) = scenario.timeout.filter(|timeout| *timeout > lane.timeout || timeout.0.is_zero()) {
        let message = format!("the timeout {timeout} must be greater than 0 and at most its lane's, {}", lane.timeout);
        errors.add_error(table_path.join_key("timeout"), create_error(message, "change it, or raise `timeout`"));
    }
    for (index, capability) in scenario.needs.iter().enumerate().filter(|(_, name)| !lane.app.contains(name)) {
        let message = format!("its lane does not grant the capability `{capability}`");
        let diagnostic = create_error(message, &format!("add {capability:?} to `app`"));
        errors.add_error(table_path.join_key("needs").join_index(index), diagnostic);
    }
    if scenario.command.is_none() {
        return;
    }
    if lane.docker.is_none() {
        let message = "a command runs in a container, and its lane grants none".into();
        errors.add_error(table_path.join_key("command"), create_error(message, "add `docker = { variants = […] }`"));
    }
    for name in scenario.list_case_variants(registry).into_iter().flatten() {
        if registry.variants.get(name).is_some_and(|variant| variant.image.is_none()) {
            let message = format!("the variant `{name}` has no image to run it in");
            errors.add_missing_key(
                table_path.join_key("command"),
                message,
                format!("add `image` under [variants.{name}]"),
            );
        }
    }
}
