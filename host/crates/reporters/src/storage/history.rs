//! The earlier runs of a suite.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_events::{CaseId, EventKind, RunState};

use crate::error_codes;
use crate::storage::layout::{LATEST_LINK, RUNS_DIRECTORY, TAPGATE_DIRECTORY, TRASH_DIRECTORY};
use crate::storage::{event_reader, lock, trash};

/// Removes the link `.tapgate/latest`, and returns whether there was one.
pub fn remove_latest_link(suite_directory: &Path) -> bool {
    let link = suite_directory.join(TAPGATE_DIRECTORY).join(LATEST_LINK);
    link.is_symlink() && fs::remove_file(link).is_ok()
}

/// Points `.tapgate/latest` at `target`, if `.tapgate` exists and its file system supports links.
pub fn update_latest_link(suite_directory: &Path, target: &Path) {
    remove_latest_link(suite_directory);
    let _ = std::os::unix::fs::symlink(target, suite_directory.join(TAPGATE_DIRECTORY).join(LATEST_LINK));
}

/// Returns the subdirectories of `runs_directory` that are named `<timestamp>Z-<run id>`, the newest first.
fn list_runs(runs_directory: &Path) -> Vec<PathBuf> {
    let is_run_directory = |entry: &fs::DirEntry| {
        let name = entry.file_name();
        let parts = name.to_str().and_then(|name| name.split_once("Z-"));
        entry.file_type().is_ok_and(|file_type| file_type.is_dir())
            && parts.is_some_and(|(timestamp, run_id)| {
                timestamp.len() == "20000101T000000.000".len()
                    && run_id.len() == 16
                    && run_id.bytes().all(|byte| byte.is_ascii_hexdigit())
            })
    };
    let entries = fs::read_dir(runs_directory).into_iter().flatten().flatten();
    let mut runs: Vec<_> = entries.filter(is_run_directory).map(|entry| entry.path()).collect();
    runs.sort_unstable_by(|left, right| right.cmp(left));
    runs
}

pub fn find_latest_run(suite_directory: &Path) -> Option<PathBuf> {
    list_runs(&suite_directory.join(TAPGATE_DIRECTORY).join(RUNS_DIRECTORY)).into_iter().next()
}

/// Keeps `retained_run_count` runs, including `current_run`. A run that is active or was killed is never removed.
pub fn prune_runs(current_run: &Path, retained_run_count: usize) {
    let Some(runs_directory) = current_run.parent() else { return };
    let trash_directory = runs_directory.with_file_name(TRASH_DIRECTORY);
    let other_runs = list_runs(runs_directory).into_iter().filter(|run| run != current_run);
    for run in other_runs.skip(retained_run_count.saturating_sub(1)) {
        if event_reader::is_finished(&run) && !lock::is_locked(&run) {
            let _ = trash::move_to_trash(&run, &trash_directory).or_else(|_| fs::remove_dir_all(&run));
        }
    }
    trash::empty_trash_in_background(&trash_directory);
}

/// Finds the latest run that started a case, and returns the names of its cases that failed, could not be
/// verified, did not finish, or are associated with a fatal log record. Call it before
/// [`ReporterThread::start`](crate::ReporterThread::start), which removes the run in `report_directory`.
pub fn find_last_failed_cases(
    suite_directory: &Path,
    report_directory: Option<&Path>,
) -> Result<BTreeSet<String>, CommandError> {
    let create_error = |message: &str, help: &str| {
        CommandError::usage(Diagnostic::new(error_codes::NO_FAILED_CASES, message).with_help(help))
    };
    let retained_runs = list_runs(&suite_directory.join(TAPGATE_DIRECTORY).join(RUNS_DIRECTORY));
    let directories = report_directory.map(Path::to_owned).into_iter().chain(retained_runs);
    let with_start_time =
        |directory: PathBuf| Some((event_reader::read_header(&directory).ok()?.started_at, directory));
    let mut runs: Vec<_> = directories.filter_map(with_start_time).collect();
    runs.sort_by_key(|(started_at, _)| std::cmp::Reverse(*started_at));
    for (_, directory) in runs.iter().filter(|(_, directory)| !lock::is_locked(directory)) {
        match read_failed_cases(directory)? {
            None => {}
            Some(names) if names.is_empty() => {
                let message = format!("no case failed in the last run, {}", directory.display());
                return Err(create_error(&message, "run without --last-failed"));
            }
            Some(names) => return Ok(names),
        }
    }
    Err(create_error("--last-failed found no earlier run", "run without it, or give the --report-dir of that run"))
}

/// Returns `None` if no case started. The names have no `#N`. A reported case fails the case that reported it.
fn read_failed_cases(run_directory: &Path) -> Result<Option<BTreeSet<String>>, CommandError> {
    let mut state = RunState::default();
    let mut planned_cases = None;
    let mut fatal_line_cases = HashSet::new();
    let mut has_started_case = false;
    for event in event_reader::read_events(run_directory)? {
        let event = event?;
        state.apply_event(&event);
        match event.kind {
            EventKind::Planned(plan) => planned_cases = planned_cases.or(Some(plan.cases)),
            EventKind::CaseStarted { .. } => has_started_case = true,
            EventKind::GateLine(line) if line.allowed.is_none() => fatal_line_cases.extend(line.cases),
            _ => {}
        }
    }
    let has_failed = |id: &CaseId| !state.get_case_status(*id).status.is_ok() || fatal_line_cases.contains(id);
    let failed_cases = (0..).zip(planned_cases.iter().flatten()).filter(|(id, _)| has_failed(id));
    let names = failed_cases.map(|(_, case)| case.format_unnumbered_name());
    Ok(has_started_case.then(|| names.collect()))
}
