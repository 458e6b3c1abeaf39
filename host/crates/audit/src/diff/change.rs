//! One difference between two registries.

use serde::Serialize;

/// Ordered from most to least significant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Widened,
    Narrowed,
    Noted,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub effect: Effect,
    pub key: String,
    pub before: Option<String>,
    pub after: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
}

impl Change {
    pub fn new(effect: Effect, key: &str, before: Option<&str>, after: Option<&str>) -> Self {
        Self {
            effect,
            key: key.into(),
            before: before.map(Into::into),
            after: after.map(Into::into),
            note: String::new(),
        }
    }

    /// Creates a change that has a description instead of an old and a new value.
    pub fn from_description(effect: Effect, key: &str, description: &str) -> Self {
        Self::new(effect, key, None, Some(description))
    }

    pub fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    pub fn is_widening(&self) -> bool {
        self.effect == Effect::Widened
    }
}
