//! A command line that does not parse.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use clap::CommandFactory;
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_events::Exit;
use tapgate_runner::SuiteLocator;

use crate::cli::Cli;
use crate::error_codes::ARGUMENT_INVALID;
use crate::output::report_error;
use crate::startup_failure::record_startup_failure;

/// Reports `error`, which clap also uses for `--help` and `--version`.
pub fn handle_argument_error(error: &clap::Error) -> Exit {
    if !error.use_stderr() || error.kind() == clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        error.exit();
    }
    let message = error.to_string();
    let diagnostic = Diagnostic::new(ARGUMENT_INVALID, message.trim_start_matches("error: ").trim_end());
    let mut result = Err(CommandError::usage(diagnostic));
    // clap stops at the first error, so the remaining arguments are inspected here.
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    // This excludes `report`, whose `--report-dir` may hold the run that was to be reported.
    if find_subcommand(&arguments).is_some_and(|name| name == "run" || name == "try") {
        let locator = SuiteLocator { registry_path: find_option(&arguments, "--registry"), overlay_paths: Vec::new() };
        let report_directory = find_option(&arguments, "--report-dir");
        result = result.or_else(|error| record_startup_failure(&locator, report_directory.as_deref(), error));
    }
    result.unwrap_or_else(|error| report_error(&error))
}

fn find_subcommand(arguments: &[OsString]) -> Option<&OsString> {
    let command = Cli::command();
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        if word == "--registry" || word == "--overlay" {
            words.next();
        } else if word == "help" || command.find_subcommand(word).is_some() {
            return Some(word);
        }
    }
    None
}

/// Returns the last value of `--name VALUE` or `--name=VALUE`.
fn find_option(arguments: &[OsString], name: &str) -> Option<PathBuf> {
    arguments.iter().enumerate().rev().find_map(|(index, word)| {
        match word.as_bytes().strip_prefix(name.as_bytes())? {
            [] => arguments.get(index + 1).map(PathBuf::from),
            [b'=', value @ ..] => Some(OsStr::from_bytes(value).into()),
            _ => None,
        }
    })
}
