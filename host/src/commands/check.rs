//! `tapgate check`.

use tapgate_config::Environment;
use tapgate_diagnostics::{CommandError, escape};
use tapgate_events::{Exit, format_count};
use tapgate_runner::{SuiteLocator, check_suite};

use crate::options::SelectionArgs;
use crate::output::print_to_stdout;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: SelectionArgs,
}

pub fn run_command(args: Args, locator: &SuiteLocator) -> Result<Exit, CommandError> {
    let loaded = locator.load_for_guests(Environment::Process)?;
    let summary = check_suite(&loaded, &args.selection.into_selection(locator))?;
    let count_items = |number: usize, noun| format_count(number as u64, noun);
    print_to_stdout(format!(
        "{} is valid: {}, {}, {}\n",
        escape::escape_line(&loaded.suite.documents[0].path.to_string_lossy()),
        count_items(loaded.suite.registry.lanes.len(), "lane"),
        count_items(summary.row_count, "scenario"),
        count_items(summary.case_count, "case"),
    ))?;
    Ok(Exit::Green)
}
