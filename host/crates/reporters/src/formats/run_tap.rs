//! `run.tap`, and standard output under `--format tap`: a test point for each case in plan order,
//! followed by one for the gate. It uses the subset of TAP version 13 that `prove` parses.

use std::fmt::Write;

use tapgate_diagnostics::CommandError;
use tapgate_diagnostics::escape::{escape_line, escape_tap, expand_tabs};
use tapgate_events::{CaseId, Event, EventKind, Exit, GateVerdict, Status, Verdict};
use tapgate_redaction::truncate_with_byte_count;

use crate::console::OutputFormat;
use crate::formats::tap_syntax::{VERSION_LINE, YamlBlock, format_comment};
use crate::model::run::{CaseView, RunModel};
use crate::output::ReportOutput;
use crate::reporter::Reporter;
use crate::sink::Sink;
use crate::storage::layout::RUN_TAP_FILE;
use crate::text::failure_details::{FailureDetails, strip_http_headers};
use crate::text::summary;

/// The number of failures of a case, and of fatal lines, in one diagnostic block.
const MAX_LISTED_ITEMS: usize = 10;
// A request or a response beyond these limits is shortened. `scenario.tap` contains more of it.
const MAX_HTTP_MESSAGE_LINES: usize = 15;
const MAX_HTTP_MESSAGE_BYTES: usize = 1_500;

pub struct RunTapReporter {
    file: Sink,
    has_written_plan: bool,
    /// The number of cases whose test point has been written.
    point_count: usize,
    /// Whether a test point has been written that every TAP harness counts as a failure.
    has_failure: bool,
}

impl Reporter for RunTapReporter {
    fn create(output: &mut ReportOutput) -> Result<Option<Self>, CommandError> {
        let file = Sink::create_file(&output.directory.path().join(RUN_TAP_FILE))?;
        let mut reporter = Self { file, has_written_plan: false, point_count: 0, has_failure: false };
        reporter.write_text(VERSION_LINE, output);
        Ok(Some(reporter))
    }

    fn report_event(&mut self, run: &RunModel, event: &Event, _json: &[u8], output: &mut ReportOutput) {
        // If cases can be added during the run, the plan line follows the last test point.
        if matches!(&event.kind, EventKind::Planned(plan) if !plan.has_reported_cases) {
            self.write_plan_line(run, output);
        }
    }

    /// Writes the test point of every closed case that no open case precedes in the plan.
    fn report_case(&mut self, run: &RunModel, _case: CaseView<'_>, output: &mut ReportOutput) {
        let mut text = String::new();
        while let Some(case) = run.get_case(self.point_count as CaseId).filter(|case| case.record.is_closed) {
            self.append_test_point(&mut text, run, case);
        }
        self.write_text(&text, output);
    }

    fn flush_output(&mut self, output: &mut ReportOutput) {
        output.record_error(self.file.flush_and_check());
    }

    fn report_gate(&mut self, run: &RunModel, output: &mut ReportOutput) {
        if run.plan.is_none() {
            return;
        }
        let number = self.point_count + 1;
        let result = summary::format_gate_result(run);
        let mut text = match run.state.get_gate_verdict() {
            Some(GateVerdict::Clean) => format!("ok {number} - fatal gate: clean\n"),
            Some(GateVerdict::Off) => format!("ok {number} - fatal gate # SKIP {}\n", escape_tap(&result)),
            None => format!("not ok {number} - fatal gate: {result}\n"),
            Some(GateVerdict::Fatal | GateVerdict::Incomplete) => {
                self.has_failure = true;
                format!("not ok {number} - fatal gate: {}\n{}", escape_tap(&result), format_gate_block(run, &result))
            }
        };
        text.extend(summary::format_gate_notes(run).iter().map(|note| format_comment(note)));
        text += &format_comment(&FailureDetails::from_logged_errors(run).to_plain_text());
        self.write_text(&text, output);
        self.write_plan_line(run, output);
    }

    /// Ends with `Bail out!` if the test points alone do not explain the verdict.
    fn report_verdict(&mut self, run: &RunModel, verdict: &Verdict, output: &mut ReportOutput) {
        let mut text = String::new();
        text.extend(run.plan.iter().flat_map(|plan| &plan.gaps).map(|gap| format_comment(&summary::format_gap(gap))));
        text.extend(run.errors.iter().map(|error| format_comment(&error.format_with_label())));
        if run.plan.is_some() {
            text += &format_comment(&summary::format_status_counts(run));
        }
        text += &format_comment(&format!("reports: {}", run.display_path));
        let is_explained_by_points = verdict.exit == Exit::Green || (self.has_failure && run.has_finished_normally());
        let prefix = if is_explained_by_points { "#" } else { "Bail out!" };
        let _ = writeln!(text, "{prefix} {}: {}", verdict.exit.as_str(), escape_line(&verdict.reason));
        self.write_text(&text, output);
    }

