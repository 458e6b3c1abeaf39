//! `junit.xml`: a `testcase` for each case, one for the gate, and one for any other reason why the run is not green.

use std::io::{self, Write};

use tapgate_diagnostics::CommandError;
use tapgate_diagnostics::escape::escape_markup;
use tapgate_events::{Exit, GateVerdict, NAME_SEPARATOR, PlannedCase, Status, Verdict};

use crate::model::run::{CaseView, RunModel};
use crate::output::ReportOutput;
use crate::reporter::Reporter;
use crate::sink;
use crate::storage::layout::JUNIT_FILE;
use crate::text::failure_details::FailureDetails;
use crate::text::summary;

pub struct JunitReporter;

impl Reporter for JunitReporter {
    fn create(_output: &mut ReportOutput) -> Result<Option<Self>, CommandError> {
        Ok(Some(Self))
    }

    fn write_document(&mut self, run: &RunModel, verdict: &Verdict, output: &mut ReportOutput) {
        let path = output.directory.path().join(JUNIT_FILE);
        output.record_error(sink::write_file(&path, |writer| write_test_suites(writer, run, verdict)));
    }
}

/// The result of a `testcase`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum JunitResult {
    Pass,
    Failure,
    Error,
    Skipped,
}

impl From<Status> for JunitResult {
    fn from(status: Status) -> Self {
        match status {
            Status::Passed | Status::Flaky => Self::Pass,
            Status::Failed => Self::Failure,
            Status::Unverified => Self::Error,
            Status::Skipped | Status::Excluded | Status::Cancelled => Self::Skipped,
        }
    }
}

fn write_test_suites(writer: &mut impl Write, run: &RunModel, verdict: &Verdict) -> io::Result<()> {
    let gate_result = run.plan.as_ref().map(|_| match run.state.get_gate_verdict() {
        Some(GateVerdict::Clean) => JunitResult::Pass,
        Some(GateVerdict::Fatal | GateVerdict::Incomplete) => JunitResult::Failure,
        Some(GateVerdict::Off) | None => JunitResult::Skipped,
    });
    let mut results: Vec<JunitResult> = run.iter_cases().map(|case| case.status().into()).chain(gate_result).collect();
    let has_failure = results.iter().any(|result| matches!(result, JunitResult::Failure | JunitResult::Error));
    let has_run_error = verdict.exit != Exit::Green && !(has_failure && run.has_finished_normally());
    results.extend(has_run_error.then_some(JunitResult::Error));
    write_start_tags(writer, run, &results)?;

    for case in run.iter_cases() {
        let planned = case.planned;
        let (name, class_name) = split_case_name(planned);
        let attributes = format_case_attributes(name, class_name, case.get_duration_us(), planned.source.as_deref());
        write_test_case(writer, &attributes, &format_case_children(run, case))?;
    }
    if let Some(result) = gate_result {
        let format_body = || FailureDetails::from_gate(run).to_plain_text();
        let mut children = format_result_element(result, "gate", &summary::format_gate_result(run), format_body);
        let logged_errors = FailureDetails::from_logged_errors(run).to_plain_text();
        if result == JunitResult::Pass && !logged_errors.is_empty() {
            children += &format!("      <system-err>{}</system-err>\n", escape_text_node(&logged_errors));
        }
        write_test_case(writer, &format_case_attributes("fatal gate", "tapgate", 0, None), &children)?;
    }
    if has_run_error {
        let format_body = || run.errors.iter().map(|error| error.format_with_label() + "\n").collect();
        let children = format_result_element(JunitResult::Error, verdict.exit.as_str(), &verdict.reason, format_body);
        write_test_case(writer, &format_case_attributes("run", "tapgate", 0, None), &children)?;
    }
    writeln!(writer, "  </testsuite>\n</testsuites>")
}

