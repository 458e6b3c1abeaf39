//! Converts values to and from the JSON text of the host's interfaces.

mod finite;

use std::any::type_name;
use std::{mem, ptr};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Result};

#[track_caller]
pub(crate) fn encode_value(value: &impl Serialize) -> Result<String> {
    match serialize_finite(value) {
        Ok(text) => Ok(text),
        Err(cause) => Err(Error::with_code("invalid", format_args!("not a JSON value: {cause}"))),
    }
}

/// Encodes an operand of a check. A value that JSON cannot represent becomes invalid JSON, which fails the check.
pub(crate) fn encode_operand(value: &impl Serialize) -> String {
    if is_missing_member(value) {
        return "<the key or index is missing; to expect that, check `value.get(key).is_none()`>".into();
    }
    serialize_finite(value).unwrap_or_else(|cause| format!("<{cause}>"))
}

/// The operand for `expected`. Two `None`s fail the check, since two lookups that both missed would be equal.
pub(crate) fn encode_expected<A: Serialize, E: Serialize>(actual: &A, expected: &E) -> String {
    if is_none(expected) && is_none(actual) {
        return "<both values are `None`; to expect that, check `is_none()` of each>".into();
    }
    encode_operand(expected)
}

/// Whether `value` is `None`, or a reference to it.
fn is_none<T: Serialize>(value: &T) -> bool {
    let option_prefix = type_name::<Option<()>>().trim_end_matches("()>");
    type_name::<T>().trim_start_matches('&').starts_with(option_prefix)
        && serde_json::to_value(value).is_ok_and(|value| value.is_null())
}

/// Whether `value` is the `&json["key"]` of a missing key. `serde_json` returns a reference to one
/// static null for all of those, so its address distinguishes it from a null in the document.
#[allow(unsafe_code, reason = "`Any` cannot downcast a borrowed type")]
fn is_missing_member<T>(value: &T) -> bool {
    if type_name::<T>() != type_name::<&Value>() || size_of::<T>() != size_of::<*const Value>() {
        return false;
    }
    // SAFETY: `T` is a thin reference, so it is valid as a pointer, which is never dereferenced.
    let address: *const Value = unsafe { mem::transmute_copy(value) };
    ptr::eq(address, &Value::Null[0])
}

#[track_caller]
pub(crate) fn decode_value<T: DeserializeOwned>(text: &str) -> Result<T> {
    match serde_json::from_str(text) {
        Ok(value) => Ok(value),
        Err(cause) => {
            let summary = if cause.is_data() { "not the expected JSON" } else { "not JSON" };
            Err(Error::with_code("invalid", format_args!("{summary}: {cause}")))
        }
    }
}

/// The entries of an object whose values are strings, numbers or booleans.
#[track_caller]
pub(crate) fn to_text_pairs(object: &impl Serialize) -> Result<Vec<(String, String)>> {
    let mut pairs = Vec::new();
    let Value::Object(entries) = decode_value(&encode_value(object)?)? else {
        return Err(Error::with_code("invalid", "expected an object of names and values"));
    };
    for (name, value) in entries {
        match value {
            Value::String(text) => pairs.push((name, text)),
            Value::Number(_) | Value::Bool(_) => pairs.push((name, value.to_string())),
            _ => return Err(Error::with_code("invalid", format_args!("`{name}` is {value}, which is not text"))),
        }
    }
    Ok(pairs)
}

fn serialize_finite(value: &impl Serialize) -> serde_json::Result<String> {
    let text = serde_json::to_string(value)?;
    if text.contains("null") {
        value.serialize(finite::FiniteNumberValidator)?;
    }
    Ok(text)
}
