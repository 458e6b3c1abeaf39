//! Defaults for a lane's limits, and the bounds that no lane can raise.

use std::time::Duration;

const MIB: u64 = 1 << 20;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
pub const DEFAULT_MEMORY_BYTES: u64 = 256 * MIB;
pub const DEFAULT_MAX_BODY_BYTES: u64 = 64 * MIB;
pub const DEFAULT_MAX_OUTPUT_BYTES: u64 = 8 * MIB;

/// Parsing uses about thirty times as much memory as the text.
pub const MAX_REGISTRY_BYTES: u64 = 8 * MIB;
/// The longest encoding of a secret must fit in the overlap that redaction keeps wherever text is split.
pub const MAX_SECRET_BYTES: u64 = 32 << 10;
pub const MAX_COMPONENT_BYTES: u64 = 256 * MIB;
pub const MAX_OUTPUT_DIRECTORY_BYTES: u64 = 512 * MIB;
pub const MAX_OUTPUT_FILES: u64 = 10_000;
/// The file contents and link targets in one instance's `/tmp`.
pub const MAX_TEMPORARY_BYTES: u64 = 128 * MIB;
/// The directory entries in one instance's `/tmp`.
pub const MAX_TEMPORARY_ENTRIES: usize = 100_000;
/// The handles that one case has open at once.
pub const MAX_HANDLES: usize = 50_000;
/// The checks, requests, decisions and notes of one attempt.
pub const MAX_EVENTS: u64 = 5_000_000;
/// The total size of the texts in the events of one attempt.
pub const MAX_TOTAL_EVENT_BYTES: u64 = 512 * MIB;
/// The failures of one attempt.
pub const MAX_FAILURES: u64 = 1_000;
/// The nesting depth of steps, and separately of polls.
pub const MAX_NESTING_DEPTH: usize = 32;
pub const MAX_REDIRECTS: usize = 10;
/// The concurrent requests of one batch.
pub const MAX_CONCURRENT_OPERATIONS: usize = 256;
/// One text in an event. A longer text is truncated after redaction.
pub const MAX_EVENT_TEXT_BYTES: usize = 16 << 10;
/// The name of a check or a step, and a URL in an event.
pub const MAX_NAME_BYTES: usize = 2 << 10;
/// Checks and notes inside polls, which are buffered until the poll attempt ends.
pub const MAX_BUFFERED_EVENT_BYTES: u64 = 64 * MIB;
/// The secret placeholders in one header or body.
pub const MAX_PLACEHOLDERS: usize = 100;
/// Distinct `Authorization` and cookie values of one attempt, which the redactor keeps for the whole run.
pub const MAX_MASKED_BYTES: u64 = 2 * MIB;
