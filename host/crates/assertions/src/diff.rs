//! Structural diffs of JSON values, with one line for each path that differs.

use std::fmt::{Display, Write};

use serde::Serialize;
use serde_json::Value;
use tapgate_events::format_count;

use crate::json::{self, Array, Json, MatchMode, Object, describe_type, is_match};
use crate::limits::MAX_DIFFERENCES;
use crate::line_diff;

/// A longer value is replaced with its type and size. Truncating it could leave a fragment of a secret.
pub const MAX_SUMMARY_BYTES: usize = 400;
/// The number of items that `find_closest_item` examines.
const MAX_CLOSEST_CANDIDATES: usize = 20;

#[derive(Debug, Clone, Copy)]
pub enum PathSegment<'a> {
    Key(&'a str),
    Index(usize),
}

pub struct Diff<'a> {
    mode: MatchMode,
    path: Vec<PathSegment<'a>>,
    text: String,
    /// It saturates at `MAX_DIFFERENCES + 1`.
    difference_count: usize,
}

impl<'a> Diff<'a> {
    pub fn new(mode: MatchMode) -> Self {
        Self { mode, path: Vec::new(), text: String::new(), difference_count: 0 }
    }

    pub fn is_full(&self) -> bool {
        self.difference_count > MAX_DIFFERENCES
    }

    pub fn into_text(mut self) -> String {
        self.text.pop();
        self.text
    }

    /// Calls `visit` with `segment` appended to the current path.
    pub fn visit_child(&mut self, segment: PathSegment<'a>, visit: impl FnOnce(&mut Self)) {
        if !self.is_full() {
            self.path.push(segment);
            visit(self);
            self.path.pop();
        }
    }

    pub fn add_missing(&mut self, expected: Json<'_>) {
        self.add_difference(format_args!("missing, expected {}", summarize_value(expected)));
    }

    pub fn add_unexpected(&mut self, actual: Json<'_>) {
        self.add_difference(format_args!("unexpected, got {}", summarize_value(actual)));
    }

    pub fn compare_values(&mut self, actual: Json<'a>, expected: Json<'a>) {
        let describe_values = || format!("expected {}, got {}", summarize_value(expected), summarize_value(actual));
        match (actual, expected) {
            (Json::Object(actual), Json::Object(expected)) => self.compare_objects(actual, expected),
            (Json::Array(actual), Json::Array(expected)) => self.compare_arrays(actual, expected),
            _ if is_match(actual, expected, self.mode) => {}
            (Json::String(actual), Json::String(expected)) if line_diff::has_multiple_lines(actual, expected) => {
                let unified_diff = line_diff::format_unified_diff(actual, expected);
                self.add_difference(format_args!("the lines differ\n{unified_diff}"));
            }
            (Json::String(actual), Json::String(expected)) if actual.len().max(expected.len()) > MAX_SUMMARY_BYTES => {
                let character_pairs = actual.chars().zip(expected.chars());
                let position = character_pairs.take_while(|(actual, expected)| actual == expected).count() + 1;
                self.add_difference(format_args!("{}; they differ from character {position}", describe_values()));
            }
            _ => self.add_difference(describe_values()),
        }
    }

    fn add_difference(&mut self, description: impl Display) {
        if self.is_full() {
            return;
        }
        self.difference_count += 1;
        let _ = if self.is_full() {
            writeln!(self.text, "… and more")
        } else {
            writeln!(self.text, "{}: {description}", format_path(&self.path))
        };
    }

    fn compare_objects(&mut self, actual: Object<'a>, expected: Object<'a>) {
        for (key, expected_value) in expected.iter() {
            self.visit_child(PathSegment::Key(key), |diff| match actual.get_value(key) {
                Some(actual_value) => diff.compare_values(actual_value, expected_value),
                None => diff.add_missing(expected_value),
            });
        }
        if self.mode == MatchMode::Exact {
            for (key, actual_value) in actual.iter().filter(|(key, _)| expected.get_node(key).is_none()) {
                self.visit_child(PathSegment::Key(key), |diff| diff.add_unexpected(actual_value));
            }
        }
    }

