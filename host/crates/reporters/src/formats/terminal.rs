//! Standard output under `--format terminal`: a line for each finished case, a status line and a summary.

use std::fmt::{Display, Write};
use std::time::Instant;

use anstyle::{AnsiColor, Style};
use tapgate_diagnostics::CommandError;
use tapgate_diagnostics::escape::{escape_line, escape_lines};
use tapgate_events::{Exit, GateVerdict, Status, Verdict, format_count};

use crate::console::{ConsoleSettings, OutputFormat};
use crate::model::matrix::{Matrix, MatrixCell};
use crate::model::run::{CaseView, RunModel};
use crate::output::ReportOutput;
use crate::reporter::Reporter;
use crate::text::failure_details::{FailureDetails, LineStyle};
use crate::text::summary;

/// In a plan with more cases, the passing cases are counted but not listed.
const MAX_CASES_TO_LIST_PASSES: usize = 200;
/// In a plan with more cases, the summary repeats the failures, which may have scrolled off the screen.
const MAX_CASES_WITHOUT_FAILURE_LIST: usize = 10;
/// Each later failure is shown as one line.
const MAX_DETAILED_FAILURES: usize = 20;
const MAX_LISTED_RUNNING_CASES: usize = 6;
const MAX_MATRIX_ROWS: usize = 40;

const BOLD: Style = Style::new().bold();
const DIMMED: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default();
const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

pub struct TerminalReporter {
    /// Whether standard output is a terminal that can redraw a line.
    is_interactive: bool,
    is_color_enabled: bool,
    started_at: Instant,
    finished_count: usize,
    failed_count: usize,
}

impl Reporter for TerminalReporter {
    fn create(output: &mut ReportOutput) -> Result<Option<Self>, CommandError> {
        let ConsoleSettings { format, is_terminal, read_env } = output.settings;
        let is_interactive = is_terminal && read_env("TERM").is_none_or(|terminal_type| terminal_type != "dumb");
        let is_color_enabled =
            read_env("NO_COLOR").is_none() && (is_interactive || read_env("CLICOLOR_FORCE").is_some());
        let reporter =
            Self { is_interactive, is_color_enabled, started_at: Instant::now(), finished_count: 0, failed_count: 0 };
        Ok((format == OutputFormat::Terminal).then_some(reporter))
    }

    fn report_case(&mut self, run: &RunModel, case: CaseView<'_>, output: &mut ReportOutput) {
        let is_failure = case.status().is_failure();
        self.finished_count += 1;
        self.failed_count += usize::from(is_failure);
        let is_hidden = match case.status() {
            Status::Passed => run.get_case_count() > MAX_CASES_TO_LIST_PASSES,
            Status::Cancelled => case.record.start_us.is_none(),
            _ => false,
        };
        if is_hidden {
            return;
        }
        let include_details = is_failure && self.failed_count <= MAX_DETAILED_FAILURES;
        output.write_stdout(&self.format_case_line(case, !include_details));
        if include_details {
            output.write_stdout(&self.format_details(&FailureDetails::from_case(run, case)));
        }
    }

    fn needs_periodic_updates(&self) -> bool {
        self.is_interactive
    }

    fn report_progress(&mut self, run: &RunModel, output: &mut ReportOutput) {
        if !self.is_interactive || run.plan.is_none() {
            return;
        }
        let activity = if self.finished_count == run.get_case_count() {
            "closing the gate".into()
        } else {
            let mut cases: Vec<CaseView<'_>> = run.iter_running_cases().collect();
            cases.sort_by_key(|case| case.id);
            let names = cases.iter().take(MAX_LISTED_RUNNING_CASES).map(|case| escape_line(&case.planned.name));
            names.collect::<Vec<_>>().join(", ")
        };
        let mut progress = self.apply_style(BOLD, format_args!("{}/{}", self.finished_count, run.get_case_count()));
        if self.failed_count > 0 {
            progress += &self.apply_style(RED, format_args!(", {} failed", self.failed_count));
        }
        let activity = self.apply_style(DIMMED, format_args!("{}s  {activity}", self.started_at.elapsed().as_secs()));
        output.draw_status_line(&format!("  {progress}  {activity}"));
    }

    fn report_gate(&mut self, run: &RunModel, output: &mut ReportOutput) {
        let (status, details) = match run.state.get_gate_verdict() {
            None => return,
            Some(GateVerdict::Clean) => (Status::Passed, FailureDetails::from_logged_errors(run)),
            Some(GateVerdict::Off) => (Status::Skipped, FailureDetails::default()),
            Some(GateVerdict::Fatal | GateVerdict::Incomplete) => (Status::Failed, FailureDetails::from_gate(run)),
        };
        let result = escape_lines("    ", &summary::format_gate_result(run));
        output.write_stdout(&format!("{} fatal gate  {}", self.format_symbol(status), result.trim_start()));
        output.write_stdout(&self.format_details(&details));
    }

