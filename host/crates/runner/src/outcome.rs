//! The outcome of one attempt at a case.

use tapgate_capability::{CaseContext, CaseCounts};
use tapgate_events::{CaseOutcome, EventKind, Failure, FailureCause, ReportedCase, format_count};
use tapgate_sandbox::GuestExit;

/// The failed reported cases that the failure of the reporting case names.
const MAX_LISTED_TITLES: usize = 10;

/// How an attempt ended, apart from its failures.
#[derive(Clone)]
pub enum AttemptExit {
    Guest(GuestExit),
    Unverified(String),
    /// It has the reason.
    Cancelled(&'static str),
}

/// Returns the outcome and its reason. A recorded failure takes precedence over `exit`.
pub fn decide_outcome(case: &CaseContext, exit: AttemptExit, no_skips: bool) -> (CaseOutcome, Option<String>) {
    let counts = case.recorder.get_counts();
    let fail_case = |cause, name, message: &str| {
        case.recorder.record_failure(Failure::new(cause, name).with_message(message));
        (CaseOutcome::Failed, None)
    };
    let may_skip = case.lane().skip_if_missing || case.variant().is_some_and(|variant| variant.skip_if_missing);
    match exit {
        _ if counts.failure_count > 0 => (CaseOutcome::Failed, None),
        AttemptExit::Cancelled(reason) => (CaseOutcome::Cancelled, Some(reason.into())),
        AttemptExit::Unverified(reason) => (CaseOutcome::Unverified, Some(reason)),
        AttemptExit::Guest(GuestExit::MissingPrerequisite(reason))
            if !may_skip || case.unverified_reason().is_some() =>
        {
            (CaseOutcome::Unverified, Some(reason))
        }
        AttemptExit::Guest(GuestExit::MissingPrerequisite(reason) | GuestExit::Skipped(reason)) => {
            if no_skips {
                fail_case(FailureCause::Skip, "skipped under --no-skips", &reason)
            } else if case.attempt > 1 {
                fail_case(FailureCause::Skip, "skipped after a failed attempt", &reason)
            } else {
                (CaseOutcome::Skipped, Some(reason))
            }
        }
        AttemptExit::Guest(GuestExit::Finished) if counts.check_count == 0 => {
            fail_case(FailureCause::NoChecks, "no check was made", "a scenario passes only by checking something")
        }
        AttemptExit::Guest(GuestExit::Finished) => (CaseOutcome::Passed, None),
    }
}

/// Records the assertions and host calls that a test has made since `initial_counts`. Returns a failure for
/// a test that would pass without any, and without a check.
pub fn record_verification(case: &CaseContext, initial_counts: CaseCounts) -> Result<(), Box<Failure>> {
    let counts = case.recorder.get_counts();
    let assertion_count = counts.assertion_count - initial_counts.assertion_count;
    let host_call_count = counts.host_call_count - initial_counts.host_call_count;
    if counts.failure_count > 0 {
        return Ok(());
    }
    if assertion_count > 0 || host_call_count > 0 || case.scenario_config().allow_no_assertions {
        let assertions = format_count(assertion_count, "assertion");
        let name = format!("{assertions} passed, with {}", format_count(host_call_count, "host call"));
        case.recorder.record_event(EventKind::Check { name, count: Some(assertion_count) });
    } else if counts.check_count == initial_counts.check_count {
        let failure = Failure::new(FailureCause::NoChecks, "the test made no assertion and no host call");
        let remedy = "add an assertion; if such tests only verify that nothing is thrown, \
                      set `allow_no_assertions = true` in the row";
        return Err(failure.with_message(remedy).into());
    }
    Ok(())
}

/// Makes the cases that `case` reported count towards its own outcome.
pub fn apply_reported_cases(
    case: &CaseContext,
    reported_cases: &[ReportedCase],
    exit: AttemptExit,
    no_skips: bool,
) -> AttemptExit {
    let has_failed = |reported: &&ReportedCase| {
        let is_ok = reported.outcome == CaseOutcome::Passed || (reported.outcome == CaseOutcome::Skipped && !no_skips);
        reported.failure.is_some() || !is_ok
    };
    let failed_titles: Vec<&str> =
        reported_cases.iter().filter(has_failed).map(|failed| failed.title.as_str()).collect();
    let passed_count = reported_cases.iter().filter(|reported| reported.outcome == CaseOutcome::Passed).count();
    let format_fraction = |count| format!("{count} of {}", format_count(reported_cases.len() as u64, "reported case"));
    if !failed_titles.is_empty() {
        let failure = Failure::new(FailureCause::Check, format!("{} failed", format_fraction(failed_titles.len())));
        let listed_titles = &failed_titles[..failed_titles.len().min(MAX_LISTED_TITLES)];
        case.recorder.record_failure(failure.with_message(listed_titles.join("\n")));
    } else if passed_count > 0 {
        case.recorder
            .record_event(EventKind::Check { name: format!("{} passed", format_fraction(passed_count)), count: None });
    } else if !reported_cases.is_empty() && matches!(exit, AttemptExit::Guest(GuestExit::Finished)) {
        return AttemptExit::Guest(GuestExit::Skipped("every reported case was skipped".into()));
    }
    exit
}
