//! Runs a build tool.

use std::fmt::Display;
use std::io;
use std::process::{Command, Stdio};

use tapgate_diagnostics::{CommandError, Diagnostic};

use crate::error_codes;

/// Redirects the tool's standard output to standard error, since standard output is reserved for TAP.
/// `target` names what is being built, and `install_help` is shown if the tool cannot start.
pub fn run_tool(command: &mut Command, target: &str, install_help: &str) -> Result<(), CommandError> {
    wait_for_output(command.stdout(io::stderr()), target, install_help).map(drop)
}

/// Like `run_tool`, but returns the tool's standard output.
pub fn capture_output(command: &mut Command, target: &str, install_help: &str) -> Result<Vec<u8>, CommandError> {
    wait_for_output(command.stdout(Stdio::piped()), target, install_help)
}

pub fn create_toolchain_error(message: impl Display) -> CommandError {
    CommandError::unverified(Diagnostic::new(error_codes::TOOLCHAIN, message))
}

fn wait_for_output(command: &mut Command, target: &str, install_help: &str) -> Result<Vec<u8>, CommandError> {
    let program = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output().map_err(|error| {
        let message = format!("cannot run `{program}` to build {target}: {error}");
        CommandError::unverified(Diagnostic::new(error_codes::TOOLCHAIN, message).with_help(install_help))
    })?;
    if !output.status.success() {
        let message = format!("cannot build {target}: `{program}` ended with {}", output.status);
        return Err(CommandError::usage(Diagnostic::new(error_codes::BUILD_FAILED, message)));
    }
    Ok(output.stdout)
}
