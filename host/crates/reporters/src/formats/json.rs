//! `events.jsonl`, and standard output under `--format json`: one JSON object for each event.

use tapgate_diagnostics::CommandError;
use tapgate_diagnostics::escape::escape_json_line;
use tapgate_events::Event;

use crate::console::OutputFormat;
use crate::model::run::RunModel;
use crate::output::ReportOutput;
use crate::reporter::Reporter;
use crate::sink::Sink;
use crate::storage::layout::EVENTS_FILE;

pub struct JsonReporter {
    /// `None` if the events are being read from this same file.
    file: Option<Sink>,
}

impl Reporter for JsonReporter {
    fn create(output: &mut ReportOutput) -> Result<Option<Self>, CommandError> {
        let path = output.directory.path().join(EVENTS_FILE);
        let file = if output.directory.is_event_source() { None } else { Some(Sink::create_file(&path)?) };
        Ok(Some(Self { file }))
    }

    fn report_event(&mut self, _run: &RunModel, _event: &Event, json: &[u8], output: &mut ReportOutput) {
        if let Some(file) = &mut self.file {
            file.write_bytes(json);
            file.write_bytes("\n");
        }
        if output.settings.format == OutputFormat::Json {
            output.write_stdout(&escape_json_line(&String::from_utf8_lossy(json)));
            output.write_stdout("\n");
        }
    }

    fn flush_output(&mut self, output: &mut ReportOutput) {
        if let Some(file) = &mut self.file {
            output.record_error(file.flush_and_check());
        }
    }
}
