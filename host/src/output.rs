//! What the commands print.

use std::io::Write;

use tapgate_diagnostics::escape::escape_lines;
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_events::Exit;
use tapgate_reporters::print_to_stderr;

use crate::error_codes::OUTPUT_UNWRITABLE;

/// Returns an error for a closed pipe, on which `print!` would panic.
pub fn print_to_stdout(text: impl AsRef<[u8]>) -> Result<(), CommandError> {
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()).map_err(|error| {
        let message = format!("cannot write to standard output: {error}");
        CommandError::unverified(Diagnostic::new(OUTPUT_UNWRITABLE, message))
    })
}

/// Prints `error` on standard error, and returns its exit code.
pub fn report_error(error: &CommandError) -> Exit {
    // A message can quote a scenario, which must not be able to control a terminal or a CI runner.
    print_to_stderr(&escape_lines("", &error.format_with_label()));
    Exit::from(error.kind)
}
