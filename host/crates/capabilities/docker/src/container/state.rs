//! The state of a container's main process.

use std::fmt;

use tapgate_capability::CaseContext;
use tapgate_diagnostics::{HostCallError, HostErrorCode};

use crate::output_buffer::OutputBuffer;

/// A process that a signal terminated has this exit code plus the signal's number.
pub const SIGNAL_EXIT_CODE_BASE: i32 = 128;
pub const SIGKILL_EXIT_CODE: i32 = SIGNAL_EXIT_CODE_BASE + 9;

pub struct ProcessState {
    pub output: OutputBuffer,
    pub start_count: u32,
    /// The size of all its output, across restarts.
    pub output_byte_count: u64,
    /// It is `None` while the process runs.
    pub exit_result: Option<Result<ExitStatus, HostCallError>>,
    pub is_output_reported: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct ExitStatus {
    pub code: i32,
    pub is_out_of_memory: bool,
}

impl ProcessState {
    pub fn new(case: &CaseContext) -> Self {
        Self {
            output: OutputBuffer::new(case.lane().max_body.0, &case.run.redactor),
            start_count: 0,
            output_byte_count: 0,
            exit_result: Some(Err(HostErrorCode::Failed.with_message("it was not started"))),
            is_output_reported: false,
        }
    }

    pub fn has_exited(&self) -> bool {
        self.exit_result.is_some()
    }
}

impl fmt::Display for ExitStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = if self.is_out_of_memory { ", over the lane's `docker.limits.memory`" } else { "" };
        write!(formatter, "exited with {}{cause}", self.code)
    }
}
