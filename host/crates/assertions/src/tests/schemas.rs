//! JSON Schema checks.

use serde_json::{Value, json};

use super::support::{get_diff, get_message, to_json};
use crate::limits;
use crate::schema::check_schema;

#[test]
fn a_schema_lists_its_errors_by_path() {
    let schema = r##"{"type":"object","required":["id"],"properties":{"a/b":{"items":{"$ref":"#/$defs/n"}},
        "mail":{"format":"email"}},"$defs":{"n":{"maximum":9007199254740992}}}"##;
    assert_eq!(check_schema(r#"{"id":1,"a/b":[9007199254740992]}"#, schema), Ok(()));
    let diff = get_diff(check_schema(r#"{"a/b":[1,9007199254740993],"mail":"no"}"#, schema));
    for part in [r#"$: "id" is a required"#, r#"$["a/b"][1]: 9007199254740993 is greater"#, r#"$.mail: "no" is not"#] {
        assert!(diff.contains(part), "{diff}");
    }
    assert!(get_message(check_schema("1", r#"{"type":"nope"}"#)).contains("the schema cannot be used"));
    assert!(check_schema("1e999999999", r#"{"multipleOf":7,"maximum":5}"#).is_err());
    assert!(check_schema(&to_json(vec![1; 50_000]), r#"{"items":{"type":"string"}}"#).unwrap_err().diff.is_some());
}

#[test]
fn a_schema_without_an_applicable_constraint_is_rejected() {
    let invalid_schemas = [
        (r#"{"id":1}"#, r#"{"type":"object","require":["name"]}"#, "did you mean `required`"),
        (r#"[""]"#, r#"{"items":{"allOf":[{"min_length":1}]}}"#, "did you mean `minLength`"),
        (r#"{"id":"x"}"#, r#"{"id":"number"}"#, "has no rule"),
        (r#"{"id":"x"}"#, r#"{"schema":{"type":"array"}}"#, "has no rule"),
        ("1", "{}", "has no rule"),
        (r#""{}""#, r#"{"required":["name"]}"#, "is a string, to which no rule"),
        ("null", r#"{"required":["name"]}"#, "is null, to which no rule"),
    ];
    for (value, schema, cause) in invalid_schemas {
        assert!(get_message(check_schema(value, schema)).contains(cause), "{schema}");
    }
    assert!(get_message(check_schema("1", "true")).contains("has no rule"));
}

#[test]
fn a_schema_keyword_that_would_be_ignored_is_named() {
    let draft_7 = "http://json-schema.org/draft-07/schema#";
    let schemas = [
        (json!({ "type": "integer", "min": 1 }), "`min` would be ignored; did you mean `minimum`"),
        (json!({ "properties": { "sku": { "regex": "^a" } } }), "`regex` would be ignored; did you mean `pattern`"),
        (json!({ "items": { "format": "datetime" } }), "\"datetime\" is not a supported format"),
        (json!({ "type": "object", "id": { "type": "integer" } }), "`id` would be ignored; it is not a keyword"),
        (json!({ "properties": { "user": { "name": { "type": "string" } } } }), "`name` would be ignored"),
        (json!({ "$ref": "#/components/a", "components": { "a": { "max": 1 } } }), "`max` would be ignored"),
        (json!({ "type": "array", "minLength": 1 }), "`minLength` would be ignored; it applies to the type string"),
        (json!({ "type": "object", "then": { "required": ["a"] } }), "`then` would be ignored; it needs `if`"),
        (json!({ "$schema": draft_7, "type": "string", "format": "uuid" }), "does not define \"uuid\""),
        (json!({ "$schema": draft_7, "type": "array", "prefixItems": [false] }), "`prefixItems` would be ignored"),
        (json!({ "$schema": draft_7, "items": { "$ref": "#", "minItems": 1 } }), "siblings of `$ref`"),
    ];
    for (schema, cause) in schemas {
        let actual = get_message(check_schema("1", &schema.to_string()));
        assert!(actual.contains(cause), "{schema}: {actual}");
    }
}

#[test]
fn a_schema_may_have_annotations() {
    let schema = json!({
        "$id": "https://example.org/order",
        "$comment": "generated",
        "title": "Order",
        "example": { "min": 1 },
        "x-tags": { "regex": true },
        "properties": {
            "min": { "type": ["integer", "null"], "format": "int64", "minimum": 1, "default": { "max": 2 } },
            "user": { "$ref": "#/components/schemas/User", "deprecated": true },
            "id": { "type": "string", "format": "uuid", "readOnly": true },
        },
        "components": { "schemas": { "User": { "type": "object", "required": ["name"] } } },
    });
    assert_eq!(check_schema(r#"{"min":1,"user":{"name":"ann"}}"#, &schema.to_string()), Ok(()));
    assert!(get_diff(check_schema(r#"{"id":"7"}"#, &schema.to_string())).contains("uuid"));
}

#[test]
fn a_schema_check_rejects_a_value_over_the_node_limit() {
    let nulls = format!("[{}null]", "null,".repeat(limits::MAX_SCHEMA_NODES));
    assert!(get_message(check_schema(&nulls, "true")).contains("limit of 3000000 values and keys"));
}

#[test]
fn external_references_are_not_fetched() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "true").unwrap();
    for url in [format!("http://{}/s", server.local_addr().unwrap()), format!("file://{}", file.path().display())] {
        for key in ["$ref", "$schema"] {
            assert!(
                get_message(check_schema("1", &to_json(json!({ key: url })))).contains("the schema cannot be used"),
                "{key}"
            );
        }
    }
    assert!(server.accept().is_err());
}

#[test]
fn exponential_schemas_terminate() {
    let build_chain = |length: usize, link: &dyn Fn(Value) -> Value, last: Value| {
        let links = (0..length).map(|n| (n.to_string(), link(json!({ "$ref": format!("#/$defs/{}", n + 1) }))));
        to_json(json!({ "$ref": "#/$defs/0", "$defs": Value::from_iter(links.chain([(length.to_string(), last)])) }))
    };
    let doubling = build_chain(60, &|next| json!({ "anyOf": [next, next] }), json!({ "type": "string" }));
    assert!(check_schema("1", &doubling).is_err());
    let unevaluated =
        build_chain(60, &|next| json!({ "allOf": [next, next], "unevaluatedProperties": false }), json!({}));
    assert!(check_schema(r#"{"a":1}"#, &unevaluated).is_err());
    let long = build_chain(20_000, &|next| next, json!({ "type": "array", "items": { "$ref": "#" } }));
    assert!(check_schema(&format!("{}1{}", "[".repeat(120), "]".repeat(120)), &long).is_err());
    assert!(check_schema(&to_json("a".repeat(60)), r#"{"not":{"pattern":"^(?=(a*)*\\1b)|a"}}"#).is_err());
}
