//! `tapgate build`.

use std::path::Path;

use tapgate_component::sdk::Sdk;
use tapgate_config::{Environment, Roots};
use tapgate_diagnostics::escape::escape_lines;
use tapgate_diagnostics::{CommandError, Diagnostic, suggest_name};
use tapgate_events::Exit;
use tapgate_runner::languages::build_scenarios;
use tapgate_runner::{Plan, SuiteLocator};

use crate::error_codes::ARGUMENT_INVALID;
use crate::options::SelectionArgs;
use crate::output::print_to_stdout;

const SDKS: [(&str, Sdk); 3] = [("rust", Sdk::Rust), ("c", Sdk::C), ("wit", Sdk::Wit)];

#[derive(clap::Args)]
pub struct Args {
    /// Build nothing, and write an SDK (rust, c or wit) into a directory
    #[arg(long, num_args = 2, value_names = ["SDK", "DIR"], conflicts_with = "filters")]
    sdk: Vec<String>,
    #[command(flatten)]
    selection: SelectionArgs,
}

pub fn run_command(args: Args, locator: &SuiteLocator) -> Result<Exit, CommandError> {
    if args.sdk.is_empty() {
        build_selection(args.selection, locator)?;
    }
    for [name, directory] in args.sdk.as_chunks::<2>().0 {
        write_sdk(name, Path::new(directory))?;
    }
    Ok(Exit::Green)
}

fn build_selection(selection: SelectionArgs, locator: &SuiteLocator) -> Result<(), CommandError> {
    // A job that only builds does not need the variables that locate the application.
    let suite = locator.load_suite(Environment::Process).or_else(|_| locator.load_suite(Environment::Unbound))?;
    let cases = Plan::new(&suite.registry, &selection.into_selection(locator))?.cases;
    let configs: Vec<_> = cases.iter().map(|case| case.scenario_config(&suite.registry)).collect();
    print_to_stdout(match build_scenarios(&suite, &Roots::from_suite(&suite), &configs)? {
        0 => "nothing needs building\n".into(),
        1 => "built 1 source\n".into(),
        count => format!("built {count} sources\n"),
    })
}

fn write_sdk(name: &str, directory: &Path) -> Result<(), CommandError> {
    let Some((_, sdk)) = SDKS.iter().find(|(known_name, _)| *known_name == name) else {
        let diagnostic = Diagnostic::new(ARGUMENT_INVALID, format_args!("there is no SDK `{name}`"));
        return Err(CommandError::usage(diagnostic.with_help(suggest_name(name, SDKS.map(|(name, _)| name)))));
    };
    sdk.write_files(directory)?;
    print_to_stdout(escape_lines("", &format!("wrote {}", directory.display())))
}
