//! The codes of this crate's diagnostics.

use tapgate_diagnostics::ErrorCode;

/// A module cannot be read.
pub const UNREADABLE: ErrorCode = ErrorCode::new("python-unreadable");
/// A module has a syntax error, or cannot be compiled for another reason.
pub const SYNTAX: ErrorCode = ErrorCode::new("python-syntax");
/// A module has a check that can never fail, or a test that would never run.
pub const LINT: ErrorCode = ErrorCode::new("python-lint");
/// An import names a module or an attribute that is missing, or that the sandbox does not offer.
pub const IMPORT: ErrorCode = ErrorCode::new("python-import");
/// The scenario does not define `run`.
pub const ENTRY_POINT: ErrorCode = ErrorCode::new("python-entry-point");
/// The scenario imports too many modules.
pub const LIMIT: ErrorCode = ErrorCode::new("python-limit");
/// A `conftest.py` or a configuration file of pytest applies to a test file, but cannot be given to it.
pub const PYTEST_CONFIG: ErrorCode = ErrorCode::new("python-pytest-config");
/// The Python engine is not installed beside tapgate, and cannot be prepared on this machine.
pub const ENGINE: ErrorCode = ErrorCode::new("python-engine");
