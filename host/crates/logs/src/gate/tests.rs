//! The fixture that the gate's tests share.

mod completeness;
mod following;
mod reporting;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, sync_channel};

use tapgate_capability::{RunContext, Secrets};
use tapgate_config::{Environment, Suite};
use tapgate_events::{Event, EventKind, EventSender, GateLine, GateReport, GateVerdict, format_request_id};
use tapgate_redaction::Redactor;

use super::file::{FileCursor, FileSource};
use super::{Feed, Gate, LogSource};

const RUN_ID: &str = "0123456789abcdef";

struct Fixture {
    gate: Gate,
    run: Arc<RunContext>,
    events: Receiver<Vec<Event>>,
    directory: tempfile::TempDir,
}

impl Fixture {
    /// `table` is the body of `[gate]`.
    fn new(table: &str) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let rows = "[lanes.l]\n[scenarios.provoke]\nsource = 'scenarios/a.ts'\nlane = 'l'";
        fs::write(directory.path().join("registry.toml"), format!("version = 1\n[gate]\n{table}\n{rows}")).unwrap();
        let suite = Arc::new(
            Suite::load(directory.path(), &[], Environment::Process, tapgate_policy::validate_grants).unwrap(),
        );
        let (sender, events) = sync_channel(1_000);
        let mut redactor = Redactor::default();
        let secrets = Secrets::load(&suite, &mut redactor).unwrap();
        let run = Arc::new(RunContext::new(
            RUN_ID.into(),
            suite,
            directory.path().into(),
            secrets,
            redactor.into(),
            EventSender::new(sender),
        ));
        let gate = Gate::new(run.clone(), false);
        gate.state.is_open.store(true, Ordering::Relaxed);
        gate.expect_output();
        Self { gate, run, events, directory }
    }

    fn write_log(&self, bytes: impl AsRef<[u8]>) -> &Self {
        let mut feed = self.gate.create_feed("log");
        feed.push_bytes(bytes.as_ref());
        feed.finish();
        self
    }

    fn build_report(&self) -> GateReport {
        self.gate.finish_sources();
        self.gate.state.build_report()
    }

    /// Returns the `gate-line` events of the new records, as the reporters receive them.
    fn take_lines(&self) -> Vec<GateLine> {
        self.gate.state.findings.report_records();
        let extract_line = |mut event: Event| {
            tapgate_events::redact_event(&self.run.redactor, &mut event, &mut Vec::new());
            if let EventKind::GateLine(line) = event.kind { Some(*line) } else { None }
        };
        self.events.try_iter().flatten().filter_map(extract_line).collect()
    }

    /// Creates `app.log` with `earlier_text`, and follows it from its end.
    fn follow_file(&self, earlier_text: &str) -> (PathBuf, FileSource) {
        let path = self.directory.path().join("app.log");
        fs::write(&path, earlier_text).unwrap();
        (path.clone(), FileSource::new(&self.gate.state, path.clone(), FileCursor::open_at_end(&path)))
    }

    fn read_stored_log(&self, report: &GateReport) -> String {
        String::from_utf8_lossy_owned(
            fs::read(self.directory.path().join(report.sources[0].path.as_ref().unwrap())).unwrap(),
        )
    }
}

fn append_text(path: &Path, text: &str) {
    File::options().append(true).create(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

fn finish_file(mut source: FileSource) {
    source.drain();
    source.check_liveness();
    Box::new(source).finish();
}
