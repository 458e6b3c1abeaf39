//! Annotations and the job summary, under GitHub Actions.

use std::fmt::Write as _;
use std::fs::File;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use tapgate_diagnostics::CommandError;
use tapgate_diagnostics::escape::{escape_line, escape_markup};
use tapgate_events::{Exit, Verdict};

use crate::model::matrix::Matrix;
use crate::model::run::{CaseView, RunModel};
use crate::output::ReportOutput;
use crate::reporter::Reporter;
use crate::text::failure_details::FailureDetails;
use crate::text::summary;

/// GitHub shows ten annotations of each level for a step.
const MAX_ANNOTATIONS: usize = 10;
/// GitHub discards a summary that exceeds 1 MiB, and one step may contain several runs.
const MAX_SUMMARY_BYTES: usize = 128 << 10;
const MAX_EXPANDED_SECTIONS: usize = 3;
const MAX_MATRIX_ROWS: usize = 100;

pub struct GithubReporter {
    /// The checkout, to which the paths in annotations are relative.
    workspace: PathBuf,
    summary_path: Option<PathBuf>,
}

impl Reporter for GithubReporter {
    fn create(output: &mut ReportOutput) -> Result<Option<Self>, CommandError> {
        let read_env = output.settings.read_env;
        let read_path = |name| read_env(name).map(PathBuf::from);
        Ok(read_env("GITHUB_ACTIONS").filter(|value| value == "true").map(|_| Self {
            workspace: read_path("GITHUB_WORKSPACE").and_then(|path| path.canonicalize().ok()).unwrap_or_default(),
            summary_path: read_path("GITHUB_STEP_SUMMARY"),
        }))
    }

    /// The Actions runner also reads workflow commands from standard error, so standard output stays valid TAP.
    fn finish_report(&mut self, run: &RunModel, verdict: &Verdict, output: &mut ReportOutput) {
        let mut commands = format_annotations(run, verdict, &self.workspace);
        let append_summary = |path| {
            let mut file = File::options().create(true).append(true).open(path)?;
            file.write_all(format_job_summary(run, verdict).as_bytes())
        };
        if let Some(Err(error)) = self.summary_path.as_ref().map(append_summary) {
            commands += &format_command("warning", "tapgate", "", &format!("cannot write the job summary: {error}"));
        }
        output.write_stderr(&commands);
    }
}

fn format_annotations(run: &RunModel, verdict: &Verdict, workspace: &Path) -> String {
    let mut commands = String::new();
    if verdict.exit != Exit::Green {
        let is_reason_redundant = run.errors.first().is_some_and(|error| error.message == verdict.reason);
        let reason = (!is_reason_redundant).then(|| verdict.reason.clone());
        let lines: Vec<_> = reason.into_iter().chain(run.errors.iter().map(CommandError::format_with_label)).collect();
        commands += &format_command("error", &format!("tapgate: {}", verdict.exit.as_str()), "", &lines.join("\n"));
    }
    if run.state.has_gate_failed() {
        let details = FailureDetails::from_gate(run).to_plain_text();
        let message = format!("{}\n{details}", summary::format_gate_result(run));
        commands += &format_command("error", "fatal gate", "", &message);
    }
    let errors = run.iter_failed_cases().take(MAX_ANNOTATIONS).map(|case| ("error", case));
    let warnings = run.iter_flaky_cases().take(MAX_ANNOTATIONS).map(|case| ("warning", case));
    for (level, case) in errors.chain(warnings) {
        let title = format!("{} {}", case.planned.name, case.status().as_str());
        let location = format_location(run, case, workspace);
        commands += &format_command(level, &title, &location, &FailureDetails::from_case(run, case).to_plain_text());
    }
    commands
}

