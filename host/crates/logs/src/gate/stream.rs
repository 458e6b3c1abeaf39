//! The path from a source's bytes to the findings, the store and the completeness tracker.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::completeness::{ApplicationOutput, SourceIndex};
use super::findings::RecordContext;
use super::state::GateState;
use super::store::StreamId;
use crate::backlog::{BacklogConsumer, CleanBlock};
use crate::lines::{LineSplitter, Segment, find_line_start};
use crate::records::{Phase, Record, RecordReader, RecordSink};

/// The output buffers of C, Perl, Go and Java are multiples of this.
const OUTPUT_BUFFER_UNIT: u64 = 4 << 10;
/// The time that a line is assumed to spend in a pipe or a socket.
const TRANSIT_TIME: Duration = Duration::from_millis(5);
/// A writer that is silent for this long has finished its write.
const MIN_PAUSE: Duration = Duration::from_millis(100);

/// One ordered sequence of bytes. It may be cut anywhere.
pub struct LogStream {
    splitter: LineSplitter,
    consumer: SegmentConsumer,
    byte_count: u64,
    last_push_time: Instant,
}

struct SegmentConsumer {
    reader: RecordReader<GateSink>,
    source_index: SourceIndex,
    stream_id: StreamId,
    has_grown: bool,
    /// Another stream's marker does not count, because each stream has its own buffer.
    has_closing_marker: bool,
    is_after_pause: bool,
}

struct GateSink {
    state: Arc<GateState>,
    source_name: String,
    /// The bytes that are being pushed were written no earlier than this.
    earliest_write_time: Instant,
}

impl LogStream {
    pub(super) fn new(state: &Arc<GateState>, name: &str, is_feed: bool) -> Self {
        let mut completeness = state.completeness.lock();
        let source_index = completeness.open_stream(name, is_feed);
        let sink = GateSink { state: state.clone(), source_name: name.into(), earliest_write_time: Instant::now() };
        let consumer = SegmentConsumer {
            reader: RecordReader::new(sink),
            source_index,
            stream_id: state.store.lock().register_stream(source_index, completeness.is_sidecar(source_index)),
            has_grown: false,
            has_closing_marker: false,
            is_after_pause: false,
        };
        Self { splitter: LineSplitter::default(), consumer, byte_count: 0, last_push_time: Instant::now() }
    }

    fn state(&self) -> &GateState {
        &self.consumer.reader.sink.state
    }

    /// Takes the bytes before the window. They show whether the log has markers, and may end in mid-line.
    pub(super) fn resume_after(&mut self, earlier_bytes: &[u8]) {
        self.state().completeness.lock().record_markers(self.consumer.source_index, earlier_bytes);
        self.splitter.push_bytes(&earlier_bytes[find_line_start(earlier_bytes, earlier_bytes.len())..], |_| {});
    }

