//! The error codes of this crate.

use tapgate_diagnostics::ErrorCode;

/// A report, its directory or standard output cannot be written.
pub const WRITE_FAILED: ErrorCode = ErrorCode::new("report-write-failed");
/// The operating system could not create the thread that writes the reports.
pub const THREAD_SPAWN_FAILED: ErrorCode = ErrorCode::new("report-thread-spawn-failed");
/// The report directory contains a symbolic link or files that tapgate did not write, or is one of the runs to merge.
pub const DIRECTORY_CONFLICT: ErrorCode = ErrorCode::new("report-directory-conflict");
/// Another run is writing to the report directory.
pub const DIRECTORY_LOCKED: ErrorCode = ErrorCode::new("report-directory-locked");
/// A path that must be a run directory is a file, or has no `events.jsonl` that starts with a `run-started` event.
pub const NOT_A_RUN_DIRECTORY: ErrorCode = ErrorCode::new("stored-run-not-found");
/// A stored run has an event format that this version of tapgate does not read.
pub const UNSUPPORTED_FORMAT: ErrorCode = ErrorCode::new("stored-run-unsupported-format");
/// The `events.jsonl` of a stored run contains an invalid event or case name.
pub const CORRUPT_EVENTS: ErrorCode = ErrorCode::new("stored-run-corrupt");
/// A stored run has events out of order, or a shard ended without a gate verdict or a `run-finished` event.
pub const INCOMPLETE_RUN: ErrorCode = ErrorCode::new("stored-run-incomplete");
/// `--last-failed` found no earlier run, or no case failed in the last run.
pub const NO_FAILED_CASES: ErrorCode = ErrorCode::new("last-failed-no-cases");
/// The runs to merge differ in their plan, sources, commit or tapgate version, or started more than 24 hours apart.
pub const SHARD_MISMATCH: ErrorCode = ErrorCode::new("shard-mismatch");
/// Two of the runs to merge are the same shard.
pub const DUPLICATE_SHARD: ErrorCode = ErrorCode::new("shard-duplicate");
/// The runs to merge do not contain every shard or every case of their plan.
pub const MISSING_SHARD: ErrorCode = ErrorCode::new("shard-missing");