    fn compare_arrays(&mut self, actual: Array<'a>, expected: Array<'a>) {
        let mut common_suffix_length = 0;
        if actual.len() != expected.len() {
            let expected_count = format_count(expected.len() as u64, "item");
            self.add_difference(format_args!("expected {expected_count}, got {}", actual.len()));
            // The common suffix is skipped, so that one inserted item does not make every later item differ.
            let reversed_pairs = actual.iter().rev().zip(expected.iter().rev());
            common_suffix_length =
                reversed_pairs.take_while(|&(actual, expected)| is_match(actual, expected, self.mode)).count();
        }
        let actual_end = actual.len() - common_suffix_length;
        let expected_end = expected.len() - common_suffix_length;
        for index in 0..actual_end.max(expected_end) {
            self.visit_child(PathSegment::Index(index), |diff| match (index < actual_end, index < expected_end) {
                (true, true) => diff.compare_values(actual.get_item(index), expected.get_item(index)),
                (true, false) => diff.add_unexpected(actual.get_item(index)),
                (false, _) => diff.add_missing(expected.get_item(index)),
            });
        }
    }
}

/// Returns the position in `items` of the object or array that differs from `expected` in the fewest paths.
pub fn find_closest_item<'a>(
    items: impl Iterator<Item = Json<'a>>,
    expected: Json<'a>,
    mode: MatchMode,
) -> Option<usize> {
    let is_comparable =
        |item| matches!(item, Json::Object(_) | Json::Array(_)) && describe_type(item) == describe_type(expected);
    let count_differences = |item| {
        let mut diff = Diff::new(mode);
        diff.compare_values(item, expected);
        diff.difference_count
    };
    let candidates = items.enumerate().take(MAX_CLOSEST_CANDIDATES).filter(|&(_, item)| is_comparable(item));
    candidates.min_by_key(|&(_, item)| count_differences(item)).map(|(position, _)| position)
}

/// Formats `path` as a JSONPath.
pub fn format_path(path: &[PathSegment<'_>]) -> String {
    let is_identifier = |key: &str| {
        key.starts_with(|character: char| !character.is_ascii_digit())
            && key.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
    };
    let segments = path.iter().map(|segment| match segment {
        PathSegment::Index(index) => format!("[{index}]"),
        PathSegment::Key(key) if key.len() > MAX_SUMMARY_BYTES => format!("[a key of {} bytes]", key.len()),
        PathSegment::Key(key) if is_identifier(key) => format!(".{key}"),
        PathSegment::Key(key) => format!("[{}]", json::quote_string(key)),
    });
    std::iter::once("$".to_owned()).chain(segments).collect()
}

/// The type and size of a value that is too long to print.
pub enum ValueShape<'a> {
    String(&'a str),
    Array { item_count: usize },
    Object { key_count: usize },
    Number,
}

impl<'a> From<Json<'a>> for ValueShape<'a> {
    fn from(value: Json<'a>) -> Self {
        match value {
            Json::String(text) => Self::String(text),
            Json::Array(items) => Self::Array { item_count: items.len() },
            Json::Object(members) => Self::Object { key_count: members.len() },
            _ => Self::Number,
        }
    }
}

impl<'a> From<&'a Value> for ValueShape<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::String(text) => Self::String(text),
            Value::Array(items) => Self::Array { item_count: items.len() },
            Value::Object(members) => Self::Object { key_count: members.len() },
            _ => Self::Number,
        }
    }
}

/// Returns the JSON text of `value`, or its type and size if that text exceeds `MAX_SUMMARY_BYTES`.
pub fn summarize_value<'a>(value: impl Serialize + Into<ValueShape<'a>>) -> String {
    json::serialize_within(&value, MAX_SUMMARY_BYTES).unwrap_or_else(|| match value.into() {
        ValueShape::String(text) => format!("a string of {}", format_count(text.chars().count() as u64, "character")),
        ValueShape::Array { item_count } => format!("an array of {}", format_count(item_count as u64, "item")),
        ValueShape::Object { key_count } => format!("an object with {}", format_count(key_count as u64, "key")),
        ValueShape::Number => "a very long number".into(),
    })
}
