//! The verdict of a run, computed as a fold over its events.
//!
//! Recorded events take precedence over a reported outcome: a case that reports a pass has failed if
//! it recorded a failure or no check. A stream with missing events is never green.

use tapgate_diagnostics::CommandError;

use crate::case_state::{CaseState, CaseStatus, OUT_OF_ORDER_MESSAGE, Status, StrictFlags};
use crate::event::{Event, EventKind};
use crate::exit::Exit;
use crate::gate::{GateVerdict, combine_gate_verdicts, is_gate_failure};
use crate::plan::CaseId;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Verdict {
    pub exit: Exit,
    /// One line that lists the causes, the one that determines `exit` first.
    pub reason: String,
}

#[derive(Debug, Clone, Default)]
pub struct RunState {
    has_started: bool,
    strict_flags: StrictFlags,
    has_plan: bool,
    is_shard: bool,
    cases: Vec<CaseState>,
    /// Later errors are usually consequences of the first.
    first_error: Option<CommandError>,
    signal: Option<i32>,
    fatal_line_count: u64,
    gate_verdict: Option<GateVerdict>,
    logged_error_count: u64,
    dropped_sources: Vec<String>,
    has_failure_outside_case: bool,
    is_out_of_order: bool,
    has_finished: bool,
}

impl RunState {
    pub fn apply_event(&mut self, event: &Event) {
        match &event.kind {
            EventKind::RunStarted(header) => {
                self.is_out_of_order |= std::mem::replace(&mut self.has_started, true);
                self.strict_flags.no_skips |= header.no_skips;
                self.strict_flags.no_flaky |= header.no_flaky;
            }
            EventKind::Planned(_) if self.has_plan => self.is_out_of_order = true,
            EventKind::Planned(plan) => {
                self.has_plan = true;
                self.is_shard = plan.shard.as_ref().is_some_and(|shard| shard.count > 1);
                self.cases = vec![CaseState::default(); plan.cases.len()];
            }
            EventKind::Notice { .. } => {}
            EventKind::Problem(error) => {
                self.first_error.get_or_insert_with(|| error.clone());
            }
            EventKind::Interrupted { signal } => self.signal = self.signal.or(Some(*signal)),
            EventKind::GateLine(line) => self.fatal_line_count += u64::from(line.allowed.is_none()),
            EventKind::GateFinished(report) => {
                self.fatal_line_count = self.fatal_line_count.max(report.fatal_lines);
                self.logged_error_count = report.error_count;
                self.dropped_sources.clone_from(&report.dropped_sources);
                let previous_verdict = self.gate_verdict.unwrap_or(report.verdict);
                self.gate_verdict = Some(combine_gate_verdicts(previous_verdict, report.verdict));
            }
            EventKind::RunFinished => self.has_finished = true,
            kind => match event.case.and_then(|id| self.cases.get_mut(id as usize)) {
                Some(case) => {
                    case.apply_event(kind);
                    self.cases.extend(kind.get_reported_cases().iter().map(CaseState::from_reported_case));
                }
                None => {
                    let mut unplanned_case = CaseState::default();
                    unplanned_case.apply_event(kind);
                    self.has_failure_outside_case |= unplanned_case.has_failure();
                    self.is_out_of_order |= event.case.is_some();
                }
            },
        }
    }

    /// Panics if `id` is not in the plan.
    pub fn get_case_status(&self, id: CaseId) -> CaseStatus {
        self.cases[id as usize].compute_status(self.strict_flags)
    }

    pub fn count_cases(&self, status: Status) -> usize {
        self.cases.iter().filter(|case| case.compute_status(self.strict_flags).status == status).count()
    }

    /// Returns `None` until a fatal line has been recorded or the gate has finished.
    pub fn get_gate_verdict(&self) -> Option<GateVerdict> {
        if self.fatal_line_count > 0 { Some(GateVerdict::Fatal) } else { self.gate_verdict }
    }

    pub fn has_gate_failed(&self) -> bool {
        self.get_gate_verdict().is_some_and(is_gate_failure)
    }

    pub fn get_fatal_line_count(&self) -> u64 {
        self.fatal_line_count
    }

    pub fn has_finished(&self) -> bool {
        self.has_finished
    }

