//! The JSON that the script of `report.html` reads.

use std::collections::BTreeMap;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;
use tapgate_config::{confined, text};
use tapgate_diagnostics::CommandError;
use tapgate_events::{GateLine, GateVerdict, RunStarted, Shard, Status};

use crate::model::matrix::Matrix;
use crate::model::run::{CaseView, RunModel};
use crate::text::summary;

const MAX_MATRIX_ROWS: usize = 200;
/// The total size of the embedded attachments. Further attachments are only linked.
const MAX_EMBEDDED_BYTES: u64 = 24 << 20;
/// The page shows this many bytes from the end of a text file.
const MAX_TEXT_TAIL_BYTES: usize = 32 << 10;
/// A file with one of these extensions, or without an extension, is shown as text.
const TEXT_EXTENSIONS: [&str; 10] = ["txt", "log", "stdout", "stderr", "json", "jsonl", "md", "csv", "xml", "html"];
/// The number of cases whose failures are shown with their source line.
const MAX_CASES_WITH_SOURCE_LINES: usize = 200;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PageData<'a> {
    run: Option<&'a RunStarted>,
    shard: Option<&'a Shard>,
    elapsed_us: u64,
    errors: Vec<String>,
    gate: GateData<'a>,
    matrix: Option<Matrix<'a>>,
    cases: Vec<CaseData<'a>>,
    /// Keyed by `file:line`.
    source_lines: BTreeMap<String, String>,
    /// Keyed by path.
    attachments: BTreeMap<&'a str, EmbeddedFile>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct GateData<'a> {
    verdict: Option<GateVerdict>,
    result: String,
    notes: Vec<String>,
    lines: Vec<GateLineData<'a>>,
    error_count: u64,
    errors: Vec<GateLineData<'a>>,
    log_paths: Vec<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct GateLineData<'a> {
    /// `None` for an error record, which has no event of its own.
    time_us: Option<u64>,
    line: &'a GateLine,
    /// The method and the URL of the request that caused the line.
    request: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CaseData<'a> {
    name: &'a str,
    /// `None` if it equals `name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    directory: Option<&'a str>,
    lane: &'a str,
    status: Status,
    /// `None` only for a case that passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    source: Option<&'a str>,
    start_us: Option<u64>,
    duration_us: u64,
    check_count: u64,
    attempt_count: u32,
    /// The index of the case's line in the element `#events`.
    trace_index: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum EmbeddedFile {
    /// A `data:` URL.
    Image(String),
    Text(String),
}

impl<'a> PageData<'a> {
    pub fn new(run: &'a RunModel, run_directory: &Path) -> Self {
        Self {
            run: run.header.as_ref(),
            shard: run.plan.as_ref().and_then(|plan| plan.shard.as_ref()),
            elapsed_us: run.elapsed_us,
            errors: run.errors.iter().map(CommandError::format_with_label).collect(),
            gate: GateData::new(run),
            matrix: Matrix::from_run(run, MAX_MATRIX_ROWS),
            cases: run.iter_cases().map(CaseData::new).collect(),
            source_lines: read_source_lines(run),
            attachments: embed_attachments(run, run_directory),
        }
    }
}

impl<'a> GateData<'a> {
    fn new(run: &'a RunModel) -> Self {
        let describe_line = |time_us: Option<u64>, line: &'a GateLine| {
            let request = run.find_request(line).map(|request| format!("{} {}", request.method, request.url));
            GateLineData { time_us, line, request }
        };
        let lines = run.fatal_lines.iter().chain(&run.allowed_lines);
        let errors = run.gate_report.iter().flat_map(|report| &report.errors);
        let sources = run.gate_report.iter().flat_map(|report| &report.sources);
        Self {
            verdict: run.state.get_gate_verdict(),
            result: summary::format_gate_result(run),
            notes: summary::format_gate_notes(run),
            lines: lines.map(|(time_us, line)| describe_line(Some(*time_us), line)).collect(),
            error_count: run.gate_report.as_ref().map_or(0, |report| report.error_count),
            errors: errors.map(|line| describe_line(None, line)).collect(),
            log_paths: sources.filter_map(|source| source.path.as_deref()).collect(),
        }
    }
}

impl<'a> CaseData<'a> {
    fn new(case: CaseView<'a>) -> Self {
        Self {
            name: &case.planned.name,
            directory: case.planned.directory.as_deref(),
            lane: &case.planned.lane,
            status: case.status(),
            reason: (case.status() != Status::Passed).then(|| case.format_reason()),
            description: case.planned.description.as_deref(),
            source: case.planned.source.as_deref(),
            start_us: case.record.start_us,
            duration_us: case.get_duration_us(),
            check_count: case.result.check_count,
            attempt_count: case.result.attempt_count,
            trace_index: case.record.trace_location.map(|location| location.line_index),
        }
    }
}

fn read_source_lines(run: &RunModel) -> BTreeMap<String, String> {
    let mut source_lines = BTreeMap::new();
    let cases = run.iter_cases().filter(|case| matches!(case.status(), Status::Failed | Status::Flaky));
    for case in cases.take(MAX_CASES_WITH_SOURCE_LINES) {
        for position in run.read_evidence(case).failures.into_iter().filter_map(|recorded| recorded.failure.at) {
            if let Some(line) = run.read_source_line(case, &position) {
                source_lines.insert(format!("{}:{}", position.file, position.line), line);
            }
        }
    }
    source_lines
}

/// The attachments of cases that did not pass are embedded first.
fn embed_attachments<'a>(run: &'a RunModel, run_directory: &Path) -> BTreeMap<&'a str, EmbeddedFile> {
    let mut attachments: Vec<_> = run.attachments.iter().collect();
    attachments.sort_by_key(|(id, _)| run.state.get_case_status(*id).status == Status::Passed);
    let mut remaining_bytes = MAX_EMBEDDED_BYTES;
    let embed_file = |path: &'a str| {
        let image_subtype = match Path::new(path).extension().and_then(|extension| extension.to_str()) {
            Some("png") => Some("png"),
            Some("jpg" | "jpeg") => Some("jpeg"),
            Some(extension) if !TEXT_EXTENSIONS.contains(&extension) => return None,
            _ => None,
        };
        let bytes = confined::read_file(run_directory, Path::new(path), remaining_bytes).ok()?;
        remaining_bytes -= bytes.len() as u64;
        let file = match image_subtype {
            Some(subtype) => EmbeddedFile::Image(format!("data:image/{subtype};base64,{}", STANDARD.encode(&bytes))),
            None if bytes.len() <= MAX_TEXT_TAIL_BYTES => EmbeddedFile::Text(text::decode_lossy(&bytes)),
            None => EmbeddedFile::Text(format!("…{}", text::decode_lossy(&bytes[bytes.len() - MAX_TEXT_TAIL_BYTES..]))),
        };
        Some((path, file))
    };
    attachments.into_iter().map(|(_, path)| path.as_str()).filter_map(embed_file).collect()
}
