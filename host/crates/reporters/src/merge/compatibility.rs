//! Checks that stored runs are distinct shards of one plan.

use std::fmt::Display;
use std::path::Path;

use tapgate_config::is_valid_name;
use tapgate_diagnostics::{CommandError, Diagnostic, ErrorCode};
use tapgate_events::{PlannedCase, RunPlan, RunStarted};

use crate::error_codes;
use crate::storage::event_reader;

/// Shards that started further apart than this are not from one pipeline run.
const MAX_START_INTERVAL_HOURS: i64 = 24;

/// The header and the plan of a stored run.
pub struct StoredRun<'a> {
    pub directory: &'a Path,
    pub header: RunStarted,
    pub plan: Option<Box<RunPlan>>,
}

impl<'a> StoredRun<'a> {
    pub fn from_directory(directory: &'a Path) -> Result<Self, CommandError> {
        let header = event_reader::read_header(directory)?;
        // An invalid event is reported when the events are replayed.
        let plan = event_reader::read_plan(directory)?;
        // A stored run is untrusted input.
        let mut case_directories = plan.iter().flat_map(|plan| &plan.cases).map(PlannedCase::get_directory);
        if let Some(path) = case_directories.find(|path| !path.split(['/', '#']).all(is_valid_name)) {
            let message = format!("{} is corrupt: {path:?} is not a valid case name", directory.display());
            return Err(CommandError::usage(Diagnostic::new(error_codes::CORRUPT_EVENTS, message)));
        }
        Ok(Self { directory, header, plan })
    }

    pub fn require_compatible_with(&self, others: &[Self]) -> Result<(), CommandError> {
        others.iter().try_for_each(|other| self.require_same_origin(other))?;
        others.iter().try_for_each(|other| self.require_distinct_shard_of_same_plan(other))
    }

    /// Fails unless both runs have the same tapgate version and commit, and started close in time.
    fn require_same_origin(&self, other: &Self) -> Result<(), CommandError> {
        let create_error = |property: &str, own_value: &dyn Display, other_value: &dyn Display, help: &str| {
            let message = format!(
                "the shards' {property}: {own_value} in {}, {other_value} in {}",
                self.directory.display(),
                other.directory.display()
            );
            CommandError::usage(Diagnostic::new(error_codes::SHARD_MISMATCH, message).with_help(help))
        };
        if self.header.tapgate != other.header.tapgate {
            let help = "run every shard with the same tapgate";
            return Err(create_error("tapgate versions differ", &self.header.tapgate, &other.header.tapgate, help));
        }
        // A run without `--shard`, or one that was refused before it had a plan, is reported by other checks.
        let is_shard = |run: &Self| run.plan.as_ref().is_some_and(|plan| plan.shard.is_some());
        if self.header.commit != other.header.commit && is_shard(self) && is_shard(other) {
            let own_commit = self.header.commit.as_deref().unwrap_or("unknown");
            let other_commit = other.header.commit.as_deref().unwrap_or("unknown");
            let help =
                "run every shard from the same commit; where git is unavailable, set GITHUB_SHA or CI_COMMIT_SHA";
            return Err(create_error("commits differ", &own_commit, &other_commit, help));
        }
        let interval_seconds = (self.header.started_at.as_second() - other.header.started_at.as_second()).abs();
        if interval_seconds > MAX_START_INTERVAL_HOURS * 3600 {
            let property = format!("start times are more than {MAX_START_INTERVAL_HOURS} hours apart");
            let help = "run the older shard again";
            return Err(create_error(&property, &self.header.started_at, &other.header.started_at, help));
        }
        Ok(())
    }

    fn require_distinct_shard_of_same_plan(&self, other: &Self) -> Result<(), CommandError> {
        let Some(plan) = self.plan.as_deref() else { return Ok(()) };
        let Some(other_plan) = other.plan.as_deref() else { return Ok(()) };
        let shard_index = get_shard_index(plan);
        let shard_count = get_shard_count(plan);
        let create_error = |code: ErrorCode, relation: &str, help: &str| {
            let message = format!(
                "{} (shard {shard_index}/{shard_count}) {relation} {}",
                self.directory.display(),
                other.directory.display()
            );
            CommandError::usage(Diagnostic::new(code, message).with_help(help))
        };
        if let Some(difference) = describe_plan_difference(plan, other_plan) {
            return Err(create_error(error_codes::SHARD_MISMATCH, "has a different plan than", &difference));
        }
        if get_sources_hash(plan) != get_sources_hash(other_plan) {
            let help = "run every shard from the same commit and build";
            return Err(create_error(error_codes::SHARD_MISMATCH, "ran different sources than", help));
        }
        if shard_index == get_shard_index(other_plan) {
            return Err(create_error(error_codes::DUPLICATE_SHARD, "repeats the cases of", "pass each shard once"));
        }
        Ok(())
    }
}

/// Returns `None` if the plans are the same. If only their hashes differ, it lists the possible causes.
fn describe_plan_difference(plan: &RunPlan, other: &RunPlan) -> Option<String> {
    let shard_count = get_shard_count(plan);
    let other_shard_count = get_shard_count(other);
    if shard_count != other_shard_count {
        Some(format!("shard counts differ ({shard_count} and {other_shard_count}); use the same N in `--shard K/N`"))
    } else if plan.total != other.total {
        Some(format!(
            "the plans have {} and {} cases; give every shard the same scenarios, filters and --repeat",
            plan.total, other.total
        ))
    } else if plan.plan_hash != other.plan_hash {
        Some(
            "the shards differ in a filter, a scenario (including its `params`), a lane, a variant's image or \
             command, or the gate's rules\ncompare their effective.json"
                .into(),
        )
    } else {
        None
    }
}

/// A run without `--shard` is shard 1 of 1.
pub fn get_shard_index(plan: &RunPlan) -> usize {
    plan.shard.as_ref().map_or(1, |shard| shard.index)
}

pub fn get_shard_count(plan: &RunPlan) -> usize {
    plan.shard.as_ref().map_or(1, |shard| shard.count)
}

fn get_sources_hash(plan: &RunPlan) -> Option<&str> {
    plan.shard.as_ref().map(|shard| shard.sources_hash.as_str())
}
