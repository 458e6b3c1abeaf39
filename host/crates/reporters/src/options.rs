//! The settings of a run's reports.

use std::path::PathBuf;

use crate::console::OutputFormat;

#[derive(Debug, Clone)]
pub struct ReportOptions {
    /// Defaults to a new directory under the suite's `.tapgate/runs`.
    pub report_directory: Option<PathBuf>,
    pub suite_directory: PathBuf,
    /// The number of runs to keep under `.tapgate/runs`, including this one.
    pub retained_run_count: usize,
    /// Defaults to `Terminal` if standard output is a terminal, and to `Tap` otherwise.
    pub format: Option<OutputFormat>,
    pub run_id: String,
    pub started_at: jiff::Timestamp,
}