/// Returns the `name` and the `classname`: a test's titles and its row and file, or a scenario's name and lane.
fn split_case_name(case: &PlannedCase) -> (&str, &str) {
    let titles = case.titles.join(NAME_SEPARATOR);
    let prefix = case.name.strip_suffix(&titles).filter(|_| !case.titles.is_empty());
    match prefix.and_then(|prefix| Some((prefix.len(), prefix.strip_suffix(NAME_SEPARATOR)?))) {
        Some((titles_offset, class_name)) => (&case.name[titles_offset..], class_name),
        None => (&case.name, &case.lane),
    }
}

fn write_start_tags(writer: &mut impl Write, run: &RunModel, results: &[JunitResult]) -> io::Result<()> {
    let count_results = |expected| results.iter().filter(|result| **result == expected).count();
    let totals = format!(
        r#"name="tapgate" tests="{}" failures="{}" errors="{}" time="{}""#,
        results.len(),
        count_results(JunitResult::Failure),
        count_results(JunitResult::Error),
        format_seconds(run.elapsed_us)
    );
    writeln!(writer, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>")?;
    write!(writer, r#"  <testsuite {totals} skipped="{}""#, count_results(JunitResult::Skipped))?;
    if let Some(header) = &run.header {
        let timestamp = header.started_at.strftime("%Y-%m-%dT%H:%M:%S");
        write!(writer, r#" id="{}" timestamp="{timestamp}""#, escape_markup(&header.run_id))?;
    }
    writeln!(writer, ">")
}

/// Returns the result element, followed by an element for each earlier attempt in the format of Maven Surefire.
fn format_case_children(run: &RunModel, case: CaseView<'_>) -> String {
    let status = case.status();
    let format_body = || FailureDetails::from_case(run, case).to_plain_text();
    let mut xml = format_result_element(status.into(), status.as_str(), &case.format_reason(), format_body);
    if case.result.attempt_count > 1 {
        let tag = if status == Status::Flaky { "flakyFailure" } else { "rerunFailure" };
        let evidence = run.read_evidence(case);
        let first_failures = evidence.group_failures_by_attempt().map(|failures| &failures[0]);
        for recorded in first_failures.filter(|recorded| recorded.attempt < case.result.attempt_count) {
            let message = escape_markup(&recorded.failure.name);
            let details = escape_text_node(&FailureDetails::from_failure(run, case, recorded).to_plain_text());
            xml += &format!(
                "      <{tag} type=\"failed\" message=\"{message}\"><stackTrace>{details}</stackTrace></{tag}>\n"
            );
        }
    }
    xml
}

fn format_result_element(
    result: JunitResult,
    type_name: &str,
    message: &str,
    format_body: impl FnOnce() -> String,
) -> String {
    let message = escape_markup(message);
    let tag = match result {
        JunitResult::Pass => return String::new(),
        JunitResult::Skipped => return format!("      <skipped message=\"{message}\"/>\n"),
        JunitResult::Failure => "failure",
        JunitResult::Error => "error",
    };
    format!("      <{tag} type=\"{type_name}\" message=\"{message}\">{}</{tag}>\n", escape_text_node(&format_body()))
}

fn format_case_attributes(name: &str, class_name: &str, duration_us: u64, file: Option<&str>) -> String {
    let name = escape_markup(name);
    let class_name = escape_markup(class_name);
    let file_attribute = file.map(|file| format!(r#" file="{}""#, escape_markup(file))).unwrap_or_default();
    format!(r#"name="{name}" classname="{class_name}" time="{}"{file_attribute}"#, format_seconds(duration_us))
}

fn write_test_case(writer: &mut impl Write, attributes: &str, children: &str) -> io::Result<()> {
    match children {
        "" => writeln!(writer, "    <testcase {attributes}/>"),
        _ => writeln!(writer, "    <testcase {attributes}>\n{children}    </testcase>"),
    }
}

/// Escapes `text` and keeps its line breaks.
fn escape_text_node(text: &str) -> String {
    text.lines().map(escape_markup).collect::<Vec<_>>().join("\n")
}

fn format_seconds(microseconds: u64) -> String {
    format!("{}.{:03}", microseconds / 1_000_000, microseconds / 1_000 % 1_000)
}
