//! The text that replaces a redacted value in a report.

pub const MASKED: &str = "[masked]";
/// Replaces a number in JSON.
pub(crate) const MASKED_JSON_STRING: &str = "\"[masked]\"";
pub(crate) const SECRET_LABEL_PREFIX: &str = "[secret:";

/// Returns whether `value` starts with a marker or a `${VARIABLE}` reference, neither of which is confidential.
pub(crate) fn is_replaced(value: &[u8]) -> bool {
    [MASKED, SECRET_LABEL_PREFIX, "${"].iter().any(|prefix| value.starts_with(prefix.as_bytes()))
}