    fn report_verdict(&mut self, run: &RunModel, verdict: &Verdict, output: &mut ReportOutput) {
        if run.plan.is_none() {
            // An error has already been written to standard error, and there is nothing else to report.
            if run.errors.is_empty() {
                output.write_stdout(&self.format_verdict(verdict));
            }
            return;
        }
        let mut text = String::new();
        text.extend(Matrix::from_run(run, MAX_MATRIX_ROWS).map(|matrix| self.format_matrix(&matrix)));
        if self.failed_count > 0 && run.get_case_count() > MAX_CASES_WITHOUT_FAILURE_LIST {
            text.push('\n');
            let failed_cases = run.iter_failed_cases().take(MAX_DETAILED_FAILURES);
            text.extend(failed_cases.map(|case| self.format_case_line(case, true)));
        }
        let counts = summary::format_status_counts(run);
        let duration = summary::format_duration(run.elapsed_us);
        let _ = writeln!(text, "\n{}{counts} in {duration}", self.format_verdict(verdict));
        // The verdict quotes the message of the first error.
        if let Some(code) = run.errors.first().and_then(|error| error.code.as_ref()) {
            text += &self.format_footer("error code", &code.to_string());
        }
        text += &self.format_footer("report", &run.format_html_path());
        output.write_stdout(&text);
    }
}

impl TerminalReporter {
    fn format_verdict(&self, verdict: &Verdict) -> String {
        let color = match verdict.exit {
            Exit::Green => GREEN,
            Exit::Red => RED,
            _ => YELLOW,
        };
        let label = self.apply_style(color.bold(), verdict.exit.as_str().to_uppercase());
        format!("{label}: {}\n", escape_line(&verdict.reason))
    }

    fn format_footer(&self, label: &str, value: &str) -> String {
        self.apply_style(DIMMED, format_args!("{label}: {}", escape_line(value))) + "\n"
    }

    fn format_case_line(&self, case: CaseView<'_>, include_reason: bool) -> String {
        let mut attributes = Vec::new();
        if !matches!(case.status(), Status::Passed | Status::Failed) {
            attributes.push(case.status().as_str().to_owned());
        }
        if case.record.start_us.is_some() {
            attributes.push(summary::format_duration(case.get_duration_us()));
        }
        match case.status() {
            Status::Passed => attributes.push(format_count(case.result.check_count, "check")),
            Status::Failed if case.result.attempt_count > 1 => {
                attributes.push(format_count(case.result.attempt_count.into(), "attempt"));
            }
            _ => {}
        }
        let symbol = self.format_symbol(case.status());
        let attributes = self.apply_style(DIMMED, attributes.join(", "));
        let mut line = format!("{symbol} {}  {attributes}", escape_line(&case.planned.name));
        if include_reason && let Some(reason) = case.format_reason().lines().next() {
            let _ = write!(line, "  {}", escape_line(reason));
        }
        line + "\n"
    }

    fn format_details(&self, details: &FailureDetails) -> String {
        let mut text = String::new();
        for line in &details.lines {
            let style = match line.style {
                LineStyle::Heading => BOLD,
                LineStyle::Plain => Style::new(),
                LineStyle::Dimmed => DIMMED,
                LineStyle::Expected => GREEN,
                LineStyle::Actual => RED,
            };
            let margin = self.apply_style(DIMMED, format_args!("│ {}", line.label));
            let _ = writeln!(text, "  {margin}{}", self.apply_style(style, &line.text));
        }
        text
    }

    fn format_matrix(&self, matrix: &Matrix<'_>) -> String {
        let name_width = matrix.rows.iter().map(|(scenario, _)| scenario.chars().count()).max().unwrap_or(0);
        let compute_column_width = |(column, variant): (usize, &&str)| {
            let cell_widths = matrix.rows.iter().map(|(_, cells)| cells[column].as_str().len());
            cell_widths.fold(variant.chars().count(), usize::max)
        };
        let column_widths: Vec<usize> = matrix.variants.iter().enumerate().map(compute_column_width).collect();
        let mut text = format!("\n{:name_width$}", "");
        for (variant, &width) in matrix.variants.iter().zip(&column_widths) {
            text += &self.apply_style(BOLD, format_args!("  {:width$}", escape_line(variant)));
        }
        for (scenario, cells) in &matrix.rows {
            let _ = write!(text, "\n{:name_width$}", escape_line(scenario));
            for (cell, &width) in cells.iter().zip(&column_widths) {
                let style = if let MatrixCell::Case(_, status) = cell { get_status_style(*status) } else { DIMMED };
                text += &self.apply_style(style, format_args!("  {:width$}", cell.as_str()));
            }
        }
        text.push('\n');
        if matrix.omitted_row_count > 0 {
            let _ = writeln!(text, "… and {}", format_count(matrix.omitted_row_count as u64, "more row"));
        }
        for gap in matrix.gaps.iter().take(MAX_MATRIX_ROWS) {
            let _ = writeln!(text, "{}", self.apply_style(DIMMED, escape_line(&summary::format_gap(gap))));
        }
        text
    }

    fn format_symbol(&self, status: Status) -> String {
        let symbol = match status {
            Status::Passed => '✓',
            Status::Flaky => '~',
            Status::Failed => '✗',
            Status::Unverified => '?',
            Status::Skipped | Status::Excluded | Status::Cancelled => '-',
        };
        self.apply_style(get_status_style(status), symbol)
    }

    fn apply_style(&self, style: Style, text: impl Display) -> String {
        if self.is_color_enabled { format!("{style}{text}{style:#}") } else { text.to_string() }
    }
}

fn get_status_style(status: Status) -> Style {
    match status {
        Status::Passed => GREEN,
        Status::Failed => RED,
        Status::Flaky | Status::Unverified => YELLOW,
        Status::Skipped | Status::Excluded | Status::Cancelled => DIMMED,
    }
}
