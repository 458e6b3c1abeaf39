//! One-line summaries. The results are not escaped.

use bytesize::ByteSize;
use tapgate_events::{GateLine, GateVerdict, MatrixGap, Status, format_count};

use crate::model::run::RunModel;

/// The number of running cases that are named for one gate line.
const MAX_LISTED_CASES: usize = 8;

pub fn format_duration(microseconds: u64) -> String {
    match microseconds {
        0..10_000 => format!("{:.1}ms", microseconds as f64 / 1e3),
        10_000..1_000_000 => format!("{}ms", microseconds / 1_000),
        1_000_000..60_000_000 => format!("{:.1}s", microseconds as f64 / 1e6),
        _ => format!("{}m{:02}s", microseconds / 60_000_000, microseconds / 1_000_000 % 60),
    }
}

/// Returns text such as `8 passed, 1 flaky, 0 failed`.
pub fn format_status_counts(run: &RunModel) -> String {
    let counts = Status::ALL.map(|status| (status, run.state.count_cases(status))).into_iter();
    let counts = counts.filter(|(status, count)| *count > 0 || matches!(status, Status::Passed | Status::Failed));
    counts.map(|(status, count)| format!("{count} {}", status.as_str())).collect::<Vec<_>>().join(", ")
}

pub fn format_gap(gap: &MatrixGap) -> String {
    format!("gap in {}/{}: {}", gap.variant, gap.scenario, gap.reason)
}

/// Returns the text that follows the label `fatal gate`.
pub fn format_gate_result(run: &RunModel) -> String {
    let reasons = run.gate_report.as_ref().map(|report| report.reasons.join("; ")).unwrap_or_default();
    match run.state.get_gate_verdict() {
        None => "no verdict, since the run ended first".into(),
        Some(GateVerdict::Fatal) => format_count(run.state.get_fatal_line_count().max(1), "fatal line"),
        Some(GateVerdict::Incomplete) => format!("incomplete: {reasons}"),
        Some(GateVerdict::Off) => format!("off: {reasons}"),
        Some(GateVerdict::Clean) => "clean".into(),
    }
}

/// Returns a line for each log source that the gate read and for each `allow` entry.
pub fn format_gate_notes(run: &RunModel) -> Vec<String> {
    let Some(report) = &run.gate_report else { return Vec::new() };
    let mut notes = Vec::new();
    for source in &report.sources {
        if let Some(excerpt) = &source.excerpt {
            notes.push(format!("{}, from a fatal line on:", source.name));
            notes.extend(excerpt.lines().map(|line| format!("| {line}")));
        }
    }
    // For the other verdicts, `format_gate_result` includes the reasons.
    if run.state.get_gate_verdict() == Some(GateVerdict::Fatal) {
        notes.extend_from_slice(&report.reasons);
    }
    for source in &report.sources {
        let path_note = source.path.as_ref().map(|path| format!(", stored as {path}")).unwrap_or_default();
        notes.push(format!("read {} of {}{path_note}", ByteSize(source.bytes), source.name));
    }
    for allowance in &report.allowances {
        let lines = format_count(allowance.hits, "line");
        notes.push(format!("allowed {lines} matching `{}`: {}", allowance.pattern, allowance.reason));
    }
    notes
}

/// Names the case and the request that caused `line`, or else the cases that were running.
pub fn format_line_origin(run: &RunModel, line: &GateLine) -> String {
    let names: Vec<&str> = line.cases.iter().filter_map(|&id| Some(run.get_case(id)?.planned.name.as_str())).collect();
    let name_list = names[..names.len().min(MAX_LISTED_CASES)].join(", ");
    match (&line.request, run.find_request(line), names.len()) {
        (_, _, 0) => "no case was in flight".into(),
        (_, Some(request), _) => format!("{name_list}: {} {} (request {})", request.method, request.url, request.id),
        (Some(request_id), None, _) => format!("{name_list} (request {request_id})"),
        (None, _, ..=MAX_LISTED_CASES) => format!("in flight: {name_list}"),
        (None, _, case_count) => format!("in flight: {name_list} and {} more", case_count - MAX_LISTED_CASES),
    }
}
