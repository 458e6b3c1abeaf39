//! Log sources, log records and the gate.
//!
//! [`records`] groups the lines of a log into records and classifies them by the rules in
//! `rules.toml`. The [`Gate`] applies that to the live sources of a run, and a [`Scanner`] to an
//! existing log.

mod backlog;
pub mod error_codes;
mod excerpt;
mod gate;
mod gate_level;
pub mod lines;
pub mod records;
mod scan;
pub mod text;

pub use gate::{ApplicationOutput, Feed, Gate, LogSource, LogStream};
pub use scan::{ScanError, ScannedRecord, Scanner};
