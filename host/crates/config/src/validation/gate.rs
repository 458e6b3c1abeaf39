//! Validates `[gate]`.

use std::path::Path;

use tapgate_diagnostics::Diagnostic;

use super::gate_pattern::{validate_allow_pattern, validate_fatal_pattern};
use crate::error_codes::{INVALID_VALUE, NO_LOG_SOURCE};
use crate::key_path::KeyPath;
use crate::tables::{Gate, Registry};
use crate::validation_errors::ValidationErrors;

pub fn validate_gate(gate: &Gate, registry: &Registry, table_path: &KeyPath, errors: &mut ValidationErrors) {
    errors.validate_command(table_path.join_key("command"), &gate.command);
    for (index, file) in gate.files.iter().enumerate() {
        errors.add_if_error(table_path.join_key("files").join_index(index), validate_log_path(file));
    }
    for (index, pattern) in gate.patterns.iter().enumerate() {
        errors.add_if_error(table_path.join_key("patterns").join_index(index), validate_fatal_pattern(pattern));
    }
    for (index, entry) in gate.allow.iter().enumerate() {
        let entry_path = table_path.join_key("allow").join_index(index);
        errors.add_if_error(entry_path.join_key("pattern"), validate_allow_pattern(&entry.pattern));
        errors.validate_reason(entry_path.join_key("reason"), &entry.reason);
        let scenario_ids = entry.during.iter().flatten();
        errors.validate_references(entry_path.join_key("during"), "scenario", scenario_ids, &registry.scenarios);
    }
    match &gate.off {
        Some(reason) => errors.validate_reason(table_path.join_key("off"), reason),
        None if registry.surfaces.is_empty() || gate.has_log_source() || registry.app.start.is_some() => {}
        None => errors.add_error(
            "surfaces".into(),
            Diagnostic::new(NO_LOG_SOURCE, "a registry with a surface needs a log source for the gate")
                .with_help("under [gate], add `files = [\"app.log\"]`, or `off = \"the reason\"`"),
        ),
    }
}

/// Validates an entry of `gate.files`.
pub fn validate_log_path(path: &Path) -> Result<(), Diagnostic> {
    if path.to_string_lossy().contains(['*', '?']) {
        let message = format!("wildcards are not expanded in `{}`", path.display());
        return Err(Diagnostic::new(INVALID_VALUE, message).with_help("name each log file"));
    }
    Ok(())
}
