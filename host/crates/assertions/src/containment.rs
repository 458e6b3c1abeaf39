//! Checks for a substring in a string, or for a matching item in an array.

use tapgate_events::Failure;

use crate::deadline::{Deadline, TimeoutError};
use crate::diff::{Diff, PathSegment, find_closest_item, format_path, summarize_value};
use crate::failure::{CheckResult, attach_diff, create_failure, create_mismatch, parse_operands};
use crate::json::{Json, MatchMode, describe_type, is_match};

pub fn check_contains(actual: &str, expected: &str) -> CheckResult {
    let (actual_tree, expected_tree) = parse_operands(actual, expected)?;
    let actual = actual_tree.get_root_value();
    let expected = expected_tree.get_root_value();
    if find_match(actual, expected)?.is_some() {
        return match (actual, expected) {
            (Json::String(_), Json::String("")) => Err(create_failure(
                "every string contains the empty string, so this check cannot be false\n\
                 name the expected text, or use `equal` to check that a string is empty",
            )),
            (_, Json::Object(fields)) if fields.len() == 0 => Err(create_failure(
                "every object has the subset {}, so any object in the array would match\n\
                 name the expected fields, or check the array's length",
            )),
            _ => Ok(()),
        };
    }
    let Json::Array(items) = actual else {
        let message = "the string does not contain the substring";
        return Err(create_mismatch(message, actual, format_args!("a string with {expected}")));
    };
    let mut diff = Diff::new(MatchMode::Subset);
    if let Some(index) = find_closest_item(items.iter(), expected, MatchMode::Subset) {
        diff.visit_child(PathSegment::Index(index), |diff| diff.compare_values(items.get_item(index), expected));
    }
    let failure = create_mismatch("no item matches", actual, format_args!("an array with {expected}"));
    Err(attach_diff(failure, diff.into_text()))
}

pub fn check_lacks(actual: &str, unexpected: &str) -> CheckResult {
    let (actual_tree, unexpected_tree) = parse_operands(actual, unexpected)?;
    let actual = actual_tree.get_root_value();
    let unexpected = unexpected_tree.get_root_value();
    let message = match find_match(actual, unexpected)? {
        Some(index) if matches!(actual, Json::Array(_)) => format!("the item at $[{index}] matches"),
        Some(offset) => format!("the string contains the substring at byte {offset}"),
        None if has_only_conflicting_items(actual, unexpected) => {
            format!("no item has the same type as {}, so none could ever match", summarize_value(unexpected))
        }
        None => match find_unknown_key(actual, unexpected).map_err(create_failure)? {
            Some(path) => format!(
                "no item has the key at {path}, so none could ever match\n\
                 correct the key; to check that no item has it, use `jsonPath` with that path and expect []"
            ),
            None => return Ok(()),
        },
    };
    Err(create_mismatch(message, actual, format_args!("{} without {unexpected}", describe_type(actual))))
}

/// Returns the byte offset of `needle` in a string, or the index of the first matching item in an array.
fn find_match(actual: Json<'_>, needle: Json<'_>) -> Result<Option<usize>, Box<Failure>> {
    match (actual, needle) {
        (Json::String(text), Json::String(substring)) => Ok(text.find(substring)),
        (Json::Array(items), _) => {
            let deadline = Deadline::new();
            for (index, item) in items.iter().enumerate() {
                if is_match(item, needle, MatchMode::Subset) {
                    return Ok(Some(index));
                }
                deadline.check_expiry().map_err(create_failure)?;
            }
            Ok(None)
        }
        _ => {
            let message = format!(
                "cannot search for {} in {}; the operands must be an array and an item, or two strings",
                describe_type(needle),
                describe_type(actual)
            );
            Err(create_mismatch(message, actual, needle))
        }
    }
}

/// Returns whether `actual` is a non-empty array in which every item has a type conflict with `unexpected`.
fn has_only_conflicting_items(actual: Json<'_>, unexpected: Json<'_>) -> bool {
    let Json::Array(items) = actual else { return false };
    items.len() > 0 && items.iter().all(|item| has_type_conflict(item, unexpected))
}

/// Returns whether the values have different types at a path that both have. Null is compatible with every type.
fn has_type_conflict(left: Json<'_>, right: Json<'_>) -> bool {
    match (left, right) {
        (Json::Null, _) | (_, Json::Null) => false,
        (Json::Array(left), Json::Array(right)) => {
            left.iter().zip(right.iter()).any(|(left, right)| has_type_conflict(left, right))
        }
        (Json::Object(left), Json::Object(right)) => {
            left.iter().any(|(key, left)| right.get_value(key).is_some_and(|right| has_type_conflict(left, right)))
        }
        _ => describe_type(left) != describe_type(right),
    }
}

/// Returns the JSONPath of a key of `unexpected` that no item of the array `actual` has.
fn find_unknown_key(actual: Json<'_>, unexpected: Json<'_>) -> Result<Option<String>, TimeoutError> {
    let (Json::Array(items), Json::Array(_) | Json::Object(_)) = (actual, unexpected) else { return Ok(None) };
    let reversed_path = find_unknown_key_among(&items.iter().collect::<Vec<_>>(), unexpected, Deadline::new())?;
    Ok(reversed_path.map(|mut path| {
        path.reverse();
        format_path(&path).replacen('$', "$[*]", 1)
    }))
}

/// `candidates` are the items' values at the position of `unexpected`. Returns the path from that position,
/// last segment first. A key is unknown only if some candidate is an object: null is compatible with any object.
fn find_unknown_key_among<'a>(
    candidates: &[Json<'_>],
    unexpected: Json<'a>,
    deadline: Deadline,
) -> Result<Option<Vec<PathSegment<'a>>>, TimeoutError> {
    let children: Vec<(PathSegment<'a>, Json<'a>)> = match unexpected {
        Json::Object(fields) if candidates.iter().any(|candidate| matches!(candidate, Json::Object(_))) => {
            fields.iter().map(|(key, value)| (PathSegment::Key(key), value)).collect()
        }
        Json::Array(items) => items.iter().enumerate().map(|(index, item)| (PathSegment::Index(index), item)).collect(),
        _ => return Ok(None),
    };
    for (segment, child) in children {
        deadline.check_expiry()?;
        let child_candidates: Vec<Json<'_>> = candidates
            .iter()
            .filter_map(|candidate| match (*candidate, segment) {
                (Json::Object(fields), PathSegment::Key(key)) => fields.get_value(key),
                (Json::Array(items), PathSegment::Index(index)) if index < items.len() => Some(items.get_item(index)),
                _ => None,
            })
            .collect();
        if child_candidates.is_empty() && matches!(segment, PathSegment::Key(_)) {
            return Ok(Some(vec![segment]));
        }
        if let Some(mut path) = find_unknown_key_among(&child_candidates, child, deadline)? {
            path.push(segment);
            return Ok(Some(path));
        }
    }
    Ok(None)
}
