//! `tapgate run --watch`. Each iteration is a complete run, with its own lock, gate and reports.

mod snapshot;
mod watcher;

use std::collections::BTreeSet;
use std::path::Path;

use tapgate_config::Environment;
use tapgate_diagnostics::CommandError;
use tapgate_events::Exit;
use tapgate_reporters::print_to_stderr;
use tapgate_runner::{RunRequest, SignalListener, SuiteLocator, create_runtime, execute_run};

use self::snapshot::SourceSnapshot;
use self::watcher::DirectoryWatcher;

pub fn watch_suite(locator: &SuiteLocator, request: RunRequest) -> Result<Exit, CommandError> {
    let runtime = create_runtime()?;
    let mut signals = runtime.block_on(async { SignalListener::install_handlers() })?;
    let mut watcher = DirectoryWatcher::new()?;
    let mut state =
        WatchState { locator, request, snapshot: None, pending_cases: BTreeSet::new(), registry_error: None };
    loop {
        match state.run_changed_cases(&mut watcher)? {
            Some(exit @ Exit::Interrupted(_)) => return Ok(exit),
            Some(_) => print_to_stderr("waiting for changes; Ctrl-C ends\n"),
            None => {}
        }
        let signal = runtime.block_on(async {
            tokio::select! {
                biased;
                signal = signals.wait_for_signal() => Some(signal),
                () = watcher.wait_for_change() => None,
            }
        });
        if let Some(signal) = signal {
            return Ok(Exit::Interrupted(signal));
        }
    }
}

struct WatchState<'a> {
    locator: &'a SuiteLocator,
    request: RunRequest,
    snapshot: Option<SourceSnapshot>,
    /// Changed cases whose run ended without a verdict.
    pending_cases: BTreeSet<String>,
    /// The error of the previous iteration, if the registry did not load in it.
    registry_error: Option<CommandError>,
}

impl WatchState<'_> {
    /// Returns `None` if nothing has changed.
    fn run_changed_cases(&mut self, watcher: &mut DirectoryWatcher) -> Result<Option<Exit>, CommandError> {
        let snapshot = self.locator.load_suite(Environment::Process).and_then(|suite| {
            // The files are watched before they are read, so that no change is missed.
            watcher.add_suite(&suite)?;
            SourceSnapshot::new(&suite, &self.request, self.snapshot.as_ref())
        });
        let snapshot = match snapshot {
            Ok(snapshot) => snapshot,
            Err(error) if self.registry_error.as_ref() == Some(&error) => return Ok(None),
            Err(error) if self.snapshot.is_none() => return Err(error),
            Err(error) => {
                self.registry_error = Some(error);
                // The run reports the error, and replaces the reports of the previous run.
                return execute_run(self.locator, &self.request).map(Some);
            }
        };
        watcher.add_directories(snapshot.iterate_files().filter_map(|file| file.parent()).map(Path::to_owned))?;

        let was_registry_invalid = self.registry_error.take().is_some();
        let changed_cases = snapshot.find_changed_cases(self.snapshot.as_ref().filter(|_| !was_registry_invalid));
        // A case whose load error was already reported must not block the others.
        snapshot.iterate_unloadable_cases().for_each(|name| _ = self.pending_cases.remove(name));
        let is_first_run = self.snapshot.replace(snapshot).is_none();
        if changed_cases.is_empty() && !is_first_run {
            return Ok(None);
        }
        self.pending_cases.extend(changed_cases);
        let mut request = self.request.clone();
        if !is_first_run {
            request.selection.case_names = Some(self.pending_cases.clone());
        }
        let exit = execute_run(self.locator, &request)?;
        if matches!(exit, Exit::Green | Exit::Red) {
            self.pending_cases.clear();
        }
        Ok(Some(exit))
    }
}
