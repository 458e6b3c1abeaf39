//! The `tapgate` command: arguments, commands and exit codes.

mod argument_error;
mod cli;
mod commands;
mod error_codes;
mod options;
mod output;
mod scaffold;
mod schema;
mod startup_failure;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::argument_error::handle_argument_error;
use crate::cli::Cli;
use crate::output::report_error;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Sixteen cases with a batch of requests each need more descriptors than the usual soft limit.
const MIN_OPEN_FILES: u64 = 10_240;

fn main() -> ExitCode {
    if let Some(code) = tapgate_process::run_supervisor_if_requested().or_else(tapgate_docker::run_helper_process) {
        return code;
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return handle_argument_error(&error).code().into(),
    };
    if cli.verbose {
        tapgate_runner::enable_verbose_log();
    }
    raise_file_limit();
    let result = cli.command.run_command(&cli.registry.into(), Cli::command);
    result.unwrap_or_else(|error| report_error(&error)).code().into()
}

fn raise_file_limit() {
    let limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < MIN_OPEN_FILES) {
        let current = Some(limit.maximum.unwrap_or(MIN_OPEN_FILES).min(MIN_OPEN_FILES));
        let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
    }
}
