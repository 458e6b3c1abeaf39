//! Builders for event streams, and a console that captures its output.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use tapgate_diagnostics::{CommandError, CommandErrorKind, Diagnostic, ErrorCode};
use tapgate_events::*;

use crate::console::{Console, ConsoleSettings, OutputFormat};
use crate::dispatcher::Dispatcher;
use crate::storage::run_directory::RunDirectory;

pub const RUN_ID: &str = "0123456789abcdef";

#[derive(Debug, Clone)]
pub struct EventStream(pub Vec<Event>);

impl EventStream {
    /// Each of `names` is `scenario` or `variant/scenario`.
    pub fn from_case_names(names: &[&str]) -> Self {
        let create_case = |(index, name): (usize, &&str)| PlannedCase {
            name: name.to_string(),
            scenario: name.split_once('/').map_or(*name, |(_, scenario)| scenario).into(),
            variant: name.split_once('/').map(|(variant, _)| variant.into()),
            lane: "runtime".into(),
            place: index,
            ..PlannedCase::default()
        };
        let cases = names.iter().enumerate().map(create_case).collect();
        let plan = RunPlan { cases, total: names.len(), ..RunPlan::default() };
        Self::without_plan().with_event(EventKind::Planned(Box::new(plan)))
    }

    pub fn without_plan() -> Self {
        Self(Vec::new()).with_event(EventKind::RunStarted(RunStarted::new(RUN_ID.into(), jiff::Timestamp::UNIX_EPOCH)))
    }

    pub fn with_strict_flags(mut self, no_skips: bool, no_flaky: bool) -> Self {
        if let EventKind::RunStarted(header) = &mut self.0[0].kind {
            header.no_skips = no_skips;
            header.no_flaky = no_flaky;
        }
        self
    }

    pub fn with_plan(mut self, update_plan: impl FnOnce(&mut RunPlan)) -> Self {
        if let EventKind::Planned(plan) = &mut self.0[1].kind {
            update_plan(plan);
        }
        self
    }

    pub fn with_event(mut self, kind: EventKind) -> Self {
        self.0.push(Event { kind, us: self.0.len() as u64, case: None });
        self
    }

    pub fn with_case_events(mut self, id: CaseId, kinds: impl IntoIterator<Item = EventKind>) -> Self {
        for kind in kinds {
            self.0.push(Event { kind, us: self.0.len() as u64, case: Some(id) });
        }
        self
    }

    pub fn with_passed_case(self, id: CaseId) -> Self {
        self.with_case_events(id, [start_attempt(1), pass_check("fine"), finish_case(CaseOutcome::Passed)])
    }

    pub fn with_failed_case(self, id: CaseId) -> Self {
        let kinds = [start_attempt(1), create_failure(FailureCause::Check), finish_case(CaseOutcome::Failed)];
        self.with_case_events(id, kinds)
    }

    pub fn finish_with_gate(self, verdict: GateVerdict) -> Self {
        let report = GateReport::new(verdict, Vec::new());
        self.with_event(EventKind::GateFinished(Box::new(report))).with_event(EventKind::RunFinished)
    }

    pub fn finish_with_clean_gate(self) -> Self {
        self.finish_with_gate(GateVerdict::Clean)
    }

    pub fn compute_state(&self) -> RunState {
        let mut state = RunState::default();
        self.0.iter().for_each(|event| state.apply_event(event));
        state
    }

    pub fn compute_exit(&self) -> Exit {
        self.compute_state().compute_verdict().exit
    }

    /// Returns the exit status and standard output.
    pub fn write_reports(&self, directory: &Path, format: OutputFormat) -> (Exit, String) {
        let stdout = CapturedOutput::default();
        let mut dispatcher = create_dispatcher(directory, format, stdout.clone());
        self.0.iter().for_each(|event| dispatcher.dispatch_event(event.clone()));
        (dispatcher.finish_reports(), stdout.get_text())
    }
}

pub fn create_dispatcher(directory: &Path, format: OutputFormat, stdout: impl Write + Send + 'static) -> Dispatcher {
    let directory = RunDirectory::create_or_replace(directory, RUN_ID).unwrap();
    Dispatcher::new(directory, create_console(format, stdout), Arc::default(), None).unwrap()
}

pub fn create_console(format: OutputFormat, stdout: impl Write + Send + 'static) -> Console {
    let settings = ConsoleSettings { format, is_terminal: false, read_env: |_| None };
    Console { settings, stdout: Box::new(stdout), stderr: Box::new(io::sink()) }
}

pub fn start_attempt(attempt: u32) -> EventKind {
    EventKind::CaseStarted { attempt }
}

pub fn pass_check(name: &str) -> EventKind {
    EventKind::Check { name: name.into(), count: None }
}

pub fn create_failure(cause: FailureCause) -> EventKind {
    EventKind::Failure(Box::new(Failure::new(cause, "example failure")))
}

pub fn create_denial() -> EventKind {
    let decision = Decision { capability: "http".into(), action: "GET /".into(), allowed: false, rule: "lanes".into() };
    EventKind::Decision(decision)
}

pub fn finish_case(outcome: CaseOutcome) -> EventKind {
    EventKind::from_outcome(outcome, None)
}

pub fn retry_case() -> EventKind {
    EventKind::CaseFinished {
        outcome: CaseOutcome::Failed,
        reason: None,
        retrying: true,
        records: Vec::new(),
        reported: Vec::new(),
    }
}

pub fn create_fatal_line(text: &str, cases: &[CaseId]) -> EventKind {
    EventKind::GateLine(Box::new(GateLine { text: text.into(), cases: cases.into(), ..GateLine::default() }))
}

pub fn create_error(kind: CommandErrorKind, message: &str) -> EventKind {
    EventKind::Problem(CommandError::new(kind, Diagnostic::new(ErrorCode::new("example-code"), message)))
}

pub fn read_file(directory: &Path, name: &str) -> String {
    std::fs::read_to_string(directory.join(name)).unwrap()
}

/// Returns a property test runner that generates the same inputs on every run.
pub fn create_seeded_runner(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

#[derive(Clone, Default)]
pub struct CapturedOutput(Arc<Mutex<Vec<u8>>>);

impl CapturedOutput {
    pub fn get_text(&self) -> String {
        String::from_utf8(self.0.lock().unwrap().clone()).unwrap()
    }
}

impl Write for CapturedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
