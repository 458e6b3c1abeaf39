//! A whole run, from opening its reports to its exit code.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tapgate_capability::RunContext;
use tapgate_component::paths::make_relative;
use tapgate_config::{Roots, ScenarioConfig, Suite, text};
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_events::{EventKind, Exit, GateReport, GateVerdict, RunStarted};
use tapgate_redaction::Redactor;
use tapgate_reporters::{ReportOptions, ReporterThread};

use crate::error_codes;
use crate::prepare::PreparedRun;
use crate::request::RunRequest;
use crate::session::run_session;
use crate::signals::SignalListener;
use crate::suite_locator::{LoadedSuite, SuiteLocator};
use crate::verbose::set_verbose_log_redactor;
use crate::workers::create_runtime;

/// Ctrl-C also reaches a compiler, whose exit can be observed before the signal is.
const SIGNAL_DELIVERY_TIMEOUT: Duration = Duration::from_millis(200);

/// Once a report directory is known, every error goes into the reports, so that no earlier green report remains.
pub fn execute_run(locator: &SuiteLocator, request: &RunRequest) -> Result<Exit, CommandError> {
    let settings = &request.settings;
    let runtime = create_runtime()?;
    let signals = runtime.block_on(async { SignalListener::install_handlers() })?;
    let mut redactor = Redactor::default();
    let load_result = locator.load_suite_with_secrets(&mut redactor);
    let suite_directory = match &load_result {
        Ok((suite, _)) => suite.directory.clone(),
        Err(_) if locator.find_registry_file().is_ok_and(|file| file.exists()) => locator.get_suite_directory(),
        Err(_) if settings.report_directory.is_some() => PathBuf::new(),
        Err(error) => return Err(error.clone()),
    };
    let redactor = Arc::new(redactor);
    set_verbose_log_redactor(redactor.clone());

    let run_id = text::generate_random_hex::<8>();
    let started_at = jiff::Timestamp::now();
    let commit = request.shard.and_then(|_| find_commit(&suite_directory));
    tracing::debug!(%run_id, suite = %suite_directory.display(), "starting the run");
    let options = ReportOptions {
        report_directory: settings.report_directory.clone(),
        suite_directory,
        retained_run_count: settings.retained_run_count,
        format: settings.output_format,
        run_id: run_id.clone(),
        started_at,
    };
    let (reporters, events) = ReporterThread::start(options, redactor.clone())?;
    events.emit(EventKind::RunStarted(RunStarted {
        commit,
        no_skips: settings.no_skips,
        no_flaky: settings.no_flaky,
        ..RunStarted::new(run_id.clone(), started_at)
    }));
    let result = load_result.and_then(|(mut suite, secrets)| {
        let roots = apply_ad_hoc_scenario(&mut suite, request)?;
        let directory = reporters.run_directory().into();
        let loaded = LoadedSuite { suite: suite.into(), secrets, redactor };
        let run = loaded.create_run_context(run_id, directory, events.clone());
        runtime.block_on(prepare_and_run(Arc::new(run), loaded, roots, request, &reporters, signals))
    });
    // An interrupted compilation or a hanging name lookup must not delay the verdict.
    runtime.shutdown_background();
    if let Err(error) = result {
        events.emit(EventKind::Problem(error));
    }
    events.emit(EventKind::RunFinished);
    Ok(reporters.finish())
}

/// Returns the commit of the registry's checkout or, if git is unavailable, the one that GitHub Actions
/// or GitLab CI names.
fn find_commit(suite_directory: &Path) -> Option<String> {
    let read_variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    tapgate_component::git::read_head_commit(suite_directory)
        .or_else(|| ["GITHUB_SHA", "CI_COMMIT_SHA"].into_iter().find_map(read_variable))
}

/// Returns the roots of the run. The file of an ad hoc scenario may be outside `roots`, and its imports may not.
fn apply_ad_hoc_scenario(suite: &mut Suite, request: &RunRequest) -> Result<Roots, CommandError> {
    let roots = Roots::from_suite(suite);
    let Some((id, config)) = &request.ad_hoc_scenario else { return Ok(roots) };
    // The path is made relative because it is serialized as JSON, and the suite's directory need not be UTF-8.
    let source = config.source.as_ref().map(|path| make_relative(&suite.directory, path));
    if let Some(path) = source.as_ref().filter(|path| path.to_str().is_none()) {
        let message = format!("the path {} is not valid UTF-8", path.display());
        return Err(CommandError::usage(
            Diagnostic::new(error_codes::PATH_NOT_UTF8, message).with_help("rename the file"),
        ));
    }
    let source = source.map(|path| if path.as_os_str().is_empty() { ".".into() } else { path });
    suite.registry.scenarios = [(id.clone(), ScenarioConfig { source, ..config.clone() })].into();
    Ok(config.source.iter().flat_map(|source| source.canonicalize()).fold(roots, Roots::with_root))
}

async fn prepare_and_run(
    run: Arc<RunContext>,
    loaded: LoadedSuite,
    roots: Roots,
    request: &RunRequest,
    reporters: &ReporterThread,
    signals: SignalListener,
) -> Result<(), CommandError> {
    let cancellation = signals.into_cancellation_token(run.events.clone());
    let preparation = tokio::task::spawn_blocking({
        let request = request.clone();
        move || PreparedRun::new(&loaded, &roots, &request)
    });
    reporters.write_effective_config(&run.suite)?;
    let Some(joined) = cancellation.run_until_cancelled(preparation).await else { return Ok(()) };
    let result = joined.map_err(|error| CommandError::unverified(Diagnostic::new(error_codes::INTERNAL, error)))?;
    if result.is_err() && request.settings.should_build {
        let _ = tokio::time::timeout(SIGNAL_DELIVERY_TIMEOUT, cancellation.cancelled()).await;
    }
    let mut prepared = result?;
    tracing::debug!(case_count = prepared.cases().len(), "loaded the scenarios");
    reporters.require_empty_outputs(prepared.cases().iter().map(|case| case.directory.as_str()))?;
    prepared.plan_event.rules = prepared.list_rules(&run.suite);
    run.events.emit(EventKind::Planned(Box::new(std::mem::take(&mut prepared.plan_event))));
    if prepared.cases().is_empty() {
        // A shard without a case does not use the stack.
        let report = GateReport::new(GateVerdict::Off, vec!["this shard has no case".into()]);
        run.events.emit(EventKind::GateFinished(report.into()));
        return Ok(());
    }
    let units = prepared.units.clone();
    let write_failure_flag = reporters.get_write_failure_flag();
    let result = run_session(run, prepared, request.settings.clone(), &write_failure_flag, cancellation).await;
    // Unmapping the compiled code takes milliseconds, which must not delay the verdict.
    std::thread::spawn(move || drop(units));
    result
}