    /// Removes a `run.tap` that could not be written completely, because it could be read as green.
    fn finish_report(&mut self, _run: &RunModel, _verdict: &Verdict, output: &mut ReportOutput) {
        if self.file.has_failed() && output.directory.restore_lock().is_ok() {
            let _ = output.directory.remove_files(&[RUN_TAP_FILE]);
        }
    }
}

impl RunTapReporter {
    /// Only the first call has an effect.
    fn write_plan_line(&mut self, run: &RunModel, output: &mut ReportOutput) {
        if !std::mem::replace(&mut self.has_written_plan, true) {
            self.write_text(&format!("1..{}\n", run.get_case_count() + 1), output);
        }
    }

    fn write_text(&mut self, text: &str, output: &mut ReportOutput) {
        self.file.write_bytes(text);
        if output.settings.format == OutputFormat::Tap {
            output.write_stdout(text);
        }
    }

    fn append_test_point(&mut self, text: &mut String, run: &RunModel, case: CaseView<'_>) {
        self.point_count += 1;
        let status = case.status();
        let result = if status.is_ok() { "ok" } else { "not ok" };
        let _ = write!(text, "{result} {} - {}", self.point_count, escape_tap(&case.planned.name));
        let _ = match status {
            Status::Skipped | Status::Excluded => writeln!(text, " # SKIP {}", escape_tap(&case.format_reason())),
            // `prove` fails `not ok` with a SKIP directive, and other harnesses list only the real failures.
            Status::Cancelled => writeln!(text, " # SKIP not finished: {}", escape_tap(&case.format_reason())),
            _ => writeln!(text),
        };
        if matches!(status, Status::Failed | Status::Flaky | Status::Unverified) {
            self.has_failure |= !status.is_ok();
            *text += &format_case_block(run, case);
        }
    }
}

fn format_case_block(run: &RunModel, case: CaseView<'_>) -> String {
    let evidence = run.read_evidence(case);
    let mut yaml = YamlBlock::new();
    yaml.add_raw("outcome", case.status().as_str());
    if case.result.attempt_count > 1 {
        yaml.add_raw("attempts", case.result.attempt_count);
    }
    match evidence.get_latest_failures() {
        [] => yaml.add_text("message", &case.format_reason()),
        [first, rest @ ..] => {
            yaml.add_optional_text("note", case.result.note);
            yaml.add_failure(&first.failure, &first.steps, shorten_http_message);
            yaml.add_list("also", rest.iter().take(MAX_LISTED_ITEMS - 1), |yaml, recorded| {
                yaml.add_failure_summary(&recorded.failure, &recorded.steps);
            });
        }
    }
    yaml.add_list("log", evidence.log_records.iter(), |yaml, record| {
        yaml.add_quoted("source", &record.source);
        yaml.add_raw("class", record.class.as_str());
        yaml.add_text("text", &expand_tabs(&record.text));
    });
    yaml.add_quoted("details", &run.format_scenario_tap_path(case));
    yaml.into_string()
}

/// Removes the headers before it truncates the body, which more often explains a failure.
fn shorten_http_message(message: &str) -> String {
    if message.lines().count() <= MAX_HTTP_MESSAGE_LINES && message.len() <= MAX_HTTP_MESSAGE_BYTES {
        return message.into();
    }
    let mut text = strip_http_headers(message).lines().take(MAX_HTTP_MESSAGE_LINES - 1).collect::<Vec<_>>().join("\n");
    truncate_with_byte_count(&mut text, MAX_HTTP_MESSAGE_BYTES);
    text + "\n… (the headers and more are under `details`)"
}

fn format_gate_block(run: &RunModel, result: &str) -> String {
    let mut yaml = YamlBlock::new();
    yaml.add_text("message", result);
    yaml.add_list("lines", run.fatal_lines.iter().take(MAX_LISTED_ITEMS), |yaml, (_, line)| {
        yaml.add_quoted("source", &line.source);
        yaml.add_quoted("line", line.text.lines().next().unwrap_or_default());
        yaml.add_quoted("from", &summary::format_line_origin(run, line));
        if line.text.contains('\n') {
            yaml.add_text("record", &expand_tabs(&line.text));
        }
    });
    yaml.add_quoted("details", &run.format_html_path());
    yaml.into_string()
}
