//! A serde deserializer over a TOML value whose errors are typed. Those of the `toml` crate are only text.

use std::fmt::Display;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor};
use toml::Value;

#[derive(Debug, thiserror::Error)]
pub enum DeserializeError {
    #[error("unknown key `{key}`")]
    UnknownKey { key: String, known_keys: &'static [&'static str] },
    #[error("unknown value `{value}`")]
    UnknownVariant { value: String, known_values: &'static [&'static str] },
    #[error("`{0}` is missing")]
    MissingKey(&'static str),
    /// Holds the name of the actual type.
    #[error("invalid type: {0}, expected a list")]
    ExpectedList(&'static str),
    /// Holds the name of the actual type.
    #[error("invalid type: {0}, expected a table")]
    ExpectedTable(&'static str),
    #[error("invalid type: {actual}, expected {expected}")]
    InvalidType { actual: String, expected: String },
    #[error("{0}")]
    InvalidValue(String),
}

impl de::Error for DeserializeError {
    fn custom<T: Display>(message: T) -> Self {
        Self::InvalidValue(message.to_string())
    }

    fn invalid_type(actual: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let actual = match actual {
            Unexpected::Seq => "list".into(),
            Unexpected::Map => "table".into(),
            scalar => scalar.to_string(),
        };
        Self::InvalidType { actual, expected: expected.to_string() }
    }

    fn unknown_variant(value: &str, known_values: &'static [&'static str]) -> Self {
        Self::UnknownVariant { value: value.into(), known_values }
    }

    fn unknown_field(key: &str, known_keys: &'static [&'static str]) -> Self {
        Self::UnknownKey { key: key.into(), known_keys }
    }

    fn missing_field(key: &'static str) -> Self {
        Self::MissingKey(key)
    }
}

pub struct ValueDeserializer(pub Value);

impl IntoDeserializer<'_, DeserializeError> for ValueDeserializer {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for ValueDeserializer {
    type Error = DeserializeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DeserializeError> {
        match self.0 {
            Value::Boolean(value) => visitor.visit_bool(value),
            Value::Integer(value) => visitor.visit_i64(value),
            Value::Float(value) => visitor.visit_f64(value),
            Value::String(value) => visitor.visit_string(value),
            Value::Datetime(value) => visitor.visit_string(value.to_string()),
            Value::Array(items) => SeqDeserializer::new(items.into_iter().map(Self)).deserialize_any(visitor),
            Value::Table(table) => {
                MapDeserializer::new(table.into_iter().map(|(key, value)| (key, Self(value)))).deserialize_any(visitor)
            }
        }
    }

    /// TOML has no null, so a value that is present is `Some`.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DeserializeError> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, DeserializeError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DeserializeError> {
        match &self.0 {
            Value::Array(_) => self.deserialize_any(visitor),
            other => Err(DeserializeError::ExpectedList(other.type_str())),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DeserializeError> {
        match &self.0 {
            Value::Table(_) => self.deserialize_any(visitor),
            other => Err(DeserializeError::ExpectedTable(other.type_str())),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DeserializeError> {
        // Serde would also read a struct from a list of its fields, so that `docker = []` would be a grant.
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DeserializeError> {
        match self.0 {
            Value::String(variant) => visitor.visit_enum(variant.into_deserializer()),
            other => Err(DeserializeError::InvalidType {
                actual: other.type_str().into(),
                expected: format!("one of the strings {}", variants.join(", ")),
            }),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf
        unit unit_struct tuple tuple_struct identifier ignored_any
    }
}
