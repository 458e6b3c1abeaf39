//! `tapgate report`.

use std::path::PathBuf;

use tapgate_diagnostics::CommandError;
use tapgate_events::Exit;
use tapgate_reporters::OutputFormat;

#[derive(clap::Args)]
pub struct Args {
    /// The directory of a run, or those of all its shards
    #[arg(required = true, value_name = "DIR")]
    run_directories: Vec<PathBuf>,
    /// Where the reports go [default: .tapgate/report, or a killed run's own directory]
    #[arg(long, value_name = "DIR")]
    report_dir: Option<PathBuf>,
    /// What standard output carries [default: terminal on a terminal, else tap]
    #[arg(long)]
    format: Option<OutputFormat>,
}

pub fn run_command(args: Args) -> Result<Exit, CommandError> {
    tapgate_reporters::report_stored_runs(&args.run_directories, args.report_dir.as_deref(), args.format)
}
