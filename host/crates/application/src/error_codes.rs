//! The codes of this crate's errors.

use tapgate_diagnostics::ErrorCode;

/// Another run on this machine holds the lock on the stack.
pub const LOCK_HELD: ErrorCode = ErrorCode::new("lock-held");
/// The lock files in the state directory cannot be read or written.
pub const LOCK_UNUSABLE: ErrorCode = ErrorCode::new("lock-unusable");
/// The run's lease on the stack disappeared, so another run may have used the stack.
pub const LOCK_LOST: ErrorCode = ErrorCode::new("lock-lost");
/// The run stopped because its lease on the stack, which lasts two hours, was about to expire.
pub const LOCK_EXPIRING: ErrorCode = ErrorCode::new("lock-expiring");
/// The processes of a killed run did not exit within `start_timeout`.
pub const LOCK_ORPHAN_PROCESSES: ErrorCode = ErrorCode::new("lock-orphan-processes");
/// A surface that the run needs did not become healthy within its timeout.
pub const SURFACE_UNHEALTHY: ErrorCode = ErrorCode::new("surface-unhealthy");
/// The `start` command could not be spawned.
pub const APPLICATION_SPAWN_FAILED: ErrorCode = ErrorCode::new("application-spawn-failed");
/// The application that tapgate started exited with a non-zero status before the run finished.
pub const APPLICATION_EXITED: ErrorCode = ErrorCode::new("application-exited");
/// The `stop` command failed or timed out.
pub const APPLICATION_STOP_FAILED: ErrorCode = ErrorCode::new("application-stop-failed");
/// The adapter could not be spawned.
pub const ADAPTER_SPAWN_FAILED: ErrorCode = ErrorCode::new("adapter-spawn-failed");
/// The adapter exited or closed its standard output before the run finished.
pub const ADAPTER_EXITED: ErrorCode = ErrorCode::new("adapter-exited");
/// The adapter did not answer a call within `adapter_timeout`.
pub const ADAPTER_TIMEOUT: ErrorCode = ErrorCode::new("adapter-timeout");
/// The adapter printed a line on its standard output that is not a valid JSON-RPC message.
pub const ADAPTER_PROTOCOL_VIOLATION: ErrorCode = ErrorCode::new("adapter-protocol-violation");
/// The adapter answered `describe` with an error or with an invalid result.
pub const ADAPTER_DESCRIBE_FAILED: ErrorCode = ErrorCode::new("adapter-describe-failed");
