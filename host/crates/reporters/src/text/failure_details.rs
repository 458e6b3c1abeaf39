//! The explanation of a failed case or gate as labelled lines, for the plain-text formats.

use tapgate_diagnostics::escape::{escape_line, expand_tabs};
use tapgate_events::{GateLine, RecordClass, format_count};
use tapgate_redaction::truncate_with_byte_count;

use crate::model::case_evidence::RecordedFailure;
use crate::model::run::{CaseView, RunModel};
use crate::text::summary;

const MAX_LISTED_FAILURES: usize = 5;
const MAX_LISTED_FATAL_LINES: usize = 10;
const MAX_LISTED_ERRORS: usize = 10;
const MAX_LISTED_ATTACHMENTS: usize = 5;
const MAX_EVIDENCE_TEXTS: usize = 3;
const MAX_EVIDENCE_LINES: usize = 8;
const MAX_LINE_BYTES: usize = 600;
const LABEL_WIDTH: usize = 10;
/// The label of text that starts at the left margin.
const NO_LABEL: &str = "";
/// The label of text that is aligned with the labelled text above it.
const CONTINUATION_LABEL: &str = " ";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineStyle {
    Heading,
    Plain,
    Dimmed,
    Expected,
    Actual,
}

pub struct DetailLine {
    /// Padded with spaces, so that the texts align.
    pub label: String,
    /// Escaped as one line.
    pub text: String,
    pub style: LineStyle,
}

#[derive(Default)]
pub struct FailureDetails {
    pub lines: Vec<DetailLine>,
}

impl FailureDetails {
    pub fn from_case(run: &RunModel, case: CaseView<'_>) -> Self {
        let mut details = Self::default();
        let evidence = run.read_evidence(case);
        let failures = evidence.get_latest_failures();
        if failures.is_empty() || case.result.note.is_some() {
            details.add_text(NO_LABEL, &case.format_reason(), LineStyle::Heading, 20);
        }
        for (index, failure) in failures.iter().take(MAX_LISTED_FAILURES).enumerate() {
            details.add_failure(run, case, failure, index == 0);
        }
        if failures.len() > MAX_LISTED_FAILURES {
            details.add_text(NO_LABEL, "… and more failures", LineStyle::Dimmed, 1);
        }
        for records in evidence.log_records.chunk_by(|left, right| left.source == right.source) {
            details.add_text("log", &records[0].source, LineStyle::Plain, 1);
            records.iter().for_each(|record| details.add_log_record(CONTINUATION_LABEL, &record.text, record.class));
        }
        for (title, text) in &evidence.texts[evidence.texts.len().saturating_sub(MAX_EVIDENCE_TEXTS)..] {
            details.add_text("evidence", title, LineStyle::Plain, 1);
            let lines: Vec<&str> = text.lines().collect();
            let tail = lines[lines.len().saturating_sub(MAX_EVIDENCE_LINES)..].join("\n");
            details.add_text(CONTINUATION_LABEL, &tail, LineStyle::Dimmed, MAX_EVIDENCE_LINES);
        }
        for path in evidence.attachment_paths.iter().take(MAX_LISTED_ATTACHMENTS) {
            details.add_text("file", &format!("{}/{path}", run.display_path), LineStyle::Dimmed, 1);
        }
        details.add_text("details", &run.format_scenario_tap_path(case), LineStyle::Dimmed, 1);
        details
    }

    pub fn from_gate(run: &RunModel) -> Self {
        let mut details = Self::default();
        run.fatal_lines.iter().take(MAX_LISTED_FATAL_LINES).for_each(|(_, line)| details.add_fatal_line(run, line));
        let omitted_count = run.state.get_fatal_line_count().saturating_sub(MAX_LISTED_FATAL_LINES as u64);
        details.add_omitted_count(omitted_count, "more line");
        for note in summary::format_gate_notes(run) {
            details.add_text(NO_LABEL, &note, LineStyle::Dimmed, 10);
        }
        details.lines.extend(Self::from_logged_errors(run).lines);
        details
    }

    /// Lists the application's errors that do not fail the run.
    pub fn from_logged_errors(run: &RunModel) -> Self {
        let mut details = Self::default();
        let Some(report) = run.gate_report.as_ref().filter(|report| report.error_count > 0) else { return details };
        let heading = format!("the application logged {}:", format_count(report.error_count, "error"));
        details.add_text(NO_LABEL, &heading, LineStyle::Heading, 1);
        for line in report.errors.iter().take(MAX_LISTED_ERRORS) {
            details.add_text(NO_LABEL, &line.text, LineStyle::Plain, 3);
            let origin = format!("{}; {}", line.source, summary::format_line_origin(run, line));
            details.add_text("from", &origin, LineStyle::Dimmed, 1);
        }
        let listed_count = report.errors.len().min(MAX_LISTED_ERRORS) as u64;
        details.add_omitted_count(report.error_count.saturating_sub(listed_count), "more error");
        details
    }

