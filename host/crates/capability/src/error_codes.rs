//! The stable codes of this crate's errors.

use tapgate_diagnostics::ErrorCode;

/// A secret is too short, too long or not UTF-8, so it cannot be redacted reliably.
pub const SECRET_UNUSABLE: ErrorCode = ErrorCode::new("secret-unusable");
/// A file that holds a secret or a client key is under `roots`, where scenarios can read it.
pub const SECRET_IN_ROOTS: ErrorCode = ErrorCode::new("secret-in-roots");
