//! The stable codes of this crate's errors.

use tapgate_diagnostics::ErrorCode;

/// The compilation cache is under `roots`, where a scenario's author could put native code in it.
pub const CACHE_IN_ROOTS: ErrorCode = ErrorCode::new("cache-in-roots");
/// The WebAssembly runtime or a script engine cannot start on this machine.
pub const RUNTIME_UNAVAILABLE: ErrorCode = ErrorCode::new("runtime-unavailable");
/// A `.wasm` file is not a valid WebAssembly component.
pub const COMPONENT_INVALID: ErrorCode = ErrorCode::new("component-invalid");
/// A component was built for a version of the WIT package that this tapgate does not provide.
pub const COMPONENT_VERSION: ErrorCode = ErrorCode::new("component-version");
/// A component imports an interface or a function that the sandbox does not provide.
pub const COMPONENT_IMPORT: ErrorCode = ErrorCode::new("component-import");
/// A row's `source` has an unsupported extension, or is a directory without exactly one entry file.
pub const UNSUPPORTED_SOURCE: ErrorCode = ErrorCode::new("source-unsupported");
