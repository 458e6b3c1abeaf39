//! The event stream of a run, its stored format, and the verdict that is computed from it.

mod case_state;
mod event;
mod exit;
#[cfg(test)]
mod format_tests;
mod gate;
mod plan;
mod position;
mod redaction;
mod request_id;
mod sender;
mod verdict;

pub use case_state::{CaseStatus, Status};
pub use event::{
    CaseOutcome, Decision, Event, EventKind, Exchange, FORMAT_VERSION, Failure, FailureCause, LogLevel, ReportedCase,
    RequestEvent, RunStarted,
};
pub use exit::Exit;
pub use gate::{
    GateAllowance, GateLine, GateReport, GateSource, GateVerdict, LogRecord, RecordClass, combine_gate_verdicts,
    is_gate_failure,
};
pub use plan::{CaseId, MatrixGap, NAME_SEPARATOR, PlannedCase, RunPlan, Shard};
pub use position::Position;
pub use redaction::redact_event;
pub use request_id::{find_request_id, format_request_id};
pub use sender::EventSender;
pub use verdict::{RunState, Verdict, format_count};
