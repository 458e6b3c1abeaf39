//! The stable codes of the commands' own errors.

use tapgate_diagnostics::ErrorCode;

/// The command line has an unknown, missing or invalid argument.
pub const ARGUMENT_INVALID: ErrorCode = ErrorCode::new("argument-invalid");
/// `init` or `new` would replace a file or a scenario that already exists.
pub const ALREADY_EXISTS: ErrorCode = ErrorCode::new("already-exists");
/// `init` or `new` cannot write a file, or `roots` has no directory to write it in.
pub const SCAFFOLD_FAILED: ErrorCode = ErrorCode::new("scaffold-failed");
/// A command cannot write its result to standard output or to the given directory.
pub const OUTPUT_UNWRITABLE: ErrorCode = ErrorCode::new("output-unwritable");
/// `tapgate scan` cannot read a log.
pub const SCAN_FAILED: ErrorCode = ErrorCode::new("scan-failed");
/// `--watch` cannot watch a directory for changes.
pub const WATCH_FAILED: ErrorCode = ErrorCode::new("watch-failed");
