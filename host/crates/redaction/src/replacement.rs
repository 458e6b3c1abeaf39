//! Applies replacements to a text.

use std::cmp::Reverse;
use std::ops::Range;

/// A range of a text and the marker that replaces it.
pub(crate) struct Replacement<'a> {
    pub range: Range<usize>,
    pub marker: &'a str,
    /// The bytes that must stay together for `range` to be found again.
    pub context: Range<usize>,
}

impl<'a> Replacement<'a> {
    pub fn new(range: Range<usize>, marker: &'a str) -> Self {
        Self { context: range.clone(), range, marker }
    }
}

/// What happens to the line breaks inside a replaced value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LineBreaks {
    Keep,
    Remove,
}

/// Appends `text[range]` to `output`, with each replacement that starts before `range.end` applied.
/// Returns the offset after the last byte that was consumed, which a replacement may put beyond `range.end`.
///
/// Overlapping replacements become one marker, so that no part of either remains. For the same
/// reason, a replacement that starts before `range` adds no marker of its own.
pub(crate) fn write_replaced_range(
    text: &[u8],
    range: Range<usize>,
    replacements: &mut [Replacement<'_>],
    line_breaks: LineBreaks,
    output: &mut Vec<u8>,
) -> usize {
    replacements.sort_by_key(|replacement| replacement.range.start);
    let mut offset = range.start;
    for replacement in replacements.iter().take_while(|replacement| replacement.range.start < range.end) {
        if replacement.range.start >= offset {
            output.extend_from_slice(&text[offset..replacement.range.start]);
            output.extend_from_slice(replacement.marker.as_bytes());
            offset = replacement.range.start;
        }
        let end = offset.max(replacement.range.end);
        if line_breaks == LineBreaks::Keep {
            for _ in memchr::memchr_iter(b'\n', &text[offset..end]) {
                output.push(b'\n');
                output.extend_from_slice(replacement.marker.as_bytes());
            }
        }
        offset = end;
    }
    let end = offset.max(range.end);
    output.extend_from_slice(&text[offset..end]);
    end
}

/// Returns the last offset up to `max_offset` that is not inside the context of any replacement.
pub(crate) fn find_boundary(replacements: &mut [Replacement<'_>], max_offset: usize) -> usize {
    replacements.sort_by_key(|replacement| Reverse(replacement.context.start));
    replacements.iter().fold(max_offset, |offset, Replacement { context, .. }| {
        if context.start < offset && offset < context.end { context.start } else { offset }
    })
}