/// Returns the properties that attach an annotation to the case's first failure, or else to its source.
fn format_location(run: &RunModel, case: CaseView<'_>, workspace: &Path) -> String {
    let evidence = run.read_evidence(case);
    let position = evidence.get_latest_failures().iter().find_map(|recorded| recorded.failure.at.as_ref());
    let position = position.or(case.planned.at.as_ref());
    let Some(file) = position.map(|position| &position.file).or(case.planned.source.as_ref()) else {
        return String::new();
    };
    let path = Path::new(run.plan.as_ref().map_or("", |plan| &plan.root)).join(file);
    let relative_path: PathBuf = path.strip_prefix(workspace).unwrap_or(&path).components().collect();
    let mut properties = format!("file={},", escape_property(&relative_path.to_string_lossy()));
    if let Some(position) = position {
        let _ = write!(properties, "line={},col={},", position.line, position.column.max(1));
    }
    properties
}

fn format_command(level: &str, title: &str, location: &str, message: &str) -> String {
    let lines: Vec<_> = message.lines().map(|line| escape_line(line).replace('%', "%25")).collect();
    format!("::{level} {location}title={}::{}\n", escape_property(title), lines.join("%0A"))
}

fn escape_property(value: &str) -> String {
    escape_line(value).replace('%', "%25").replace(':', "%3A").replace(',', "%2C")
}

/// Returns HTML without blank lines inside, because GitHub does not interpret Markdown in such a block.
fn format_job_summary(run: &RunModel, verdict: &Verdict) -> String {
    let shard = run.plan.as_ref().and_then(|plan| plan.shard.as_ref());
    let shard = shard.map(|shard| format!(", shard {}/{}", shard.index, shard.count)).unwrap_or_default();
    let symbol = if verdict.exit == Exit::Green { "✅" } else { "❌" };
    let mut html = format!("\n<h2>{symbol} tapgate{shard}: {}</h2>\n", verdict.exit.as_str());
    let counts = summary::format_status_counts(run);
    let duration = summary::format_duration(run.elapsed_us);
    let _ = writeln!(html, "<p><b>{}</b><br>{counts} in {duration}</p>", escape_markup(&verdict.reason));

    let error_sections = run.errors.iter().map(|error| ("error".to_owned(), error.format_with_label()));
    let case_sections = run.iter_failed_cases().chain(run.iter_flaky_cases()).map(|case| {
        let title = format!("{}: {}", case.planned.name, case.format_reason());
        (title, FailureDetails::from_case(run, case).to_plain_text())
    });
    for (index, (title, text)) in error_sections.chain(format_gate_section(run)).chain(case_sections).enumerate() {
        if html.len() > MAX_SUMMARY_BYTES {
            html += "<p>The remaining failures are in report.html.</p>\n";
            break;
        }
        let open_attribute = if index < MAX_EXPANDED_SECTIONS { " open" } else { "" };
        let title = escape_markup(&title);
        let text = escape_markup(&text);
        let _ = writeln!(html, "<details{open_attribute}><summary>{title}</summary><pre>{text}</pre></details>");
    }
    html.extend(Matrix::from_run(run, MAX_MATRIX_ROWS).map(|matrix| format_matrix(&matrix)));
    html + "\n"
}

/// Returns a title and a text if the gate failed or the application logged errors.
fn format_gate_section(run: &RunModel) -> Option<(String, String)> {
    if run.state.has_gate_failed() {
        let title = format!("fatal gate: {}", summary::format_gate_result(run));
        return Some((title, FailureDetails::from_gate(run).to_plain_text()));
    }
    let logged_errors = FailureDetails::from_logged_errors(run).to_plain_text();
    (!logged_errors.is_empty()).then(|| ("errors in the log".to_owned(), logged_errors))
}

fn format_matrix(matrix: &Matrix<'_>) -> String {
    let mut html = String::from("<table><tr><th></th>");
    html.extend(matrix.variants.iter().map(|variant| format!("<th>{}</th>", escape_markup(variant))));
    for (scenario, cells) in &matrix.rows {
        let _ = write!(html, "</tr>\n<tr><th>{}</th>", escape_markup(scenario));
        html.extend(cells.iter().map(|cell| format!("<td>{}</td>", cell.as_str())));
    }
    html += "</tr></table>\n";
    for gap in matrix.gaps.iter().take(MAX_MATRIX_ROWS) {
        let _ = writeln!(html, "<p>{}</p>", escape_markup(&summary::format_gap(gap)));
    }
    html
}
