//! Classifies the value that an attempt of `eventually` returned, for the host's pass rule.

use std::any::{Any, type_name};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use serde_json::{Map, Value};

use crate::bindings::assert::AttemptResult;
use crate::browser::Locator;
use crate::docker::Outcome;
use crate::http::Response;

/// Returns from the enclosing function if `$value` has one of the types.
macro_rules! return_if_type {
    ($value:expr, $is_empty:expr, $($value_type:ty),*) => {$(
        if let Some(value) = $value.downcast_ref::<$value_type>() {
            let is_empty: fn(&$value_type) -> bool = $is_empty;
            return Some(match is_empty(value) {
                true => AttemptResult::Empty(format!("{value:?}")),
                false => AttemptResult::Value,
            });
        }
    )*};
}

/// Returns `None` for a type that cannot be inspected.
pub(crate) fn classify_result(value: &dyn Any) -> Option<AttemptResult> {
    return_if_type!(value, |number| *number == 0, u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
    return_if_type!(value, |number| *number == 0.0 || number.is_nan(), f32, f64);
    return_if_type!(value, |items| items.is_empty(), String, &str, Map<String, Value>);
    return_if_type!(value, |items| items.is_empty(), Vec<Value>, Vec<String>, Vec<u8>, Vec<u64>, Vec<i64>);
    return_if_type!(value, |items| items.is_empty() || items.contains(&false), Vec<bool>);
    let create_handle = |remedy: &str| Some(AttemptResult::Handle(remedy.into()));
    if value.is::<()>() {
        Some(AttemptResult::Nothing)
    } else if let Some(condition) = value.downcast_ref::<bool>() {
        Some(AttemptResult::Condition(*condition))
    } else if value.is::<Response>() {
        create_handle("a response is neither true nor false; check its `status`")
    } else if value.is::<Locator>() {
        create_handle("a locator is neither true nor false; use `is_visible()` or `count()`")
    } else if value.is::<Outcome>() {
        create_handle("the outcome of a command is neither true nor false; check its `exit_code()`")
    } else {
        value.downcast_ref::<Value>().map(classify_json)
    }
}

fn classify_json(value: &Value) -> AttemptResult {
    let is_empty = match value {
        Value::Bool(condition) => return AttemptResult::Condition(*condition),
        Value::Null => true,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
    };
    if is_empty { AttemptResult::Empty(value.to_string()) } else { AttemptResult::Value }
}

/// For a generic type whose empty value `classify_result` cannot recognise, that value and the remedy.
pub(crate) fn describe_opaque_type<T>() -> Option<&'static str> {
    let collections = [
        get_base_name::<Vec<()>>(),
        get_base_name::<VecDeque<()>>(),
        get_base_name::<HashMap<(), ()>>(),
        get_base_name::<HashSet<()>>(),
        get_base_name::<BTreeMap<(), ()>>(),
        get_base_name::<BTreeSet<()>>(),
    ];
    let name = get_base_name::<T>();
    if name == get_base_name::<Option<()>>() {
        Some("`None`; end the closure with `.or_fail(\"why\")`")
    } else if name == get_base_name::<Result<(), ()>>() {
        Some("`Ok(Err(_))`; apply `?` to the inner result")
    } else if collections.contains(&name) {
        Some("an empty collection; check its length in the closure, and return it in a tuple: `Ok((items,))`")
    } else {
        None
    }
}

/// The name of a type without its generic arguments.
fn get_base_name<T>() -> &'static str {
    let name = type_name::<T>();
    name.split_once('<').map_or(name, |(base_name, _)| base_name)
}
