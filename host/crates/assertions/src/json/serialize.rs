//! Formats values as text of bounded length.

use std::fmt::{self, Display};
use std::io::{self, Write};

use serde::ser::{Error, Serialize, SerializeMap, Serializer};
use serde_json::value::RawValue;

use super::tree::Json;
use crate::limits::MAX_FAILURE_VALUE_BYTES;
use crate::number::Number;

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Json::Null => serializer.serialize_unit(),
            Json::Bool(value) => serializer.serialize_bool(value),
            Json::Number(Number::Integer(value)) => serializer.serialize_i64(value),
            Json::Number(Number::Text(text)) => {
                serde_json::from_str::<&RawValue>(text).map_err(Error::custom)?.serialize(serializer)
            }
            Json::String(text) => serializer.serialize_str(text),
            Json::Array(items) => serializer.collect_seq(items.iter()),
            Json::Object(members) => {
                let mut map = serializer.serialize_map(Some(members.len()))?;
                members.iter().try_for_each(|(key, value)| map.serialize_entry(key, &value))?;
                map.end()
            }
        }
    }
}

/// Use it only through [`format_failure_value`]: the output ends one byte after that function's limit.
impl Display for Json<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (prefix, _) = write_bounded(MAX_FAILURE_VALUE_BYTES + 1, |writer| serde_json::to_writer(writer, self));
        formatter.write_str(&prefix)
    }
}

/// Formats a failure's `actual` or `expected`. The recorder truncates it again and counts only the
/// bytes that it removes itself, so a value that is truncated here gets a label.
pub fn format_failure_value(value: impl Display) -> String {
    match write_bounded(MAX_FAILURE_VALUE_BYTES, |writer| write!(writer, "{value}")) {
        (text, true) => text,
        (prefix, false) => format!("(the first {} KiB of a longer value) {prefix}", MAX_FAILURE_VALUE_BYTES >> 10),
    }
}

/// Returns the JSON text of `value`, or `None` as soon as that exceeds `max_bytes`.
pub fn serialize_within(value: &impl Serialize, max_bytes: usize) -> Option<String> {
    let (text, is_complete) = write_bounded(max_bytes, |writer| serde_json::to_writer(writer, value));
    is_complete.then_some(text)
}

/// Quotes `text` as JSON. The redactor recognizes JSON's escapes, but not those of Rust's `{:?}`.
pub fn quote_string(text: &str) -> String {
    serde_json::to_string(text).expect("a string is serializable")
}

/// Returns the first `max_bytes` that `write` produces, and whether the output is complete.
fn write_bounded<E>(max_bytes: usize, write: impl FnOnce(&mut BoundedWriter) -> Result<(), E>) -> (String, bool) {
    let mut writer = BoundedWriter { bytes: Vec::new(), max_bytes };
    let is_complete = write(&mut writer).is_ok();
    let text = String::from_utf8(writer.bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into());
    (text, is_complete)
}

struct BoundedWriter {
    bytes: Vec<u8>,
    max_bytes: usize,
}

impl Write for BoundedWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.write(&bytes[..bytes.len().min(self.max_bytes - self.bytes.len())])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
