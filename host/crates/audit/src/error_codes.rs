//! The stable codes of the errors of this crate.

use tapgate_diagnostics::ErrorCode;

/// `tapgate audit --against` cannot read the git revision or the file that it was given.
pub const BASELINE_UNREADABLE: ErrorCode = ErrorCode::new("audit-baseline-unreadable");
/// `tapgate audit --run` was given a run that ended before it planned its cases.
pub const RUN_WITHOUT_PLAN: ErrorCode = ErrorCode::new("audit-run-without-plan");
