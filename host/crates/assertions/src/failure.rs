//! Constructs the failures that checks return.

use std::fmt::Display;

use tapgate_events::Failure;

use crate::json::{self, Tree};

/// The failure's `name` is empty. The caller sets it.
pub type CheckResult = Result<(), Box<Failure>>;

/// Creates the failure of a check that could not be evaluated.
pub fn create_failure(message: impl Display) -> Box<Failure> {
    Box::new(Failure::default().with_message(message))
}

/// Creates a failure that shows the `actual` and `expected` values.
pub fn create_mismatch(message: impl Display, actual: impl Display, expected: impl Display) -> Box<Failure> {
    let mut failure = create_failure(message);
    failure.actual = Some(json::format_failure_value(actual));
    failure.expected = Some(json::format_failure_value(expected));
    failure
}

/// Sets the failure's `diff`, unless `diff` is empty.
pub fn attach_diff(mut failure: Box<Failure>, diff: String) -> Box<Failure> {
    failure.diff = Some(diff).filter(|diff| !diff.is_empty());
    failure
}

/// Parses both operands of a check. If either is invalid, the failure shows both texts.
pub fn parse_operands<'t>(actual: &'t str, expected: &'t str) -> Result<(Tree<'t>, Tree<'t>), Box<Failure>> {
    let parse_operand =
        |text, label| json::parse_json(text, label).map_err(|error| create_mismatch(error, actual, expected));
    Ok((parse_operand(actual, "the actual value")?, parse_operand(expected, "the expected value")?))
}
