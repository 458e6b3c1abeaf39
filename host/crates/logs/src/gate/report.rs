//! Builds the gate's verdict when the window has closed.

use std::path::Path;
use std::sync::atomic::Ordering;

use tapgate_config::confined;
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_events::{EventKind, GateAllowance, GateReport, GateSource, GateVerdict};

use super::completeness::ApplicationOutput;
use super::state::GateState;
use crate::error_codes;

const MAX_FILE_STEM_CHARS: usize = 60;

impl GateState {
    pub(super) fn build_report(&self) -> GateReport {
        let totals = self.findings.report_records();
        let allowances = self.list_allowances();
        let sources = self.write_logs();
        let expects_output = self.expects_output.load(Ordering::Relaxed);
        let mut gaps = Vec::new();
        if expects_output {
            gaps = self.collect_gaps();
            // Another shard may have the hit, so the merge decides.
            gaps.extend(allowances.iter().filter(|_| !self.is_shard).filter_map(GateAllowance::describe_missing_hit));
        }
        let (verdict, reasons) = match &self.config().off {
            _ if totals.fatal_count > 0 => (GateVerdict::Fatal, gaps),
            _ if !gaps.is_empty() => (GateVerdict::Incomplete, gaps),
            Some(reason) => (GateVerdict::Off, vec![reason.clone()]),
            None if !expects_output => (GateVerdict::Off, vec!["the run ended before its first case".into()]),
            None if sources.is_empty() => {
                (GateVerdict::Off, vec!["the registry has neither a surface nor a log".into()])
            }
            None => (GateVerdict::Clean, gaps),
        };
        GateReport {
            verdict,
            reasons,
            fatal_lines: totals.fatal_count,
            sources,
            allowances,
            error_count: totals.error_count,
            errors: totals.errors,
            dropped_sources: self.run.suite.dropped_log_sources.clone(),
        }
    }

    /// An entry with `during` is required only in a run that started one of its scenarios.
    fn list_allowances(&self) -> Vec<GateAllowance> {
        let active_cases = self.active_cases.lock();
        let mut allowances = self.run.allowlist.list_allowances();
        for (allowance, config) in allowances.iter_mut().zip(&self.config().allow) {
            allowance.required &=
                config.during.as_ref().is_none_or(|ids| ids.iter().any(|id| active_cases.has_started(id)));
        }
        allowances
    }

    /// Writes each source that has text to `logs/`, and returns all sources.
    fn write_logs(&self) -> Vec<GateSource> {
        let mut sources = self.completeness.lock().list_sources();
        for (index, source) in sources.iter_mut().enumerate() {
            let log = self.store.lock().take_redacted_log(index, &self.run.redactor);
            if log.is_empty() {
                continue;
            }
            let path = format!(
                "logs/{}-{}.gate.log",
                index + 1,
                format_file_stem(&self.run.redactor.redact_text(&source.name))
            );
            match confined::write_file(&self.run.directory, Path::new(&path), &log) {
                Ok(()) => source.path = Some(path),
                Err(error) => {
                    let diagnostic =
                        Diagnostic::new(error_codes::LOG_UNWRITABLE, format!("cannot write {path}: {error}"));
                    self.run.events.emit(EventKind::Problem(CommandError::unverified(diagnostic)));
                }
            }
        }
        sources
    }

    /// Returns the reasons for which the absence of a fatal record proves nothing.
    fn collect_gaps(&self) -> Vec<String> {
        let is_growth_missing = self.is_growth_missing();
        let mut completeness = self.completeness.lock();
        let gaps = completeness.collect_gaps();
        if !gaps.is_empty() || !self.is_log_required() {
            return gaps;
        }
        let config = self.config();
        let remedy = "name its log under [gate]";
        let gap = match completeness.application_output {
            ApplicationOutput::Unavailable if !config.has_log_source() => {
                format!("no log was read: the application was up already, so its output is out of reach; {remedy}")
            }
            ApplicationOutput::Closed if !config.has_log_source() && !completeness.has_growth() => {
                format!("no log was read: `start` has exited and its output has ended; {remedy}")
            }
            _ if (!config.containers.is_empty() || config.compose.is_some())
                && !completeness.has_application_feed() =>
            {
                "no container's log was read".into()
            }
            _ if is_growth_missing => {
                let names: Vec<String> = completeness.list_sources().into_iter().map(|source| source.name).collect();
                let remedy = "if the application really is silent, set `quiet = true` under [gate]";
                format!("requests were sent, but no log grew ({}): is it the wrong log? {remedy}", names.join(", "))
            }
            _ => return gaps,
        };
        vec![gap]
    }

    pub(super) fn is_growth_missing(&self) -> bool {
        self.is_log_required()
            && !self.config().quiet
            && self.has_sent_requests()
            && !self.completeness.lock().has_growth()
    }

    fn is_log_required(&self) -> bool {
        self.config().off.is_none() && (self.config().has_log_source() || !self.run.suite.registry.surfaces.is_empty())
    }
}

/// `var/app.log` becomes `var-app`.
fn format_file_stem(source_name: &str) -> String {
    let name = source_name.strip_suffix(".log").unwrap_or(source_name).replace('\'', "");
    let words = name.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").chars().take(MAX_FILE_STEM_CHARS).collect()
}
