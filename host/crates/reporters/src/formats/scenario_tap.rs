//! `cases/<directory>/scenario.tap`: a test point for each check of the case's last attempt. Each earlier
//! attempt is written to `attempt-<N>.tap`.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tapgate_diagnostics::CommandError;
use tapgate_diagnostics::escape::{escape_line, escape_lines, escape_tap, expand_tabs};
use tapgate_events::{CaseId, Event, EventKind, Status};

use crate::formats::tap_syntax::{VERSION_LINE, YamlBlock, format_comment};
use crate::model::run::{CaseView, RunModel};
use crate::output::ReportOutput;
use crate::reporter::Reporter;
use crate::sink::{self, BUFFER_BYTES, create_write_error};
use crate::storage::layout::{CASES_DIRECTORY, SCENARIO_TAP_FILE};
use crate::text::summary;

pub struct ScenarioTapReporter {
    cases_directory: PathBuf,
    open_attempts: HashMap<CaseId, AttemptWriter>,
}

impl Reporter for ScenarioTapReporter {
    fn create(output: &mut ReportOutput) -> Result<Option<Self>, CommandError> {
        Ok(Some(Self { cases_directory: output.directory.path().join(CASES_DIRECTORY), open_attempts: HashMap::new() }))
    }

    fn report_event(&mut self, run: &RunModel, event: &Event, _json: &[u8], output: &mut ReportOutput) {
        if let Some(case) = run.find_event_case(event) {
            let result = self.add_event(case, &event.kind);
            self.record_result(case, result, output);
        }
        let added_cases = run.get_reported_ids(event).filter_map(|id| run.get_case(id));
        for (case, reported) in added_cases.zip(event.kind.get_reported_cases()) {
            let result = reported.list_events().iter().try_for_each(|kind| self.add_event(case, kind));
            self.record_result(case, result, output);
        }
    }

    fn report_case(&mut self, _run: &RunModel, case: CaseView<'_>, output: &mut ReportOutput) {
        let result = self.close_attempt(case, SCENARIO_TAP_FILE);
        self.record_result(case, result, output);
    }
}

impl ScenarioTapReporter {
    fn add_event(&mut self, case: CaseView<'_>, kind: &EventKind) -> io::Result<()> {
        if case.record.is_closed {
            return if matches!(kind, EventKind::Failure(_)) { self.append_bail_out(case) } else { Ok(()) };
        }
        let attempt = self.open_attempts.entry(case.id).or_insert_with(|| AttemptWriter::new(case));
        attempt.add_event(kind);
        if matches!(kind, EventKind::CaseFinished { retrying: true, .. }) {
            self.close_attempt(case, &format!("attempt-{}.tap", case.result.attempt_count))
        } else if attempt.buffer.len() >= BUFFER_BYTES {
            attempt.write_buffer(&self.cases_directory.join(case.planned.get_directory()), SCENARIO_TAP_FILE)
        } else {
            Ok(())
        }
    }

    fn close_attempt(&mut self, case: CaseView<'_>, file_name: &str) -> io::Result<()> {
        let mut attempt = self.open_attempts.remove(&case.id).unwrap_or_else(|| AttemptWriter::new(case));
        let directory = self.cases_directory.join(case.planned.get_directory());
        // An attempt that outgrew its buffer has been writing to `scenario.tap`.
        let needs_rename = attempt.file.is_some() && file_name != SCENARIO_TAP_FILE;
        attempt.add_trailer(case);
        attempt.write_buffer(&directory, file_name)?;
        if needs_rename { fs::rename(directory.join(SCENARIO_TAP_FILE), directory.join(file_name)) } else { Ok(()) }
    }

    fn append_bail_out(&self, case: CaseView<'_>) -> io::Result<()> {
        let mut file = sink::create_write_options().append(true).open(self.get_file_path(case))?;
        file.write_all(b"Bail out! a failure was recorded after the case had finished; see events.jsonl\n")
    }

    fn record_result(&self, case: CaseView<'_>, result: io::Result<()>, output: &mut ReportOutput) {
        output.record_error(result.map_err(|error| create_write_error(self.get_file_path(case).display(), &error)));
    }

    fn get_file_path(&self, case: CaseView<'_>) -> PathBuf {
        self.cases_directory.join(case.planned.get_directory()).join(SCENARIO_TAP_FILE)
    }
}

