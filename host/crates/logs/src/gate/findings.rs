//! Applies `gate.allow` to the fatal records and the errors, counts them, and reports the first ones.
//!
//! Records are formatted only when the window closes, because a credential may be logged long
//! before the redactor learns its value.

use std::sync::Arc;

use parking_lot::Mutex;
use tapgate_capability::RunContext;
use tapgate_events::{CaseId, Event, EventKind, GateLine, RecordClass};

use crate::excerpt::format_excerpt;
use crate::gate_level::get_failure_class;
use crate::records::{Classification, Phase, Record};

/// Later records are only counted.
const MAX_REPORTED_FATAL_RECORDS: u64 = 100;
const MAX_REPORTED_ERRORS: u64 = 50;
/// Beyond this total, a record is abridged at once.
const MAX_PENDING_BYTES: usize = 16 << 20;

/// The state of the run when a record began.
pub struct RecordContext {
    pub phase: Phase,
    pub elapsed_us: u64,
    /// The cases that may have been running when it was written.
    pub cases: Vec<CaseId>,
    pub during_scenarios: Vec<Arc<str>>,
}

pub struct Findings {
    run: Arc<RunContext>,
    state: Mutex<FindingsState>,
}

#[derive(Default)]
struct FindingsState {
    totals: Totals,
    pending_records: Vec<PendingRecord>,
    pending_bytes: usize,
}

#[derive(Default)]
pub struct Totals {
    pub fatal_count: u64,
    pub error_count: u64,
    pub errors: Vec<GateLine>,
}

/// A record that is counted but not yet formatted.
struct PendingRecord {
    record: Record,
    matched_text: String,
    /// Everything but the text.
    line: GateLine,
    elapsed_us: u64,
    is_tolerated_error: bool,
}

impl Findings {
    pub fn new(run: Arc<RunContext>) -> Self {
        Self { run, state: Mutex::default() }
    }

    /// Returns whether the record fails the run.
    pub fn add_record(
        &self,
        record: Record,
        classification: Classification,
        source: &str,
        context: RecordContext,
    ) -> bool {
        if classification.class == RecordClass::Benign {
            return false;
        }
        let is_running = |scenario: &str| context.during_scenarios.iter().any(|running| **running == *scenario);
        let allow_match = record.match_allowlist(&self.run.allowlist, is_running);
        let is_at_gate_level = classification.class >= get_failure_class(self.run.suite.registry.gate.level);
        let is_failure = allow_match.is_none() && is_at_gate_level;

        let state = &mut *self.state.lock();
        let should_report = match allow_match {
            Some(allow_match) => allow_match.should_report,
            None if is_failure => {
                state.totals.fatal_count += 1;
                state.totals.fatal_count <= MAX_REPORTED_FATAL_RECORDS
            }
            None => {
                state.totals.error_count += 1;
                state.totals.error_count <= MAX_REPORTED_ERRORS
            }
        };
        if should_report {
            let raw_text = String::from_utf8_lossy(&record.raw_bytes);
            let request = tapgate_events::find_request_id(&self.run.id, &raw_text);
            let line = GateLine {
                source: source.into(),
                text: String::new(),
                pattern: classification.reason,
                allowed: allow_match.map(|allow_match| allow_match.reason.into()),
                request: request.map(|(id, _)| id.into()),
                cases: request.map_or(context.cases, |(_, case)| vec![case]),
            };
            state.pending_bytes += record.raw_bytes.len();
            let record = if state.pending_bytes > MAX_PENDING_BYTES {
                Record::from_text(format_excerpt(&record, &classification.matched_text, &self.run.redactor))
            } else {
                record.without_parsed_lines()
            };
            state.pending_records.push(PendingRecord {
                record,
                matched_text: classification.matched_text,
                line,
                elapsed_us: context.elapsed_us,
                is_tolerated_error: allow_match.is_none() && !is_failure,
            });
        }
        is_failure
    }

    pub fn has_fatal_record(&self) -> bool {
        self.state.lock().totals.fatal_count > 0
    }

    /// Emits the fatal and the allowed records, and returns the rest.
    pub fn report_records(&self) -> Totals {
        let mut state = std::mem::take(&mut *self.state.lock());
        for pending in state.pending_records {
            let text = format_excerpt(&pending.record, &pending.matched_text, &self.run.redactor);
            let line = GateLine { text, ..pending.line };
            if pending.is_tolerated_error {
                state.totals.errors.push(line);
            } else {
                self.run.events.send(vec![Event {
                    kind: EventKind::GateLine(line.into()),
                    us: pending.elapsed_us,
                    case: None,
                }]);
            }
        }
        state.totals
    }
}
