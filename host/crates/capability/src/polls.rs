//! The state of an open `eventually`.

use std::time::Duration;

use crate::deferred::DeferredId;

pub struct Poll {
    /// On the case's clock.
    pub start_time: Duration,
    pub timeout: Duration,
    /// `None` selects exponential backoff.
    pub interval: Option<Duration>,
    pub attempt_count: u32,
    /// What to do if the current attempt is discarded.
    pub discard_actions: Vec<DiscardAction>,
}

/// Dismisses an uninspected error that a discarded poll attempt received.
pub enum DiscardAction {
    DismissFailure(DeferredId),
    /// For an error that a capability tracks itself.
    RunCallback(Box<dyn FnOnce() + Send + Sync>),
}
