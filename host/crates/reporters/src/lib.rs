//! Run directories and the reports of a run.
//!
//! [`ReporterThread`] receives the events. Its dispatcher redacts each event, applies it to the model
//! of the run and passes it to every reporter in `formats`. [`report_stored_runs`] sends stored events
//! through the same dispatcher.

mod console;
mod dispatcher;
mod error_codes;
mod formats;
pub mod interrupt;
mod merge;
mod model;
mod options;
mod output;
mod reporter;
mod reporter_thread;
mod sink;
mod stderr;
mod storage;
#[cfg(test)]
mod tests;
mod text;

pub use crate::console::OutputFormat;
pub use crate::merge::report_stored_runs;
pub use crate::options::ReportOptions;
pub use crate::reporter_thread::ReporterThread;
pub use crate::stderr::print_to_stderr;
pub use crate::storage::event_reader::read_events;
pub use crate::storage::history::{find_last_failed_cases, find_latest_run, remove_latest_link};
