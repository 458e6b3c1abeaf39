//! Limits on the cost of one check.

use std::time::Duration;

use tapgate_config::limits::MAX_EVENT_TEXT_BYTES;
use tapgate_redaction::MAX_ENCODED_SECRET_BYTES;

/// The number of values in one JSON text. Its nesting depth is limited to 127 by serde_json.
pub const MAX_JSON_VALUES: usize = 4_000_000;
pub const MAX_EXPONENT_DIGITS: usize = 30;
/// The length of a regular expression or a JSONPath.
pub const MAX_PATTERN_BYTES: usize = 16 << 10;
pub const MAX_COMPILED_PATTERN_BYTES: usize = 10 << 20;
/// The nesting depth of filters, parentheses and functions in a JSONPath.
pub const MAX_PATH_DEPTH: usize = 32;
/// The number of nodes that a JSONPath selects, including intermediate results.
pub const MAX_PATH_NODES: usize = 16_000_000;
pub const MAX_SELECTED_BYTES: usize = 64 << 20;
pub const MAX_SCHEMA_BYTES: usize = 2 << 20;
/// The number of values and keys in a schema check. The validator needs up to 100 bytes for each.
pub const MAX_SCHEMA_NODES: usize = 3_000_000;
/// Applies to the checks whose work can grow faster than their input.
pub const CHECK_TIMEOUT: Duration = Duration::from_secs(if cfg!(test) { 2 } else { 10 });
/// The number of differences that one diff lists.
pub const MAX_DIFFERENCES: usize = 50;
/// The length of a failure's `actual` or `expected`: the bytes that an event stores, plus the bytes
/// after them that the redactor reads to find a secret at the boundary.
pub const MAX_FAILURE_VALUE_BYTES: usize = MAX_EVENT_TEXT_BYTES + MAX_ENCODED_SECRET_BYTES;
