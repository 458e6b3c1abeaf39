//! The capabilities of the application's adapter.

use serde::Serialize;
use serde_json::Value;

use crate::bindings::app as wit;
use crate::{Result, json};

/// Calls one that the lane's `app` lists.
#[track_caller]
pub fn call(capability: &str, input: impl Serialize) -> Result<Value> {
    json::decode_value(&wit::call(capability, &json::encode_value(&input)?)?)
}
