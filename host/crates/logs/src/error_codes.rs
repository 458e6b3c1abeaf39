//! The codes of this crate's errors.

use tapgate_diagnostics::ErrorCode;

/// A log that the gate read cannot be written to the run directory.
pub const LOG_UNWRITABLE: ErrorCode = ErrorCode::new("gate-log-unwritable");
