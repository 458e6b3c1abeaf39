//! The error of a call to the engine.

use std::fmt::Display;

use bollard::errors::Error;
use tapgate_diagnostics::{Diagnostic, HostCallError, HostErrorCode, format_error_chain};

use crate::error_codes;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EngineErrorKind {
    /// This machine has no usable engine. An engine that exists and fails is `Unreachable`.
    EngineMissing,
    /// The object, the image or the path does not exist.
    NotFound,
    Invalid,
    /// The request may or may not have taken effect.
    Unreachable,
    NotRunning,
    RemovalInProgress,
    SubnetOverlap,
    Failed,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct EngineError {
    pub kind: EngineErrorKind,
    pub message: String,
}

impl EngineErrorKind {
    pub fn with_message(self, message: impl Display) -> EngineError {
        EngineError { kind: self, message: message.to_string() }
    }

    /// The Engine API has no error codes, and its HTTP statuses do not distinguish these conditions.
    fn classify_response(message: &str) -> Self {
        let phrases = [
            ("is not running", Self::NotRunning),
            ("marked for removal", Self::RemovalInProgress),
            ("overlap", Self::SubnetOverlap),
        ];
        phrases.into_iter().find(|(phrase, _)| message.contains(phrase)).map_or(Self::Failed, |(_, kind)| kind)
    }
}

impl EngineError {
    /// `action` completes "cannot …".
    pub(crate) fn from_api_error(action: impl Display, error: &Error) -> Self {
        let error = match error {
            Error::DockerResponseServerError { status_code: 404, message } => {
                EngineErrorKind::NotFound.with_message(message.trim_end())
            }
            Error::DockerResponseServerError { message, .. } | Error::DockerStreamError { error: message } => {
                EngineErrorKind::classify_response(message).with_message(message.trim_end())
            }
            _ => EngineErrorKind::Unreachable.with_message(format_args!(
                "the connection to the engine failed: {}",
                format_error_chain(error).trim_end()
            )),
        };
        error.with_action(action)
    }

    /// `action` completes "cannot …".
    pub(crate) fn with_action(self, action: impl Display) -> Self {
        self.kind.with_message(format_args!("cannot {action}: {}", self.message))
    }
}

/// Converts a `NotFound` error to `None`.
pub(crate) fn ignore_not_found<T>(result: Result<T, EngineError>) -> Result<Option<T>, EngineError> {
    match result {
        Err(error) if error.kind == EngineErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

impl From<EngineError> for HostCallError {
    fn from(error: EngineError) -> Self {
        let code = match error.kind {
            EngineErrorKind::EngineMissing | EngineErrorKind::NotFound => HostErrorCode::NotFound,
            EngineErrorKind::Invalid => HostErrorCode::Invalid,
            EngineErrorKind::Unreachable => HostErrorCode::Unreachable,
            EngineErrorKind::NotRunning
            | EngineErrorKind::RemovalInProgress
            | EngineErrorKind::SubnetOverlap
            | EngineErrorKind::Failed => HostErrorCode::Failed,
        };
        Self { code, message: error.message }
    }
}

impl From<EngineError> for Diagnostic {
    fn from(error: EngineError) -> Self {
        let code = match error.kind {
            EngineErrorKind::EngineMissing => error_codes::ENGINE_MISSING,
            EngineErrorKind::Invalid => error_codes::CONFIG_INVALID,
            EngineErrorKind::Unreachable => error_codes::ENGINE_UNREACHABLE,
            EngineErrorKind::NotFound
            | EngineErrorKind::NotRunning
            | EngineErrorKind::RemovalInProgress
            | EngineErrorKind::SubnetOverlap
            | EngineErrorKind::Failed => error_codes::REQUEST_FAILED,
        };
        Self::new(code, error.message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classifies_the_engines_response_and_not_the_action() {
        for (status_code, message, expected_kind) in [
            (404, "No such container: x", EngineErrorKind::NotFound),
            (409, "container x is not running", EngineErrorKind::NotRunning),
            (
                409,
                "can not get logs from container which is dead or marked for removal",
                EngineErrorKind::RemovalInProgress,
            ),
            (403, "Pool overlaps with other one on this address space", EngineErrorKind::SubnetOverlap),
            (500, "the store is corrupt", EngineErrorKind::Failed),
        ] {
            let response = Error::DockerResponseServerError { status_code, message: format!("{message}\n") };
            let error = EngineError::from_api_error("stop `overlap`", &response);
            assert_eq!(error, expected_kind.with_message(format_args!("cannot stop `overlap`: {message}")));
        }
    }

    #[test]
    fn a_timeout_is_unreachable() {
        let error = EngineError::from_api_error("list containers", &Error::RequestTimeoutError);
        assert_eq!(HostCallError::from(error).code, HostErrorCode::Unreachable);
    }
}
