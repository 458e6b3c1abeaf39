//! The lifecycle of an instance: a pre-clean, a new guest and a teardown. A scenario has one for each attempt.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use tapgate_application::Adapter;
use tapgate_capability::{Capability, CaseCapabilities, CaseContext, RunContext};
use tapgate_diagnostics::HostErrorCode;
use tapgate_events::{CaseId, CaseOutcome, EventKind, Failure, FailureCause};
use tapgate_logs::Gate;
use tapgate_policy::Grants;
use tapgate_sandbox::GuestExit;
use tapgate_tests::TestSession;
use tokio_util::sync::CancellationToken;

use crate::case_list::CaseGroup;
use crate::load::CompiledUnit;
use crate::outcome::{AttemptExit, apply_reported_cases, decide_outcome};
use crate::output_files::publish_output_files;
use crate::prepare::PreparedRun;
use crate::request::RunSettings;
use crate::timer::Timer;

const CANCELLATION_REASON: &str = "the run ended first";

pub struct CaseRunner {
    pub run: Arc<RunContext>,
    pub prepared: PreparedRun,
    pub settings: RunSettings,
    pub grants_by_lane: HashMap<String, Arc<Grants>>,
    pub adapter: Option<Arc<Adapter>>,
    pub gate: Gate,
    pub capabilities: Arc<[Box<dyn Capability>]>,
    pub cancellation: CancellationToken,
    /// A case has failed its last attempt.
    pub has_failed_case: AtomicBool,
}

impl CaseRunner {
    pub async fn run_scenario(&self, group: &CaseGroup) {
        let unit = self.get_unit(group);
        for attempt in 1.. {
            let case = self.create_context(unit, group.case_indices.start, attempt);
            self.start_case(&case);
            let start_time = Instant::now();
            let exit = self.run_instance(unit, &case, &Timer::default(), None).await;
            if !self.finish_case(&case, exit, start_time).await {
                break;
            }
        }
    }

    pub fn get_unit(&self, group: &CaseGroup) -> &CompiledUnit {
        &self.prepared.units[&group.unit_index]
    }

