//! Equality checks.

use serde::de::IgnoredAny;
use tapgate_events::format_count;

use crate::diff::{Diff, MAX_SUMMARY_BYTES, PathSegment, find_closest_item};
use crate::failure::{CheckResult, attach_diff, create_failure, create_mismatch, parse_operands};
use crate::json::{self, Json, MatchMode, describe_type, is_match};
use crate::line_diff;
use crate::multiset::{UnmatchedItems, find_unmatched_items};

pub fn check_equal(actual: &str, expected: &str) -> CheckResult {
    check_match(actual, expected, MatchMode::Exact)
}

pub fn check_subset(actual: &str, expected: &str) -> CheckResult {
    check_match(actual, expected, MatchMode::Subset)?;
    if is_empty_object(expected) {
        return Err(create_failure(
            "every object has the subset {}, so this check cannot be false\n\
             name the expected fields, or use `equal` to check that an object is empty",
        ));
    }
    Ok(())
}

pub fn check_not_equal(actual: &str, unexpected: &str) -> CheckResult {
    let (actual_tree, unexpected_tree) = parse_operands(actual, unexpected)?;
    let actual = actual_tree.get_root_value();
    let unexpected = unexpected_tree.get_root_value();
    if is_match(actual, unexpected, MatchMode::Exact) {
        return Err(create_mismatch("the values are equal", actual, format_args!("anything but {unexpected}")));
    }
    Ok(())
}

pub fn check_same_items(actual: &str, expected: &str) -> CheckResult {
    let (actual_tree, expected_tree) = parse_operands(actual, expected)?;
    let actual = actual_tree.get_root_value();
    let expected = expected_tree.get_root_value();
    let (Json::Array(actual_items), Json::Array(expected_items)) = (actual, expected) else {
        let message =
            format!("the operands must be two arrays, not {} and {}", describe_type(actual), describe_type(expected));
        return Err(create_mismatch(message, actual, expected));
    };
    let UnmatchedItems { mut extra_indices, missing_indices } = find_unmatched_items(actual_items, expected_items);
    if extra_indices.is_empty() && missing_indices.is_empty() {
        return Ok(());
    }
    let message =
        format!("{} missing, {} unexpected", format_count(missing_indices.len() as u64, "item"), extra_indices.len());
    let mut diff = Diff::new(MatchMode::Exact);
    for missing_item in missing_indices.into_iter().map(|index| expected_items.get_item(index)) {
        if diff.is_full() {
            break;
        }
        let extra_items = extra_indices.iter().map(|&index| actual_items.get_item(index));
        match find_closest_item(extra_items, missing_item, MatchMode::Exact) {
            Some(position) => {
                let index = extra_indices.remove(position);
                diff.visit_child(PathSegment::Index(index), |diff| {
                    diff.compare_values(actual_items.get_item(index), missing_item);
                });
            }
            None => diff.add_missing(missing_item),
        }
    }
    for index in extra_indices {
        diff.visit_child(PathSegment::Index(index), |diff| diff.add_unexpected(actual_items.get_item(index)));
    }
    Err(attach_diff(create_mismatch(message, actual, expected), diff.into_text()))
}

fn check_match(actual: &str, expected: &str, mode: MatchMode) -> CheckResult {
    if actual == expected && is_valid_json(actual) {
        return Ok(());
    }
    let (actual_tree, expected_tree) = parse_operands(actual, expected)?;
    let actual = actual_tree.get_root_value();
    let expected = expected_tree.get_root_value();
    if is_match(actual, expected, mode) {
        return Ok(());
    }
    let actual_type = describe_type(actual);
    let expected_type = describe_type(expected);
    let message = if actual_type == expected_type {
        "the values differ".into()
    } else {
        format!("expected {expected_type}, got {actual_type}")
    };
    Err(attach_diff(create_mismatch(message, actual, expected), format_diff(actual, expected, mode)))
}

/// Returns an empty string for short scalars, since the failure shows both values.
fn format_diff(actual: Json<'_>, expected: Json<'_>, mode: MatchMode) -> String {
    match (actual, expected) {
        (Json::String(actual), Json::String(expected)) if line_diff::has_multiple_lines(actual, expected) => {
            line_diff::format_unified_diff(actual, expected)
        }
        (Json::String(actual), Json::String(expected)) if actual.len().max(expected.len()) < MAX_SUMMARY_BYTES => {
            String::new()
        }
        (Json::String(_), Json::String(_)) | (Json::Array(_), Json::Array(_)) | (Json::Object(_), Json::Object(_)) => {
            let mut diff = Diff::new(mode);
            diff.compare_values(actual, expected);
            diff.into_text()
        }
        _ => String::new(),
    }
}

/// `text` must be valid JSON.
fn is_empty_object(text: &str) -> bool {
    let members = text.trim_start_matches('\u{feff}').trim_start().strip_prefix('{');
    members.is_some_and(|members| members.trim_start().starts_with('}'))
}

/// A scalar cannot have duplicate keys, so it is validated without building a tree.
fn is_valid_json(text: &str) -> bool {
    match text.as_bytes() {
        [b'"' | b'-' | b'0'..=b'9' | b't' | b'f' | b'n', ..] => serde_json::from_str::<IgnoredAny>(text).is_ok(),
        _ => json::parse_json(text, "the value").is_ok(),
    }
}
