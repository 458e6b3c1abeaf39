//! Redacts a byte stream that arrives in chunks.

use std::ops::Deref;
use std::sync::Arc;

use crate::limits::MAX_ENCODED_SECRET_BYTES;
use crate::redactor::{RedactionMode, Redactor};
use crate::replacement::{Replacement, find_boundary, write_replaced_range};

/// Each batch searches twice [`MAX_ENCODED_SECRET_BYTES`] of context again, so it is much larger than that.
const BATCH_BYTES: usize = 4 << 20;

/// Redacts a stream as [`Redactor::redact_bytes`] redacts the concatenation of its chunks.
///
/// The two agree wherever the chunks are split, as long as no encoded value is longer than
/// [`MAX_ENCODED_SECRET_BYTES`]. The stream buffers less than 5 MiB.
///
/// With [`RedactionMode::Placeholders`] it withholds only a suffix that could be the start of a
/// secret. The other modes identify a credential by the text on both sides, so they write in batches
/// of 4 MiB, and a mask applies to every batch that is written after it was added.
#[derive(Debug)]
pub struct StreamRedactor<R = Arc<Redactor>> {
    redactor: R,
    mode: RedactionMode,
    /// The context that was already written, followed by the pending bytes.
    buffer: Vec<u8>,
    /// Every replacement that starts before this offset in `buffer` has been applied.
    searched_offset: usize,
    /// The offset in `buffer` of the first pending byte. A replacement may put it after `searched_offset`.
    written_offset: usize,
    batch_bytes: usize,
    context_bytes: usize,
}

impl<R: Deref<Target = Redactor>> StreamRedactor<R> {
    /// `redactor` is a `&Redactor` or an `Arc<Redactor>`.
    pub fn new(redactor: R, mode: RedactionMode) -> Self {
        Self::with_window(redactor, mode, BATCH_BYTES, MAX_ENCODED_SECRET_BYTES)
    }

    pub(crate) fn with_window(redactor: R, mode: RedactionMode, batch_bytes: usize, context_bytes: usize) -> Self {
        Self { redactor, mode, buffer: Vec::new(), searched_offset: 0, written_offset: 0, batch_bytes, context_bytes }
    }

    /// Adds `chunk` to the stream, and appends to `output` the redacted bytes that no later chunk can change.
    pub fn push_chunk(&mut self, mut chunk: &[u8], output: &mut Vec<u8>) {
        let is_interactive = self.mode == RedactionMode::Placeholders;
        if is_interactive && !self.redactor.has_secrets() {
            return output.extend_from_slice(chunk);
        }
        while !chunk.is_empty() {
            let batch_end = self.searched_offset + self.batch_bytes;
            let free_bytes = batch_end + self.context_bytes - self.buffer.len();
            let (accepted, remaining) = chunk.split_at(chunk.len().min(free_bytes));
            self.buffer.extend_from_slice(accepted);
            chunk = remaining;
            if is_interactive {
                let search_start = self.searched_offset.max(self.buffer.len().saturating_sub(self.context_bytes));
                let partial_match = self.redactor.find_partial_secret(&self.buffer[search_start..]);
                self.write_batch(partial_match.map_or(self.buffer.len(), |offset| search_start + offset), 0, output);
            } else if accepted.len() == free_bytes {
                self.write_batch(batch_end, self.context_bytes, output);
            }
        }
    }

    /// Appends to `output` what [`Self::finish_stream`] would append now, and leaves the stream unchanged.
    ///
    /// If the stream stops in the middle of a secret, the result has the first part of that secret.
    pub fn preview_pending(&self, output: &mut Vec<u8>) {
        if self.written_offset < self.buffer.len() {
            self.write_until(self.buffer.len(), &mut self.redactor.find_replacements(&self.buffer, self.mode), output);
        }
    }

    /// Appends the pending bytes to `output`, redacted. The next chunk starts a new stream.
    pub fn finish_stream(&mut self, output: &mut Vec<u8>) {
        self.preview_pending(output);
        self.buffer = Vec::new();
        self.searched_offset = 0;
        self.written_offset = 0;
    }

    /// Returns the number of bytes that the stream holds in memory.
    pub fn get_buffered_bytes(&self) -> usize {
        self.buffer.len()
    }

    fn write_until(&self, end: usize, replacements: &mut [Replacement<'_>], output: &mut Vec<u8>) -> usize {
        write_replaced_range(&self.buffer, self.written_offset..end, replacements, self.mode.get_line_breaks(), output)
    }

    /// Writes the buffer up to `end`, and keeps at least `lookbehind_bytes` before `end` as context.
    fn write_batch(&mut self, end: usize, lookbehind_bytes: usize, output: &mut Vec<u8>) {
        if end == self.searched_offset {
            return;
        }
        let mut replacements = self.redactor.find_replacements(&self.buffer, self.mode);
        let written_offset = self.write_until(end, &mut replacements, output);
        let lookbehind_start = end.saturating_sub(lookbehind_bytes);
        let context_start = find_boundary(&mut replacements, lookbehind_start);
        let previous_length = self.buffer.len();
        self.discard_value_middle(context_start + self.context_bytes, lookbehind_start);
        self.buffer.drain(..context_start);
        let discarded_bytes = previous_length - self.buffer.len();
        self.searched_offset = end - discarded_bytes;
        self.written_offset = written_offset - discarded_bytes;
    }

    /// Removes `buffer[start..end]`, which is inside a value that is longer than the context. The
    /// value stays attached to the field name that identifies it, so its remainder is replaced too.
    fn discard_value_middle(&mut self, start: usize, end: usize) {
        const MAX_ESCAPE_LENGTH: usize = 64;
        // Splitting an escape sequence could turn `\"` into a closing quote.
        let find_escape_start = |offset: usize| {
            let preceding_bytes = self.buffer[..offset].iter().rev().take(MAX_ESCAPE_LENGTH);
            offset - preceding_bytes.take_while(|byte| **byte == b'\\').count()
        };
        if start < end {
            let range = find_escape_start(start)..find_escape_start(end);
            self.buffer.drain(range);
        }
    }
}
