//! The state of one guest instance: an attempt at a scenario, or at consecutive tests of a test file.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tapgate_config::{Lane, Roots, ScenarioConfig, Size, Variant, limits};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_events::{CaseId, Decision, EventKind, Failure, FailureCause, GateLine, ReportedCase, format_request_id};
use tapgate_policy::{AccessRequest, Denial, Grants, Permit};
use tapgate_redaction::{MIN_SECRET_BYTES, find_credential_values};

use crate::case::Case;
use crate::clock::{Clock, SystemClock};
use crate::memory::MemoryReservation;
use crate::operation_log::OperationLog;
use crate::random::{RandomSource, SystemRandom};
use crate::recorder::Recorder;
use crate::run_context::RunContext;
use crate::truncation::truncate_reported_case;

/// The prefix of a body that is searched for credential fields on every request.
const MAX_SEARCHED_BYTES: usize = 16 << 10;
/// Credentials detected by field name that one attempt may register as masks.
const MAX_DETECTED_CREDENTIALS: u64 = 256;

/// The tests that one instance may declare or report.
pub const MAX_TESTS: usize = 100_000;
/// The total size of the texts of those tests.
pub const MAX_TEST_TEXT_BYTES: u64 = 32 << 20;

/// The host's files that a test file can read.
#[derive(Debug, Clone)]
pub struct FileAccess {
    pub roots: Roots,
    /// Canonical paths, which can be outside `roots`.
    pub config_files: Vec<PathBuf>,
}

pub struct CaseContext {
    pub run: Arc<RunContext>,
    /// The instance's first case. The others have the same row, variant and reference.
    pub case: Case,
    /// Counted from 1.
    pub attempt: u32,
    pub grants: Arc<Grants>,
    pub recorder: Recorder,
    pub fixtures_directory: Option<PathBuf>,
    /// Present if the guest is a test file.
    pub file_access: Option<FileAccess>,
    /// The guest runs only to declare its tests, so it has no grant.
    pub is_listing: bool,
    pub clock: Arc<dyn Clock>,
    pub random: Arc<dyn RandomSource>,
    pub operation_log: OperationLog,
    /// The `Case::directory` of the current test.
    pub(crate) current_directory: Mutex<String>,
    reported_cases: Mutex<Vec<ReportedCase>>,
    reported_byte_count: AtomicU64,
    /// The files under `out/` that the current test has written.
    pub(crate) written_files: Mutex<BTreeSet<PathBuf>>,
    pub(crate) output_byte_count: AtomicU64,
    pub(crate) output_file_count: AtomicU64,
    masked_byte_count: AtomicU64,
    detected_credential_count: AtomicU64,
    reserved_byte_count: Arc<AtomicU64>,
    unverified_reason: Mutex<Option<String>>,
}

impl CaseContext {
    /// Creates a context with the system's clock and random source, and no operation log.
    pub fn new(
        run: Arc<RunContext>,
        id: CaseId,
        case: Case,
        attempt: u32,
        grants: Arc<Grants>,
        fixtures_directory: Option<PathBuf>,
    ) -> Self {
        Self {
            recorder: Recorder::new(id, run.events.clone(), run.redactor.clone()),
            current_directory: case.directory.clone().into(),
            reported_cases: Mutex::default(),
            reported_byte_count: 0.into(),
            written_files: Mutex::default(),
            is_listing: false,
            run,
            case,
            attempt,
            grants,
            fixtures_directory,
            file_access: None,
            clock: Arc::new(SystemClock::default()),
            random: Arc::new(SystemRandom),
            operation_log: OperationLog::Disabled,
            output_byte_count: 0.into(),
            output_file_count: 0.into(),
            masked_byte_count: 0.into(),
            detected_credential_count: 0.into(),
            reserved_byte_count: Arc::default(),
            unverified_reason: Mutex::default(),
        }
    }

