//! A bounded buffer for the output of a container or of a command in one.

use std::sync::Arc;

use regex::bytes::{Regex, RegexBuilder};
use tapgate_diagnostics::HostCallError;
use tapgate_redaction::{MAX_ENCODED_SECRET_BYTES, RedactionMode, Redactor, StreamRedactor};

/// A longer line is added to the log before it is complete.
const MAX_LINE_BYTES: usize = 64 << 10;
const MAX_COMPILED_PATTERN_BYTES: usize = 1 << 20;

pub struct OutputBuffer {
    max_bytes: usize,
    redactor: Arc<Redactor>,
    /// Standard output and standard error since the latest start, or `None` once their total exceeds
    /// `max_bytes`. They are only used for an `Outcome`, which the pipeline redacts.
    raw_streams: Option<[Vec<u8>; 2]>,
    /// The end of both streams, merged line by line, with placeholders for secrets.
    log: Vec<u8>,
    line_buffers: [LineBuffer; 2],
    /// The number of bytes that were removed from the front of `log`.
    discarded_bytes: usize,
    /// The offset of the latest start in the log, counting discarded bytes.
    start_offset: usize,
}

/// The part of one stream that is not in the log yet.
struct LineBuffer {
    redactor: StreamRedactor,
    partial_line: Vec<u8>,
}

/// Counts the lines that match a pattern. Each call continues at the end of the previous one.
pub struct LineCounter {
    pattern: Regex,
    offset: Option<usize>,
    complete_line_count: usize,
}

impl OutputBuffer {
    pub fn new(max_bytes: u64, redactor: &Arc<Redactor>) -> Self {
        let create_line_buffer = |_| LineBuffer {
            redactor: StreamRedactor::new(redactor.clone(), RedactionMode::Placeholders),
            partial_line: Vec::new(),
        };
        Self {
            max_bytes: usize::try_from(max_bytes).unwrap_or(usize::MAX),
            redactor: redactor.clone(),
            raw_streams: Some(Default::default()),
            log: Vec::new(),
            line_buffers: std::array::from_fn(create_line_buffer),
            discarded_bytes: 0,
            start_offset: 0,
        }
    }

    pub fn push_chunk(&mut self, stream_index: usize, bytes: &[u8]) {
        self.raw_streams.take_if(|[stdout, stderr]| stdout.len() + stderr.len() + bytes.len() > self.max_bytes);
        if let Some(streams) = &mut self.raw_streams {
            streams[stream_index].extend_from_slice(bytes);
        }

        let LineBuffer { redactor, partial_line } = &mut self.line_buffers[stream_index];
        let previous_length = partial_line.len();
        redactor.push_chunk(bytes, partial_line);
        let line_end =
            memchr::memrchr(b'\n', &partial_line[previous_length..]).map(|index| previous_length + index + 1);
        if let Some(length) = line_end.or(Some(partial_line.len()).filter(|length| *length > MAX_LINE_BYTES)) {
            self.log.extend_from_slice(&partial_line[..length]);
            partial_line.drain(..length);
        }

        if self.log.len() / 2 > self.max_bytes.max(MAX_ENCODED_SECRET_BYTES) {
            let offset = self.find_tail_offset(&self.log, self.max_bytes);
            self.log.drain(..offset);
            self.discarded_bytes += offset;
        }
    }

    /// Call it before each start of the container. The log continues, and the streams are cleared.
    pub fn mark_start(&mut self) {
        for LineBuffer { redactor, partial_line } in &mut self.line_buffers {
            redactor.finish_stream(partial_line);
            if partial_line.last().is_some_and(|byte| *byte != b'\n') {
                partial_line.push(b'\n');
            }
            self.log.append(partial_line);
        }
        self.raw_streams = Some(Default::default());
        self.start_offset = self.discarded_bytes + self.log.len();
    }

    pub fn raw_streams(&self) -> Option<&[Vec<u8>; 2]> {
        self.raw_streams.as_ref()
    }

    pub fn has_overflowed(&self) -> bool {
        self.raw_streams.is_none()
    }

    pub fn count_retained_bytes(&self) -> usize {
        self.log.len() + self.raw_streams.iter().flatten().map(Vec::len).sum::<usize>()
    }

    /// Returns approximately the last `max_bytes` of the log, including incomplete lines.
    pub fn read_tail(&self, max_bytes: usize) -> Vec<u8> {
        let context_start = self.log.len().saturating_sub(max_bytes.saturating_add(MAX_ENCODED_SECRET_BYTES));
        let mut tail = self.log[context_start..].to_vec();
        self.line_buffers.iter().for_each(|buffer| buffer.copy_pending(&mut tail));
        tail.split_off(self.find_tail_offset(&tail, max_bytes))
    }