    /// Takes bytes that have just been written.
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        let now = Instant::now();
        self.set_earliest_write_time(now.checked_sub(TRANSIT_TIME).unwrap_or(now));
        self.push_polled_bytes(bytes);
    }

    pub(super) fn set_earliest_write_time(&mut self, time: Instant) {
        self.consumer.reader.sink.earliest_write_time = time;
    }

    pub(super) fn push_polled_bytes(&mut self, bytes: &[u8]) {
        if bytes.is_empty() || self.state().is_closed.load(Ordering::Relaxed) {
            return;
        }
        let silence = self.consumer.reader.sink.earliest_write_time.saturating_duration_since(self.last_push_time);
        self.consumer.is_after_pause = silence >= MIN_PAUSE && !self.splitter.is_mid_line();
        self.add_byte_count(bytes.len() as u64);
        self.splitter.push_bytes(bytes, |segment| self.consumer.read_segment(segment));
        self.last_push_time = Instant::now();
    }

    fn add_byte_count(&mut self, byte_count: u64) {
        self.byte_count += byte_count;
        self.state().completeness.lock().add_byte_count(self.consumer.source_index, byte_count);
    }

    /// Closes the window. A stream that stops in mid-line, exactly where a buffer is full, is incomplete.
    pub fn finish(&mut self) {
        let is_at_buffer_boundary = self.byte_count > 0 && self.byte_count.is_multiple_of(OUTPUT_BUFFER_UNIT);
        if self.splitter.is_mid_line() && is_at_buffer_boundary && !self.consumer.has_closing_marker {
            self.report_gap(
                "stops in mid-line, so the rest is still in a buffer; have whatever writes it flush each line",
            );
        }
        self.flush_pending();
    }

    /// Classifies the open record, and an unterminated line unless all of it precedes the window.
    pub(super) fn flush_pending(&mut self) {
        if self.byte_count > 0 {
            self.splitter.flush_partial_line(|segment| self.consumer.read_segment(segment));
        }
        self.consumer.reader.flush_record();
    }

    /// Makes the gate incomplete. `predicate` follows the source's name in the message.
    pub fn report_gap(&self, predicate: &str) {
        self.state().add_gap(format!("{} {predicate}", self.consumer.reader.sink.source_name));
    }

    /// Makes the gate incomplete, unless the application is being stopped.
    pub(super) fn report_broken_source(&self, reason: &str) {
        self.state().report_broken_source(&self.consumer.reader.sink.source_name, reason);
    }

    /// For the stream of the application's own process.
    pub fn report_application_output(&self, output: ApplicationOutput) {
        self.state().completeness.lock().application_output = output;
    }
}

impl Drop for LogStream {
    fn drop(&mut self) {
        self.flush_pending();
        self.state().completeness.lock().close_stream(self.consumer.source_index);
    }
}

impl BacklogConsumer for LogStream {
    fn push_bytes(&mut self, bytes: &[u8]) {
        self.push_polled_bytes(bytes);
    }

    fn try_skip_block(&mut self, block: &CleanBlock) -> bool {
        let byte_count = block.range.end - block.range.start;
        let is_head_stored = self.state().store.lock().is_head_full(self.consumer.source_index);
        let can_skip = is_head_stored && self.consumer.reader.try_skip_lines();
        if can_skip {
            self.add_byte_count(byte_count);
            self.state().store.lock().omit_bytes(self.consumer.source_index, byte_count);
        }
        can_skip
    }
}

impl SegmentConsumer {
    fn read_segment(&mut self, segment: Segment<'_>) {
        let state = self.reader.sink.state.clone();
        let bytes = segment.as_bytes();
        let is_after_pause = std::mem::take(&mut self.is_after_pause);
        if is_after_pause {
            self.reader.mark_pause();
        }
        let candidates = state.classifier.find_candidates(bytes);
        self.reader.read_segment(segment, &candidates);
        state.store.lock().append_segment(self.stream_id, segment, is_after_pause, &state.run.redactor);
        // A shutdown message does not show that this is the log of the requests.
        if !self.has_grown && !state.is_stopping.load(Ordering::Relaxed) {
            self.has_grown =
                state.completeness.lock().record_growth(self.source_index, bytes, state.has_sent_requests());
        }
        if candidates.has_marker {
            self.has_closing_marker |= state.completeness.lock().record_markers(self.source_index, bytes);
        }
    }
}

impl RecordSink for GateSink {
    type Context = RecordContext;

    fn capture_context(&self, _line_offset: usize) -> RecordContext {
        let active_cases = self.state.active_cases.lock();
        RecordContext {
            phase: if self.state.is_stopping.load(Ordering::Relaxed) { Phase::Stopping } else { Phase::Running },
            elapsed_us: self.state.run.events.get_elapsed_us(),
            cases: active_cases.list_cases_since(self.earliest_write_time),
            during_scenarios: active_cases.list_during_scenarios(),
        }
    }

    fn accept_record(&mut self, record: Record, context: RecordContext) -> bool {
        // A buffered record arrives during the stop, but its request id shows that a case caused it.
        let has_request_id = || memchr::memmem::find(&record.raw_bytes, self.state.run.id.as_bytes()).is_some();
        let phase = if context.phase == Phase::Stopping && has_request_id() { Phase::Running } else { context.phase };
        let classification = self.state.classifier.classify_record(&record, phase);
        self.state.findings.add_record(record, classification, &self.source_name, context)
    }
}
