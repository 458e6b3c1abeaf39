//! Passes the events of a run to every reporter, and computes the exit code.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tapgate_diagnostics::{CommandError, CommandErrorKind};
use tapgate_events::{CaseId, Event, EventKind, Exit, redact_event};
use tapgate_redaction::Redactor;

use crate::console::Console;
use crate::model::excerpt::SourceExcerpts;
use crate::model::run::RunModel;
use crate::output::ReportOutput;
use crate::reporter::Reporter;
use crate::sink::create_write_error;
use crate::storage::run_directory::RunDirectory;
use crate::{formats, interrupt};

/// The longest time for which output is buffered. Buffering lets a busy run write in large blocks.
const FLUSH_INTERVAL: Duration = Duration::from_millis(20);
/// The interval between progress updates while no event arrives.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);

pub struct Dispatcher {
    run: RunModel,
    redactor: Arc<Redactor>,
    reporters: Vec<Box<dyn Reporter>>,
    /// The JSON of the current event.
    event_json: Vec<u8>,
    /// `RunFinished`, which is stored only after the reports have been written.
    final_event: Option<Event>,
    write_failure_flag: Arc<AtomicBool>,
    /// The last field, so that the run directory stays locked until the reporters' files are closed.
    output: ReportOutput,
}

impl Dispatcher {
    pub fn new(
        directory: RunDirectory,
        console: Console,
        redactor: Arc<Redactor>,
        excerpts: Option<SourceExcerpts>,
    ) -> Result<Self, CommandError> {
        let run = RunModel::new(directory.path(), directory.format_display_path(), excerpts);
        let mut output = ReportOutput::new(directory, console);
        Ok(Self {
            run,
            redactor,
            reporters: formats::create_reporters(&mut output)?,
            event_json: Vec::new(),
            final_event: None,
            write_failure_flag: Arc::default(),
            output,
        })
    }

    pub fn get_write_failure_flag(&self) -> Arc<AtomicBool> {
        self.write_failure_flag.clone()
    }

    /// Dispatches events until `shutdown_flag` is set and `receiver` is empty, then finishes the reports.
    pub fn run_event_loop(mut self, receiver: &Receiver<Vec<Event>>, shutdown_flag: &AtomicBool) -> Exit {
        let needs_periodic_updates = self.reporters.iter().any(|reporter| reporter.needs_periodic_updates());
        let mut flush_deadline = Instant::now();
        let mut is_flush_pending = false;
        while !shutdown_flag.load(Ordering::Acquire) {
            let result = if is_flush_pending {
                receiver.recv_timeout(flush_deadline.saturating_duration_since(Instant::now()))
            } else if needs_periodic_updates {
                receiver.recv_timeout(PROGRESS_INTERVAL)
            } else {
                receiver.recv().map_err(RecvTimeoutError::from)
            };
            match result {
                Ok(batch) => batch.into_iter().for_each(|event| self.dispatch_event(event)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            is_flush_pending = Instant::now() < flush_deadline;
            if !is_flush_pending {
                self.call_reporters(|reporter, run, output| reporter.report_progress(run, output));
                self.flush_outputs();
                flush_deadline = Instant::now() + FLUSH_INTERVAL;
            }
        }
        receiver.try_iter().flatten().for_each(|event| self.dispatch_event(event));
        self.finish_reports()
    }

    pub fn dispatch_event(&mut self, mut event: Event) {
        if event.kind == EventKind::RunFinished {
            self.run.apply_event(&event, &[]);
            self.final_event = Some(event);
            return;
        }
        redact_event(&self.redactor, &mut event, &mut self.event_json);
        self.run.apply_event(&event, &self.event_json);
        self.report_event(&event);
        match event.kind {
            EventKind::Planned(_) => self.output.directory.start_pruning(),
            EventKind::CaseFinished { retrying: false, .. } => {
                if let Some(case) = self.run.find_event_case(&event).filter(|case| !case.record.is_closed) {
                    self.close_case(case.id);
                }
            }
            _ => {}
        }
        self.run.get_reported_ids(&event).for_each(|id| self.close_case(id));
    }

    pub fn finish_reports(mut self) -> Exit {
        let open_ids: Vec<CaseId> =
            self.run.iter_cases().filter(|case| !case.record.is_closed).map(|case| case.id).collect();
        open_ids.into_iter().for_each(|id| self.close_case(id));
        self.flush_outputs();
        self.write_documents();
        if self.flush_outputs() {
            self.write_documents();
        }
        // The gate's test point is written with the verdict, so a run that is killed earlier leaves incomplete TAP.
        self.call_reporters(|reporter, run, output| reporter.report_gate(run, output));
        self.report_verdict();
        if let Some(mut event) = self.final_event.take() {
            redact_event(&self.redactor, &mut event, &mut self.event_json);
            self.report_event(&event);
        }
        if self.flush_outputs() {
            // The reports that have been written may contain a green verdict.
            self.write_documents();
            self.report_verdict();
            self.flush_outputs();
        }
        let verdict = self.run.state.compute_verdict();
        self.call_reporters(|reporter, run, output| reporter.finish_report(run, &verdict, output));
        verdict.exit
    }

    /// Returns whether this flush detected the run's first write error. That error is dispatched as
    /// an event, so it appears in every report that can still be written.
    pub fn flush_outputs(&mut self) -> bool {
        self.call_reporters(|reporter, _, output| reporter.flush_output(output));
        let Some(error) = self.output.flush_and_take_error() else { return false };
        if self.write_failure_flag.swap(true, Ordering::Relaxed) {
            return false;
        }
        // A write can time out because of a signal that arrived after the run's last event.
        if let Some(signal) = interrupt::get_received_signal()
            && !self.run.state.is_interrupted()
        {
            self.dispatch_event(Event { kind: EventKind::Interrupted { signal }, us: self.run.elapsed_us, case: None });
        }
        self.dispatch_event(Event { kind: EventKind::Problem(error), us: self.run.elapsed_us, case: None });
        true
    }

    fn report_event(&mut self, event: &Event) {
        for reporter in &mut self.reporters {
            reporter.report_event(&self.run, event, &self.event_json, &mut self.output);
        }
    }

    fn close_case(&mut self, id: CaseId) {
        let result = self.run.close_case(id);
        let result = result.map_err(|error| create_write_error(self.output.directory.path().display(), &error));
        self.output.record_error(result);
        let Some(case) = self.run.get_case(id) else { return };
        for reporter in &mut self.reporters {
            reporter.report_case(&self.run, case, &mut self.output);
        }
    }

    fn write_documents(&mut self) {
        if let Err(error) = self.output.directory.restore_lock() {
            // The cases have run, so this is a write error even if another run holds the lock.
            return self.output.record_error(Err(CommandError { kind: CommandErrorKind::Unverified, ..error }));
        }
        let verdict = self.run.state.compute_verdict();
        self.call_reporters(|reporter, run, output| reporter.write_document(run, &verdict, output));
    }

    fn report_verdict(&mut self) {
        let verdict = self.run.state.compute_verdict();
        self.call_reporters(|reporter, run, output| reporter.report_verdict(run, &verdict, output));
    }

    fn call_reporters(&mut self, method: impl Fn(&mut dyn Reporter, &RunModel, &mut ReportOutput)) {
        for reporter in &mut self.reporters {
            method(reporter.as_mut(), &self.run, &mut self.output);
        }
    }
}
