//! Groups log lines into records and classifies them.
//!
//! Parsing a line takes about a hundred times as long as scanning it. So the [`Classifier`] first
//! finds the candidate lines, which have a keyword of a rule or match one of `gate.patterns`, and
//! the [`RecordReader`] assembles only the records that contain a candidate.

mod classifier;
mod keywords;
mod level;
mod level_detection;
mod line;
mod patterns;
mod reader;
mod record;
mod rules;
#[cfg(test)]
pub(crate) mod tests;

pub use classifier::{Candidates, Classification, Classifier, Phase};
pub(crate) use line::{LineRole, LogLine};
pub use reader::{RecordReader, RecordSink};
pub use record::Record;
pub(crate) use rules::MARKER_PREFIX;
