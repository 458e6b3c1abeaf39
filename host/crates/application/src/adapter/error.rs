//! The ways in which an adapter can fail.

use std::time::Duration;

use humantime::format_duration;
use serde_json::Value;
use tapgate_config::Size;
use tapgate_diagnostics::ErrorCode;
use tapgate_process::ExitStatus;

use crate::error_codes;

/// Each message is a predicate that follows "the adapter".
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum AdapterError {
    #[error("printed a line that is not JSON-RPC; it must log to stderr, not stdout: {line}")]
    NotJsonRpc { line: String },
    #[error("printed a line of more than {}", Size(*max_bytes))]
    LineTooLong { max_bytes: u64 },
    #[error("sent the method {method}; the only one that it can send is \"mask\"")]
    UnknownMethod { method: Value },
    #[error(r#"sent a `mask` without {{"values": [strings]}}"#)]
    InvalidMask,
    #[error("answered with neither `result` nor `error`: {line}")]
    MissingResult { line: String },
    #[error("answered the id {id}, which no pending call has")]
    UnknownId { id: u64 },
    #[error("did not answer `{label}` within {} (`adapter_timeout`){}", format_duration(*timeout), get_timeout_help(label))]
    Timeout { label: String, timeout: Duration },
    #[error("{0}")]
    Exited(ExitStatus),
    #[error("closed its stdout")]
    StdoutClosed,
    #[error(r#"did not answer `describe` with {{"capabilities": […], "excluded": {{…}}}}: {reason}"#)]
    InvalidDescription { reason: String },
    #[error("excludes `{scenario_id}` without a written reason")]
    MissingExclusionReason { scenario_id: String },
}

impl AdapterError {
    pub fn get_code(&self) -> ErrorCode {
        match self {
            Self::NotJsonRpc { .. }
            | Self::LineTooLong { .. }
            | Self::UnknownMethod { .. }
            | Self::InvalidMask
            | Self::MissingResult { .. }
            | Self::UnknownId { .. } => error_codes::ADAPTER_PROTOCOL_VIOLATION,
            Self::Timeout { .. } => error_codes::ADAPTER_TIMEOUT,
            Self::Exited(_) | Self::StdoutClosed => error_codes::ADAPTER_EXITED,
            Self::InvalidDescription { .. } | Self::MissingExclusionReason { .. } => {
                error_codes::ADAPTER_DESCRIBE_FAILED
            }
        }
    }
}

/// `describe` is the first call, so it is the one that times out if the adapter buffers its output.
fn get_timeout_help(label: &str) -> &'static str {
    if label == "describe" { "; it must end each answer with a line break, and flush it" } else { "" }
}
