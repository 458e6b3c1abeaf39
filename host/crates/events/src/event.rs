//! The events that the reporters and the verdict consume. They are stored in `events.jsonl`, so the
//! names and the order of the fields are part of the stored format.

use std::fmt;

use serde::{Deserialize, Serialize};

use tapgate_diagnostics::CommandError;

use crate::gate::{GateLine, GateReport, LogRecord};
use crate::plan::{CaseId, RunPlan};
use crate::position::Position;

pub const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    #[serde(flatten)]
    pub kind: EventKind,
    /// Microseconds since the run started. A case's events are in order; cases interleave in
    /// batches.
    pub us: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<CaseId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum EventKind {
    /// The first event of every run.
    RunStarted(RunStarted),
    /// Absent when the run ends before it has a plan.
    Planned(Box<RunPlan>),
    /// A progress message for a slow operation, such as starting the application or pulling an image.
    Notice {
        message: String,
    },
    /// An error that stops the run or invalidates its result.
    Problem(CommandError),
    Interrupted {
        signal: i32,
    },

    /// Starts an attempt. `attempt` is counted from 1.
    CaseStarted {
        attempt: u32,
    },
    StepStarted {
        name: String,
    },
    StepFinished,
    /// A check that passed.
    Check {
        name: String,
        /// Present if it summarizes the assertions of a test framework, and then their number.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        count: Option<u64>,
    },
    /// A failed check, or any other cause of a case's failure.
    Failure(Box<Failure>),
    Decision(Decision),
    Request(RequestEvent),
    Log {
        level: LogLevel,
        message: String,
    },
    /// Diagnostic text, such as a container's output or the judge's votes.
    Evidence {
        title: String,
        text: String,
    },
    /// A file in the case's directory, such as `stdout` or a screenshot. The path is relative
    /// to the run directory.
    Attachment {
        title: String,
        path: String,
    },
    /// Ends an attempt. A case that never started has only this event.
    CaseFinished {
        outcome: CaseOutcome,
        /// Why the case was skipped, could not be verified or was cancelled.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
        /// Another attempt follows.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        retrying: bool,
        /// The application's log records that concern a failed attempt.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        records: Vec<LogRecord>,
        /// Further cases of the run, which this one reported. Their ids follow those of the planned cases
        /// and of the cases that were reported before them.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        reported: Vec<ReportedCase>,
    },

    GateLine(Box<GateLine>),
    GateFinished(Box<GateReport>),
    /// The last event. A run without it is incomplete.
    RunFinished,
}

impl EventKind {
    /// Returns the `CaseFinished` of a last attempt, without log records.
    pub fn from_outcome(outcome: CaseOutcome, reason: Option<String>) -> Self {
        Self::CaseFinished { outcome, reason, retrying: false, records: Vec::new(), reported: Vec::new() }
    }

    /// Returns the cases that this event adds to the run.
    pub fn get_reported_cases(&self) -> &[ReportedCase] {
        match self {
            Self::CaseFinished { reported, .. } => reported,
            _ => &[],
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunStarted {
    pub format: u32,
    pub run_id: String,
    pub started_at: jiff::Timestamp,
    /// The version of tapgate.
    pub tapgate: String,
    /// The git commit of the registry's checkout. It is recorded for shards, which must agree on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    pub no_skips: bool,
    pub no_flaky: bool,
}

impl RunStarted {
    /// Creates the header for this version of tapgate, with `no_skips` and `no_flaky` off.
    pub fn new(run_id: String, started_at: jiff::Timestamp) -> Self {
        let tapgate = env!("CARGO_PKG_VERSION").into();
        Self { format: FORMAT_VERSION, run_id, started_at, tapgate, commit: None, no_skips: false, no_flaky: false }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CaseOutcome {
    Passed,
    Failed,
    /// Skipped by the scenario or by `skip_if_missing`. Under `--no-skips` the case fails.
    Skipped,
    /// Excluded by the registry or the adapter, with a reason.
    Excluded,
    /// A prerequisite is missing, or the adapter could not set up the case.
    Unverified,
    /// The run ended before the case finished.
    Cancelled,
}

/// A case that is known only after it has run, such as a test point that a command printed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReportedCase {
    pub title: String,
    pub outcome: CaseOutcome,
    /// Why it was skipped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
}

impl ReportedCase {
    /// Returns the events that a planned case with the same result would have.
    pub fn list_events(&self) -> Vec<EventKind> {
        let mut events = vec![EventKind::CaseStarted { attempt: 1 }];
        match &self.failure {
            Some(failure) => events.push(EventKind::Failure(Box::new(failure.clone()))),
            None if self.outcome == CaseOutcome::Passed => {
                events.push(EventKind::Check { name: self.title.clone(), count: None })
            }
            None => {}
        }
        events.push(EventKind::from_outcome(self.outcome, self.reason.clone()));
        events
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LogLevel {
    Debug,
    Info,
    Warn,
    Error,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureCause {
    #[default]
    Check,
    /// An error that the scenario did not handle.
    Error,
    Trap,
    Timeout,
    Limit,
    Denial,
    Teardown,
    NoChecks,
    /// A skip under `--no-skips`.
    Skip,
}

impl FailureCause {
    /// Returns whether the case can still pass on a retry after this failure.
    pub fn is_retryable(self) -> bool {
        !matches!(self, Self::Denial | Self::Teardown | Self::Skip)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    pub cause: FailureCause,
    /// The check's name, or a one-line description of the failure.
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    /// Differences by path, or a unified diff of texts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Position>,
    /// The exchange that was checked, or else the most recent one of the case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exchange: Option<Exchange>,
}

impl Failure {
    pub fn new(cause: FailureCause, name: impl Into<String>) -> Self {
        Self { cause, name: name.into(), ..Self::default() }
    }

    pub fn with_message(self, message: impl fmt::Display) -> Self {
        Self { message: Some(message.to_string()), ..self }
    }
}

/// A request and its response, in the text form of HTTP/1.1.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    pub request: String,
    pub response: String,
    /// A command that repeats the request.
    pub curl: String,
}

/// The result of evaluating an operation against the case's grants.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// `http`, `app`, `secret`, `docker` and so on.
    pub capability: String,
    /// The requested operation, such as `GET http://127.0.0.1:8080/orders`.
    pub action: String,
    pub allowed: bool,
    /// The registry key that allowed it (`lanes.runtime.http[0]`), or the key that lacks the grant.
    pub rule: String,
}

/// One HTTP request. Each redirect has its own event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RequestEvent {
    /// Sent as `x-request-id`, and as the trace id of `traceparent`. See [`crate::format_request_id`].
    /// All requests of a case to its own containers share one.
    pub id: String,
    pub method: String,
    pub url: String,
    /// `None` if no response was received.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// The duration in microseconds.
    pub took_us: u64,
    /// The request was sent a second time, because a kept-alive connection closed before any response.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub resent: bool,
}
