//! The model of a run that all formats share. Its memory use grows with the number of cases, and not
//! with the number of events.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use tapgate_diagnostics::CommandError;
use tapgate_events::{
    CaseId, CaseStatus, Event, EventKind, GateLine, GateReport, PlannedCase, Position, ReportedCase, RequestEvent,
    RunPlan, RunStarted, RunState, Status,
};
use tapgate_redaction::truncate_with_byte_count;

use crate::model::case_evidence::CaseEvidence;
use crate::model::excerpt::SourceExcerpts;
use crate::model::trace::{CaseTrace, TraceLocation, TraceStore};
use crate::storage::layout::{CASES_DIRECTORY, HTML_FILE, SCENARIO_TAP_FILE};

/// The limit on each of `fatal_lines`, `allowed_lines` and `errors`.
const MAX_RETAINED_ITEMS: usize = 200;
const MAX_FAILURE_NAME_BYTES: usize = 200;

#[derive(Default, Clone)]
pub struct CaseRecord {
    pub start_us: Option<u64>,
    end_us: u64,
    /// Why the case was skipped, could not be verified or was cancelled.
    reason: Option<String>,
    /// The number of the last attempt that failed, and the name of its first failure.
    failure: Option<(u32, String)>,
    pub trace_location: Option<TraceLocation>,
    pub is_closed: bool,
}

impl CaseRecord {
    fn record_failure(&mut self, attempt: u32, name: &str) {
        if self.failure.as_ref().is_none_or(|(recorded_attempt, _)| *recorded_attempt < attempt) {
            let mut first_line = name.lines().next().unwrap_or_default().to_owned();
            truncate_with_byte_count(&mut first_line, MAX_FAILURE_NAME_BYTES);
            self.failure = Some((attempt, first_line));
        }
    }
}

/// The current state of one case.
#[derive(Clone, Copy)]
pub struct CaseView<'a> {
    pub id: CaseId,
    pub planned: &'a PlannedCase,
    pub record: &'a CaseRecord,
    pub result: CaseStatus,
}

impl CaseView<'_> {
    pub fn status(&self) -> Status {
        self.result.status
    }

    pub fn get_duration_us(&self) -> u64 {
        self.record.start_us.map_or(0, |start_us| self.record.end_us.saturating_sub(start_us))
    }

    /// Returns the reason for the case's status, or an empty string if the status is `Passed`.
    pub fn format_reason(&self) -> String {
        let failure_name = self.record.failure.as_ref().map(|(_, name)| name.as_str());
        let retry_note = format!("passed on attempt {}", self.result.attempt_count);
        let parts = match self.status() {
            Status::Passed => return String::new(),
            Status::Flaky => [Some(retry_note.as_str()), failure_name],
            _ => [self.result.note, failure_name.or(self.record.reason.as_deref())],
        };
        match parts {
            [None, None] => self.status().as_str().into(),
            _ => parts.into_iter().flatten().collect::<Vec<_>>().join(": "),
        }
    }
}

pub struct RunModel {
    pub state: RunState,
    pub header: Option<RunStarted>,
    pub plan: Option<Box<RunPlan>>,
    /// The path of the run directory, as it appears in reports.
    pub display_path: String,
    pub elapsed_us: u64,
    pub errors: Vec<CommandError>,
    /// Each line has the time at which it was read.
    pub fatal_lines: Vec<(u64, GateLine)>,
    pub allowed_lines: Vec<(u64, GateLine)>,
    pub gate_report: Option<Box<GateReport>>,
    /// The case and the path of each attachment.
    pub attachments: Vec<(CaseId, String)>,
    excerpts: Option<SourceExcerpts>,
    records: Vec<CaseRecord>,
    open_traces: HashMap<CaseId, CaseTrace>,
    trace_store: RefCell<TraceStore>,
}

