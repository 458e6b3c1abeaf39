//! The rows of `tapgate doctor`.

use std::fmt::Display;

use tapgate_config::{Lane, Registry, ScenarioConfig, Variant};

pub struct PrerequisiteCheck {
    pub subject: String,
    pub is_present: bool,
    /// What was found, or else what is wrong and how to fix it.
    pub detail: String,
    /// A run of this registry cannot be green without it.
    pub is_required: bool,
}

impl PrerequisiteCheck {
    pub fn new(subject: impl Into<String>, result: Result<impl Display, impl Display>, is_required: bool) -> Self {
        Self {
            subject: subject.into(),
            is_present: result.is_ok(),
            detail: result.map_or_else(|error| error.to_string(), |found| found.to_string()),
            is_required,
        }
    }
}

/// Yields the lane of each scenario that cannot be skipped.
pub fn iterate_required_lanes(registry: &Registry) -> impl Iterator<Item = &Lane> {
    iterate_included_scenarios(registry)
        .map(|config| &registry.lanes[&config.lane])
        .filter(|lane| !lane.skip_if_missing)
}

/// Yields the lane and the variant of each case that cannot be skipped.
pub fn iterate_required_variants(registry: &Registry) -> impl Iterator<Item = (&Lane, &Variant)> {
    let cases = iterate_included_scenarios(registry).flat_map(|config| {
        let names = config.list_case_variants(registry).into_iter().flatten();
        names.map(|name| (&registry.lanes[&config.lane], &registry.variants[name]))
    });
    cases.filter(|(lane, variant)| !lane.skip_if_missing && !variant.skip_if_missing)
}

fn iterate_included_scenarios(registry: &Registry) -> impl Iterator<Item = &ScenarioConfig> {
    registry.scenarios.values().filter(|config| config.excluded.is_none())
}
