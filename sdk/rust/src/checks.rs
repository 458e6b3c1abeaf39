//! Every check, once as `check` and once as `must`. The host compares the values.

use std::any::Any;
use std::panic::Location;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;
use serde_json::Value;

use crate::bindings::assert::{self, Order};
use crate::error::to_wit_position;
use crate::http::Response;
use crate::json::{self, encode_expected, encode_operand};
use crate::{Error, Result};

static FAILED_CHECK_COUNT: AtomicUsize = AtomicUsize::new(0);

macro_rules! define_checks {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $value_type:ty),*) => $call:expr;)*) => {
        /// Checks that record a failure and continue. Each returns whether it passed.
        pub mod check {
            use super::*;
            pub use crate::poll::check_eventually as eventually;

            $($(#[$doc])* #[track_caller] pub fn $name($($argument: $value_type),*) -> bool {
                handle_check_result($call)
            })*
        }

        /// Checks whose failure, propagated with `?`, stops the scenario.
        pub mod must {
            use super::*;
            pub use crate::poll::must_eventually as eventually;

            $($(#[$doc])* #[track_caller] pub fn $name($($argument: $value_type),*) -> Result {
                handle_must_result($call)
            })*
        }
    };
}

define_checks! {
    /// The condition holds.
    fn ok(condition: bool, name: &str) => assert::ok(condition, name);

    /// Two values are the same as JSON: numbers by exact value, objects in any order of keys.
    fn equal(actual: impl Serialize, expected: impl Serialize, name: &str)
        => assert::equal(&encode_operand(&actual), &encode_expected(&actual, &expected), name);

    /// Two values differ.
    fn not_equal(actual: impl Serialize, unexpected: impl Serialize, name: &str)
        => assert::not_equal(&encode_operand(&actual), &encode_operand(&unexpected), name);

    /// Two JSON texts hold the same value.
    fn json_equal(actual: &str, expected: &str, name: &str) => assert::equal(actual, expected, name);

    /// As `equal`, but objects in `actual` may have further keys, at any depth.
    fn subset(actual: impl Serialize, expected: impl Serialize, name: &str)
        => assert::subset(&encode_operand(&actual), &encode_expected(&actual, &expected), name);

    /// Two arrays hold equal items, as many times each, in any order.
    fn same_items(actual: impl Serialize, expected: impl Serialize, name: &str)
        => assert::same_items(&encode_operand(&actual), &encode_operand(&expected), name);

    /// A string holds this substring, or an array an item of which `expected` is a subset.
    fn contains(actual: impl Serialize, expected: impl Serialize, name: &str)
        => assert::contains(&encode_operand(&actual), &encode_operand(&expected), name);

    /// The opposite of `contains`, on a string or an array.
    fn lacks(actual: impl Serialize, unexpected: impl Serialize, name: &str)
        => assert::lacks(&encode_operand(&actual), &encode_operand(&unexpected), name);

    /// `actual < bound`, for two numbers or two strings.
    fn less(actual: impl Serialize, bound: impl Serialize, name: &str)
        => assert::compare(&encode_operand(&actual), Order::Less, &encode_operand(&bound), name);

    /// `actual <= bound`.
    fn at_most(actual: impl Serialize, bound: impl Serialize, name: &str)
        => assert::compare(&encode_operand(&actual), Order::AtMost, &encode_operand(&bound), name);

    /// `actual >= bound`.
    fn at_least(actual: impl Serialize, bound: impl Serialize, name: &str)
        => assert::compare(&encode_operand(&actual), Order::AtLeast, &encode_operand(&bound), name);

    /// `actual > bound`.
    fn greater(actual: impl Serialize, bound: impl Serialize, name: &str)
        => assert::compare(&encode_operand(&actual), Order::Greater, &encode_operand(&bound), name);

    /// An array of numbers, or of strings, ascends. Equal neighbours are allowed.
    fn sorted(actual: impl Serialize, name: &str) => assert::sorted(&encode_operand(&actual), false, name);

    /// As `sorted`, but it descends.
    fn sorted_descending(actual: impl Serialize, name: &str) => assert::sorted(&encode_operand(&actual), true, name);

    /// A regular expression matches somewhere in the text.
    fn matches(text: impl AsRef<str>, pattern: &str, name: &str) => assert::matches(text.as_ref(), pattern, name);

    /// A JSONPath selects the expected value: its one node, or the array of its nodes when the
    /// path can select several.
    fn json_path(document: impl Serialize, path: &str, expected: impl Serialize, name: &str)
        => assert::json_path(&encode_operand(&document), path, &encode_operand(&expected), name);

    /// A value is valid under a JSON Schema.
    fn schema(actual: impl Serialize, schema: impl Serialize, name: &str)
        => assert::schema(&encode_operand(&actual), &encode_operand(&schema), name);

    /// A response has this status.
    fn status(response: &Response, expected: u16) => assert::status(&response.0, expected, "");

    /// A response's header has this value, or is absent when `expected` is `None`.
    fn header(response: &Response, header: &str, expected: Option<&str>, name: &str)
        => assert::header(&response.0, header, expected, name);

    /// A file exists under the case's `out/`.
    fn file_exists(path: &str, name: &str) => assert::file_exists(path, name);

    /// Nothing exists at this path under `out/`.
    fn file_absent(path: &str, name: &str) => assert::file_absent(path, name);

    /// Some line of a file under `out/` matches a regular expression.
    fn file_matches(path: &str, pattern: &str, name: &str) => assert::file_matches(path, pattern, name);
}

/// Groups the checks that `body` makes under a name. Steps nest. A returned `Ok(false)`, or an
/// error inside `Ok`, fails the case.
#[track_caller]
pub fn step<T: Any>(name: &str, body: impl FnOnce() -> Result<T>) -> Result<T> {
    assert::begin_step(name);
    let initial_failure_count = FAILED_CHECK_COUNT.load(Ordering::Relaxed);
    let result = body();
    if let Ok(value) = &result {
        let value: &dyn Any = value;
        // The `false` of a failed check is recorded already.
        let has_failed_check = FAILED_CHECK_COUNT.load(Ordering::Relaxed) > initial_failure_count;
        if value.downcast_ref::<bool>() == Some(&false) && !has_failed_check {
            let remedy = "to use it as data, return it in a tuple: `Ok((value,))`";
            Error::new(format_args!("the step `{name}` returned false\n{remedy}")).record_failure();
        } else if let Some(error) = value.downcast_ref::<Error>() {
            error.record_failure();
        } else if let Some(Err(error)) = value.downcast_ref::<Result>() {
            error.record_failure();
        }
    }
    assert::end_step();
    result
}

/// The nodes that a JSONPath (RFC 9535) selects.
#[track_caller]
pub fn select(document: impl Serialize, path: &str) -> Result<Vec<Value>> {
    json::decode_value(&assert::select(&json::encode_value(&document)?, path)?)
}

/// Returns a check's result, and reports the caller's position for a failure.
#[track_caller]
pub(crate) fn handle_check_result(passed: bool) -> bool {
    if !passed {
        FAILED_CHECK_COUNT.fetch_add(1, Ordering::Relaxed);
        assert::locate(&to_wit_position(Location::caller()));
    }
    passed
}

#[track_caller]
pub(crate) fn handle_must_result(passed: bool) -> Result {
    if handle_check_result(passed) { Ok(()) } else { Err(Error::new_stopped()) }
}
