//! The status of one case, computed from its events.

use serde::Serialize;

use crate::event::{CaseOutcome, EventKind, ReportedCase};

pub(crate) const OUT_OF_ORDER_MESSAGE: &str = "the events are out of order";

/// The result of a case over all its attempts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Passed,
    /// Passed on a retry. Under `--no-flaky` the status is `Failed`.
    Flaky,
    Failed,
    Skipped,
    Excluded,
    Unverified,
    /// The case has no result, because the run ended before it or is still running.
    Cancelled,
}

impl Status {
    pub const ALL: [Self; 7] =
        [Self::Passed, Self::Flaky, Self::Failed, Self::Skipped, Self::Excluded, Self::Unverified, Self::Cancelled];

    /// Returns whether a green run can contain a case with this status.
    pub fn is_ok(self) -> bool {
        matches!(self, Self::Passed | Self::Flaky | Self::Skipped | Self::Excluded)
    }

    /// Returns whether this status causes a run to fail. `Cancelled` is only a consequence of a failure.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Unverified)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Flaky => "flaky",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
            Self::Excluded => "excluded",
            Self::Unverified => "unverified",
            Self::Cancelled => "cancelled",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CaseStatus {
    pub status: Status,
    /// The reason for `status`, if the events of the last attempt do not show it.
    pub note: Option<&'static str>,
    pub attempt_count: u32,
    /// The number of checks that passed in the last attempt.
    pub check_count: u64,
}

/// The flags that turn a skipped or flaky case into a failed one.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct StrictFlags {
    pub no_skips: bool,
    pub no_flaky: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct CaseState {
    attempt_count: u32,
    /// The number of checks that passed in the latest attempt.
    check_count: u64,
    /// It can be true while `check_count` is 0, for a test that made only host calls.
    has_check_event: bool,
    /// Whether the latest attempt has failed.
    has_failure: bool,
    has_non_retryable_failure: bool,
    has_failed_earlier_attempt: bool,
    is_retry_pending: bool,
    outcome: Option<CaseOutcome>,
    is_out_of_order: bool,
}

impl CaseState {
    pub fn from_reported_case(reported: &ReportedCase) -> Self {
        let mut state = Self::default();
        reported.list_events().iter().for_each(|kind| state.apply_event(kind));
        state
    }

    pub fn apply_event(&mut self, kind: &EventKind) {
        match kind {
            EventKind::CaseStarted { .. } => {
                if std::mem::take(&mut self.is_retry_pending) {
                    self.has_failed_earlier_attempt |= self.has_failure;
                    self.check_count = 0;
                    self.has_check_event = false;
                    self.has_failure = false;
                } else {
                    self.is_out_of_order |= self.attempt_count > 0;
                }
                self.is_out_of_order |= self.outcome.is_some();
                self.attempt_count += 1;
            }
            EventKind::Check { count, .. } if self.outcome.is_none() => {
                self.check_count = self.check_count.saturating_add(count.unwrap_or(1));
                self.has_check_event = true;
            }
            EventKind::Failure(failure) => {
                self.has_failure = true;
                self.has_non_retryable_failure |= !failure.cause.is_retryable();
            }
            EventKind::Decision(decision) if !decision.allowed => {
                self.has_failure = true;
                self.has_non_retryable_failure = true;
            }
            EventKind::CaseFinished { outcome, retrying, .. } => {
                self.is_out_of_order |= self.outcome.is_some();
                self.has_failure |= *outcome == CaseOutcome::Failed;
                self.is_retry_pending = *retrying;
                self.outcome = (!retrying).then_some(*outcome);
            }
            _ => {}
        }
    }

    pub fn has_failure(&self) -> bool {
        self.has_failure
    }

    pub fn compute_status(&self, flags: StrictFlags) -> CaseStatus {
        let (status, note) = match self.outcome {
            _ if self.has_failure => (Status::Failed, None),
            _ if self.has_non_retryable_failure => {
                (Status::Failed, Some("a retry does not clear a denial or a failed teardown"))
            }
            Some(CaseOutcome::Passed) if !self.has_check_event => (Status::Failed, Some("the case made no check")),
            Some(CaseOutcome::Skipped) if flags.no_skips => (Status::Failed, Some("skipped under --no-skips")),
            Some(CaseOutcome::Passed) if self.is_out_of_order => (Status::Unverified, Some(OUT_OF_ORDER_MESSAGE)),
            Some(CaseOutcome::Passed) if self.attempt_count <= 1 => (Status::Passed, None),
            Some(CaseOutcome::Passed) if flags.no_flaky => (Status::Failed, Some("flaky under --no-flaky")),
            Some(CaseOutcome::Passed) => (Status::Flaky, None),
            _ if self.has_failed_earlier_attempt => {
                (Status::Failed, Some("an earlier attempt failed and no retry passed"))
            }
            _ if self.is_out_of_order => (Status::Unverified, Some(OUT_OF_ORDER_MESSAGE)),
            Some(CaseOutcome::Failed) => (Status::Failed, None),
            Some(CaseOutcome::Skipped) => (Status::Skipped, None),
            Some(CaseOutcome::Excluded) => (Status::Excluded, None),
            Some(CaseOutcome::Unverified) => (Status::Unverified, None),
            Some(CaseOutcome::Cancelled) => (Status::Cancelled, None),
            None if self.attempt_count > 0 => (Status::Cancelled, Some("the run ended before this case did")),
            None => (Status::Cancelled, Some("the run ended before this case started")),
        };
        CaseStatus { status, note, attempt_count: self.attempt_count, check_count: self.check_count }
    }
}
