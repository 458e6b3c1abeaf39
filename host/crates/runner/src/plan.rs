//! Selects the rows of a run from a registry, without reading their sources.

use std::collections::HashSet;

use tapgate_capability::Case;
use tapgate_config::{Registry, text};
use tapgate_diagnostics::{CommandError, Diagnostic, suggest_name};
use tapgate_events::MatrixGap;

use crate::error_codes;
use crate::filters::{PartFilters, apply_filters};
use crate::selection::Selection;

#[derive(Debug)]
pub struct Plan {
    /// One for each row and variant that the selection can match.
    pub cases: Vec<Case>,
    pub gaps: Vec<MatrixGap>,
    pub(crate) part_filters: PartFilters,
}

impl Plan {
    /// Fails if the selection, or any one of its filters, matches nothing.
    pub fn new(registry: &Registry, selection: &Selection) -> Result<Self, CommandError> {
        verify_declared("lane", &selection.lanes, registry.lanes.keys().collect())?;
        verify_declared("variant", &selection.variants, registry.variants.keys().collect())?;
        verify_declared("tag", &selection.tags, registry.scenarios.values().flat_map(|config| &config.tags).collect())?;

        let cases = list_cases_by_attributes(registry, selection);
        let (mut cases, part_filters) = apply_filters(cases, registry, selection)?;
        cases.retain(|case| selection.has_name_within(case));
        if cases.is_empty() {
            return Err(create_empty_selection_error(registry));
        }
        let gaps = list_gaps(&cases, registry, selection);
        Ok(Self { cases, gaps, part_filters })
    }

    /// The hash is equal for runs with the same rows, grants and gate rules, whichever stack each one targets.
    pub fn compute_hash(&self, registry: &Registry) -> String {
        let cases: Vec<_> = self
            .cases
            .iter()
            .map(|case| (&case.name, case.is_selected_by_name, case.scenario_config(registry)))
            .collect();
        let variants: Vec<_> =
            registry.variants.iter().map(|(name, variant)| (name, &variant.image, &variant.command)).collect();
        let inputs = (cases, &registry.lanes, variants, registry.gate.get_verdict_settings());
        text::compute_sha256_hex(serde_json::to_vec(&inputs).expect("a registry is serializable"))
    }
}

fn verify_declared(kind: &str, selected: &[String], mut declared: Vec<&String>) -> Result<(), CommandError> {
    let Some(name) = selected.iter().find(|name| !declared.contains(name)) else { return Ok(()) };
    declared.sort();
    declared.dedup();
    let diagnostic = Diagnostic::new(error_codes::SELECTION_INVALID, format_args!("there is no {kind} `{name}`"));
    Err(CommandError::usage(diagnostic.with_help(suggest_name(name, declared))))
}

/// An empty `selected` matches everything.
fn is_selected(selected: &[String], name: Option<&String>) -> bool {
    selected.is_empty() || name.is_some_and(|name| selected.contains(name))
}

fn list_cases_by_attributes(registry: &Registry, selection: &Selection) -> Vec<Case> {
    let scenarios = registry.scenarios.iter().filter(|(_, config)| {
        is_selected(&selection.lanes, Some(&config.lane))
            && (selection.tags.is_empty() || config.tags.iter().any(|tag| selection.tags.contains(tag)))
    });
    let cases = scenarios.flat_map(|(id, config)| {
        let variants = config
            .list_case_variants(registry)
            .into_iter()
            .filter(|variant| is_selected(&selection.variants, *variant));
        variants.map(|variant| Case::new(id, variant, &selection.namespace))
    });
    cases.collect()
}

fn list_gaps(cases: &[Case], registry: &Registry, selection: &Selection) -> Vec<MatrixGap> {
    let selected_ids: HashSet<&String> = cases.iter().map(|case| &case.scenario).collect();
    let scenarios = registry.scenarios.iter().filter(|(id, _)| selected_ids.contains(id));
    scenarios
        .flat_map(|(id, config)| config.gaps.iter().map(move |gap| (id, gap)))
        .filter(|(_, (variant, _))| is_selected(&selection.variants, Some(variant)))
        .map(|(id, (variant, reason))| MatrixGap {
            scenario: id.clone(),
            variant: variant.clone(),
            reason: reason.clone(),
        })
        .collect()
}

