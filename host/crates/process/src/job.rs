//! A command whose output is read after it has exited.

use std::fs::File;
use std::os::unix::fs::FileExt;

use tapgate_redaction::Redactor;

use crate::excerpt::{RETAINED_BYTES, format_excerpt};
use crate::exit_status::ExitStatus;
use crate::process::Process;

pub struct Job {
    pub process: Process,
    pub(crate) stdout: File,
    pub(crate) stderr: File,
}

/// A job's unsuccessful exit. Its text is a predicate, to follow the name of the command.
#[derive(Debug, thiserror::Error)]
#[error("{status}{excerpts}")]
pub struct JobError {
    status: ExitStatus,
    /// The redacted last lines of stdout and stderr.
    excerpts: String,
}

impl Job {
    /// Returns the end of the job's standard output if it exits with status 0.
    pub async fn wait_for_output(&self, redactor: &Redactor) -> Result<Vec<u8>, JobError> {
        let status = self.process.wait_for_exit().await;
        let stdout = read_tail(&self.stdout);
        if status.is_success() {
            return Ok(stdout);
        }
        let stderr_excerpt = format_excerpt("its stderr", &read_tail(&self.stderr), redactor);
        Err(JobError { status, excerpts: format_excerpt("its output", &stdout, redactor) + &stderr_excerpt })
    }
}

fn read_tail(file: &File) -> Vec<u8> {
    let file_size = file.metadata().map_or(0, |metadata| metadata.len());
    let start = file_size.saturating_sub(RETAINED_BYTES as u64);
    let mut bytes = vec![0; (file_size - start) as usize];
    file.read_exact_at(&mut bytes, start).map(|()| bytes).unwrap_or_default()
}
