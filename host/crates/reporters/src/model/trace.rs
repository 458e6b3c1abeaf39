//! A case's trace: the selection of its events that reports show. A running case keeps a bounded trace in
//! memory. When the case is closed, the trace is appended to a temporary file as one line of JSON.

use std::collections::VecDeque;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use tapgate_events::{Event, EventKind, format_count};
use tempfile::SpooledTempFile;

/// The number of low-priority events that are kept from the start of an attempt.
const MAX_INITIAL_EVENTS: usize = 1_000;
/// The number of low-priority events that are kept before each failure.
const MAX_CONTEXT_EVENTS: usize = 12;
/// The number of low-priority events that all passing cases share. It keeps `report.html` fast to load.
const MAX_PASSING_CASE_EVENTS: usize = 60_000;
/// Beyond this size of one trace, only the first failure of each attempt is kept.
const MAX_TRACE_BYTES: usize = 2 << 20;
/// Beyond this size of all traces, only the first failure of each attempt is kept.
const MAX_STORE_BYTES: u64 = 48 << 20;
/// The store moves from memory to disk at this size.
const SPOOL_THRESHOLD_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    /// Passed checks, requests, log messages and allowed decisions.
    Low,
    Normal,
    /// The start, the end and the first failure of an attempt.
    Required,
}

struct TraceEntry {
    priority: Priority,
    /// The number of events that were omitted immediately before this one.
    omitted_count: u64,
    json: Vec<u8>,
}

#[derive(Default)]
pub struct CaseTrace {
    entries: Vec<TraceEntry>,
    byte_count: usize,
    /// The most recent low-priority events beyond the limit. They are kept if a failure follows.
    context_events: VecDeque<Vec<u8>>,
    omitted_count: u64,
    /// The number of open steps whose `StepStarted` was omitted.
    omitted_step_depth: usize,
    /// The number of low-priority events in the current attempt.
    low_priority_count: usize,
    /// Whether the current attempt has a failure.
    has_failure: bool,
}

impl CaseTrace {
    pub fn add_event(&mut self, kind: &EventKind, json: &[u8]) {
        let priority = match kind {
            EventKind::CaseStarted { .. } => {
                self.low_priority_count = 0;
                self.has_failure = false;
                Priority::Required
            }
            EventKind::CaseFinished { .. } => Priority::Required,
            EventKind::Failure(_) if !std::mem::replace(&mut self.has_failure, true) => Priority::Required,
            EventKind::Check { .. } | EventKind::Request(_) | EventKind::Log { .. } => Priority::Low,
            EventKind::Decision(decision) if decision.allowed => Priority::Low,
            _ => Priority::Normal,
        };
        self.low_priority_count += usize::from(priority == Priority::Low);
        let is_full = self.byte_count > MAX_TRACE_BYTES;
        match priority {
            Priority::Low if self.low_priority_count > MAX_INITIAL_EVENTS || self.byte_count > MAX_TRACE_BYTES / 2 => {
                self.context_events.push_back(json.into());
                if self.context_events.len() > MAX_CONTEXT_EVENTS {
                    self.context_events.pop_front();
                    self.omitted_count += 1;
                }
            }
            Priority::Normal if is_full && !self.track_step_depth(kind) => self.omitted_count += 1,
            _ => {
                let context_events = std::mem::take(&mut self.context_events);
                if matches!(kind, EventKind::Failure(_)) {
                    context_events.into_iter().for_each(|json| self.push_entry(Priority::Low, json));
                } else {
                    self.omitted_count += context_events.len() as u64;
                }
                self.push_entry(priority, json.into());
            }
        }
    }

    /// Returns whether `kind` ends a step whose start was kept. That event must be kept too, or all
    /// later failures would appear inside the step.
    fn track_step_depth(&mut self, kind: &EventKind) -> bool {
        match kind {
            EventKind::StepStarted { .. } => self.omitted_step_depth += 1,
            EventKind::StepFinished if self.omitted_step_depth == 0 => return true,
            EventKind::StepFinished => self.omitted_step_depth -= 1,
            _ => {}
        }
        false
    }

    fn push_entry(&mut self, priority: Priority, json: Vec<u8>) {
        self.byte_count += json.len();
        self.entries.push(TraceEntry { priority, omitted_count: std::mem::take(&mut self.omitted_count), json });
    }

    /// Returns a JSON array of events, in which a notice replaces each sequence of omitted events.
    fn into_json_line(self, min_priority: Priority, mut low_priority_quota: usize) -> Vec<u8> {
        let mut line = Vec::with_capacity(self.byte_count + self.entries.len() + 2);
        let mut omitted_count = 0;
        for entry in self.entries {
            omitted_count += entry.omitted_count;
            if entry.priority < min_priority || (entry.priority == Priority::Low && low_priority_quota == 0) {
                omitted_count += 1;
                continue;
            }
            low_priority_quota -= usize::from(entry.priority == Priority::Low);
            if omitted_count > 0 {
                let events = format_count(std::mem::take(&mut omitted_count), "event");
                line.extend(
                    format!(r#",{{"type":"notice","message":"{events} only in events.jsonl","us":0}}"#).bytes(),
                );
            }
            line.push(b',');
            line.extend_from_slice(&entry.json);
        }
        match line.first_mut() {
            Some(comma) => *comma = b'[',
            None => line.push(b'['),
        }
        line.extend_from_slice(b"]\n");
        line
    }
}

/// The position of a trace in the [`TraceStore`].
#[derive(Debug, Clone, Copy)]
pub struct TraceLocation {
    pub line_index: usize,
    offset: u64,
    length: usize,
}

pub struct TraceStore {
    file: SpooledTempFile,
    byte_count: u64,
    line_count: usize,
}

impl TraceStore {
    pub fn new(directory: &Path) -> Self {
        Self { file: tempfile::spooled_tempfile_in(SPOOL_THRESHOLD_BYTES, directory), byte_count: 0, line_count: 0 }
    }

    /// If `has_passed`, the trace keeps only its share of low-priority events among the run's `case_count` cases.
    pub fn append_trace(&mut self, trace: CaseTrace, has_passed: bool, case_count: usize) -> io::Result<TraceLocation> {
        let min_priority = if self.byte_count > MAX_STORE_BYTES { Priority::Required } else { Priority::Low };
        let low_priority_quota = if has_passed { MAX_PASSING_CASE_EVENTS / case_count } else { usize::MAX };
        let line = trace.into_json_line(min_priority, low_priority_quota);
        self.file.seek(SeekFrom::Start(self.byte_count))?;
        self.file.write_all(&line)?;
        let location = TraceLocation { line_index: self.line_count, offset: self.byte_count, length: line.len() };
        self.byte_count += line.len() as u64;
        self.line_count += 1;
        Ok(location)
    }

    pub fn read_trace(&mut self, location: TraceLocation) -> io::Result<Vec<Event>> {
        let mut line = vec![0; location.length];
        self.file.seek(SeekFrom::Start(location.offset))?;
        self.file.read_exact(&mut line)?;
        Ok(serde_json::from_slice(&line)?)
    }

    /// Copies all lines to `writer`.
    pub fn copy_to(&mut self, writer: &mut impl Write) -> io::Result<()> {
        self.file.rewind()?;
        io::copy(&mut (&mut self.file).take(self.byte_count), writer).map(drop)
    }
}
