//! Reconstructs the header and the plan of a whole run from its shards.

use std::collections::BTreeMap;
use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_events::{CaseId, RunPlan, RunStarted};

use crate::error_codes;
use crate::merge::compatibility::{StoredRun, get_shard_count, get_shard_index};

/// The number of missing shards that an error lists.
const MAX_LISTED_SHARDS: usize = 20;

pub struct ShardSet {
    pub header: RunStarted,
    /// The cases of the runs in `sources`. `None` if none of them has a plan.
    pub plan: Option<RunPlan>,
    /// The runs that are compatible with each other.
    pub sources: Vec<ShardSource>,
    pub errors: Vec<CommandError>,
    pub has_all_shards: bool,
}

pub struct ShardSource {
    pub directory: PathBuf,
    /// The id in the merged plan of each case of this shard.
    merged_ids: Vec<CaseId>,
}

impl ShardSource {
    fn new(run: &StoredRun<'_>, merged_plan: Option<&RunPlan>) -> Self {
        let merged_cases = merged_plan.map_or(&[][..], |plan| &plan.cases);
        let cases = run.plan.iter().flat_map(|plan| &plan.cases);
        let merged_ids = cases.map(|case| merged_cases.partition_point(|other| other.place < case.place) as CaseId);
        Self { directory: run.directory.into(), merged_ids: merged_ids.collect() }
    }

    /// Replaces each id with its id in the merged plan. An id outside the shard's plan stays outside the merged plan.
    pub fn remap_case_ids(&self, ids: &mut [CaseId]) {
        for id in ids {
            *id = self.merged_ids.get(*id as usize).copied().unwrap_or(CaseId::MAX);
        }
    }
}

impl ShardSet {
    /// `run_id` becomes the id of the merged run. A single run keeps its own id.
    pub fn from_directories(run_directories: &[PathBuf], run_id: String) -> Self {
        let mut runs = Vec::new();
        let mut errors = Vec::new();
        let mut rejected_indices = Vec::new();
        for directory in run_directories {
            match StoredRun::from_directory(directory) {
                Ok(run) => match run.require_compatible_with(&runs) {
                    Ok(()) => runs.push(run),
                    Err(error) => {
                        errors.push(error);
                        rejected_indices.extend(run.plan.as_deref().map(get_shard_index));
                    }
                },
                Err(error) => errors.push(error),
            }
        }
        runs.sort_by_key(|run| run.plan.as_deref().map(get_shard_index));
        let plans: Vec<&RunPlan> = runs.iter().filter_map(|run| run.plan.as_deref()).collect();
        let plan = merge_plans(&plans);
        let has_all_shards = plan.as_ref().is_none_or(|plan| require_all_shards(&plans, plan, &[]).is_ok());
        errors.extend(plan.as_ref().and_then(|plan| require_all_shards(&plans, plan, &rejected_indices).err()));
        let sources = runs.iter().map(|run| ShardSource::new(run, plan.as_ref())).collect();
        Self { header: merge_headers(&runs, run_id), plan, sources, errors, has_all_shards }
    }
}

fn merge_plans(plans: &[&RunPlan]) -> Option<RunPlan> {
    let first_plan = *plans.first()?;
    let cases: BTreeMap<_, _> = plans.iter().flat_map(|plan| &plan.cases).map(|case| (case.place, case)).collect();
    let rules: IndexSet<&String> = plans.iter().flat_map(|plan| &plan.rules).collect();
    let gaps: IndexMap<_, _> =
        plans.iter().flat_map(|plan| &plan.gaps).map(|gap| ((&gap.scenario, &gap.variant), gap)).collect();
    Some(RunPlan {
        root: first_plan.root.clone(),
        cases: cases.into_values().cloned().collect(),
        gaps: gaps.into_values().cloned().collect(),
        rules: rules.into_iter().cloned().collect(),
        jobs: plans.iter().fold(0, |jobs, plan| plan.jobs.saturating_add(jobs)),
        total: first_plan.total,
        plan_hash: first_plan.plan_hash.clone(),
        shard: None,
        has_reported_cases: plans.iter().any(|plan| plan.has_reported_cases),
    })
}

/// The shards in `rejected_indices` already have an error, so they are not reported as missing.
fn require_all_shards(plans: &[&RunPlan], merged: &RunPlan, rejected_indices: &[usize]) -> Result<(), CommandError> {
    let shard_count = get_shard_count(plans[0]);
    let missing_shards: Vec<String> = (1..=shard_count)
        .filter(|index| plans.iter().all(|plan| get_shard_index(plan) != *index) && !rejected_indices.contains(index))
        .take(MAX_LISTED_SHARDS)
        .map(|index| format!("{index}/{shard_count}"))
        .collect();
    let case_count: usize = plans.iter().map(|plan| plan.cases.len()).sum();
    let distinct_count = merged.cases.len();
    let has_all_cases = case_count == merged.total && distinct_count == merged.total;
    let message = match missing_shards.as_slice() {
        [] if has_all_cases || !rejected_indices.is_empty() => return Ok(()),
        [] => format!(
            "the shards contain {case_count} cases ({distinct_count} distinct), but their plan has {}",
            merged.total
        ),
        [shard] => format!("shard {shard} is missing"),
        shards => format!("shards {} are missing", shards.join(", ")),
    };
    let diagnostic = Diagnostic::new(error_codes::MISSING_SHARD, message);
    Err(CommandError::unverified(diagnostic.with_help("pass the directory of every shard")))
}

/// `no_skips` or `no_flaky` on any shard applies to the merged run.
fn merge_headers(runs: &[StoredRun<'_>], run_id: String) -> RunStarted {
    if let [run] = runs {
        return run.header.clone();
    }
    let started_at = runs.iter().map(|run| run.header.started_at).min().unwrap_or_else(jiff::Timestamp::now);
    RunStarted {
        commit: runs.iter().find_map(|run| run.header.commit.clone()),
        no_skips: runs.iter().any(|run| run.header.no_skips),
        no_flaky: runs.iter().any(|run| run.header.no_flaky),
        ..RunStarted::new(run_id, started_at)
    }
}