pub fn create_empty_selection_error(registry: &Registry) -> CommandError {
    let (message, help) = if registry.scenarios.is_empty() {
        ("the registry has no scenario", "add one with `tapgate new ID`")
    } else {
        ("the selection matches no case", "`tapgate list` shows the cases, with their lanes and tags")
    };
    CommandError::usage(Diagnostic::new(error_codes::SELECTION_EMPTY, message).with_help(help))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::parse_registry;

    const REGISTRY: &str = r#"
[variants.old]
[variants.new]
[lanes.public]
[lanes.admin]
[scenarios.login]
source = "login.ts"
lane = "public"
tags = ["smoke"]
[scenarios.logout]
source = "logout.ts"
lane = "public"
excluded = "not released"
[scenarios.upgrade]
source = "upgrade.ts"
lane = "admin"
applies_to = ["old", "new"]
"#;

    fn create_plan(selection: &Selection) -> Result<Plan, CommandError> {
        Plan::new(&parse_registry(REGISTRY), selection)
    }

    fn list_case_names(selection: Selection) -> Vec<String> {
        create_plan(&selection).unwrap().cases.into_iter().map(|case| case.name).collect()
    }

    fn create_filter_selection(filters: &[&str]) -> Selection {
        Selection { filters: filters.iter().map(ToString::to_string).collect(), ..Selection::default() }
    }

    #[test]
    fn plan_has_one_case_for_each_scenario_and_variant() {
        assert_eq!(list_case_names(Selection::default()), ["login", "logout", "old/upgrade", "new/upgrade"]);
    }

    #[test]
    fn filters_of_one_kind_are_a_union_and_kinds_are_an_intersection() {
        assert_eq!(list_case_names(create_filter_selection(&["new/*", "login.ts"])), ["login", "new/upgrade"]);
        assert_eq!(
            list_case_names(Selection { tags: vec!["smoke".into()], ..create_filter_selection(&["log*"]) }),
            ["login"]
        );
        assert_eq!(
            list_case_names(Selection { variants: vec!["old".into()], ..Selection::default() }),
            ["old/upgrade"]
        );
    }

    #[test]
    fn only_a_complete_name_overrides_an_exclusion() {
        let registry = parse_registry(REGISTRY);
        for (filter, is_excluded) in [("logout", false), ("logo*", true), ("logout.ts", true)] {
            let plan = create_plan(&create_filter_selection(&[filter])).unwrap();
            assert_eq!(plan.cases[0].get_exclusion_reason(&registry).is_some(), is_excluded, "{filter}");
        }
    }

    #[test]
    fn invalid_or_empty_selection_is_an_error() {
        let lanes = vec!["admin".to_owned()];
        for (selection, expected_code) in [
            (create_filter_selection(&["login", "lgout"]), error_codes::SELECTION_INVALID),
            (create_filter_selection(&["log[in"]), error_codes::SELECTION_INVALID),
            (Selection { lanes: vec!["root".into()], ..Selection::default() }, error_codes::SELECTION_INVALID),
            (Selection { lanes, tags: vec!["smoke".into()], ..Selection::default() }, error_codes::SELECTION_EMPTY),
        ] {
            assert_eq!(create_plan(&selection).unwrap_err().code, Some(expected_code), "{selection:?}");
        }
    }

    #[test]
    fn namespace_changes_the_references_and_not_the_hash() {
        let registry = parse_registry(REGISTRY);
        let default_plan = create_plan(&Selection::default()).unwrap();
        let namespaced_plan = create_plan(&Selection { namespace: "ci".into(), ..Selection::default() }).unwrap();
        assert_ne!(default_plan.cases[0].reference, namespaced_plan.cases[0].reference);
        assert_eq!(default_plan.compute_hash(&registry), namespaced_plan.compute_hash(&registry));
        let changed_registry = parse_registry(&REGISTRY.replace("[lanes.admin]", "[lanes.admin]\ninbox = true"));
        assert_ne!(default_plan.compute_hash(&registry), default_plan.compute_hash(&changed_registry));
    }
}
