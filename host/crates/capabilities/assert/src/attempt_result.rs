//! The pass rule of `eventually`. An SDK only classifies the value that an attempt returned.
//!
//! An attempt must verify something: it makes a check, or returns a value that it waited for. A check
//! that a helper made says nothing about that value, so an empty value fails the attempt in any case.

use tapgate_events::Failure;
use tapgate_sandbox::GuestState;
use wasmtime::bail;

use crate::checks::{record_check, record_condition};
use crate::generated::assert::AttemptResult;

const EMPTY_RESULT_REMEDY: &str = "`eventually` waits for a value that is not null, zero or empty. To wait only for \
     the checks, return no value; to get an empty value, return it inside an object, a dict or a tuple";
const NO_CHECK_SUMMARY: &str = "made no check";
const NO_CHECK_REMEDY: &str = "make a check in the attempt; to wait only until no call fails, check or return `true`";

#[derive(Debug, PartialEq, Eq)]
enum Decision<'a> {
    Accept,
    RecordCondition(bool),
    Reject { summary: String, remedy: &'a str },
}

fn evaluate_result(result: &AttemptResult, has_checks: bool) -> Decision<'_> {
    match result {
        AttemptResult::Condition(condition) => Decision::RecordCondition(*condition),
        AttemptResult::Value => Decision::Accept,
        AttemptResult::Empty(value) => {
            Decision::Reject { summary: format!("returned {value}"), remedy: EMPTY_RESULT_REMEDY }
        }
        AttemptResult::Nothing | AttemptResult::Handle(_) if has_checks => Decision::Accept,
        AttemptResult::Nothing => Decision::Reject { summary: NO_CHECK_SUMMARY.into(), remedy: NO_CHECK_REMEDY },
        AttemptResult::Handle(remedy) => Decision::Reject { summary: NO_CHECK_SUMMARY.into(), remedy },
    }
}

/// Returns false if it recorded a failure in the current attempt. `name` may be empty.
pub fn check_attempt_result(state: &GuestState, result: &AttemptResult, name: String) -> wasmtime::Result<bool> {
    let Some(has_checks) = state.case.recorder.has_checks_in_attempt() else {
        bail!("`check-attempt-result` was called with no poll open");
    };
    match evaluate_result(result, has_checks) {
        Decision::Accept => Ok(true),
        Decision::RecordCondition(condition) => record_condition(state, name, condition),
        Decision::Reject { summary, remedy } => {
            let separator = if name.is_empty() { "" } else { ": " };
            let failure = Failure::default().with_message(remedy);
            record_check(state, format!("{name}{separator}the attempt {summary}"), "", Err(failure.into()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_a_condition_and_an_empty_value_do_not_depend_on_checks() {
        for has_checks in [false, true] {
            assert_eq!(evaluate_result(&AttemptResult::Value, has_checks), Decision::Accept);
            assert_eq!(evaluate_result(&AttemptResult::Condition(false), has_checks), Decision::RecordCondition(false));
            let expected = Decision::Reject { summary: "returned []".into(), remedy: EMPTY_RESULT_REMEDY };
            assert_eq!(evaluate_result(&AttemptResult::Empty("[]".into()), has_checks), expected);
        }
    }

    #[test]
    fn no_result_and_a_handle_require_a_check() {
        let handle = AttemptResult::Handle("check its status".into());
        for (result, remedy) in [(AttemptResult::Nothing, NO_CHECK_REMEDY), (handle, "check its status")] {
            assert_eq!(evaluate_result(&result, true), Decision::Accept);
            assert_eq!(evaluate_result(&result, false), Decision::Reject { summary: NO_CHECK_SUMMARY.into(), remedy });
        }
    }
}
