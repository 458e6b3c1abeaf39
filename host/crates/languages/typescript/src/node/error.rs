//! The errors of the primitives.

use aws_lc_rs::error::{KeyRejected, Unspecified};
use tapgate_capability::CaseContext;
use tapgate_diagnostics::{HostCallError, HostErrorCode};

pub type PrimitiveResult<T> = Result<T, PrimitiveError>;

#[derive(Debug, thiserror::Error)]
pub enum PrimitiveError {
    /// Holds the name of the algorithm.
    #[error("{0}")]
    Unsupported(String),
    #[error("the key is invalid: {0}")]
    InvalidKey(#[from] KeyRejected),
    #[error("the key or the input is invalid")]
    InvalidInput(#[from] Unspecified),
    #[error("{0}")]
    CorruptData(std::io::Error),
    #[error("unexpected end of file")]
    TruncatedData,
    #[error("{quantity} exceeds the limit of {limit} for one call")]
    LimitExceeded { quantity: &'static str, limit: usize },
}

impl PrimitiveError {
    /// Also records an exceeded limit as a failure of `case`.
    pub fn into_call_error(self, case: &CaseContext) -> HostCallError {
        match self {
            Self::Unsupported(_) => HostErrorCode::NotFound.with_message(self),
            Self::InvalidKey(_) | Self::InvalidInput(_) | Self::CorruptData(_) => HostCallError::invalid(self),
            Self::TruncatedData => HostErrorCode::Failed.with_message(self),
            Self::LimitExceeded { .. } => case.recorder.record_limit_error(self),
        }
    }
}

/// A host call cannot be interrupted, so each one bounds the work that its arguments can request.
pub fn check_limit(quantity: &'static str, value: usize, limit: usize) -> PrimitiveResult<()> {
    if value > limit { Err(PrimitiveError::LimitExceeded { quantity, limit }) } else { Ok(()) }
}
