//! Durations and sizes, which are written as a number with a unit.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const DURATION_EXAMPLES: &str = r#""250ms", "90s" or "1m30s""#;
const SIZE_EXAMPLES: &str = r#""256MiB" or "10 MB""#;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Interval(pub Duration);

/// In bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size(pub u64);

/// Each variant holds the rejected text. Serde reduces it to its message, which therefore includes the remedy.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum UnitError {
    #[error("`{0}` is over the limit of a year")]
    DurationTooLong(String),
    #[error("`{0}` lacks a unit; write it like {DURATION_EXAMPLES}")]
    DurationWithoutUnit(String),
    #[error("`{0}` is not a duration; write it like {DURATION_EXAMPLES}")]
    InvalidDuration(String),
    #[error("`{0}` lacks a unit; write it like {SIZE_EXAMPLES}")]
    SizeWithoutUnit(String),
    #[error("`{0}` is not a size; write it like {SIZE_EXAMPLES}")]
    InvalidSize(String),
}

impl FromStr for Interval {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Self, UnitError> {
        const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
        // humantime reads `5M` as five months, but the author means five minutes.
        match humantime::parse_duration(&text.trim().to_lowercase()) {
            Ok(duration) if duration < YEAR => Ok(Self(duration)),
            Ok(_) => Err(UnitError::DurationTooLong(text.into())),
            Err(humantime::DurationError::UnknownUnit { unit, .. }) if unit.is_empty() => {
                Err(UnitError::DurationWithoutUnit(text.into()))
            }
            Err(_) => Err(UnitError::InvalidDuration(text.into())),
        }
    }
}

impl FromStr for Size {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Self, UnitError> {
        match text.trim().parse::<bytesize::ByteSize>() {
            Ok(size) if text.contains(char::is_alphabetic) => Ok(Self(size.0)),
            Ok(_) => Err(UnitError::SizeWithoutUnit(text.into())),
            Err(_) => Err(UnitError::InvalidSize(text.into())),
        }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(formatter)
    }
}

impl fmt::Display for Size {
    /// Writes the exact size, in the largest unit that divides it.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1_000_000, "MB"), (1 << 10, "KiB"), (1_000, "kB")];
        let (unit, name) = units.into_iter().find(|(unit, _)| self.0.is_multiple_of(*unit)).unwrap_or((1, "B"));
        write!(formatter, "{}{name}", self.0 / unit)
    }
}

/// Accepts a string, and gives `example` in the error for any other type.
struct UnitStringVisitor {
    example: &'static str,
}

impl Visitor<'_> for UnitStringVisitor {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a string with a unit, like {:?}", self.example)
    }

    fn visit_str<E>(self, text: &str) -> Result<String, E> {
        Ok(text.into())
    }
}

macro_rules! impl_string_serde {
    ($type:ident, $example:literal) => {
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str(UnitStringVisitor { example: $example })?.parse().map_err(D::Error::custom)
            }
        }

        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "string", "examples": [$example] })
            }
        }
    };
}

impl_string_serde!(Interval, "90s");
impl_string_serde!(Size, "256MiB");

impl From<Interval> for f64 {
    /// In seconds.
    fn from(interval: Interval) -> Self {
        interval.0.as_secs_f64()
    }
}

impl From<Size> for f64 {
    /// In bytes.
    fn from(size: Size) -> Self {
        size.0 as f64
    }
}