    pub fn from_failure(run: &RunModel, case: CaseView<'_>, failure: &RecordedFailure) -> Self {
        let mut details = Self::default();
        details.add_failure(run, case, failure, true);
        details
    }

    pub fn to_plain_text(&self) -> String {
        self.lines.iter().flat_map(|line| [line.label.as_str(), &line.text, "\n"]).collect()
    }

    fn add_omitted_count(&mut self, omitted_count: u64, noun: &str) {
        if omitted_count > 0 {
            self.add_text(NO_LABEL, &format!("… and {}", format_count(omitted_count, noun)), LineStyle::Dimmed, 1);
        }
    }

    fn add_fatal_line(&mut self, run: &RunModel, line: &GateLine) {
        self.add_log_record(NO_LABEL, &line.text, RecordClass::Fatal);
        self.add_text("log", &line.source, LineStyle::Dimmed, 1);
        self.add_text("from", &summary::format_line_origin(run, line), LineStyle::Plain, 1);
    }

    /// The gate has already shortened the record around its exception, so it is not truncated again.
    fn add_log_record(&mut self, label: &str, text: &str, class: RecordClass) {
        let style = if class == RecordClass::Benign { LineStyle::Dimmed } else { LineStyle::Actual };
        for line in text.lines() {
            let text = escape_line(&expand_tabs(line)).into();
            self.lines.push(DetailLine { label: " ".repeat(get_label_width(label)), text, style });
        }
    }

    fn add_failure(&mut self, run: &RunModel, case: CaseView<'_>, recorded: &RecordedFailure, include_exchange: bool) {
        let failure = &recorded.failure;
        let names: Vec<&str> = recorded.steps.iter().chain([&failure.name]).map(String::as_str).collect();
        self.add_text(NO_LABEL, &names.join(" > "), LineStyle::Heading, 10);
        if let Some(position) = &failure.at {
            self.add_text("at", &position.to_string(), LineStyle::Plain, 1);
            if let Some(source_line) = run.read_source_line(case, position) {
                self.add_text(CONTINUATION_LABEL, &source_line, LineStyle::Dimmed, 1);
            }
        }
        if let Some(message) = &failure.message {
            self.add_text("reason", message, LineStyle::Plain, 30);
        }
        let max_value_lines = if failure.diff.is_some() { 2 } else { 12 };
        if let Some(expected) = &failure.expected {
            self.add_text("expected", expected, LineStyle::Expected, max_value_lines);
        }
        if let Some(actual) = &failure.actual {
            self.add_text("actual", actual, LineStyle::Actual, max_value_lines);
        }
        if let Some(diff) = &failure.diff {
            self.add_diff(diff);
        }
        if let Some(exchange) = failure.exchange.as_ref().filter(|_| include_exchange) {
            self.add_text("request", &strip_http_headers(&exchange.request), LineStyle::Plain, 6);
            self.add_text("response", &strip_http_headers(&exchange.response), LineStyle::Plain, 10);
            self.add_text("repeat", &exchange.curl, LineStyle::Dimmed, 10);
        }
    }

    fn add_diff(&mut self, diff: &str) {
        let start_index = self.lines.len();
        self.add_text("diff", diff, LineStyle::Plain, 40);
        for line in &mut self.lines[start_index..] {
            line.style = match line.text.chars().next() {
                Some('-') => LineStyle::Expected,
                Some('+') => LineStyle::Actual,
                _ => line.style,
            };
        }
    }

    /// Adds up to `max_lines` lines of `text`, followed by its last line or by the number of omitted lines.
    fn add_text(&mut self, label: &str, text: &str, style: LineStyle, max_lines: usize) {
        let width = get_label_width(label);
        let line_count = text.lines().count();
        for (index, line) in text.lines().chain((line_count == 0).then_some("")).take(max_lines + 1).enumerate() {
            let is_omitted = index == max_lines && line_count > max_lines + 1;
            let mut text =
                if is_omitted { format!("… ({} more lines)", line_count - max_lines) } else { line.into() };
            truncate_with_byte_count(&mut text, MAX_LINE_BYTES);
            self.lines.push(DetailLine {
                label: format!("{:width$}", if index == 0 { label } else { "" }),
                text: escape_line(&text).into(),
                style: if is_omitted { LineStyle::Dimmed } else { style },
            });
        }
    }
}

fn get_label_width(label: &str) -> usize {
    if label == NO_LABEL { 0 } else { LABEL_WIDTH }
}

/// Returns the start line and the body of an HTTP message.
pub fn strip_http_headers(message: &str) -> String {
    let body = message.lines().skip_while(|line| !line.is_empty()).skip(1);
    message.lines().take(1).chain(body).collect::<Vec<_>>().join("\n")
}
