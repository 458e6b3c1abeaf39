//! Ordering checks. Numbers are compared by value, and strings by code point.

use std::cmp::Ordering;

use crate::diff::summarize_value;
use crate::failure::{CheckResult, create_mismatch, parse_operands};
use crate::json::{self, Json, compare_values, describe_type};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ComparisonOperator {
    Less,
    AtMost,
    AtLeast,
    Greater,
}

pub fn check_comparison(actual: &str, operator: ComparisonOperator, bound: &str) -> CheckResult {
    let (actual_tree, bound_tree) = parse_operands(actual, bound)?;
    let actual = actual_tree.get_root_value();
    let bound = bound_tree.get_root_value();
    let (is_satisfied, relation): (fn(Ordering) -> bool, _) = match operator {
        ComparisonOperator::Less => (Ordering::is_lt, "less than"),
        ComparisonOperator::AtMost => (Ordering::is_le, "at most"),
        ComparisonOperator::AtLeast => (Ordering::is_ge, "at least"),
        ComparisonOperator::Greater => (Ordering::is_gt, "greater than"),
    };
    let message = match compare_values(actual, bound) {
        Some(ordering) if is_satisfied(ordering) => return Ok(()),
        Some(_) => format!("{} is not {relation} {}", summarize_value(actual), summarize_value(bound)),
        None => format!(
            "the operands must be two numbers or two strings, not {} and {}",
            describe_type(actual),
            describe_type(bound)
        ),
    };
    Err(create_mismatch(message, actual, format_args!("{relation} {bound}")))
}

pub fn check_sorted(actual: &str, is_descending: bool) -> CheckResult {
    let invalid_ordering = if is_descending { Ordering::Less } else { Ordering::Greater };
    let expected = if is_descending { "an array in descending order" } else { "an array in ascending order" };
    let tree =
        json::parse_json(actual, "the actual value").map_err(|error| create_mismatch(error, actual, expected))?;
    let actual = tree.get_root_value();
    let Json::Array(items) = actual else {
        return Err(create_mismatch(
            format_args!("expected an array, got {}", describe_type(actual)),
            actual,
            expected,
        ));
    };
    for (index, item) in items.iter().enumerate() {
        // The first item is compared with itself, so that the type of a single item is checked too.
        let previous = items.get_item(index.saturating_sub(1));
        let message = match compare_values(previous, item) {
            None => format!("the items must be all numbers or all strings; $[{index}] is {}", describe_type(item)),
            Some(ordering) if ordering == invalid_ordering => {
                format!("$[{index}] is out of order: {} follows {}", summarize_value(item), summarize_value(previous))
            }
            Some(_) => continue,
        };
        return Err(create_mismatch(message, actual, expected));
    }
    Ok(())
}
