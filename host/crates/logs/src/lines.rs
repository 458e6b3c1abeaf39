//! Splits a byte stream into lines, in bounded memory.

use std::ops::Range;

use memchr::{memchr, memrchr};

/// A longer line is emitted as overlapping fragments.
pub const MAX_LINE_BYTES: usize = 1 << 20;
/// The longest match that is guaranteed to be found in a fragmented line.
const FRAGMENT_OVERLAP_BYTES: usize = 256 << 10;
/// Small enough to stay in the processor cache between the passes over a block.
pub const BLOCK_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
pub enum Segment<'a> {
    /// Whole lines, each with its newline.
    Lines(&'a [u8]),
    /// The last line of a stream that did not end with a newline. The newline has been added.
    Unterminated(&'a [u8]),
    /// Part of an oversized line, cut at offsets that do not depend on how the bytes arrived.
    Fragment { bytes: &'a [u8], is_first: bool },
}

impl<'a> Segment<'a> {
    pub fn as_bytes(self) -> &'a [u8] {
        let (Self::Lines(bytes) | Self::Unterminated(bytes) | Self::Fragment { bytes, .. }) = self;
        bytes
    }
}

#[derive(Default)]
pub struct LineSplitter {
    partial_line: Vec<u8>,
    is_fragmented: bool,
}

impl LineSplitter {
    pub fn push_bytes(&mut self, bytes: &[u8], mut emit: impl FnMut(Segment<'_>)) {
        for mut block in bytes.chunks(BLOCK_BYTES) {
            if self.is_mid_line() {
                let newline_index = memchr(b'\n', block);
                self.extend_partial_line(&block[..newline_index.unwrap_or(block.len())], &mut emit);
                let Some(newline_index) = newline_index else { continue };
                self.emit_partial_line(true, &mut emit);
                block = &block[newline_index + 1..];
            }
            let (lines, rest) = block.split_at(find_line_start(block, block.len()));
            if !lines.is_empty() {
                emit(Segment::Lines(lines));
            }
            self.partial_line.extend_from_slice(rest);
        }
    }

    pub fn is_mid_line(&self) -> bool {
        !self.partial_line.is_empty()
    }

    /// Emits a last line that has no newline.
    pub fn flush_partial_line(&mut self, emit: impl FnMut(Segment<'_>)) {
        if self.is_mid_line() {
            self.emit_partial_line(false, emit);
        }
    }

    fn emit_partial_line(&mut self, is_terminated: bool, mut emit: impl FnMut(Segment<'_>)) {
        if std::mem::take(&mut self.is_fragmented) {
            self.partial_line.extend(is_terminated.then_some(b'\n'));
            emit(Segment::Fragment { bytes: &self.partial_line, is_first: false });
        } else {
            self.partial_line.push(b'\n');
            let bytes = &self.partial_line;
            emit(if is_terminated { Segment::Lines(bytes) } else { Segment::Unterminated(bytes) });
        }
        self.partial_line.clear();
    }

    fn extend_partial_line(&mut self, bytes: &[u8], mut emit: impl FnMut(Segment<'_>)) {
        self.partial_line.extend_from_slice(bytes);
        if self.partial_line.len() > MAX_LINE_BYTES {
            let is_first = !std::mem::replace(&mut self.is_fragmented, true);
            emit(Segment::Fragment { bytes: &self.partial_line[..MAX_LINE_BYTES], is_first });
            self.partial_line.drain(..MAX_LINE_BYTES - FRAGMENT_OVERLAP_BYTES);
        }
    }
}

/// Returns the offset at which the line that contains `offset` starts.
pub fn find_line_start(bytes: &[u8], offset: usize) -> usize {
    memrchr(b'\n', &bytes[..offset]).map_or(0, |index| index + 1)
}

/// Returns the offset after the newline of the line that contains `offset`.
pub fn find_line_end(bytes: &[u8], offset: usize) -> usize {
    memchr(b'\n', &bytes[offset..]).map_or(bytes.len(), |index| offset + index + 1)
}

/// Returns the range of each line, including its newline.
pub fn iterate_line_ranges(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let range = start..find_line_end(bytes, start);
        start = range.end;
        (!range.is_empty()).then_some(range)
    })
}
