//! The stable codes of this crate's errors.

use tapgate_diagnostics::ErrorCode;

/// A filter, `--lane`, `--variant` or `--tag` is malformed or names something that the registry does not have.
pub const SELECTION_INVALID: ErrorCode = ErrorCode::new("selection-invalid");
/// The registry has no scenario, or the selection leaves no case.
pub const SELECTION_EMPTY: ErrorCode = ErrorCode::new("selection-empty");
/// The tests of the selection, or their repetitions under `--repeat`, exceed the limit on cases.
pub const REPEAT_LIMIT: ErrorCode = ErrorCode::new("repeat-limit");
/// A scenario or test file under `roots` has no row, so it would never run.
pub const FILE_UNREGISTERED: ErrorCode = ErrorCode::new("file-unregistered");
/// A scenario `needs` a capability that the adapter does not offer, and it is not excluded.
pub const ADAPTER_DRIFT: ErrorCode = ErrorCode::new("adapter-drift");
/// The path given to `tapgate try` is not valid UTF-8.
pub const PATH_NOT_UTF8: ErrorCode = ErrorCode::new("path-not-utf8");
/// The operating system refused a thread, a file descriptor or a signal handler.
pub const SYSTEM_RESOURCE: ErrorCode = ErrorCode::new("system-resource");
/// tapgate itself failed, which is a bug.
pub const INTERNAL: ErrorCode = ErrorCode::new("internal");
/// The glob in a row's `source` is malformed, or matches no file.
pub const SOURCE_GLOB: ErrorCode = ErrorCode::new("source-glob");
/// A test file failed, exceeded a limit or made a host call while its tests were listed.
pub const TEST_COLLECTION: ErrorCode = ErrorCode::new("test-collection");
/// A file that a row matches has neither a scenario's entry point nor a test.
pub const TESTS_MISSING: ErrorCode = ErrorCode::new("tests-missing");
/// A test is marked with `only` while `CI` is set, so the other tests of its file would not run.
pub const TEST_FOCUSED: ErrorCode = ErrorCode::new("test-focused");
/// A row sets a key for test files, such as `serial`, and its `source` has no file to which the key applies.
pub const TEST_FILE_KEY: ErrorCode = ErrorCode::new("test-file-key");
