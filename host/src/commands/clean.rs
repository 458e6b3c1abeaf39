//! `tapgate clean`.

use tapgate_diagnostics::CommandError;
use tapgate_events::Exit;
use tapgate_runner::create_runtime;

use crate::output::print_to_stdout;

pub fn run_command() -> Result<Exit, CommandError> {
    let removed_counts =
        create_runtime()?.block_on(tapgate_docker::remove_orphans()).map_err(CommandError::unverified)?;
    print_to_stdout(format!("removed {removed_counts}\n"))?;
    Ok(Exit::Green)
}
