//! The codes of this crate's diagnostics.

use tapgate_diagnostics::ErrorCode;

/// A module cannot be read, is not UTF-8, or has an extension that cannot be imported.
pub const UNREADABLE: ErrorCode = ErrorCode::new("typescript-unreadable");
/// A module or an imported JSON file has a syntax error.
pub const SYNTAX: ErrorCode = ErrorCode::new("typescript-syntax");
/// A module uses syntax that the engine does not implement, or that the compiler cannot process.
pub const UNSUPPORTED: ErrorCode = ErrorCode::new("typescript-unsupported");
/// An import does not resolve to a file under `roots`.
pub const IMPORT: ErrorCode = ErrorCode::new("typescript-import");
/// An import names an export that the module does not have.
pub const EXPORT: ErrorCode = ErrorCode::new("typescript-export");
/// The scenario has no default export that is a function.
pub const ENTRY_POINT: ErrorCode = ErrorCode::new("typescript-entry-point");
/// A test file names a module or an API that the sandbox does not implement.
pub const UNSUPPORTED_API: ErrorCode = ErrorCode::new("typescript-unsupported-api");
/// The configuration file of Jest or Vitest is missing, or is a link that leads out of `roots`.
pub const CONFIG: ErrorCode = ErrorCode::new("typescript-config");
/// The scenario exceeds the limit on nesting depth, module count or source size.
pub const LIMIT: ErrorCode = ErrorCode::new("typescript-limit");