impl RunModel {
    pub fn new(run_directory: &Path, display_path: String, excerpts: Option<SourceExcerpts>) -> Self {
        Self {
            state: RunState::default(),
            header: None,
            plan: None,
            display_path,
            elapsed_us: 0,
            errors: Vec::new(),
            fatal_lines: Vec::new(),
            allowed_lines: Vec::new(),
            gate_report: None,
            attachments: Vec::new(),
            excerpts,
            records: Vec::new(),
            open_traces: HashMap::new(),
            trace_store: TraceStore::new(run_directory).into(),
        }
    }

    pub fn apply_event(&mut self, event: &Event, json: &[u8]) {
        self.state.apply_event(event);
        self.elapsed_us = self.elapsed_us.max(event.us);
        match &event.kind {
            EventKind::RunStarted(header) if self.header.is_none() => self.header = Some(header.clone()),
            EventKind::Planned(plan) if self.plan.is_none() => {
                self.records = vec![CaseRecord::default(); plan.cases.len()];
                self.plan = Some(plan.clone());
            }
            EventKind::Problem(error) if self.errors.len() < MAX_RETAINED_ITEMS => self.errors.push(error.clone()),
            EventKind::GateLine(line) => {
                let lines = if line.allowed.is_some() { &mut self.allowed_lines } else { &mut self.fatal_lines };
                if lines.len() < MAX_RETAINED_ITEMS {
                    lines.push((event.us, (**line).clone()));
                }
            }
            EventKind::GateFinished(report) => self.gate_report = Some(report.clone()),
            EventKind::CaseFinished { outcome, reason, retrying, records, reported } if !reported.is_empty() => {
                // Each reported case has its own trace, so this one does not repeat them.
                let kind = EventKind::CaseFinished {
                    outcome: *outcome,
                    reason: reason.clone(),
                    retrying: *retrying,
                    records: records.clone(),
                    reported: Vec::new(),
                };
                self.apply_derived_event(&Event { kind, us: event.us, case: event.case });
                self.add_reported_cases(event, reported);
            }
            _ => self.apply_case_event(event, json),
        }
    }

    /// Returns the ids of the cases that `event` added. It must be the event that was applied last.
    pub fn get_reported_ids(&self, event: &Event) -> Range<CaseId> {
        let reported_count = self.find_event_case(event).map_or(0, |_| event.kind.get_reported_cases().len());
        (self.records.len() - reported_count) as CaseId..self.records.len() as CaseId
    }

    fn add_reported_cases(&mut self, event: &Event, reported_cases: &[ReportedCase]) {
        let Some(parent) = self.find_event_case(event).map(|case| case.planned.clone()) else { return };
        for (number, reported) in (1..).zip(reported_cases) {
            let Some(plan) = &mut self.plan else { return };
            let id = plan.cases.len() as CaseId;
            plan.cases.push(parent.create_reported_case(&reported.title, number));
            self.records.push(CaseRecord::default());
            for kind in reported.list_events() {
                self.apply_derived_event(&Event { kind, us: event.us, case: Some(id) });
            }
        }
    }

    fn apply_derived_event(&mut self, event: &Event) {
        self.apply_case_event(event, &serde_json::to_vec(event).expect("events are serializable"));
    }

    fn apply_case_event(&mut self, event: &Event, json: &[u8]) {
        let Some(id) = event.case else { return };
        let Some(record) = self.records.get_mut(id as usize) else { return };
        let get_attempt = || self.state.get_case_status(id).attempt_count;
        match &event.kind {
            EventKind::Failure(failure) => record.record_failure(get_attempt(), &failure.name),
            EventKind::Decision(decision) if !decision.allowed => {
                record.record_failure(get_attempt(), &format!("denied: {}", decision.action));
            }
            EventKind::CaseStarted { .. } => record.start_us = record.start_us.or(Some(event.us)),
            EventKind::CaseFinished { reason, .. } => record.reason.clone_from(reason),
            EventKind::Attachment { path, .. } => self.attachments.push((id, path.clone())),
            _ => {}
        }
        if !record.is_closed {
            record.end_us = record.end_us.max(event.us);
            self.open_traces.entry(id).or_default().add_event(&event.kind, json);
        }
    }

