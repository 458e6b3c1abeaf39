//! `tapgate try`.

use std::path::PathBuf;

use regex::Regex;
use tapgate_config::{Environment, ScenarioConfig, is_valid_name};
use tapgate_diagnostics::{CommandError, Diagnostic, suggest_name};
use tapgate_events::Exit;
use tapgate_runner::{RunRequest, Selection, SuiteLocator, execute_run};

use crate::error_codes::ARGUMENT_INVALID;
use crate::options::RunArgs;
use crate::startup_failure::record_startup_failure;

#[derive(clap::Args)]
pub struct Args {
    /// A script, a test file, a component, or a scenario's directory
    file: PathBuf,
    /// The lane whose grants it gets [default: the only one]
    #[arg(long, value_name = "NAME")]
    lane: Option<String>,
    /// The variant to run it as
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Only tests whose title matches this regular expression
    #[arg(long, value_name = "REGEX")]
    grep: Option<Regex>,
    #[command(flatten)]
    settings: RunArgs,
}

pub fn run_command(args: Args, locator: &SuiteLocator) -> Result<Exit, CommandError> {
    let report_directory = args.settings.report_dir.clone();
    run_file(args, locator).or_else(|error| record_startup_failure(locator, report_directory.as_deref(), error))
}

fn run_file(args: Args, locator: &SuiteLocator) -> Result<Exit, CommandError> {
    let lane = args.lane.map_or_else(|| get_only_lane(locator), Ok)?;
    let stem = args.file.file_stem().unwrap_or_default().to_string_lossy().replace(' ', "-");
    let id = if is_valid_name(&stem) { stem } else { "try".into() };
    let source = std::path::absolute(&args.file)
        .map_err(|error| CommandError::usage(Diagnostic::new(ARGUMENT_INVALID, error)))?;
    let config = ScenarioConfig {
        source: Some(source),
        lane: lane.clone(),
        applies_to: args.variant.clone().map(|variant| vec![variant]),
        ..ScenarioConfig::default()
    };
    // Planning verifies these names against the registry.
    let selection = Selection {
        lanes: vec![lane],
        variants: Vec::from_iter(args.variant),
        title_pattern: args.grep,
        ..Selection::default()
    };
    let request =
        RunRequest { selection, shard: None, settings: args.settings.into(), ad_hoc_scenario: Some((id, config)) };
    execute_run(locator, &request)
}

fn get_only_lane(locator: &SuiteLocator) -> Result<String, CommandError> {
    let lanes: Vec<String> = locator.load_suite(Environment::Unbound)?.registry.lanes.into_keys().collect();
    if let [lane] = &lanes[..] {
        return Ok(lane.clone());
    }
    let diagnostic = Diagnostic::new(ARGUMENT_INVALID, "name the scenario's lane with --lane");
    Err(CommandError::usage(diagnostic.with_help(suggest_name("", lanes))))
}
