//! The failures and diagnostic output of a case, extracted from its trace.

use tapgate_events::{Event, EventKind, Failure, LogRecord};

/// A failure, with the attempt and the steps in which it occurred.
pub struct RecordedFailure {
    pub attempt: u32,
    /// The names of the enclosing steps, the outermost first.
    pub steps: Vec<String>,
    pub failure: Failure,
}

#[derive(Default)]
pub struct CaseEvidence {
    /// The failures of all attempts, in order.
    pub failures: Vec<RecordedFailure>,
    /// The title and the text of each `Evidence` event of the last attempt.
    pub texts: Vec<(String, String)>,
    /// The attachments of the last attempt, relative to the run directory.
    pub attachment_paths: Vec<String>,
    /// The application's log records of the last attempt that has any.
    pub log_records: Vec<LogRecord>,
}

impl CaseEvidence {
    pub fn from_events(events: Vec<Event>) -> Self {
        let mut evidence = Self::default();
        let mut attempt = 1;
        let mut steps = Vec::new();
        for event in events {
            match event.kind {
                EventKind::CaseStarted { attempt: next_attempt } => {
                    attempt = next_attempt;
                    steps.clear();
                    evidence.texts.clear();
                    evidence.attachment_paths.clear();
                }
                EventKind::StepStarted { name } => steps.push(name),
                EventKind::StepFinished => drop(steps.pop()),
                EventKind::Failure(failure) => {
                    evidence.failures.push(RecordedFailure { attempt, steps: steps.clone(), failure: *failure });
                }
                EventKind::Evidence { title, text } => evidence.texts.push((title, text)),
                EventKind::Attachment { path, .. } => evidence.attachment_paths.push(path),
                EventKind::CaseFinished { records, .. } if !records.is_empty() => evidence.log_records = records,
                _ => {}
            }
        }
        evidence
    }

    pub fn group_failures_by_attempt(&self) -> impl DoubleEndedIterator<Item = &[RecordedFailure]> {
        self.failures.chunk_by(|left, right| left.attempt == right.attempt)
    }

    /// Returns the failures of the last attempt that has any.
    pub fn get_latest_failures(&self) -> &[RecordedFailure] {
        self.group_failures_by_attempt().next_back().unwrap_or_default()
    }
}