    /// Returns the offset of the last `max_bytes` of `bytes`, or an earlier one if that would split a
    /// placeholder or a credential. Reports could not mask the remainder of a credential.
    fn find_tail_offset(&self, bytes: &[u8], max_bytes: usize) -> usize {
        let offset = bytes.len().saturating_sub(max_bytes);
        let context_start = offset.saturating_sub(MAX_ENCODED_SECRET_BYTES);
        context_start + self.redactor.find_truncation_offset(&bytes[context_start..], offset - context_start)
    }
}

impl LineBuffer {
    fn copy_pending(&self, output: &mut Vec<u8>) {
        output.extend_from_slice(&self.partial_line);
        self.redactor.preview_pending(output);
    }
}

impl LineCounter {
    pub fn new(pattern: &str) -> Result<Self, HostCallError> {
        Ok(Self { pattern: compile_line_pattern(pattern)?, offset: None, complete_line_count: 0 })
    }

    /// Counts the matching lines since the latest start, including incomplete ones. It matches the
    /// redacted log, so that a pattern cannot probe a secret's value.
    pub fn count_lines(&mut self, output: &OutputBuffer) -> usize {
        let start = self.offset.unwrap_or(output.start_offset).saturating_sub(output.discarded_bytes);
        self.complete_line_count += self.count_matches(&output.log[start..]);
        self.offset = Some(output.discarded_bytes + output.log.len());
        let pending_counts = output.line_buffers.iter().map(|buffer| {
            let mut pending = Vec::new();
            buffer.copy_pending(&mut pending);
            self.count_matches(&pending)
        });
        self.complete_line_count + pending_counts.sum::<usize>()
    }

    fn count_matches(&self, bytes: &[u8]) -> usize {
        bytes
            .split_inclusive(|byte| *byte == b'\n')
            .map(|line| line.strip_suffix(b"\n").unwrap_or(line))
            .filter(|line| self.pattern.is_match(line.strip_suffix(b"\r").unwrap_or(line)))
            .count()
    }
}

pub fn compile_line_pattern(pattern: &str) -> Result<Regex, HostCallError> {
    RegexBuilder::new(pattern)
        .size_limit(MAX_COMPILED_PATTERN_BYTES)
        .build()
        .map_err(|error| HostCallError::invalid(format_args!("the log pattern is not a regular expression: {error}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_buffer_with_secret() -> OutputBuffer {
        let mut redactor = Redactor::default();
        redactor.add_secret("key", "correct-horse-battery", "placeholder".into()).unwrap();
        OutputBuffer::new(100, &Arc::new(redactor))
    }

    #[test]
    fn a_line_matches_once_regardless_of_chunking() {
        for mut output in [OutputBuffer::new(100, &Arc::default()), create_buffer_with_secret()] {
            let mut counter = LineCounter::new("^READY$").unwrap();
            let chunks: [(usize, &[u8], usize); 5] =
                [(0, b"RE", 0), (1, b"other\n", 0), (0, b"ADY", 1), (0, b"\r\n", 1), (1, b"READY\n", 2)];
            for (stream_index, bytes, expected_count) in chunks {
                output.push_chunk(stream_index, bytes);
                assert_eq!(counter.count_lines(&output), expected_count);
            }
            output.mark_start();
            assert_eq!(LineCounter::new("READY").unwrap().count_lines(&output), 0);
        }
    }

    #[test]
    fn memory_is_bounded_for_unbounded_output() {
        let mut output = OutputBuffer::new(1 << 20, &Arc::default());
        (0..400).for_each(|_| output.push_chunk(0, &[b'x'; 32 << 10]));
        assert!(output.raw_streams().is_none());
        assert!(output.count_retained_bytes() < 3 << 20);
    }

    #[test]
    fn a_tail_never_splits_a_secret() {
        let mut output = create_buffer_with_secret();
        output.push_chunk(0, b"the key is correct-horse-battery\n");
        assert_eq!(output.read_tail(8), b"placeholder\n");
    }

    #[test]
    fn a_secret_is_replaced_across_chunks_and_other_streams() {
        let mut output = create_buffer_with_secret();
        output.push_chunk(0, b"key: correct-ho");
        output.push_chunk(1, b"warning!\n");
        output.push_chunk(0, b"rse-battery!\n");
        assert_eq!(output.read_tail(100), b"warning!\nkey: placeholder!\n");
        assert_eq!(LineCounter::new("horse").unwrap().count_lines(&output), 0);
    }

    #[test]
    fn a_restart_completes_a_line_that_ends_like_the_start_of_a_secret() {
        let mut output = create_buffer_with_secret();
        output.push_chunk(0, b"it is correct");
        output.mark_start();
        output.push_chunk(0, b"up!\n");
        assert_eq!(output.read_tail(100), b"it is correct\nup!\n");
    }
}
