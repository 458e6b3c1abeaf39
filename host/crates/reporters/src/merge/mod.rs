//! `tapgate report`: merges stored runs into one event stream, which is dispatched like that of a live run.

mod compatibility;
mod gate;
mod shards;

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use tapgate_config::text;
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_events::{Event, EventKind, Exit, GateReport, RunState, is_gate_failure};

use crate::console::{Console, OutputFormat};
use crate::dispatcher::Dispatcher;
use crate::error_codes;
use crate::merge::shards::{ShardSet, ShardSource};
use crate::sink::create_write_error;
use crate::storage::event_reader;
use crate::storage::layout::{
    CASES_DIRECTORY, LOGS_DIRECTORY, MERGED_REPORT_DIRECTORY, OUTPUT_DIRECTORY, SCENARIO_TAP_FILE,
};
use crate::storage::run_directory::{RunDirectory, create_tapgate_directory};

/// Reports the runs in `run_directories` as one run, into `report_directory`. If that is `None`, the reports
/// of a single killed run are written to its own directory, and any others to `./.tapgate/report`.
pub fn report_stored_runs(
    run_directories: &[PathBuf],
    report_directory: Option<&Path>,
    format: Option<OutputFormat>,
) -> Result<Exit, CommandError> {
    merge_runs(run_directories, report_directory, Console::from_process(format))
}

pub(crate) fn merge_runs(
    run_directories: &[PathBuf],
    report_directory: Option<&Path>,
    console: Console,
) -> Result<Exit, CommandError> {
    let run_id = text::generate_random_hex::<8>();
    // The destination is cleared before the runs are read, so that an error cannot leave an earlier green report.
    let destination = open_destination(run_directories, report_directory, &run_id)?;
    let copy_destination = (!destination.is_event_source()).then(|| destination.path().to_owned());
    let mut merger = EventMerger {
        dispatcher: Dispatcher::new(destination, console, Arc::default(), None)?,
        has_multiple_runs: run_directories.len() > 1,
        elapsed_us: 0,
        gate_report: None,
    };

    let shards = ShardSet::from_directories(run_directories, run_id);
    merger.emit_event(EventKind::RunStarted(shards.header));
    if let Some(plan) = shards.plan {
        merger.emit_event(EventKind::Planned(Box::new(plan)));
    }
    shards.errors.into_iter().for_each(|error| merger.emit_event(EventKind::Problem(error)));
    let mut is_finished = true;
    let mut has_all_gate_verdicts = shards.has_all_shards;
    for (index, source) in shards.sources.iter().enumerate() {
        // Every shard numbers its stored logs from 1.
        let log_prefix = if merger.has_multiple_runs { format!("{}-", index + 1) } else { String::new() };
        if let Some(Err(error)) = copy_destination.as_ref().map(|path| copy_files(&source.directory, path, &log_prefix))
        {
            merger.emit_event(EventKind::Problem(error));
        }
        let state = merger.replay_run(source, &log_prefix);
        is_finished &= state.has_finished() || merger.has_multiple_runs;
        has_all_gate_verdicts &= state.get_gate_verdict().is_some();
    }
    // The merged gate is clean only if the gate of every shard is clean.
    if let Some(mut report) = merger.gate_report.take()
        && (has_all_gate_verdicts || is_gate_failure(report.verdict))
    {
        if has_all_gate_verdicts {
            gate::check_required_allowances(&mut report);
        }
        merger.emit_event(EventKind::GateFinished(Box::new(report)));
    }
    if is_finished {
        merger.emit_event(EventKind::RunFinished);
    }
    Ok(merger.dispatcher.finish_reports())
}

fn open_destination(
    run_directories: &[PathBuf],
    report_directory: Option<&Path>,
    run_id: &str,
) -> Result<RunDirectory, CommandError> {
    // A run that is still active, or whose directory is not writable, falls through to the default destination.
    if let ([directory], None) = (run_directories, report_directory)
        && event_reader::read_header(directory).is_ok()
        && !event_reader::is_finished(directory)
        && let Ok(destination) = RunDirectory::reopen_stored_run(directory, run_id)
    {
        return Ok(destination);
    }
    let path = match report_directory {
        Some(path) => path.to_owned(),
        None => create_tapgate_directory(Path::new("."))?.join(MERGED_REPORT_DIRECTORY),
    };
    // The file could be the `events.jsonl` in the destination, which replacing the destination would delete.
    if let Some(file) = run_directories.iter().find(|path| path.is_file()) {
        let diagnostic = Diagnostic::new(error_codes::NOT_A_RUN_DIRECTORY, format!("{} is a file", file.display()));
        return Err(CommandError::usage(diagnostic.with_help("pass the directory of the run")));
    }
    let canonical_path = path.canonicalize().ok();
    let is_destination =
        |directory: &&PathBuf| canonical_path.is_some() && directory.canonicalize().ok() == canonical_path;
    match run_directories.iter().find(is_destination) {
        None => RunDirectory::create_or_replace(&path, run_id),
        Some(directory) if run_directories.len() == 1 => RunDirectory::reopen_stored_run(directory, run_id),
        Some(directory) => {
            let message = format!("{} is one of the runs, so the merged reports would replace it", directory.display());
            let diagnostic = Diagnostic::new(error_codes::DIRECTORY_CONFLICT, message);
            Err(CommandError::usage(diagnostic.with_help("choose another --report-dir")))
        }
    }
}

