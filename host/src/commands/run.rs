//! `tapgate run`.

use std::num::NonZeroUsize;

use tapgate_config::{Environment, Roots};
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_events::Exit;
use tapgate_reporters::find_last_failed_cases;
use tapgate_runner::{PreparedRun, RunRequest, Selection, ShardSelector, SuiteLocator, execute_run};

use super::list::format_case_table;
use super::watch::watch_suite;
use crate::error_codes::ARGUMENT_INVALID;
use crate::options::{RunArgs, SelectionArgs};
use crate::output::print_to_stdout;
use crate::startup_failure::record_startup_failure;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: SelectionArgs,
    /// Only the cases that failed in the latest run
    #[arg(long)]
    last_failed: bool,
    /// Only part K of N of the cases; merge the parts with `tapgate report`
    #[arg(long, value_name = "K/N", value_parser = parse_shard)]
    shard: Option<ShardSelector>,
    #[command(flatten)]
    settings: RunArgs,
    /// Run each case N times
    #[arg(long, value_name = "N", default_value = "1", help_heading = "Running")]
    repeat: NonZeroUsize,
    /// Load the scenarios and print the plan, touching no application
    #[arg(long, conflicts_with = "build", help_heading = "Running")]
    dry_run: bool,
    /// Rerun the scenarios whose files change
    #[arg(long, conflicts_with_all = ["dry_run", "shard"], help_heading = "Running")]
    watch: bool,
}

pub fn run_command(args: Args, locator: &SuiteLocator) -> Result<Exit, CommandError> {
    let selection = Selection { repeat_count: args.repeat.get(), ..args.selection.into_selection(locator) };
    let request = RunRequest { selection, shard: args.shard, settings: args.settings.into(), ad_hoc_scenario: None };
    let report_directory = request.settings.report_directory.clone();
    let request = if args.last_failed { select_last_failed(locator, request) } else { Ok(request) };
    if args.dry_run {
        let loaded = locator.load_for_guests(Environment::Process)?;
        let prepared = PreparedRun::new(&loaded, &Roots::from_suite(&loaded.suite), &request?)?;
        print_to_stdout(format_case_table(&loaded.suite.registry, prepared.cases()))?;
        return Ok(Exit::Green);
    }
    request
        .and_then(|request| if args.watch { watch_suite(locator, request) } else { execute_run(locator, &request) })
        .or_else(|error| record_startup_failure(locator, report_directory.as_deref(), error))
}

fn select_last_failed(locator: &SuiteLocator, mut request: RunRequest) -> Result<RunRequest, CommandError> {
    // The run itself reports an invalid registry.
    if let Ok(suite) = locator.load_suite(Environment::Process) {
        let report_directory = request.settings.report_directory.as_deref();
        request.selection.case_names = Some(find_last_failed_cases(&suite.directory, report_directory)?);
    }
    Ok(request)
}

fn parse_shard(text: &str) -> Result<ShardSelector, Diagnostic> {
    let parse_parts =
        |(index, count): (&str, &str)| Some(ShardSelector { index: index.parse().ok()?, count: count.parse().ok()? });
    let shard = text.split_once('/').and_then(parse_parts).filter(|shard| (1..=shard.count).contains(&shard.index));
    shard.ok_or_else(|| Diagnostic::new(ARGUMENT_INVALID, "expected K/N with K from 1 to N, such as 2/3"))
}