    /// Assigns further events and attachments to another test of this instance, with new budgets.
    pub fn switch_case(&self, id: CaseId, case: &Case) {
        self.recorder.switch_case(id);
        self.current_directory.lock().clone_from(&case.directory);
        self.masked_byte_count.store(0, Ordering::Relaxed);
        self.detected_credential_count.store(0, Ordering::Relaxed);
    }

    /// Adds a finished case to the run, unless this attempt is retried. If it failed, this case fails too.
    pub fn add_reported_case(&self, mut case: ReportedCase) {
        let byte_count = truncate_reported_case(&mut case, &self.run.redactor) as u64;
        let total_byte_count = self.reported_byte_count.fetch_add(byte_count, Ordering::Relaxed) + byte_count;
        let mut cases = self.reported_cases.lock();
        if cases.len() < MAX_TESTS && total_byte_count <= MAX_TEST_TEXT_BYTES {
            cases.push(case);
        } else {
            let max_size = Size(MAX_TEST_TEXT_BYTES);
            let message = format!("a scenario can report at most {MAX_TESTS} cases, with {max_size} of text");
            self.recorder.record_fatal_limit(message);
        }
    }

    pub fn take_reported_cases(&self) -> Vec<ReportedCase> {
        std::mem::take(&mut *self.reported_cases.lock())
    }

    pub fn scenario_config(&self) -> &ScenarioConfig {
        self.case.scenario_config(&self.run.suite.registry)
    }

    pub fn lane(&self) -> &Lane {
        self.grants.lane()
    }

    pub fn variant(&self) -> Option<&Variant> {
        self.run.suite.registry.variants.get(self.case.variant.as_ref()?)
    }

    pub fn get_timeout(&self) -> Duration {
        self.scenario_config().timeout.unwrap_or(self.lane().timeout).0
    }

    /// Sets or clears the reason why the attempt is unverified if it ends now. A capability sets it
    /// while it depends on an external service, whose outage is neither a failure nor a skip.
    pub fn set_unverified_reason(&self, reason: Option<String>) {
        *self.unverified_reason.lock() = reason;
    }

    pub fn unverified_reason(&self) -> Option<String> {
        self.unverified_reason.lock().clone()
    }

    /// Adds `byte_count` to `reservation`. The limit on the guest's memory does not cover what its
    /// handles keep alive in the host.
    pub fn reserve_memory(&self, reservation: &mut MemoryReservation, byte_count: usize) -> Result<(), HostCallError> {
        let memory = self.lane().memory;
        if reservation.add_bytes(byte_count as u64, &self.reserved_byte_count) > memory.0 {
            let message = format!("the case's handles hold over {memory}, the lane's `memory`");
            return Err(self.recorder.record_limit_error(message));
        }
        Ok(())
    }

    /// Masks one of the scenario's own credentials in all reports, for the rest of the run.
    pub fn mask_credential(&self, value: &str) {
        if value.len() < MIN_SECRET_BYTES || self.run.secrets.find_placeholder(value.as_bytes()).is_some() {
            return;
        }
        if self.masked_byte_count.load(Ordering::Relaxed) + value.len() as u64 > limits::MAX_MASKED_BYTES {
            let limit = Size(limits::MAX_MASKED_BYTES);
            self.recorder.record_fatal_limit(format_args!("the case used over {limit} of credentials"));
        } else if self.run.redactor.add_mask(value) {
            self.masked_byte_count.fetch_add(value.len() as u64, Ordering::Relaxed);
        }
    }

    /// Masks the values of the credential fields in `text`, so that they are also masked without their names.
    /// Past the limits above, a value is still masked wherever its name precedes it.
    pub fn mask_credential_fields(&self, text: &[u8]) {
        let has_capacity = || self.detected_credential_count.load(Ordering::Relaxed) < MAX_DETECTED_CREDENTIALS;
        if !has_capacity() {
            return;
        }
        for value in find_credential_values(&text[..text.len().min(MAX_SEARCHED_BYTES)]) {
            let is_placeholder = self.run.secrets.find_placeholder(value.as_bytes()).is_some();
            if has_capacity() && !is_placeholder && self.run.redactor.add_mask(&value) {
                self.detected_credential_count.fetch_add(1, Ordering::Relaxed);
            }
        }
    }

