//! The interface between the dispatcher and an output format.

use tapgate_diagnostics::CommandError;
use tapgate_events::{Event, Verdict};

use crate::model::run::{CaseView, RunModel};
use crate::output::ReportOutput;

/// One output format. To add one, implement this trait in a file under `formats/` and list it in `formats/mod.rs`.
///
/// During the run, the dispatcher calls `report_event`, `report_case`, `report_progress` and
/// `flush_output`. At the end it calls `write_document`, `report_gate`, `report_verdict` and
/// `finish_report`, in that order.
///
/// A reporter passes its write errors to [`ReportOutput::record_error`]. The first one becomes an error
/// of the run and changes the verdict, so `write_document` and `report_verdict` can be called again.
pub trait Reporter: Send {
    /// Returns `None` if the format does not apply to this run.
    fn create(output: &mut ReportOutput) -> Result<Option<Self>, CommandError>
    where
        Self: Sized;

    /// Receives each event after it has been redacted and applied to the model, with its JSON.
    /// `RunFinished` arrives after `report_verdict`.
    fn report_event(&mut self, _run: &RunModel, _event: &Event, _json: &[u8], _output: &mut ReportOutput) {}

    /// Called once for each planned case, after its last attempt or else at the end of the run.
    fn report_case(&mut self, _run: &RunModel, _case: CaseView<'_>, _output: &mut ReportOutput) {}

    /// Returns whether `report_progress` must also be called while no event arrives.
    fn needs_periodic_updates(&self) -> bool {
        false
    }

    /// Called before each flush during the run.
    fn report_progress(&mut self, _run: &RunModel, _output: &mut ReportOutput) {}

    /// Flushes the files that the reporter keeps open.
    fn flush_output(&mut self, _output: &mut ReportOutput) {}

    /// Writes, or replaces, a file that describes the whole run.
    fn write_document(&mut self, _run: &RunModel, _verdict: &Verdict, _output: &mut ReportOutput) {}

    fn report_gate(&mut self, _run: &RunModel, _output: &mut ReportOutput) {}

    /// Appends the verdict to a stream.
    fn report_verdict(&mut self, _run: &RunModel, _verdict: &Verdict, _output: &mut ReportOutput) {}

    /// Called once, when the verdict is final. An error that is recorded here is ignored.
    fn finish_report(&mut self, _run: &RunModel, _verdict: &Verdict, _output: &mut ReportOutput) {}
}
