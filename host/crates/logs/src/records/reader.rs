//! Assembles the records that contain a candidate line, and skips the other lines.

use super::classifier::Candidates;
use super::line::{LineRole, LogLine};
use super::record::Record;
use crate::lines::{Segment, find_line_end};

/// How far before a candidate line the header of its record is searched for.
const MAX_LOOKBACK_BYTES: usize = 8 << 10;
/// The same limit, in lines that are neither blank nor continuation lines.
const MAX_LOOKBACK_LINES: usize = 4;

pub trait RecordSink {
    type Context;

    /// Called when a record is first seen. The record itself is complete only once the next one starts.
    fn capture_context(&self, line_offset: usize) -> Self::Context;

    /// Returns whether the record counted as a failure. The later fragments of an oversized line are
    /// then skipped, so that the line counts once.
    fn accept_record(&mut self, record: Record, context: Self::Context) -> bool;
}

pub struct RecordReader<Sink: RecordSink> {
    pub sink: Sink,
    open_record: Option<(Record, Sink::Context)>,
    /// The latest skipped lines.
    lookback: Vec<u8>,
    is_fragmented_line_counted: bool,
}

impl<Sink: RecordSink> RecordReader<Sink> {
    pub fn new(sink: Sink) -> Self {
        Self { sink, open_record: None, lookback: Vec::new(), is_fragmented_line_counted: false }
    }

    /// `candidates` is what the classifier found in `segment`.
    pub fn read_segment(&mut self, segment: Segment<'_>, candidates: &Candidates) {
        match segment {
            Segment::Lines(lines) => self.read_lines(lines, &candidates.line_starts),
            Segment::Unterminated(line) => {
                self.read_lines(line, &candidates.line_starts);
                self.open_record.iter_mut().for_each(|(record, _)| record.is_end_cut = true);
                self.flush_record();
            }
            Segment::Fragment { bytes, is_first } => {
                self.flush_record();
                self.is_fragmented_line_counted &= !is_first;
                if !self.is_fragmented_line_counted && !candidates.line_starts.is_empty() {
                    let mut record = Record::default();
                    record.append_line(bytes, LogLine::parse_line(bytes));
                    record.is_start_cut = !is_first;
                    record.is_end_cut = !bytes.ends_with(b"\n");
                    self.is_fragmented_line_counted = self.sink.accept_record(record, self.sink.capture_context(0));
                }
            }
        }
    }

    /// Marks a pause of the writer. A logger writes a message and its stack trace together, so a
    /// stack trace after a pause does not belong to the preceding line.
    pub fn mark_pause(&mut self) {
        self.open_record.iter_mut().for_each(|(record, _)| record.is_stale = true);
        self.lookback.clear();
    }

    /// Returns whether the caller may skip lines that have no candidate, and if so forgets the earlier ones.
    pub fn try_skip_lines(&mut self) -> bool {
        self.lookback.clear();
        self.open_record.is_none()
    }

    /// Completes the open record. The next line is treated as the first of a log.
    pub fn flush_record(&mut self) {
        self.lookback.clear();
        if let Some((record, context)) = self.open_record.take() {
            self.sink.accept_record(record, context);
        }
    }

    fn read_lines(&mut self, lines: &[u8], mut candidate_starts: &[usize]) {
        let mut offset = 0;
        loop {
            candidate_starts = &candidate_starts[candidate_starts.partition_point(|start| *start < offset)..];
            let candidate_start = candidate_starts.first().copied().unwrap_or(lines.len());
            if self.open_record.is_none() {
                self.extend_lookback(&lines[offset..candidate_start]);
                offset = candidate_start;
            }
            if offset == lines.len() {
                return;
            }
            let raw_line = &lines[offset..find_line_end(lines, offset)];
            let line = LogLine::parse_line(raw_line);
            if self.open_record.as_ref().is_some_and(|(record, _)| !record.accepts_line(&line)) {
                self.flush_record();
            }
            match &mut self.open_record {
                Some((record, _)) => record.append_line(raw_line, line),
                None if offset == candidate_start => {
                    let mut record = self.assemble_preceding_lines(&line).unwrap_or_default();
                    record.append_line(raw_line, line);
                    self.open_record = Some((record, self.sink.capture_context(offset)));
                }
                None => self.extend_lookback(raw_line),
            }
            if let Some(trace) = self.open_record.as_mut().and_then(|(record, _)| record.split_uncaught_trace()) {
                self.flush_record();
                self.open_record = Some((trace, self.sink.capture_context(offset)));
            }
            offset += raw_line.len();
        }
    }

    fn extend_lookback(&mut self, lines: &[u8]) {
        // The extra byte shows whether the first line within the limit is whole.
        let capacity = MAX_LOOKBACK_BYTES + 1;
        if lines.len() >= capacity {
            self.lookback.clear();
        } else if self.lookback.len() > 2 * capacity {
            self.lookback.drain(..self.lookback.len() - capacity);
        }
        self.lookback.extend_from_slice(&lines[lines.len().saturating_sub(capacity)..]);
    }

    /// Returns the record of skipped lines that `candidate` continues, if there is one.
    fn assemble_preceding_lines(&self, candidate: &LogLine) -> Option<Record> {
        if candidate.role == LineRole::Header {
            return None;
        }
        let start = match self.lookback.len().checked_sub(MAX_LOOKBACK_BYTES + 1) {
            Some(offset) => find_line_end(&self.lookback, offset),
            None => 0,
        };
        let mut preceding_lines = Vec::new();
        let mut standalone_count = 0;
        for raw_line in self.lookback[start..].split_inclusive(|byte| *byte == b'\n').rev() {
            let line = LogLine::parse_line(raw_line);
            standalone_count += usize::from(!line.is_continuation && line.role != LineRole::Blank);
            let is_first = line.role == LineRole::Header || standalone_count == MAX_LOOKBACK_LINES;
            preceding_lines.push((raw_line, line));
            if is_first {
                break;
            }
        }
        let mut current: Option<Record> = None;
        for (raw_line, line) in preceding_lines.into_iter().rev() {
            current.take_if(|record| !record.accepts_line(&line));
            current.get_or_insert_default().append_line(raw_line, line);
        }
        current.filter(|record| record.accepts_line(candidate))
    }
}
