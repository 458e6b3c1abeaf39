//! Rejects a schema that has no constraint for the value's type. The standard ignores the keywords
//! of other types, so such a schema would accept the value without examining it.

use serde_json::Value;

use super::error::SchemaError;

const GENERAL_KEYWORDS: &str = "type enum const not allOf anyOf oneOf if $ref $dynamicRef $recursiveRef";
const OBJECT_KEYWORDS: &str = "required properties patternProperties additionalProperties unevaluatedProperties \
    propertyNames minProperties maxProperties dependencies dependentRequired dependentSchemas";
const ARRAY_KEYWORDS: &str =
    "items prefixItems additionalItems unevaluatedItems contains minContains maxContains minItems maxItems uniqueItems";
const STRING_KEYWORDS: &str = "pattern format minLength maxLength";
const NUMBER_KEYWORDS: &str = "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf";

/// Lists the keywords that can reject a value.
pub fn list_keywords() -> impl Iterator<Item = &'static str> {
    let groups = [GENERAL_KEYWORDS, OBJECT_KEYWORDS, ARRAY_KEYWORDS, STRING_KEYWORDS, NUMBER_KEYWORDS];
    groups.into_iter().flat_map(|keywords| keywords.split(' '))
}

/// Returns the values of `type` that `keyword` constrains, or `None` if it constrains every type.
pub fn get_applicable_types(keyword: &str) -> Option<&'static [&'static str]> {
    let groups: [(&str, &[&str]); 4] = [
        (OBJECT_KEYWORDS, &["object"]),
        (ARRAY_KEYWORDS, &["array"]),
        (STRING_KEYWORDS, &["string"]),
        (NUMBER_KEYWORDS, &["number", "integer"]),
    ];
    groups.into_iter().find(|(keywords, _)| keywords.split(' ').any(|known| known == keyword)).map(|(_, types)| types)
}

pub enum RootConstraints {
    /// The schema is `false`.
    RejectAll,
    /// The keywords at the schema's root that can reject a value.
    Keywords(Vec<&'static str>),
}

impl RootConstraints {
    pub fn from_schema(schema: &Value) -> Self {
        match schema {
            Value::Bool(false) => Self::RejectAll,
            _ => Self::Keywords(list_keywords().filter(|keyword| schema.get(*keyword).is_some()).collect()),
        }
    }

    pub fn check_applicability(&self, value: &Value) -> Result<(), SchemaError> {
        let Self::Keywords(keywords) = self else { return Ok(()) };
        if keywords.is_empty() {
            return Err(SchemaError::NoConstraints);
        }
        let (value_type, type_keywords) = match value {
            Value::Object(_) => ("an object", OBJECT_KEYWORDS),
            Value::Array(_) => ("an array", ARRAY_KEYWORDS),
            Value::String(_) => ("a string", STRING_KEYWORDS),
            Value::Number(_) => ("a number", NUMBER_KEYWORDS),
            Value::Bool(_) => ("a boolean", ""),
            Value::Null => ("null", ""),
        };
        let mut applicable_keywords = GENERAL_KEYWORDS.split(' ').chain(type_keywords.split(' '));
        if applicable_keywords.any(|keyword| keywords.contains(&keyword)) {
            return Ok(());
        }
        Err(SchemaError::NoApplicableConstraint { value_type })
    }
}
