//! The values of a row's `env`.

use std::fmt;

use schemars::JsonSchema;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

const KEYS: &[&str] = &["surface", "secret"];

/// A string, `{ surface = "NAME" }` or `{ secret = "NAME" }`.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EnvironmentValue {
    /// The base URL of this surface, without a trailing slash.
    Surface(String),
    /// The placeholder of this secret.
    Secret(String),
    #[serde(untagged)]
    Text(String),
}

/// The derived implementation would report only that no variant matches.
impl<'de> Deserialize<'de> for EnvironmentValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EnvironmentValueVisitor)
    }
}

struct EnvironmentValueVisitor;

impl<'de> Visitor<'de> for EnvironmentValueVisitor {
    type Value = EnvironmentValue;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string in quotes, { surface = \"NAME\" } or { secret = \"NAME\" }")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<EnvironmentValue, E> {
        Ok(EnvironmentValue::Text(text.into()))
    }

    fn visit_map<M: MapAccess<'de>>(self, mut table: M) -> Result<EnvironmentValue, M::Error> {
        let mut values = Vec::new();
        while let Some(key) = table.next_key::<String>()? {
            values.push(match key.as_str() {
                "surface" => EnvironmentValue::Surface(table.next_value()?),
                "secret" => EnvironmentValue::Secret(table.next_value()?),
                _ => return Err(de::Error::unknown_field(&key, KEYS)),
            });
        }
        let value = values.pop().filter(|_| values.is_empty());
        value.ok_or_else(|| de::Error::custom("the table must have exactly one of the keys `surface` and `secret`"))
    }
}
