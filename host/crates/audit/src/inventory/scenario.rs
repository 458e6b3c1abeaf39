//! The audit entries of `[scenarios.*]`.

use std::path::Path;

use tapgate_config::{EnvironmentValue, Roots, ScenarioConfig, normalize_path};

use super::builder::{SectionBuilder, simplify_path};
use crate::entry::Polarity;

pub fn add_entries(builder: &mut SectionBuilder<'_>, scenario: &ScenarioConfig) {
    let ScenarioConfig {
        description,
        source,
        command,
        lane,
        surfaces,
        needs,
        tags,
        params,
        timeout,
        build,
        inputs,
        fixtures,
        locks,
        exclusive,
        excluded,
        applies_to,
        gaps,
        with,
        env,
        config,
        parallel,
        serial,
        allow_no_assertions,
    } = scenario;
    // The effect of these two keys depends on the lanes, so `ScenarioComparer` compares them.
    builder.add_value(Polarity::Ignored, "lane", lane);
    builder.add_optional(Polarity::Ignored, "timeout", timeout.as_ref());

    builder.add_command(Polarity::Grant, "build", build, Path::new(""), source.as_deref());
    for (key, path) in [("source", source), ("fixtures", fixtures)] {
        builder.add_optional(Polarity::Noted, key, path.as_deref().map(simplify_path).as_deref().map(Path::display));
    }
    if let Some(command) = command {
        builder.add_argv(Polarity::Noted, "command", command);
    }
    builder.add_optional(Polarity::Ignored, "description", description.as_ref());
    builder.add_optional(Polarity::Noted, "excluded", excluded.as_ref());
    builder.add_switch(Polarity::Noted, "exclusive", *exclusive);
    builder.add_switch(Polarity::Noted, "parallel", *parallel);
    builder.add_switch(Polarity::Noted, "serial", *serial);
    builder.add_switch(Polarity::Noted, "allow_no_assertions", *allow_no_assertions);
    if let Some(config) = config {
        add_config_entry(builder, config);
    }
    // A variable grants nothing: the lane decides which secrets a row holds and which surfaces it reaches.
    for (name, value) in env {
        builder.add_value(Polarity::Noted, &format!("env.{name}"), describe_environment_value(value));
    }
    builder.add_table(Polarity::Noted, "params", params);
    builder.add_table(Polarity::Noted, "gaps", gaps);
    builder.add_list(Polarity::Noted, "surfaces", surfaces.iter().flatten());
    builder.add_optional(Polarity::Noted, "surfaces", surfaces.as_ref().is_some_and(Vec::is_empty).then_some("none"));
    builder.add_list(Polarity::Noted, "inputs", inputs.iter().flatten());
    builder.add_list(Polarity::Noted, "applies_to", applies_to.iter().flatten());
    for (key, names) in [("needs", needs), ("tags", tags), ("locks", locks), ("with", with)] {
        builder.add_list(Polarity::Noted, key, names);
    }
}

/// A test file can read its configuration file, so one outside `roots` is a grant.
fn add_config_entry(builder: &mut SectionBuilder<'_>, config: &Path) {
    let suite = builder.suite;
    if Roots::from_suite(suite).contains(&normalize_path(&suite.resolve_path(config))) {
        builder.add_path(Polarity::Noted, "config", config);
    } else {
        builder.add_path(Polarity::Grant, "config", config).add_note("test files can read it, outside `roots`");
    }
}

fn describe_environment_value(value: &EnvironmentValue) -> String {
    match value {
        EnvironmentValue::Text(text) => format!("{text:?}"),
        EnvironmentValue::Surface(name) => format!("the URL of the surface {name}"),
        EnvironmentValue::Secret(name) => format!("the placeholder of the secret {name}"),
    }
}
