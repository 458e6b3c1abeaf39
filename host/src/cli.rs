//! The command line.

use crate::commands::Command;
use crate::options::RegistryArgs;

const EXIT_CODES: &str = "Exit codes: 0 green, 1 red, 2 bad input, 3 could not verify, 4 the stack is locked";

/// Runs end-to-end scenarios in a WebAssembly sandbox, and gates on the application's log
#[derive(clap::Parser)]
#[command(name = "tapgate", version, max_term_width = 100, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(flatten)]
    pub registry: RegistryArgs,
    /// Log what tapgate does to standard error, with credentials redacted
    #[arg(long, global = true, help_heading = "Diagnostics")]
    pub verbose: bool,
    #[command(subcommand)]
    pub command: Command,
}
