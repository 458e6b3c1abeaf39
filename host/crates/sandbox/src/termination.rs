//! The errors with which a host call ends the guest.

/// It is returned as a trap, so the guest cannot catch it.
#[derive(Debug, thiserror::Error)]
pub enum GuestTermination {
    #[error("skipped: {0}")]
    Skip(String),
    #[error("{0}")]
    MissingPrerequisite(String),
    #[error("stopped after a failure")]
    FailureRecorded,
}
