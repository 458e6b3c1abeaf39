//! Keeps the start and the end of each source in memory, and writes them to the run directory.
//!
//! Nothing is written before the window closes, because a credential may be logged long before the
//! redactor learns its value.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use tapgate_redaction::{RedactionMode, Redactor, StreamRedactor, strip_control_sequences};

use super::completeness::SourceIndex;
use crate::lines::Segment;
use crate::text::drop_last_word;

const MAX_HEAD_BYTES: usize = 1 << 20;
pub const MAX_TAIL_BYTES: usize = 2 << 20;
/// The limit for all sidecars together, of which a run can have any number.
const MAX_SIDECAR_BYTES: usize = 32 << 20;
/// What a chunk costs beyond its bytes.
const CHUNK_OVERHEAD_BYTES: usize = 64;
const OVERSIZED_LINE_NOTE: &[u8] = b"[tapgate: a line of over 1 MiB is omitted]\n";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StreamId {
    pub source_index: SourceIndex,
    number: usize,
}

/// Whole lines of one stream.
#[derive(Clone)]
pub struct Chunk {
    pub stream_id: StreamId,
    pub bytes: Arc<[u8]>,
    pub is_after_pause: bool,
    read_time: Instant,
}

#[derive(Default)]
struct SourceLog {
    is_sidecar: bool,
    stream_count: usize,
    head: Vec<u8>,
    /// The number of bytes between `head` and `tail`.
    omitted_bytes: u64,
    tail: VecDeque<Chunk>,
    tail_bytes: usize,
}

impl SourceLog {
    fn evict_oldest_chunk(&mut self) {
        let Some(chunk) = self.tail.pop_front() else { return };
        self.tail_bytes -= chunk.bytes.len() + CHUNK_OVERHEAD_BYTES;
        if self.omitted_bytes == 0 && self.head.len() < MAX_HEAD_BYTES {
            self.head.extend_from_slice(&chunk.bytes);
        } else {
            self.omitted_bytes += chunk.bytes.len() as u64;
        }
    }

    fn get_stored_bytes(&self) -> usize {
        self.head.len() + self.tail_bytes
    }

    fn omit_bytes(&mut self, byte_count: u64) {
        while !self.tail.is_empty() {
            self.evict_oldest_chunk();
        }
        self.omitted_bytes += byte_count;
    }
}

#[derive(Default)]
pub struct LogStore {
    sources: Vec<SourceLog>,
    sidecar_bytes: usize,
}

impl LogStore {
    pub fn register_stream(&mut self, source_index: SourceIndex, is_sidecar: bool) -> StreamId {
        self.sources.resize_with(self.sources.len().max(source_index + 1), SourceLog::default);
        let source = &mut self.sources[source_index];
        source.is_sidecar = is_sidecar;
        source.stream_count += 1;
        StreamId { source_index, number: source.stream_count }
    }

    pub fn append_segment(
        &mut self,
        stream_id: StreamId,
        segment: Segment<'_>,
        is_after_pause: bool,
        redactor: &Redactor,
    ) {
        let bytes: Arc<[u8]> = match segment {
            Segment::Unterminated(line) if redactor.has_secrets() => {
                [drop_last_word(line.trim_ascii_end()), b"\n"].concat().into()
            }
            Segment::Lines(lines) | Segment::Unterminated(lines) => lines.into(),
            Segment::Fragment { is_first: true, .. } => OVERSIZED_LINE_NOTE.into(),
            Segment::Fragment { .. } => return,
        };
        let source = &mut self.sources[stream_id.source_index];
        if source.is_sidecar && self.sidecar_bytes >= MAX_SIDECAR_BYTES {
            return source.omit_bytes(bytes.len() as u64);
        }
        let previous_bytes = source.get_stored_bytes();
        source.tail_bytes += bytes.len() + CHUNK_OVERHEAD_BYTES;
        source.tail.push_back(Chunk { stream_id, bytes, is_after_pause, read_time: Instant::now() });
        while source.tail_bytes > MAX_TAIL_BYTES {
            source.evict_oldest_chunk();
        }
        if source.is_sidecar {
            self.sidecar_bytes = self.sidecar_bytes + source.get_stored_bytes() - previous_bytes;
        }
    }

    /// Returns whether skipping bytes now would leave the stored start of the source at its full size.
    pub fn is_head_full(&self, source_index: SourceIndex) -> bool {
        let source = &self.sources[source_index];
        source.omitted_bytes > 0 || source.get_stored_bytes() >= MAX_HEAD_BYTES
    }

    pub fn omit_bytes(&mut self, source_index: SourceIndex, byte_count: u64) {
        self.sources[source_index].omit_bytes(byte_count);
    }

    /// Returns the chunks of the application's sources that were read since `start`, in order.
    pub fn list_chunks_since(&self, start: Instant) -> Vec<Chunk> {
        let mut chunks = Vec::new();
        for source in self.sources.iter().filter(|source| !source.is_sidecar) {
            chunks.extend(source.tail.range(source.tail.partition_point(|chunk| chunk.read_time < start)..).cloned());
        }
        chunks.sort_by_key(|chunk| chunk.read_time);
        chunks
    }

    /// Returns the redacted log of a source, without control sequences. It is empty if nothing was read.
    pub fn take_redacted_log(&mut self, source_index: SourceIndex, redactor: &Redactor) -> Vec<u8> {
        let source = self.sources.get_mut(source_index).map(std::mem::take).unwrap_or_default();
        let mut redacted = Vec::with_capacity(source.get_stored_bytes());
        let mut stream = StreamRedactor::new(redactor, RedactionMode::Labels);
        stream.push_chunk(&source.head, &mut redacted);
        if source.omitted_bytes > 0 {
            let note = format!("[tapgate: {} bytes are omitted]\n", source.omitted_bytes);
            stream.push_chunk(note.as_bytes(), &mut redacted);
        }
        source.tail.iter().for_each(|chunk| stream.push_chunk(&chunk.bytes, &mut redacted));
        stream.finish_stream(&mut redacted);
        // Stripping can both join a secret and alter one, so the log is redacted before and after it.
        match strip_control_sequences(&redacted) {
            Cow::Owned(stripped) => redactor.redact(&stripped).into_owned(),
            Cow::Borrowed(_) => redacted,
        }
    }
}
