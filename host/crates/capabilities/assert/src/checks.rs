//! Recording the results of checks.

use std::borrow::Cow;

use tapgate_assertions::CheckResult;
use tapgate_capability::{FormatExchange, OperationError};
use tapgate_events::Failure;
use tapgate_sandbox::GuestState;

/// Records a check under `name`, or under `default_name` if that is empty. A failure shows the latest exchange.
pub fn record_check(
    state: &GuestState,
    name: String,
    default_name: &str,
    result: CheckResult,
) -> wasmtime::Result<bool> {
    record_check_on(state, state.latest_exchange.as_deref(), name, || default_name.into(), result)
}

/// Like `record_check`, and a failure shows `exchange`.
pub fn record_check_on(
    state: &GuestState,
    exchange: Option<&dyn FormatExchange>,
    name: String,
    format_default_name: impl FnOnce() -> String,
    result: CheckResult,
) -> wasmtime::Result<bool> {
    let result = result.map_err(|mut failure| {
        failure.exchange = exchange.map(|exchange| exchange.format_exchange(&state.case.run));
        failure
    });
    let name = match (name.is_empty(), &result) {
        (false, _) => name,
        (true, Ok(())) => format_default_name(),
        // Without the prefix, the name of a failure would state the opposite of what happened.
        (true, Err(_)) => format!("expected: {}", format_default_name()),
    };
    let has_passed = state.case.recorder.record_check(name, result);
    state.check_limits().map(|()| has_passed)
}

pub fn record_condition(state: &GuestState, name: String, condition: bool) -> wasmtime::Result<bool> {
    record_check(state, name, "the condition holds", check_condition(condition, || "true".into(), || "false".into()))
}

/// Records a check on a file. An error from reading the file fails the check.
pub fn record_file_check(
    state: &GuestState,
    name: String,
    default_name: String,
    result: Result<CheckResult, OperationError>,
) -> wasmtime::Result<bool> {
    let result = result.unwrap_or_else(|error| Err(Failure::default().with_message(error).into()));
    record_check_on(state, None, name, || default_name, result)
}

/// Runs a check that can pass on the absence of a value. The guest sees a placeholder where the
/// application sent a secret, so an operand that spells out the secret would never match. The check
/// must therefore also pass with the secrets in `operands` replaced. Only a whole secret is replaced,
/// so the result reveals nothing about a part of one.
pub fn check_with_placeholders(
    state: &GuestState,
    operands: [&str; 2],
    run_check: impl Fn(&str, &str) -> CheckResult,
) -> CheckResult {
    run_check(operands[0], operands[1])?;
    match operands.map(|operand| state.case.run.redactor.replace_secrets_in_text(operand)) {
        [Cow::Borrowed(_), Cow::Borrowed(_)] => Ok(()),
        [first, second] => run_check(&first, &second),
    }
}

pub fn check_condition(
    condition: bool,
    format_expected: impl FnOnce() -> String,
    format_actual: impl FnOnce() -> String,
) -> CheckResult {
    if condition {
        return Ok(());
    }
    Err(Failure { expected: Some(format_expected()), actual: Some(format_actual()), ..Failure::default() }.into())
}
