//! Selects the log records to show beside a failed case.

use std::sync::atomic::Ordering;
use std::thread;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use memchr::memmem;
use tapgate_events::{CaseId, LogRecord, RecordClass};

use super::state::GateState;
use super::store::{Chunk, StreamId};
use super::window::Gate;
use crate::excerpt::format_excerpt;
use crate::lines::{Segment, find_line_start};
use crate::records::{Classification, Classifier, MARKER_PREFIX, Phase, Record, RecordReader, RecordSink};

/// A server often logs an exception only after it has sent the response.
const SERVER_ERROR_TIMEOUT: Duration = Duration::from_millis(500);
const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// After this many timeouts the application evidently logs no such record, so later cases do not wait.
const MAX_EXPIRED_WAITS: u32 = 10;
const MAX_CASE_RECORDS: usize = 8;
const MAX_BENIGN_RECORDS: usize = 4;

impl Gate {
    /// Returns the records that carry the request ids of the case, or else those since `start_time`.
    /// A fatal record or an error without any request id is always included.
    ///
    /// With `expects_error`, it waits briefly for a fatal record to arrive.
    pub async fn collect_case_records(&self, case: CaseId, start_time: Instant, expects_error: bool) -> Vec<LogRecord> {
        if !self.is_enabled() || !self.has_source() {
            return Vec::new();
        }
        self.run_blocking(move |gate| {
            let state = &gate.state;
            let should_wait = expects_error && state.expired_wait_count.load(Ordering::Relaxed) < MAX_EXPIRED_WAITS;
            let deadline = Instant::now() + SERVER_ERROR_TIMEOUT;
            let mut previous_records = Vec::new();
            loop {
                gate.drain_sources();
                let records = state.select_case_records(case, start_time);
                // A stack trace may be written line by line, so it must be unchanged for one interval.
                let is_complete = list_fatal_records(&records).next().is_some()
                    && list_fatal_records(&records).eq(list_fatal_records(&previous_records));
                if !should_wait || is_complete {
                    return records;
                }
                if Instant::now() >= deadline {
                    state.expired_wait_count.fetch_add(1, Ordering::Relaxed);
                    return records;
                }
                previous_records = records;
                thread::sleep(POLL_INTERVAL);
            }
        })
        .await
    }
}

fn list_fatal_records(records: &[LogRecord]) -> impl Iterator<Item = &LogRecord> {
    records.iter().filter(|record| record.class == RecordClass::Fatal)
}

struct SpanRecord {
    /// The index of its chunk and its offset in the chunk, which order the records of all streams.
    position: (usize, usize),
    stream_id: StreamId,
    record: Record,
    classification: Classification,
    has_own_request_id: bool,
}

/// Collects the records of one stream that may concern the case.
struct SpanSink<'a> {
    classifier: &'a Classifier,
    run_id: &'a str,
    case: CaseId,
    stream_id: StreamId,
    chunk_index: usize,
    records: Vec<SpanRecord>,
}

impl RecordSink for SpanSink<'_> {
    type Context = (usize, usize);

    fn capture_context(&self, line_offset: usize) -> Self::Context {
        (self.chunk_index, line_offset)
    }

    fn accept_record(&mut self, record: Record, position: Self::Context) -> bool {
        let text = String::from_utf8_lossy(&record.raw_bytes);
        let request_case = tapgate_events::find_request_id(self.run_id, &text).map(|(_, case)| case);
        let is_unrelated = text.trim().is_empty() || text.contains(MARKER_PREFIX);
        if request_case.map_or(!is_unrelated, |case| case == self.case) {
            let classification = self.classifier.classify_record(&record, Phase::Running);
            let has_own_request_id = request_case.is_some();
            self.records.push(SpanRecord {
                position,
                stream_id: self.stream_id,
                record,
                classification,
                has_own_request_id,
            });
        }
        false
    }
}

impl GateState {
    pub(super) fn select_case_records(&self, case: CaseId, start_time: Instant) -> Vec<LogRecord> {
        let chunks = self.store.lock().list_chunks_since(start_time);
        let mut records = self.assemble_records(&chunks, case);
        let has_request_ids = records.iter().any(|record| record.has_own_request_id);
        let is_benign = |record: &SpanRecord| record.classification.class == RecordClass::Benign;
        records.retain(|record| !is_benign(record) || record.has_own_request_id == has_request_ids);

        records.sort_by_key(|record| {
            std::cmp::Reverse((record.classification.class, record.has_own_request_id, record.position))
        });
        let severe_count = records.partition_point(|record| !is_benign(record));
        records.truncate(MAX_CASE_RECORDS.min(severe_count + MAX_BENIGN_RECORDS));
        records.sort_by_key(|record| record.position);

        let format_record = |span_record: SpanRecord| LogRecord {
            source: self.completeness.lock().get_source_name(span_record.stream_id.source_index),
            class: span_record.classification.class,
            text: format_excerpt(&span_record.record, &span_record.classification.matched_text, &self.run.redactor),
        };
        records.into_iter().map(format_record).collect()
    }

    /// Assembles the usual candidates, the latest lines with a request id of `case`, and the latest lines.
    fn assemble_records(&self, chunks: &[Chunk], case: CaseId) -> Vec<SpanRecord> {
        let request_id = tapgate_events::format_request_id(&self.run.id, case, 0);
        let id_finder = memmem::FinderRev::new(&request_id[..24]);
        let mut extra_line_starts = vec![Vec::new(); chunks.len()];
        let indexed_chunks = || chunks.iter().map(|chunk| &chunk.bytes).enumerate().rev();
        let id_offsets =
            indexed_chunks().flat_map(|(index, bytes)| id_finder.rfind_iter(bytes).map(move |offset| (index, offset)));
        let newline_offsets = indexed_chunks()
            .flat_map(|(index, bytes)| memchr::memrchr_iter(b'\n', bytes).map(move |offset| (index, offset)));
        for (index, offset) in id_offsets.take(MAX_CASE_RECORDS).chain(newline_offsets.take(MAX_CASE_RECORDS)) {
            extra_line_starts[index].push(find_line_start(&chunks[index].bytes, offset));
        }

        let mut readers = IndexMap::new();
        for (chunk_index, (chunk, line_starts)) in chunks.iter().zip(extra_line_starts).enumerate() {
            let stream_id = chunk.stream_id;
            let reader = readers.entry(stream_id).or_insert_with(|| {
                let classifier = &self.classifier;
                RecordReader::new(SpanSink {
                    classifier,
                    run_id: &self.run.id,
                    case,
                    stream_id,
                    chunk_index,
                    records: Vec::new(),
                })
            });
            reader.sink.chunk_index = chunk_index;
            if chunk.is_after_pause {
                reader.mark_pause();
            }
            let mut candidates = self.classifier.find_candidates(&chunk.bytes);
            candidates.line_starts.extend(line_starts);
            candidates.line_starts.sort_unstable();
            reader.read_segment(Segment::Lines(&chunk.bytes), &candidates);
        }
        readers.values_mut().for_each(RecordReader::flush_record);
        readers.into_values().flat_map(|reader| reader.sink.records).collect()
    }
}
