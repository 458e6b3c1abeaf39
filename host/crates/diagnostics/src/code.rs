//! The stable identifier of a kind of error.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

/// A kebab-case identifier that does not change when a message is reworded. Each crate declares its
/// codes in `error_codes.rs`, and docs/errors.md lists them.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ErrorCode(Cow<'static, str>);

impl ErrorCode {
    pub const fn new(code: &'static str) -> Self {
        Self(Cow::Borrowed(code))
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
