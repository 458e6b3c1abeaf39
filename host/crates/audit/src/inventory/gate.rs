//! The audit entries of `[gate]`.

use tapgate_config::{AllowEntry, Compose, Gate, GateLevel};

use super::builder::{RegistryValue, SectionBuilder};
use crate::entry::{Extent, Polarity};

pub fn add_entries(builder: &mut SectionBuilder<'_>, gate: &Gate) {
    let Gate { files, containers, compose, command, patterns, level, allow, settle, quiet, off } = gate;
    for (index, file) in files.iter().enumerate() {
        builder.add_path(Polarity::Guard, &format!("files[{index}]"), file);
    }
    builder.add_list(Polarity::Guard, "containers", containers);
    if let Some(compose) = compose {
        add_compose_entries(builder, compose);
    }
    builder.add_app_command(Polarity::Pinned, "command", command);
    builder.add_list(Polarity::Guard, "patterns", patterns);
    builder.add_optional(Polarity::Guard, "level", (*level == GateLevel::Error).then_some("error"));
    for (index, entry) in allow.iter().enumerate() {
        add_allow_entries(builder, &format!("allow[{index}]"), entry);
    }
    if let Some(entry) = builder.add_switch(Polarity::Grant, "quiet", *quiet) {
        entry.add_alert("a log that never grows passes");
    }
    if let Some(entry) = builder.add_optional(Polarity::Grant, "off", off.as_ref()) {
        // Every reason has the same extent, because the gate is off whatever the reason is.
        entry.set_extent(Extent::UpTo(1.0)).add_alert("no log is read");
    }
    builder.add_limit(Polarity::Guard, "settle", *settle, Gate::default().settle);
}

/// Adds one entry for each service, or one entry that covers every service.
fn add_compose_entries(builder: &mut SectionBuilder<'_>, compose: &Compose) {
    let Compose { project, services } = compose;
    let project = builder.resolve_value("compose.project", project);
    let Some(services) = services else {
        builder.add_compound(Polarity::Guard, "compose", format!("{project} (every service)"), &[&project]);
        return;
    };
    for service in resolve_list(builder, "compose.services", services) {
        builder.add_compound(
            Polarity::Guard,
            "compose",
            format!("{project} (service {service})"),
            &[&project, &service],
        );
    }
}

/// Adds one entry for each scenario in `during`, or one entry that covers the whole run.
fn add_allow_entries(builder: &mut SectionBuilder<'_>, key: &str, allow: &AllowEntry) {
    let AllowEntry { pattern, during, reason, required } = allow;
    let pattern = builder.resolve_value(&format!("{key}.pattern"), pattern);
    if *required {
        builder.add_compound(Polarity::Guard, &format!("{key}.required"), format!("{pattern} must match"), &[&pattern]);
    }
    let Some(scenario_ids) = during else {
        builder.add_compound(Polarity::Grant, key, format!("{pattern} (the whole run)"), &[&pattern]).add_note(reason);
        return;
    };
    for id in resolve_list(builder, &format!("{key}.during"), scenario_ids) {
        builder
            .add_compound(Polarity::Grant, key, format!("{pattern} (during {id})"), &[&pattern, &id])
            .add_note(reason);
    }
}

fn resolve_list(builder: &mut SectionBuilder<'_>, key: &str, values: &[String]) -> Vec<RegistryValue> {
    values.iter().enumerate().map(|(index, value)| builder.resolve_value(&format!("{key}[{index}]"), value)).collect()
}
