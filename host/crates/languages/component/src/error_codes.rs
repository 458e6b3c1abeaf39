//! The codes of this crate's diagnostics.

use tapgate_diagnostics::ErrorCode;

/// A scenario has not been built, or its build is stale or corrupt.
pub const BUILD_REQUIRED: ErrorCode = ErrorCode::new("build-required");
/// A compiler or a row's `build` command exited with an error.
pub const BUILD_FAILED: ErrorCode = ErrorCode::new("build-failed");
/// A build tool is missing, misconfigured or produced output that tapgate cannot use.
pub const TOOLCHAIN: ErrorCode = ErrorCode::new("build-toolchain");
/// An input of a build cannot be read, or an `inputs` entry matches no file.
pub const INPUT: ErrorCode = ErrorCode::new("build-input");
/// An input changed while the build was running.
pub const INPUT_CHANGED: ErrorCode = ErrorCode::new("build-input-changed");
/// A build did not produce its source, or a scenario's component cannot be read or encoded.
pub const OUTPUT: ErrorCode = ErrorCode::new("build-output");
/// A component exports none of the entry points that tapgate can call, or more than one.
pub const COMPONENT_EXPORT: ErrorCode = ErrorCode::new("component-export");
/// A Rust `source` is a workspace, or a package that is not a `cdylib`.
pub const CRATE_TYPE: ErrorCode = ErrorCode::new("build-crate-type");
/// A build's result, an SDK or a new Rust scenario cannot be written.
pub const UNWRITABLE: ErrorCode = ErrorCode::new("build-unwritable");