    pub fn is_out_of_order(&self) -> bool {
        self.is_out_of_order
    }

    pub fn is_interrupted(&self) -> bool {
        self.signal.is_some()
    }

    pub fn compute_verdict(&self) -> Verdict {
        let failure_reasons = self.collect_failure_reasons();
        let exit = failure_reasons.first().map_or(Exit::Green, |(exit, _)| *exit);
        let mut reasons: Vec<String> = failure_reasons.into_iter().map(|(_, reason)| reason).collect();
        if exit == Exit::Green {
            reasons.push(self.format_success_summary());
            if self.logged_error_count > 0 {
                reasons.push(format!("the application logged {}", format_count(self.logged_error_count, "error")));
            }
        }
        if !self.dropped_sources.is_empty() {
            reasons.push(format!("an overlay dropped {} from the gate", self.dropped_sources.join(", ")));
        }
        Verdict { exit, reason: reasons.join("; ") }
    }

    /// Returns every reason why the run is not green, in order of precedence.
    fn collect_failure_reasons(&self) -> Vec<(Exit, String)> {
        let mut reasons = Vec::new();
        if let Some(signal) = self.signal {
            reasons.push((Exit::Interrupted(signal), format!("stopped by signal {signal}")));
        }
        if let failed_count @ 1.. = self.count_cases(Status::Failed) {
            reasons.push((Exit::Red, format!("{} failed", self.format_case_fraction(failed_count))));
        }
        if self.has_failure_outside_case {
            reasons.push((Exit::Red, "a failure was recorded outside any case".into()));
        }
        match self.get_gate_verdict() {
            Some(GateVerdict::Fatal) => {
                let fatal_lines = format_count(self.fatal_line_count.max(1), "fatal line");
                reasons.push((Exit::Red, format!("the application logged {fatal_lines}")));
            }
            Some(GateVerdict::Incomplete) => reasons.push((Exit::Red, "the fatal gate is incomplete".into())),
            _ => {}
        }
        if let Some(error) = &self.first_error {
            reasons.push((error.kind.into(), error.message.lines().next().unwrap_or("an error").into()));
        }
        if let unverified_count @ 1.. = self.count_cases(Status::Unverified) {
            let cases = self.format_case_fraction(unverified_count);
            reasons.push((Exit::Unverified, format!("{cases} could not be verified")));
        }
        if !self.has_finished {
            reasons.push((Exit::Unverified, "the run is incomplete: the `run-finished` event is missing".into()));
        }
        // A missing result is a consequence of any reason above, so it is reported only when there is no other.
        if reasons.is_empty() {
            reasons.extend(self.describe_missing_result().map(|reason| (Exit::Unverified, reason)));
        }
        reasons
    }

    fn describe_missing_result(&self) -> Option<String> {
        if !self.has_started || !self.has_plan || self.is_out_of_order {
            Some(OUT_OF_ORDER_MESSAGE.into())
        } else if let cancelled_count @ 1.. = self.count_cases(Status::Cancelled) {
            Some(format!("{} did not finish", self.format_case_fraction(cancelled_count)))
        } else if self.gate_verdict.is_none() {
            Some("the fatal gate has no verdict".into())
        } else if self.count_passed_cases() == 0 && !self.is_shard {
            Some("no case passed: every case was skipped".into())
        } else {
            None
        }
    }

    fn count_passed_cases(&self) -> usize {
        self.count_cases(Status::Passed) + self.count_cases(Status::Flaky)
    }

    /// Returns text such as `2 of 5 cases`.
    fn format_case_fraction(&self, case_count: usize) -> String {
        format!("{case_count} of {}", format_count(self.cases.len() as u64, "case"))
    }

    fn format_success_summary(&self) -> String {
        if self.cases.is_empty() {
            return "this shard has no case".into();
        }
        let gate_state = if self.gate_verdict == Some(GateVerdict::Off) { "off" } else { "clean" };
        let passed_cases = format_count(self.count_passed_cases() as u64, "case");
        format!("{passed_cases} passed and the fatal gate is {gate_state}")
    }
}

/// Returns `count` and `noun`, in the plural unless `count` is 1: `1 case`, `2 cases`.
pub fn format_count(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
