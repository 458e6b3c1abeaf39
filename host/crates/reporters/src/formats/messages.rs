//! Standard error: the notices and errors of a run, whatever the format of standard output.

use tapgate_diagnostics::CommandError;
use tapgate_diagnostics::escape::escape_lines;
use tapgate_events::{Event, EventKind};

use crate::model::run::RunModel;
use crate::output::ReportOutput;
use crate::reporter::Reporter;

pub struct MessageReporter;

impl Reporter for MessageReporter {
    fn create(_output: &mut ReportOutput) -> Result<Option<Self>, CommandError> {
        Ok(Some(Self))
    }

    fn report_event(&mut self, _run: &RunModel, event: &Event, _json: &[u8], output: &mut ReportOutput) {
        match &event.kind {
            EventKind::Notice { message } => output.write_stderr(&escape_lines("tapgate: ", message)),
            EventKind::Problem(error) => output.write_stderr(&escape_lines("", &error.format_with_label())),
            _ => {}
        }
    }
}
