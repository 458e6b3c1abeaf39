//! Deserializes a registry, and adds a key path, a code and a remedy to each deserialization error.

use schemars::generate::SchemaSettings;
use serde_json::Value as Json;
use serde_path_to_error::Segment;
use tapgate_diagnostics::{Diagnostic, suggest_name};
use toml::{Table, Value};

use crate::deserializer::{DeserializeError, ValueDeserializer};
use crate::error_codes::{INVALID_TYPE, INVALID_VALUE, MISSING_KEY, UNKNOWN_KEY};
use crate::key_path::KeyPath;
use crate::tables::Registry;
use crate::validation_errors::ValidationErrors;

/// On an error, adds it to `errors` and returns the default registry.
pub fn deserialize_registry(table: Table, errors: &mut ValidationErrors) -> Registry {
    serde_path_to_error::deserialize(ValueDeserializer(Value::Table(table))).unwrap_or_else(|error| {
        let key_path = error.path().iter().fold(KeyPath::default(), |key_path, segment| match segment {
            Segment::Seq { index } => key_path.join_index(*index),
            Segment::Map { key } => key_path.join_key(key),
            Segment::Enum { .. } | Segment::Unknown => key_path,
        });
        errors.add_error(key_path, create_diagnostic(error.inner()));
        Registry::default()
    })
}

fn create_diagnostic(error: &DeserializeError) -> Diagnostic {
    match error {
        DeserializeError::UnknownKey { key, known_keys } => {
            Diagnostic::new(UNKNOWN_KEY, error).with_help(suggest_key(key, known_keys))
        }
        DeserializeError::UnknownVariant { value, known_values } => {
            Diagnostic::new(INVALID_VALUE, error).with_help(suggest_name(value, *known_values))
        }
        DeserializeError::MissingKey(key) => Diagnostic::new(MISSING_KEY, error).with_help(format!("add `{key} = …`")),
        DeserializeError::ExpectedList(_) => {
            Diagnostic::new(INVALID_TYPE, error).with_help("put it in brackets: [\"one\", \"two\"]")
        }
        DeserializeError::ExpectedTable(_) => {
            Diagnostic::new(INVALID_TYPE, error).with_help("write it as a table: { key = value }")
        }
        DeserializeError::InvalidType { .. } => Diagnostic::new(INVALID_TYPE, error),
        DeserializeError::InvalidValue(_) => Diagnostic::new(INVALID_VALUE, error),
    }
}

/// A key that another table defines is more likely to be misplaced than misspelled, so that table is named first.
fn suggest_key(key: &str, known_keys: &[&str]) -> String {
    let generator = SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut tables = Vec::new();
    find_tables_with_key(generator.into_root_schema_for::<Registry>().as_value(), &[], key, &mut tables);
    let suggestion = suggest_name(key, known_keys);
    if tables.is_empty() {
        suggestion
    } else {
        format!("`{key}` belongs {}; otherwise, {suggestion}", tables.join(" or "))
    }
}

/// Appends to `tables` a description of each table that defines `key` in `schema`, which is located at `path`.
fn find_tables_with_key(schema: &Json, path: &[&str], key: &str, tables: &mut Vec<String>) {
    if schema["properties"].get(key).is_some() {
        tables.push(if path.is_empty() { "above the first table".into() } else { format!("in {}", path.join(".")) });
    }
    let properties = schema["properties"].as_object().into_iter().flatten().map(|(name, child)| (name.as_str(), child));
    for (name, child) in properties.chain(schema.get("additionalProperties").map(|child| ("NAME", child))) {
        find_tables_with_key(child, &[path, &[name]].concat(), key, tables);
    }
    for child in schema.get("items").into_iter().chain(schema["anyOf"].as_array().into_iter().flatten()) {
        find_tables_with_key(child, path, key, tables);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_error_has_its_code_key_and_remedy() {
        for (text, expected) in [
            ("lanes.a.timeuot = '1s'", "[registry-unknown-key]: lanes.a.timeuot: unknown key `timeuot`\ndid you mean"),
            ("lanes.a.'a`b' = 1", "[registry-unknown-key]: lanes.a.a`b: unknown key `a`b`"),
            ("gate.level = 'eror'", "[registry-invalid-value]: gate.level: unknown value `eror`\ndid you mean `error`"),
            ("gate.level = 1", "[registry-invalid-type]: gate.level: invalid type: integer, expected one of"),
            ("mounts.a = {}", "[registry-missing-key]: mounts.a: `source` is missing\nadd `source = …`"),
            ("roots = 'a'", "[registry-invalid-type]: roots: invalid type: string, expected a list\nput it in"),
            ("lanes = 1", "[registry-invalid-type]: lanes: invalid type: integer, expected a table"),
            ("gate = true", "[registry-invalid-type]: gate: invalid type: boolean, expected a table"),
            ("gate.quiet = {}", "[registry-invalid-type]: gate.quiet: invalid type: table, expected a boolean"),
            ("version = -1", "[registry-invalid-value]: version: invalid value: integer `-1`"),
            ("gate.settle = '5'", "[registry-invalid-value]: gate.settle: `5` lacks a unit"),
        ] {
            let mut errors = ValidationErrors::default();
            deserialize_registry(text.parse().unwrap(), &mut errors);
            let message = errors.into_result(&[]).unwrap_err().format_with_label();
            assert!(message.starts_with(&format!("error{expected}")), "{message}");
        }
    }

    #[test]
    fn valid_registry_equals_the_result_of_the_toml_deserializer() {
        let table: Table = "inbox.listen = '127.0.0.1:9'\nlanes.a.docker = { network = 'egress', limits.cpus = 1 }\n\
            lanes.b.docker = {}\nvariants.v.params = { date = 2020-01-02, list = [1, 2.5, { flag = true }] }"
            .parse()
            .unwrap();
        let expected: Registry = Value::Table(table.clone()).try_into().unwrap();
        assert_eq!(deserialize_registry(table, &mut ValidationErrors::default()), expected);
    }
}
