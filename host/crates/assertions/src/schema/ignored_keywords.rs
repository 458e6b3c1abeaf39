//! Rejects a schema that has a keyword which the validator would ignore. The standard requires that
//! behavior, so a misspelled or misplaced constraint would accept every value.

use std::collections::HashSet;

use jsonschema::Draft;
use serde_json::{Map, Value};
use tapgate_diagnostics::suggest_name;

use super::constraints;
use super::error::SchemaError;

/// Keys of JSON Schema and OpenAPI that never reject a value.
const ANNOTATIONS: &[&str] = &[
    "$comment",
    "$defs",
    "$id",
    "$schema",
    "$vocabulary",
    "contentEncoding",
    "contentMediaType",
    "default",
    "definitions",
    "deprecated",
    "description",
    "discriminator",
    "example",
    "examples",
    "externalDocs",
    "nullable",
    "readOnly",
    "title",
    "writeOnly",
    "xml",
];

/// OpenAPI's formats, which describe a value's representation. They are annotations.
const ANNOTATION_FORMATS: &[&str] = &["binary", "byte", "double", "float", "int32", "int64", "password"];

/// The formats that the validator enforces, each with the first draft that defines it.
const ENFORCED_FORMATS: &[(&str, Draft)] = &[
    ("date", Draft::Draft4),
    ("date-time", Draft::Draft4),
    ("duration", Draft::Draft201909),
    ("email", Draft::Draft4),
    ("hostname", Draft::Draft4),
    ("ipv4", Draft::Draft4),
    ("ipv6", Draft::Draft4),
    ("iri", Draft::Draft7),
    ("iri-reference", Draft::Draft7),
    ("json-pointer", Draft::Draft6),
    ("regex", Draft::Draft4),
    ("relative-json-pointer", Draft::Draft7),
    ("time", Draft::Draft4),
    ("uri", Draft::Draft4),
    ("uri-reference", Draft::Draft6),
    ("uri-template", Draft::Draft6),
    ("uuid", Draft::Draft201909),
];

/// Keywords that have an effect only beside one of the listed keywords.
const DEPENDENT_KEYWORDS: &[(&str, &[&str])] = &[
    ("then", &["if"]),
    ("else", &["if"]),
    ("if", &["then", "else"]),
    ("minContains", &["contains"]),
    ("maxContains", &["contains"]),
];

/// Checks `root`, its subschemas and the targets of its local references.
pub fn reject_ignored_keywords(root: &Value) -> Result<(), SchemaError> {
    let mut pending = vec![(root, Draft::default())];
    let mut visited = HashSet::new();
    let mut schemas = Vec::new();
    // Root keys that hold referenced schemas, such as OpenAPI's `components`.
    let mut referenced_keys = HashSet::new();
    while let Some((schema, outer_draft)) = pending.pop() {
        let Some(keywords) = schema.as_object().filter(|_| visited.insert(std::ptr::from_ref(schema))) else {
            continue;
        };
        let draft = outer_draft.detect(schema);
        pending.extend(draft.subresources_of(schema).map(|subschema| (subschema, draft)));
        if let Some(pointer) = keywords.get("$ref").and_then(Value::as_str).and_then(|uri| uri.strip_prefix('#')) {
            referenced_keys.extend(pointer.split('/').nth(1));
            pending.extend(root.pointer(pointer).map(|target| (target, draft)));
        }
        schemas.push((keywords, draft, std::ptr::eq(schema, root)));
    }
    for (keywords, draft, is_root) in schemas {
        for (key, value) in keywords {
            let is_container = is_root && referenced_keys.contains(key.as_str());
            if is_container || key.starts_with("x-") || ANNOTATIONS.contains(&key.as_str()) {
                continue;
            }
            if let Some(reason) = explain_why_ignored(key, value, keywords, draft) {
                return Err(SchemaError::IgnoredKeyword { keyword: key.clone(), reason });
            }
        }
    }
    Ok(())
}

fn explain_why_ignored(key: &str, value: &Value, siblings: &Map<String, Value>, draft: Draft) -> Option<String> {
    if !draft.is_known_keyword(key) {
        return Some(explain_unknown_keyword(key, siblings));
    }
    if draft <= Draft::Draft7 && key != "$ref" && key != "id" && siblings.contains_key("$ref") {
        return Some("this draft ignores the siblings of `$ref`, so combine them with `allOf`".into());
    }
    if let Some((_, required)) = DEPENDENT_KEYWORDS.iter().find(|(dependent, _)| *dependent == key)
        && !required.iter().any(|keyword| siblings.contains_key(*keyword))
    {
        return Some(format!("it needs `{}` beside it", required.join("` or `")));
    }
    if key == "additionalItems" && !siblings.get("items").is_some_and(Value::is_array) {
        return Some("it needs an array in `items`; after `prefixItems`, use `items`".into());
    }
    if key == "format" {
        return explain_unknown_format(value.as_str()?, draft);
    }
    let applicable_types = constraints::get_applicable_types(key)?;
    let declared_type = siblings.get("type")?;
    let declared_types = declared_type.as_array().map_or(std::slice::from_ref(declared_type), Vec::as_slice);
    let is_applicable = declared_types.iter().filter_map(Value::as_str).any(|name| applicable_types.contains(&name));
    (!is_applicable).then(|| format!("it applies to the type {}, and `type` is {declared_type}", applicable_types[0]))
}

fn explain_unknown_keyword(key: &str, siblings: &Map<String, Value>) -> String {
    if Draft::Draft202012.is_known_keyword(key) {
        return "the draft in `$schema` does not define it, so name draft 2020-12 or remove `$schema`".into();
    }
    let replacement = match key {
        "min" => Some("minimum`, `minLength` or `minItems"),
        "max" => Some("maximum`, `maxLength` or `maxItems"),
        "regex" | "regexp" => Some("pattern"),
        // Short keywords are excluded, because unrelated words are one edit away from `if` or `not`.
        _ => constraints::list_keywords().find(|keyword| {
            keyword.len() > 3
                && key.len().abs_diff(keyword.len()) <= 1
                && strsim::osa_distance(&key.to_lowercase(), &keyword.to_lowercase()) <= 1
        }),
    };
    match replacement {
        Some(keyword) => format!("did you mean `{keyword}`?"),
        None if constraints::list_keywords().any(|keyword| siblings.contains_key(keyword)) => {
            "it is not a keyword: put a field under `properties`, and start an annotation with `x-`".into()
        }
        None => "it is not a keyword, and its schema has no rule: put a field under `properties`, \
                 and pass the value first and the schema second"
            .into(),
    }
}

fn explain_unknown_format(format: &str, draft: Draft) -> Option<String> {
    match ENFORCED_FORMATS.iter().find(|(name, _)| *name == format) {
        Some((_, first_draft)) if *first_draft <= draft => None,
        Some(_) => Some(format!("the draft in `$schema` does not define \"{format}\", so name draft 2020-12")),
        None if ANNOTATION_FORMATS.contains(&format) => None,
        None => Some(format!(
            "\"{format}\" is not a supported format (use `pattern`, or `x-format` for an annotation); {}",
            suggest_name(format, ENFORCED_FORMATS.iter().map(|(name, _)| *name))
        )),
    }
}
