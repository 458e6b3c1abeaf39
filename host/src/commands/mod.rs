//! One file for each subcommand.

mod audit;
mod build;
mod check;
mod clean;
mod doctor;
mod generate;
mod init;
mod list;
mod new;
mod report;
mod run;
mod scan;
mod r#try;
mod watch;

use tapgate_diagnostics::CommandError;
use tapgate_events::Exit;

use tapgate_runner::SuiteLocator;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run scenarios, under the lock and the gate
    Run(run::Args),
    /// Run a script that has no row, on a lane of the registry
    Try(r#try::Args),
    /// List the cases
    List(list::Args),
    /// Check that the registry and its scenarios load, running nothing
    Check(check::Args),
    /// Show what the scenarios can touch, or how that changed
    Audit(audit::Args),
    /// Report a stored run again, or merge shards
    Report(report::Args),
    /// Classify existing logs with the gate's rules
    Scan(scan::Args),
    /// Write a registry for the tests that a project has, or a new suite
    Init(init::Args),
    /// Add a scenario and its row
    New(new::Args),
    /// Compile the scenarios that need it. This runs native code
    Build(build::Args),
    /// Say what this machine lacks, and how to get it
    Doctor,
    /// Remove what killed runs left behind
    Clean,
    /// Print shell completions, the manual page or the registry's schema
    Generate(generate::Args),
}

impl Command {
    /// `build_cli` returns the definition of the whole command line, from which `generate` works.
    pub fn run_command(self, locator: &SuiteLocator, build_cli: fn() -> clap::Command) -> Result<Exit, CommandError> {
        match self {
            Self::Run(args) => run::run_command(args, locator),
            Self::Try(args) => r#try::run_command(args, locator),
            Self::List(args) => list::run_command(args, locator),
            Self::Check(args) => check::run_command(args, locator),
            Self::Audit(args) => audit::run_command(args, locator),
            Self::Report(args) => report::run_command(args),
            Self::Scan(args) => scan::run_command(args, locator),
            Self::Init(args) => init::run_command(args, locator),
            Self::New(args) => new::run_command(args, locator),
            Self::Build(args) => build::run_command(args, locator),
            Self::Doctor => doctor::run_command(locator),
            Self::Clean => clean::run_command(),
            Self::Generate(args) => generate::run_command(args, build_cli()),
        }
    }
}