struct EventMerger {
    dispatcher: Dispatcher,
    has_multiple_runs: bool,
    /// The greatest event time so far. Each shard's times are relative to its own start, so shards overlap in time.
    elapsed_us: u64,
    gate_report: Option<GateReport>,
}

impl EventMerger {
    fn emit_event(&mut self, kind: EventKind) {
        self.dispatcher.dispatch_event(Event { kind, us: self.elapsed_us, case: None });
    }

    /// Dispatches the events of `source`, and returns the state of that run alone.
    fn replay_run(&mut self, source: &ShardSource, log_prefix: &str) -> RunState {
        let message_prefix =
            if self.has_multiple_runs { format!("{}: ", source.directory.display()) } else { String::new() };
        let mut state = RunState::default();
        let mut has_error = false;
        for result in event_reader::read_events(&source.directory).into_iter().flatten() {
            let mut event = result.unwrap_or_else(|error| Event { kind: EventKind::Problem(error), us: 0, case: None });
            state.apply_event(&event);
            self.elapsed_us = self.elapsed_us.max(event.us);
            source.remap_case_ids(event.case.as_mut_slice());
            match &mut event.kind {
                EventKind::RunStarted(_)
                | EventKind::Planned(_)
                | EventKind::Notice { .. }
                | EventKind::RunFinished => {
                    continue;
                }
                EventKind::GateFinished(report) => {
                    report.errors.iter_mut().for_each(|line| source.remap_case_ids(&mut line.cases));
                    gate::add_source_prefixes(report, &message_prefix, log_prefix);
                    match &mut self.gate_report {
                        Some(merged_report) => gate::merge_gate_report(merged_report, (**report).clone()),
                        None => self.gate_report = Some((**report).clone()),
                    }
                    continue;
                }
                EventKind::GateLine(line) => source.remap_case_ids(&mut line.cases),
                EventKind::Problem(error) => {
                    error.message.insert_str(0, &message_prefix);
                    has_error = true;
                }
                _ => {}
            }
            self.dispatcher.dispatch_event(event);
        }
        // The merged stream has its own start, plan and end, which would hide a missing or repeated one in this run.
        let is_truncated = self.has_multiple_runs && (!state.has_finished() || state.get_gate_verdict().is_none());
        if (is_truncated || state.is_out_of_order()) && !has_error {
            let message = format!("{message_prefix}{}", state.compute_verdict().reason);
            let error = CommandError::unverified(Diagnostic::new(error_codes::INCOMPLETE_RUN, message));
            self.emit_event(EventKind::Problem(error));
        }
        state
    }
}

/// Copies the files of the cases and the stored logs. Symbolic links, which a CI artifact may contain, are skipped.
fn copy_files(run_directory: &Path, destination: &Path, log_prefix: &str) -> Result<(), CommandError> {
    let walk_directory = |name| walkdir::WalkDir::new(run_directory.join(name)).follow_root_links(false);
    let entries = [CASES_DIRECTORY, LOGS_DIRECTORY].into_iter().flat_map(walk_directory).flatten();
    for file in entries.filter(|entry| entry.file_type().is_file()) {
        let relative_path = file.path().strip_prefix(run_directory).expect("every entry is under `run_directory`");
        // Each `scenario.tap` is generated again, except for one under `out/`, which the scenario wrote.
        if file.file_name() == SCENARIO_TAP_FILE
            && !relative_path.components().any(|component| component == Component::Normal(OUTPUT_DIRECTORY.as_ref()))
        {
            continue;
        }
        let mut target = destination.join(relative_path);
        if relative_path.starts_with(LOGS_DIRECTORY) {
            target.set_file_name(format!("{log_prefix}{}", file.file_name().display()));
        }
        let result = fs::create_dir_all(target.with_file_name("")).and_then(|()| fs::copy(file.path(), &target));
        result.map_err(|error| create_write_error(target.display(), &error))?;
    }
    Ok(())
}
