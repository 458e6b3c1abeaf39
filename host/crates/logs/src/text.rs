//! Conversions from the raw bytes of a log to the readable text.

use std::borrow::Cow;

use memchr::memchr;
use tapgate_redaction::strip_control_sequences;

/// Returns `bytes` as valid UTF-8, without control sequences and byte-order marks.
pub fn to_readable_text(bytes: &[u8]) -> Cow<'_, str> {
    let text = match strip_control_sequences(bytes) {
        Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
        Cow::Owned(bytes) => String::from_utf8_lossy_owned(bytes).into(),
    };
    // A UTF-16 byte-order mark is two invalid bytes.
    let text = match text.strip_prefix("\u{fffd}\u{fffd}") {
        Some(rest) => Cow::Owned(rest.to_owned()),
        None => text,
    };
    if text.contains('\u{feff}') { text.replace('\u{feff}', "").into() } else { text }
}

/// Decodes the JSON escapes in `text`, if it has a double quote. The text need not be valid JSON,
/// so this also covers logfmt, a prefixed line and a truncated one.
pub fn decode_json_escapes(text: &str) -> Cow<'_, str> {
    if memchr(b'\\', text.as_bytes()).is_none() || !text.contains('"') {
        return text.into();
    }
    let mut decoded = String::with_capacity(text.len());
    let mut remaining = text;
    while let Some(start) = remaining.find('\\') {
        decoded.push_str(&remaining[..start]);
        remaining = &remaining[start..];
        // A simple escape, a UTF-16 code unit or a surrogate pair.
        let parse_escape = |length: usize| {
            let character = serde_json::from_str::<char>(&format!("\"{}\"", remaining.get(..length)?)).ok()?;
            Some((character, length))
        };
        let (character, length) = match remaining.as_bytes().get(1) {
            Some(b'n') => ('\n', 2),
            Some(b't') => ('\t', 2),
            Some(b'r') => ('\r', 2),
            Some(&byte @ (b'"' | b'\\' | b'/')) => (char::from(byte), 2),
            Some(b'u') => parse_escape(6).or_else(|| parse_escape(12)).unwrap_or(('\\', 1)),
            _ => ('\\', 1),
        };
        decoded.push(character);
        remaining = &remaining[length..];
    }
    decoded.push_str(remaining);
    to_readable_text(decoded.as_bytes()).into_owned().into()
}

fn is_word_separator(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b'"' | b',')
}

/// Drops the last word of text that is cut off, because the redactor cannot recognise half a secret.
pub(crate) fn drop_last_word(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(is_word_separator).map_or(0, |index| index + 1)]
}

/// The counterpart of [`drop_last_word`] for text whose start is cut off.
pub(crate) fn drop_first_word(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().position(is_word_separator).unwrap_or(bytes.len())..]
}
