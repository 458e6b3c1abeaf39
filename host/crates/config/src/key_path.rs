//! The position of a value in a registry.

use std::fmt::{self, Display};
use std::ops::Range;

use toml::de::DeValue;

/// The path of a value, such as `lanes.runtime.http[0]`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct KeyPath(Vec<Segment>);

#[derive(Debug, Clone, PartialEq)]
enum Segment {
    Key(String),
    Index(usize),
}

impl KeyPath {
    pub fn join_key(&self, key: &str) -> Self {
        self.join_segment(Segment::Key(key.into()))
    }

    pub fn join_index(&self, index: usize) -> Self {
        self.join_segment(Segment::Index(index))
    }

    /// Returns the number of leading segments that exist in `document`, and the span of the last of them.
    pub(crate) fn find_longest_prefix(&self, document: &DeValue<'_>) -> (usize, Range<usize>) {
        let mut value = document;
        let mut depth = 0;
        let mut span = 0..0;
        for segment in &self.0 {
            let child = match (value, segment) {
                (DeValue::Table(table), Segment::Key(key)) => {
                    table.get_key_value(key.as_str()).map(|(key, value)| (key.span(), value))
                }
                (DeValue::Array(items), Segment::Index(index)) => items.get(*index).map(|item| (item.span(), item)),
                _ => None,
            };
            let Some((child_span, child)) = child else { break };
            value = child.get_ref();
            depth += 1;
            span = child_span;
        }
        (depth, span)
    }

    fn join_segment(&self, segment: Segment) -> Self {
        Self(self.0.iter().cloned().chain([segment]).collect())
    }
}

impl From<&str> for KeyPath {
    fn from(key: &str) -> Self {
        Self::default().join_key(key)
    }
}

impl Display for KeyPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, segment)| match segment {
            Segment::Key(key) if depth == 0 => formatter.write_str(key),
            Segment::Key(key) => write!(formatter, ".{key}"),
            Segment::Index(index) => write!(formatter, "[{index}]"),
        })
    }
}
