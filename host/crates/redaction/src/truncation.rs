//! Truncates text.

use std::fmt::Write;

/// Truncates `text` to at most `max_bytes`, and appends the number of bytes that were removed.
///
/// Redact `text` first, because the redactor does not recognize a truncated secret.
pub fn truncate_with_byte_count(text: &mut String, max_bytes: usize) {
    if text.len() > max_bytes {
        let kept_bytes = text.floor_char_boundary(max_bytes);
        let removed_bytes = text.len() - kept_bytes;
        text.truncate(kept_bytes);
        let _ = write!(text, "… ({removed_bytes} more bytes)");
        text.shrink_to_fit();
    }
}
