//! The JSON-RPC messages between tapgate and the adapter, one per line.

use serde::Serialize;
use serde_json::{Value, json};

use super::error::AdapterError;

#[derive(Debug, PartialEq)]
pub enum AdapterMessage {
    Response {
        id: u64,
        result: Result<Value, RpcError>,
    },
    Mask(Vec<String>),
    /// The adapter probably meant to mask `strings`, so they are masked anyway.
    InvalidNotification {
        strings: Vec<String>,
        error: AdapterError,
    },
    BlankLine,
}

/// The `error` member of a response.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{}", format_rpc_error(.0))]
pub struct RpcError(Value);

pub fn encode_request(id: u64, method: &str, params: impl Serialize) -> Vec<u8> {
    // A guest's raw JSON may contain line breaks, which in JSON can only be white space.
    let params = serde_json::to_string(&params).expect("params are serializable").replace(['\r', '\n'], " ");
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":{},"params":{params}}}{}"#, json!(method), '\n').into_bytes()
}

pub fn parse_message(line: &str) -> Result<AdapterMessage, AdapterError> {
    if line.trim().is_empty() {
        return Ok(AdapterMessage::BlankLine);
    }
    let create_syntax_error = || AdapterError::NotJsonRpc { line: line.trim().into() };
    let Ok(Value::Object(mut members)) = serde_json::from_str(line) else { return Err(create_syntax_error()) };
    if let Some(method) = members.get("method")
        && let Some(params) = members.get("params")
    {
        let error = match serde_json::from_value(params["values"].clone()) {
            _ if method != "mask" => AdapterError::UnknownMethod { method: method.clone() },
            Ok(values) => return Ok(AdapterMessage::Mask(values)),
            Err(_) => AdapterError::InvalidMask,
        };
        return Ok(AdapterMessage::InvalidNotification { strings: collect_strings(params), error });
    }
    let id = members.get("id").and_then(Value::as_u64).ok_or_else(create_syntax_error)?;
    match (members.remove("error").filter(|error| !error.is_null()), members.remove("result")) {
        (Some(error), _) => Ok(AdapterMessage::Response { id, result: Err(RpcError(error)) }),
        (None, Some(result)) => Ok(AdapterMessage::Response { id, result: Ok(result) }),
        (None, None) => Err(AdapterError::MissingResult { line: line.trim().into() }),
    }
}

fn collect_strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(collect_strings).collect(),
        Value::Object(members) => members.values().flat_map(collect_strings).collect(),
        _ => Vec::new(),
    }
}

fn format_rpc_error(error: &Value) -> String {
    match (error["message"].as_str().or(error.as_str()), &error["data"]) {
        (Some(message), Value::Null) => message.into(),
        (Some(message), data) => format!("{message} ({data})"),
        (None, _) => error.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn request_is_one_line_even_if_the_input_has_line_breaks() {
        let input: &serde_json::value::RawValue = serde_json::from_str("[\r\n1.10,\n\"a\\nb\"]").unwrap();
        let line = String::from_utf8(encode_request(1, "call", input)).unwrap();
        assert_eq!(line, concat!(r#"{"jsonrpc":"2.0","id":1,"method":"call","params":[  1.10, "a\nb"]}"#, "\n"));
    }

    #[test]
    fn responses_and_masks_are_parsed() {
        let create_response = |result| Ok(AdapterMessage::Response { id: 1, result: Ok(result) });
        assert_eq!(parse_message("{\"id\":1,\"result\":null}\r\n"), create_response(Value::Null));
        assert_eq!(parse_message(r#"{"id":1,"result":2,"error":null}"#), create_response(json!(2)));
        let message = parse_message(r#"{"id":2,"result":1,"error":{"code":1,"message":"no","data":[1]}}"#);
        let Ok(AdapterMessage::Response { id: 2, result: Err(error) }) = message else { panic!("{message:?}") };
        assert_eq!(error.to_string(), "no ([1])");
        let message = parse_message(r#"{"method":"mask","params":{"values":["a"]}}"#);
        assert_eq!(message, Ok(AdapterMessage::Mask(vec!["a".into()])));
        assert_eq!(parse_message(" \r\n"), Ok(AdapterMessage::BlankLine));
    }

    #[test]
    fn other_lines_are_rejected() {
        for line in ["listening", "[]", "7", r#"{"level":30}"#, r#"{"id":1}"#, r#"{"id":null,"error":{}}"#] {
            assert!(parse_message(line).unwrap_err().to_string().contains(line), "{line}");
        }
    }

    #[test]
    fn invalid_mask_is_not_quoted_and_its_strings_are_masked() {
        for (method, params) in [("masks", json!(["hunter2"])), ("mask", json!({ "values": [null, "hunter2"] }))] {
            let message = parse_message(&json!({ "method": method, "params": params }).to_string());
            let Ok(AdapterMessage::InvalidNotification { strings, error }) = message else { panic!("{message:?}") };
            assert!(strings == ["hunter2"] && !error.to_string().contains("hunter2"));
        }
    }
}
