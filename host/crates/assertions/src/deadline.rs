//! The time limit of one check.

use std::time::Instant;

use crate::limits::CHECK_TIMEOUT;

#[derive(Debug, thiserror::Error)]
#[error("the check was stopped at its limit of {} s; simplify it, or check a smaller value", CHECK_TIMEOUT.as_secs())]
pub struct TimeoutError;

#[derive(Debug, Clone, Copy)]
pub struct Deadline(Instant);

impl Deadline {
    /// Creates a deadline that expires after `CHECK_TIMEOUT`.
    pub fn new() -> Self {
        Self(Instant::now() + CHECK_TIMEOUT)
    }

    pub fn check_expiry(self) -> Result<(), TimeoutError> {
        if Instant::now() < self.0 { Ok(()) } else { Err(TimeoutError) }
    }
}
