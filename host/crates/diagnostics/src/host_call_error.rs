//! The error of a host call, which a scenario can catch.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

/// The codes of `types.error` in the WIT.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HostErrorCode {
    Denied,
    Limit,
    Invalid,
    NotFound,
    Unreachable,
    Unresolved,
    Certificate,
    Disconnected,
    TooManyRedirects,
    Timeout,
    Failed,
}

impl HostErrorCode {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Denied => "denied",
            Self::Limit => "limit",
            Self::Invalid => "invalid",
            Self::NotFound => "not-found",
            Self::Unreachable => "unreachable",
            Self::Unresolved => "unresolved",
            Self::Certificate => "certificate",
            Self::Disconnected => "disconnected",
            Self::TooManyRedirects => "too-many-redirects",
            Self::Timeout => "timeout",
            Self::Failed => "failed",
        }
    }

    /// Errors with the codes `Denied` and `Limit` are created by the case's context, which also records the failure.
    pub fn with_message(self, message: impl Display) -> HostCallError {
        HostCallError { code: self, message: message.to_string() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct HostCallError {
    pub code: HostErrorCode,
    pub message: String,
}

impl HostCallError {
    pub fn invalid(message: impl Display) -> Self {
        HostErrorCode::Invalid.with_message(message)
    }
}
