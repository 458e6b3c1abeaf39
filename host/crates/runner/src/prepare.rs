//! The part of a run that needs no application: planning, building, loading and listing.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexSet;
use tapgate_capability::Case;
use tapgate_config::{Registry, Roots, ScenarioConfig, Suite};
use tapgate_diagnostics::CommandError;
use tapgate_events::{RunPlan, Shard};
use tapgate_policy::{Grants, collect_declared_urls};

use crate::case_list::CaseList;
use crate::collection::load_units;
use crate::discovery::{UnitKind, discover_units};
use crate::error_list::ErrorList;
use crate::load::{CompiledUnit, LoadOptions};
use crate::plan::Plan;
use crate::request::RunRequest;
use crate::selection::Selection;
use crate::suite_locator::LoadedSuite;
use crate::unregistered;

pub struct PreparedRun {
    /// The cases of this shard. An index into its cases is a `CaseId`.
    pub(crate) case_list: CaseList,
    /// By unit index.
    pub(crate) units: Arc<HashMap<usize, CompiledUnit>>,
    pub(crate) plan_event: RunPlan,
    /// The run is one of several shards.
    pub(crate) is_shard: bool,
}

impl PreparedRun {
    pub fn new(loaded: &LoadedSuite, roots: &Roots, request: &RunRequest) -> Result<Self, CommandError> {
        let suite = &*loaded.suite;
        let registry = &suite.registry;
        let selection = Selection { namespace: request.settings.namespace.clone(), ..request.selection.clone() };
        let plan_result = Plan::new(registry, &selection);
        let is_ad_hoc = request.ad_hoc_scenario.is_some();
        let names_no_case = !is_ad_hoc && !selection.has_name_filter();
        let is_unfiltered = names_no_case && !selection.has_attribute_filter();
        if !is_ad_hoc && (plan_result.is_err() || (names_no_case && !is_unfiltered)) {
            unregistered::print_warnings(suite, roots);
        }
        let plan = plan_result?;
        if request.settings.should_build {
            let configs: Vec<_> = iterate_runnable(&plan.cases, registry).map(|(_, config)| config).collect();
            crate::languages::build_scenarios(suite, roots, &configs)?;
        }

        // Every shard reads every source, so that the merge can verify that they ran the same code and tests.
        let units = discover_units(suite, roots, &plan, &selection, false)?;
        let jobs = request.settings.get_job_count();
        let has_parallel_row = plan.cases.iter().any(|case| case.scenario_config(registry).parallel);
        // Repetitions of a unit have the same reference, so they never overlap.
        let job_count = if has_parallel_row { jobs } else { jobs.min(units.len()) };
        let options = LoadOptions { job_count, needs_hash: request.shard.is_some(), rejects_unsupported_uses: false };
        let (mut loaded_units, listings) =
            load_units(loaded, roots, &units, &[UnitKind::Scenario, UnitKind::Tests], options)?;
        // This follows loading, since the imports of a scenario that does not load are unknown.
        if is_unfiltered {
            unregistered::require_all_registered(suite, roots)?;
        }

        let all_cases = CaseList::from_units(registry, &plan, &selection, &units, listings)?;
        let total = all_cases.cases.len();
        let plan_hash = all_cases.compute_hash(registry, &plan, &selection);
        let row_ids: HashSet<&String> = all_cases.iterate_first_cases().map(|case| &case.scenario).collect();
        let gaps = plan.gaps.iter().filter(|gap| row_ids.contains(&gap.scenario)).cloned().collect();
        let case_list = request.shard.map(|shard| all_cases.select_shard(shard)).unwrap_or(all_cases);

        let mut errors = ErrorList::default();
        let unit_indices: Vec<usize> = case_list.groups.iter().map(|group| group.unit_index).collect();
        let units = loaded_units.compile_units(&unit_indices, &mut errors)?;
        errors.into_result()?;
        let plan_event = RunPlan {
            root: suite.directory.display().to_string(),
            cases: case_list.cases.iter().map(|case| case.to_planned_case(registry)).collect(),
            rules: Vec::new(),
            jobs,
            total,
            plan_hash,
            shard: request.shard.map(|shard| Shard {
                index: shard.index,
                count: shard.count,
                sources_hash: loaded_units.compute_hash(),
            }),
            gaps,
            has_reported_cases: units.values().flat_map(|unit| &unit.guest).any(|guest| guest.reports_cases()),
        };
        let is_shard = request.shard.is_some_and(|shard| shard.count > 1);
        Ok(Self { case_list, units: units.into(), plan_event, is_shard })
    }

    pub fn cases(&self) -> &[Case] {
        &self.case_list.cases
    }

    pub(crate) fn list_lanes<'a>(&'a self, registry: &'a Registry) -> IndexSet<&'a String> {
        iterate_runnable(self.cases(), registry).map(|(_, config)| &config.lane).collect()
    }

    /// Returns the rules that the lanes of these cases grant.
    pub(crate) fn list_rules(&self, suite: &Arc<Suite>) -> Vec<String> {
        let urls = Arc::new(collect_declared_urls(suite));
        let list_lane_rules = |lane: &String| Grants::new(suite.clone(), lane, urls.clone()).list_rules();
        let rules: IndexSet<_> = self.list_lanes(&suite.registry).into_iter().flat_map(list_lane_rules).collect();
        rules.into_iter().collect()
    }

    /// Returns the surfaces that must be healthy before the first case starts.
    pub(crate) fn list_required_surfaces(&self, registry: &Registry) -> Vec<String> {
        let mut names = IndexSet::new();
        let mut seen_lanes = IndexSet::new();
        for (_, config) in iterate_runnable(self.cases(), registry) {
            match &config.surfaces {
                Some(surfaces) => names.extend(surfaces),
                None if seen_lanes.insert(&config.lane) => {
                    names.extend(tapgate_policy::list_granted_surfaces(&registry.lanes[&config.lane]))
                }
                None => {}
            }
        }
        names.into_iter().cloned().collect()
    }
}

fn iterate_runnable<'a>(
    cases: &'a [Case],
    registry: &'a Registry,
) -> impl Iterator<Item = (&'a Case, &'a ScenarioConfig)> {
    let included_cases = cases.iter().filter(|case| case.get_exclusion_reason(registry).is_none());
    included_cases.map(|case| (case, case.scenario_config(registry)))
}
