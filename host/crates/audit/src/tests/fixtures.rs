//! Registries and diffs that use no files.

use tapgate_config::{Document, Environment, Suite};
use tapgate_policy::validate_grants;

use crate::baseline::Baseline;
use crate::diff::DiffReport;
use crate::inventory::Inventory;

/// Loads a registry and its overlays, in a directory that does not exist.
pub fn parse_suite(texts: &[&str]) -> Suite {
    let documents = texts.iter().map(|text| Document { path: "registry.toml".into(), text: (*text).into() });
    Suite::from_documents("/no-such-directory/suite".into(), documents.collect(), Environment::Unbound, validate_grants)
        .unwrap_or_else(|error| panic!("{error}\n{}", texts.join("\n")))
}

pub fn compare_suites(old: &Suite, new: &Suite) -> DiffReport {
    let baseline = Baseline { name: "old".into(), inventory: Inventory::from_suite(old.clone()), caveats: Vec::new() };
    DiffReport::new(baseline, &Inventory::from_suite(new.clone()), |_| Vec::new(), |_| None)
}