    /// Counts a request to the application, and returns its id.
    pub fn next_request_id(&self) -> String {
        let sequence_number = self.run.request_count.fetch_add(1, Ordering::Relaxed);
        format_request_id(&self.run.id, self.recorder.case_id(), sequence_number)
    }

    /// Returns `text` truncated to `MAX_NAME_BYTES`, without leaving a fragment of a secret.
    pub fn truncate_name(&self, text: &str) -> String {
        let mut text = text.to_owned();
        self.run.redactor.truncate_text(&mut text, limits::MAX_NAME_BYTES);
        text
    }

    /// Returns whether a `gate.allow` entry matches `text`, which describes an application error
    /// that `source` observed outside the log. A match is counted and reported.
    pub fn is_error_allowed(&self, source: &str, text: &str) -> bool {
        let is_running = |scenario: &str| scenario == self.case.scenario;
        let Some(allow_match) = self.run.allowlist.record_match(&[text.as_bytes()], is_running) else { return false };
        if allow_match.should_report {
            let text = self.truncate_name(text);
            let allowed = Some(allow_match.reason.into());
            let cases = vec![self.recorder.case_id()];
            let line = GateLine { source: source.into(), text, allowed, cases, ..GateLine::default() };
            self.run.events.emit(EventKind::GateLine(Box::new(line)));
        }
        true
    }

    /// Evaluates `access` and records the decision. A denial fails the case, even if the scenario catches it.
    pub(crate) fn authorize_access(&self, access: impl AccessRequest) -> Result<Permit, HostCallError> {
        // A secret's value leaves the host only through another capability, so a file may hold its placeholder.
        if self.is_listing && access.get_capability_name() != "secret" {
            return Err(self.deny_while_listing(access.get_capability_name(), access));
        }
        match access.evaluate_grants(&self.grants) {
            Ok(permit) => {
                self.record_decision(access.get_capability_name(), access.to_string(), true, permit.rule.clone());
                Ok(permit)
            }
            Err(denial) => Err(self.deny_access(access.get_capability_name(), access, denial)),
        }
    }

    pub(crate) fn deny_while_listing(&self, capability: &str, action: impl Display) -> HostCallError {
        let reason = "a test file has no grant while its tests are listed; \
                      move this call into a test, a hook or a fixture";
        let rule = format!("scenarios.{}.source", self.case.scenario);
        self.deny_access(capability, action, Denial { rule, reason: reason.into() })
    }

    /// Records a denial and returns its error. It is called directly for an action that no lane can grant.
    pub fn deny_access(&self, capability: &str, action: impl Display, denial: Denial) -> HostCallError {
        let name = format!("denied: {action}");
        let error = HostErrorCode::Denied.with_message(format_args!("{name}\n{}", denial.reason));
        self.record_decision(capability, action.to_string(), false, denial.rule);
        self.recorder.record_failure(Failure::new(FailureCause::Denial, name).with_message(denial.reason));
        error
    }

    pub fn record_decision(&self, capability: &str, action: String, allowed: bool, rule: String) {
        let decision = Decision { capability: capability.into(), action, allowed, rule };
        self.recorder.record_event(EventKind::Decision(decision));
    }

    /// Denies a placeholder in `bytes`, where no secret is substituted. `location` has the form "in a URL".
    pub fn reject_placeholders(&self, bytes: &[u8], location: impl Display) -> Result<(), HostCallError> {
        let Some(name) = self.run.secrets.find_placeholder(bytes) else { return Ok(()) };
        let reason = "a secret goes only into a header, a form, a JSON body or a signature, as its `in` allows".into();
        let denial = Denial { rule: format!("secrets.{name}.in"), reason };
        Err(self.deny_access("secret", format_args!("put the secret `{name}` {location}"), denial))
    }
}