/// Buffers the TAP of one attempt, so that a typical case needs one write.
struct AttemptWriter {
    buffer: String,
    file: Option<File>,
    steps: Vec<String>,
    point_count: u64,
    has_failure: bool,
}

impl AttemptWriter {
    fn new(case: CaseView<'_>) -> Self {
        let mut buffer = format!("{VERSION_LINE}# {}\n", escape_line(&case.planned.name));
        buffer.extend(case.planned.description.as_deref().map(format_comment));
        Self { buffer, file: None, steps: Vec::new(), point_count: 0, has_failure: false }
    }

    fn add_event(&mut self, kind: &EventKind) {
        match kind {
            EventKind::CaseStarted { attempt: attempt @ 2.. } => {
                self.add_comment(&format!("attempt {attempt}; the previous attempt is in attempt-{}.tap", attempt - 1));
            }
            EventKind::StepStarted { name } => self.steps.push(name.clone()),
            EventKind::StepFinished => drop(self.steps.pop()),
            EventKind::Check { name, .. } => self.add_test_point(true, name, ""),
            EventKind::Failure(failure) => {
                self.add_test_point(false, &failure.name, "");
                let mut yaml = YamlBlock::new();
                yaml.add_failure(failure, &[], str::to_owned);
                self.buffer += &yaml.into_string();
            }
            EventKind::Decision(decision) if !decision.allowed => {
                self.add_comment(&format!("{} does not allow: {}", decision.rule, decision.action));
            }
            EventKind::Request(request) => {
                let method = escape_line(&request.method);
                let url = escape_line(&request.url);
                let status = request.status.map_or("no response".into(), |status| status.to_string());
                let duration = summary::format_duration(request.took_us);
                let resent_note = if request.resent { ", resent after a stale connection closed" } else { "" };
                let _ = writeln!(self.buffer, "# {method} {url} -> {status} in {duration}{resent_note}");
            }
            EventKind::Log { level, message } => {
                self.add_comment(&format!("{}: {message}", format!("{level:?}").to_lowercase()));
            }
            EventKind::Evidence { title, text } => self.add_comment_block(title, text),
            EventKind::CaseFinished { records, .. } => {
                for record in records {
                    let title = format!("{} record of {}", record.class.as_str(), record.source);
                    self.add_comment_block(&title, &expand_tabs(&record.text));
                }
            }
            EventKind::Attachment { title, path } => self.add_comment(&format!("{title}: {path}")),
            _ => {}
        }
    }

    /// Adds the plan line, after a test point for the case's status if its checks do not show that status.
    fn add_trailer(&mut self, case: CaseView<'_>) {
        self.steps.clear();
        match case.status() {
            Status::Skipped | Status::Excluded => {
                let directive = format!(" # SKIP {}", escape_tap(&case.format_reason()));
                self.add_test_point(true, &case.planned.name, &directive);
            }
            status if !status.is_ok() && !self.has_failure => self.add_test_point(false, &case.format_reason(), ""),
            _ => {}
        }
        let _ = writeln!(self.buffer, "1..{}", self.point_count);
    }

    fn add_test_point(&mut self, has_passed: bool, name: &str, directive: &str) {
        self.point_count += 1;
        self.has_failure |= !has_passed;
        let _ = write!(self.buffer, "{} {} - ", if has_passed { "ok" } else { "not ok" }, self.point_count);
        for step in &self.steps {
            self.buffer.extend([&escape_tap(step), " > "]);
        }
        self.buffer.extend([&escape_tap(name), directive, "\n"]);
    }

    fn add_comment(&mut self, text: &str) {
        self.buffer += &format_comment(text);
    }

    fn add_comment_block(&mut self, title: &str, text: &str) {
        self.add_comment(&format!("{title}:"));
        self.buffer += &escape_lines("#   ", text);
    }

    /// Empties the buffer into the attempt's file. The first call creates it as `file_name` in `directory`.
    fn write_buffer(&mut self, directory: &Path, file_name: &str) -> io::Result<()> {
        let text = std::mem::take(&mut self.buffer);
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                match fs::create_dir(directory) {
                    Err(error) if error.kind() == ErrorKind::NotFound => fs::create_dir_all(directory)?,
                    // The usual error is `AlreadyExists`. After any other, `create_file` fails too.
                    _ => {}
                }
                self.file.insert(sink::create_file(&directory.join(file_name))?)
            }
        };
        file.write_all(text.as_bytes())
    }
}
