//! A `run` or `try` that fails before it starts must leave no earlier green report, neither in
//! `--report-dir` nor behind `.tapgate/latest`.

use std::path::Path;
use std::sync::Arc;

use tapgate_config::text;
use tapgate_diagnostics::{CommandError, CommandErrorKind};
use tapgate_events::{EventKind, Exit, RunStarted};
use tapgate_reporters::{OutputFormat, ReportOptions, ReporterThread};
use tapgate_runner::SuiteLocator;

/// Replaces earlier reports with a run that holds only `error`. Returns `error` as the error
/// if there is no report to replace, in which case it has not been printed.
pub fn record_startup_failure(
    locator: &SuiteLocator,
    report_directory: Option<&Path>,
    error: CommandError,
) -> Result<Exit, CommandError> {
    let suite_directory = locator.get_suite_directory();
    let had_latest_link = tapgate_reporters::remove_latest_link(&suite_directory);
    let report_directory = report_directory.filter(|path| path.is_dir() && error.kind != CommandErrorKind::Locked);

    let run_id = text::generate_random_hex::<8>();
    let started_at = jiff::Timestamp::now();
    let start_reporters = |report_directory: Option<&Path>| {
        let options = ReportOptions {
            report_directory: report_directory.map(Path::to_owned),
            suite_directory: suite_directory.clone(),
            retained_run_count: 1,
            format: Some(OutputFormat::Terminal),
            run_id: run_id.clone(),
            started_at,
        };
        ReporterThread::start(options, Arc::default()).ok()
    };
    let mut started = report_directory.and_then(|path| start_reporters(Some(path)));
    if started.is_none() && had_latest_link {
        started = start_reporters(None);
    }
    let Some((reporters, events)) = started else { return Err(error) };
    events.emit(EventKind::RunStarted(RunStarted::new(run_id, started_at)));
    events.emit(EventKind::Problem(error));
    events.emit(EventKind::RunFinished);
    Ok(reporters.finish())
}
