//! One [`Reporter`] for each output format, and the list of them.

mod github;
mod html;
mod json;
mod junit;
mod messages;
mod run_tap;
mod scenario_tap;
mod tap_syntax;
mod terminal;

use tapgate_diagnostics::CommandError;

use crate::output::ReportOutput;
use crate::reporter::Reporter;

type ReporterFactory = fn(&mut ReportOutput) -> Result<Option<Box<dyn Reporter>>, CommandError>;

/// The dispatcher calls the reporters in this order.
const REPORTERS: &[ReporterFactory] = &[
    create_boxed::<json::JsonReporter>,
    create_boxed::<messages::MessageReporter>,
    create_boxed::<scenario_tap::ScenarioTapReporter>,
    create_boxed::<run_tap::RunTapReporter>,
    create_boxed::<terminal::TerminalReporter>,
    create_boxed::<junit::JunitReporter>,
    create_boxed::<html::HtmlReporter>,
    create_boxed::<github::GithubReporter>,
];

/// Creates the reporters that apply to this run.
pub fn create_reporters(output: &mut ReportOutput) -> Result<Vec<Box<dyn Reporter>>, CommandError> {
    REPORTERS.iter().filter_map(|factory| factory(output).transpose()).collect()
}

fn create_boxed<R: Reporter + 'static>(output: &mut ReportOutput) -> Result<Option<Box<dyn Reporter>>, CommandError> {
    Ok(R::create(output)?.map(|reporter| Box::new(reporter) as Box<dyn Reporter>))
}