    /// Moves the case's trace to the trace store. Later events of the case are not added to the trace.
    pub fn close_case(&mut self, id: CaseId) -> io::Result<()> {
        let has_passed = self.state.get_case_status(id).status == Status::Passed;
        let case_count = self.records.len();
        let record = &mut self.records[id as usize];
        record.is_closed = true;
        if let Some(trace) = self.open_traces.remove(&id) {
            record.trace_location = Some(self.trace_store.get_mut().append_trace(trace, has_passed, case_count)?);
        }
        Ok(())
    }

    pub fn get_case(&self, id: CaseId) -> Option<CaseView<'_>> {
        let planned = self.plan.as_ref()?.cases.get(id as usize)?;
        Some(CaseView { id, planned, record: &self.records[id as usize], result: self.state.get_case_status(id) })
    }

    /// Returns the case of `event`, if it has one and the plan contains it.
    pub fn find_event_case(&self, event: &Event) -> Option<CaseView<'_>> {
        self.get_case(event.case?)
    }

    pub fn get_case_count(&self) -> usize {
        self.records.len()
    }

    pub fn iter_cases(&self) -> impl Iterator<Item = CaseView<'_>> {
        (0..).map_while(|id| self.get_case(id))
    }

    pub fn iter_failed_cases(&self) -> impl Iterator<Item = CaseView<'_>> {
        self.iter_cases().filter(|case| case.status().is_failure())
    }

    pub fn iter_flaky_cases(&self) -> impl Iterator<Item = CaseView<'_>> {
        self.iter_cases().filter(|case| case.status() == Status::Flaky)
    }

    pub fn iter_running_cases(&self) -> impl Iterator<Item = CaseView<'_>> {
        self.open_traces.keys().filter_map(|&id| self.get_case(id))
    }

    /// Returns whether the run finished without an error or a signal, so that its cases and gate explain the verdict.
    pub fn has_finished_normally(&self) -> bool {
        self.errors.is_empty() && self.state.has_finished() && !self.state.is_interrupted()
    }

    pub fn read_source_line(&self, case: CaseView<'_>, position: &Position) -> Option<String> {
        self.excerpts.as_ref()?.read_line(case.planned, position)
    }

    pub fn read_evidence(&self, case: CaseView<'_>) -> CaseEvidence {
        CaseEvidence::from_events(self.read_trace(case))
    }

    /// Returns the request whose id appears in `line`.
    pub fn find_request(&self, line: &GateLine) -> Option<RequestEvent> {
        let request_id = line.request.as_ref()?;
        self.read_trace(self.get_case(*line.cases.first()?)?).into_iter().find_map(|event| match event.kind {
            EventKind::Request(request) if request.id == *request_id => Some(request),
            _ => None,
        })
    }

    /// Writes the traces of all closed cases, one JSON array a line.
    pub fn write_traces(&self, writer: &mut impl Write) -> io::Result<()> {
        self.trace_store.borrow_mut().copy_to(writer)
    }

    pub fn format_scenario_tap_path(&self, case: CaseView<'_>) -> String {
        format!("{}/{CASES_DIRECTORY}/{}/{SCENARIO_TAP_FILE}", self.display_path, case.planned.get_directory())
    }

    pub fn format_html_path(&self) -> String {
        format!("{}/{HTML_FILE}", self.display_path)
    }

    /// A read error is ignored: it removes detail from a report but does not affect the verdict.
    fn read_trace(&self, case: CaseView<'_>) -> Vec<Event> {
        let location = case.record.trace_location;
        location.and_then(|location| self.trace_store.borrow_mut().read_trace(location).ok()).unwrap_or_default()
    }
}
