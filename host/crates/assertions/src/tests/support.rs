//! Functions that the tests share.

use serde_json::Value;

use crate::failure::CheckResult;

pub fn get_message(result: CheckResult) -> String {
    result.unwrap_err().message.unwrap()
}

pub fn get_diff(result: CheckResult) -> String {
    result.unwrap_err().diff.unwrap()
}

pub fn to_json(value: impl Into<Value>) -> String {
    value.into().to_string()
}
