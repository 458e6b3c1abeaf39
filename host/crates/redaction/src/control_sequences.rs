//! Removes terminal control sequences, which can split a secret so that no pattern matches it.

use std::borrow::Cow;

use memchr::memchr2;

const ESCAPE: u8 = 0x1b;

/// Removes ANSI control sequences and NUL bytes, which also makes the ASCII part of UTF-16 readable.
///
/// Unlike a terminal parser, it keeps every newline, so the result has the same lines as `bytes`.
pub fn strip_control_sequences(bytes: &[u8]) -> Cow<'_, [u8]> {
    let Some(mut start) = memchr2(ESCAPE, 0, bytes) else { return bytes.into() };
    let mut stripped = Vec::with_capacity(bytes.len());
    let mut remaining = bytes;
    loop {
        stripped.extend_from_slice(&remaining[..start]);
        remaining = &remaining[start + measure_control_sequence(&remaining[start..])..];
        let Some(next_start) = memchr2(ESCAPE, 0, remaining) else { break };
        start = next_start;
    }
    stripped.extend_from_slice(remaining);
    stripped.into()
}

/// Returns the length of the NUL run or the escape sequence at the start of `bytes`.
fn measure_control_sequence(bytes: &[u8]) -> usize {
    match bytes {
        [0, ..] => bytes.iter().take_while(|byte| **byte == 0).count(),
        [_, b'[', rest @ ..] => {
            let parameter_length = rest.iter().take_while(|byte| matches!(byte, b'0'..=b'?')).count();
            match rest.get(parameter_length) {
                Some(b'm' | b'K' | b'J' | b'H') => parameter_length + 3,
                // Without parameters, any other letter is more likely the first one of a word.
                Some(b'@'..=b'~') if parameter_length > 0 => parameter_length + 3,
                _ => 1,
            }
        }
        [_, b'(', b'B', ..] => 3,
        _ => 1,
    }
}