    /// Returns why no case may begin its attempt number `attempt`, if that is so.
    pub fn get_stop_reason(&self, attempt: u32) -> Option<&'static str> {
        if attempt == 1 && self.settings.fail_fast && self.has_failed_case.load(Ordering::Relaxed) {
            return Some("--fail-fast");
        }
        self.cancellation.is_cancelled().then_some(CANCELLATION_REASON)
    }

    pub fn create_context(&self, unit: &CompiledUnit, case_index: usize, attempt: u32) -> Arc<CaseContext> {
        let case = self.prepared.cases()[case_index].clone();
        let grants = self.grants_by_lane[&case.scenario_config(&self.run.suite.registry).lane].clone();
        let id = case_index as CaseId;
        let mut context = CaseContext::new(self.run.clone(), id, case, attempt, grants, unit.fixtures.clone());
        context.file_access = unit.test_files.as_ref().map(|files| files.access.clone());
        Arc::new(context)
    }

    /// Begins the attempt of the context's current case.
    pub fn start_case(&self, case: &CaseContext) {
        let attempt = case.attempt;
        let name = &self.prepared.cases()[case.recorder.case_id() as usize].name;
        tracing::debug!(case = %name, attempt, "starting the case");
        case.recorder.record_event(EventKind::CaseStarted { attempt });
        case.recorder.flush_events();
    }

    /// Ends the attempt of the context's current case, and returns whether another must follow.
    pub async fn finish_case(&self, case: &CaseContext, exit: AttemptExit, start_time: Instant) -> bool {
        let id = case.recorder.case_id();
        let reported_cases = case.take_reported_cases();
        let exit = apply_reported_cases(case, &reported_cases, exit, self.settings.no_skips);
        let (outcome, reason) = decide_outcome(case, exit, self.settings.no_skips);
        tracing::debug!(case = %self.prepared.cases()[id as usize].name, ?outcome, "finished the case");
        let counts = case.recorder.get_counts();
        let retrying = outcome == CaseOutcome::Failed
            && case.attempt <= self.settings.max_retries
            && counts.permanent_failure_count == 0
            && !self.cancellation.is_cancelled();
        let records = match outcome {
            CaseOutcome::Failed | CaseOutcome::Unverified => {
                self.gate.collect_case_records(id, start_time, counts.server_error_count > 0).await
            }
            _ => Vec::new(),
        };
        self.has_failed_case.fetch_or(outcome == CaseOutcome::Failed && !retrying, Ordering::Relaxed);
        let reported = if retrying { Vec::new() } else { reported_cases };
        case.recorder.record_event(EventKind::CaseFinished { outcome, reason, retrying, records, reported });
        case.recorder.flush_events();
        retrying
    }

    pub fn finish_unstarted_case(&self, case_index: usize, outcome: CaseOutcome, reason: &str) {
        let kind = EventKind::from_outcome(outcome, Some(reason.into()));
        let events = &self.run.events;
        events.send(vec![events.create_event(Some(case_index as CaseId), kind)]);
    }

    /// `session` is present for test files. It can switch `case` to further tests, and restart `timer`.
    pub async fn run_instance(
        &self,
        unit: &CompiledUnit,
        case: &Arc<CaseContext>,
        timer: &Timer,
        session: Option<TestSession>,
    ) -> AttemptExit {
        for capability in self.capabilities.iter() {
            if let Some(reason) = capability.find_missing_prerequisite(case).await {
                return AttemptExit::Guest(GuestExit::MissingPrerequisite(reason));
            }
        }
        let mut capabilities = CaseCapabilities::start_case(&self.capabilities, case);
        if let Some(session) = session {
            capabilities = capabilities.with_state(Arc::new(session));
        }
        self.gate.start_case(case.recorder.case_id(), &case.case.scenario);
        let guest = self.run_guest(unit, case, &capabilities, timer);
        let mut exit = self.cancellation.run_until_cancelled(guest).await.unwrap_or_else(|| {
            // A condition that `eventually` was still waiting for has not failed.
            while case.recorder.get_poll_status().is_some() {
                case.recorder.discard_attempt();
            }
            AttemptExit::Cancelled(CANCELLATION_REASON)
        });
        self.tear_down(case, &capabilities, &mut exit).await;
        self.gate.finish_case(case.recorder.case_id());
        exit
    }

    async fn run_guest(
        &self,
        unit: &CompiledUnit,
        case: &Arc<CaseContext>,
        capabilities: &CaseCapabilities,
        timer: &Timer,
    ) -> AttemptExit {
        if let Some(adapter) = &self.adapter
            && let Err(error) = adapter.run_preclean(&case.case.reference).await
        {
            return AttemptExit::Unverified(format!("the pre-clean failed: {error}"));
        }
        let guest = async {
            match &unit.guest {
                Some(guest) => guest.run_scenario(case, capabilities).await,
                None => tapgate_docker::run_command_scenario(case, capabilities).await,
            }
        };
        match unit.test_files {
            Some(_) => timer.start_collection_timeout(case),
            None => timer.start_case_timeout(case),
        }
        AttemptExit::Guest(timer.run_guest(case, guest).await)
    }

    async fn tear_down(&self, case: &CaseContext, capabilities: &CaseCapabilities, exit: &mut AttemptExit) {
        let record_failure = |name: &str, cause: &dyn Display| {
            case.recorder.record_failure(Failure::new(FailureCause::Teardown, name).with_message(cause));
        };
        for capability in capabilities.iter() {
            capability.tear_down().await;
        }
        if let Some(adapter) = &self.adapter
            && let Err(error) = adapter.run_teardown(&case.case.reference).await
            && !matches!(exit, AttemptExit::Unverified(_))
        {
            match error.code {
                // An adapter that has exited is no evidence about the application.
                HostErrorCode::Unreachable => *exit = AttemptExit::Unverified(format!("the teardown failed: {error}")),
                _ => record_failure("the teardown failed", &error),
            }
        }
        if case.has_output_files()
            && let Err(error) = publish_output_files(case)
        {
            record_failure("out/ could not be redacted", &error);
        }
    }
}
