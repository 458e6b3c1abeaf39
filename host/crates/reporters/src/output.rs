//! The destinations that all reporters share.

use tapgate_diagnostics::CommandError;

use crate::console::{Console, ConsoleSettings};
use crate::sink::{BoxWriter, Sink};
use crate::storage::run_directory::RunDirectory;

const ERASE_LINE: &str = "\r\x1b[K";
const DISABLE_LINE_WRAP: &str = "\x1b[?7l";
const ENABLE_LINE_WRAP: &str = "\x1b[?7h";

pub struct ReportOutput {
    pub settings: ConsoleSettings,
    stdout: Sink,
    stderr: BoxWriter,
    is_status_line_visible: bool,
    /// Later write errors are usually consequences of the first.
    first_error: Option<CommandError>,
    /// The last field, so that the directory stays locked until the streams are dropped.
    pub directory: RunDirectory,
}

impl ReportOutput {
    pub fn new(directory: RunDirectory, console: Console) -> Self {
        Self {
            settings: console.settings,
            stdout: Sink::new("standard output", console.stdout),
            stderr: console.stderr,
            is_status_line_visible: false,
            first_error: None,
            directory,
        }
    }

    /// Erases the status line and buffers `text`.
    pub fn write_stdout(&mut self, text: &str) {
        self.erase_status_line();
        self.stdout.write_bytes(text);
    }

    /// Flushes standard output first, because both streams may go to the same terminal.
    pub fn write_stderr(&mut self, text: &str) {
        self.erase_status_line();
        self.stdout.flush_buffer();
        // There is no other stream on which to report a failure of this write.
        let _ = self.stderr.write_all(text.as_bytes());
    }

    /// Shows `text` on standard output until the next write.
    pub fn draw_status_line(&mut self, text: &str) {
        self.is_status_line_visible = true;
        // Without wrapping, a narrow terminal truncates the text, so erasing one line removes all of it.
        self.stdout.write_bytes(format!("{ERASE_LINE}{DISABLE_LINE_WRAP}{text}{ENABLE_LINE_WRAP}"));
    }

    /// Keeps the error of `result`, unless an earlier one is pending.
    pub fn record_error(&mut self, result: Result<(), CommandError>) {
        if let Err(error) = result {
            self.first_error.get_or_insert(error);
        }
    }

    /// Flushes standard output, and returns the first error since the previous call.
    pub fn flush_and_take_error(&mut self) -> Option<CommandError> {
        let result = self.stdout.flush_and_check();
        self.record_error(result);
        self.first_error.take()
    }

    fn erase_status_line(&mut self) {
        if std::mem::take(&mut self.is_status_line_visible) {
            self.stdout.write_bytes(ERASE_LINE);
        }
    }
}
