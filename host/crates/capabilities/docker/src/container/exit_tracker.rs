//! Detects a started container that exited with a non-zero code without the scenario's knowledge.

use parking_lot::Mutex;
use tapgate_events::Failure;

use super::state::{ExitStatus, SIGNAL_EXIT_CODE_BASE};

/// Signals that a server handles and keeps running after, such as the request to reload.
const NON_TERMINATING_SIGNALS: [&str; 6] = ["HUP", "USR1", "USR2", "WINCH", "STOP", "CONT"];

#[derive(Default)]
pub struct ExitTracker {
    current_start: Mutex<StartState>,
    /// The first unobserved exit before a restart.
    earlier_failure: Mutex<Option<Failure>>,
}

/// What has happened since the container was last started.
#[derive(Default)]
struct StartState {
    was_terminated: bool,
    was_signaled: bool,
    is_exit_observed: bool,
}

impl ExitTracker {
    /// Call it before each start, with the failure for an unobserved exit of the previous one.
    pub fn record_start(&self, previous_failure: Option<Failure>) {
        if let Some(failure) = previous_failure {
            self.earlier_failure.lock().get_or_insert(failure);
        }
        *self.current_start.lock() = StartState::default();
    }

    /// The scenario or tapgate has sent `signal` to the running container.
    pub fn record_signal(&self, signal: &str) {
        let mut state = self.current_start.lock();
        state.was_signaled = true;
        state.was_terminated |= !NON_TERMINATING_SIGNALS.contains(&signal.trim_start_matches("SIG"));
    }

    /// The scenario or tapgate has asked the running container to stop, with the image's stop signal.
    pub fn record_stop(&self) {
        self.current_start.lock().was_terminated = true;
    }

    /// The exit code was passed to the scenario, as an outcome or in an error.
    pub fn record_observation(&self) {
        self.current_start.lock().is_exit_observed = true;
    }

    pub fn is_observed(&self) -> bool {
        self.current_start.lock().is_exit_observed
    }

    /// Returns whether `status` is a failure that no signal from the scenario or tapgate explains.
    pub fn is_unexpected(&self, status: ExitStatus) -> bool {
        let state = self.current_start.lock();
        let is_requested = state.was_terminated || (state.was_signaled && status.code > SIGNAL_EXIT_CODE_BASE);
        status.code != 0 && !is_requested
    }

    pub fn take_earlier_failure(&self) -> Option<Failure> {
        self.earlier_failure.lock().take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signal_explains_an_exit_only_until_the_next_start() {
        let tracker = ExitTracker::default();
        let is_unexpected = |code| tracker.is_unexpected(ExitStatus { code, is_out_of_memory: false });
        assert!(!is_unexpected(0) && is_unexpected(129));
        tracker.record_signal("SIGHUP");
        assert!(!is_unexpected(129) && is_unexpected(3));
        tracker.record_signal("TERM");
        assert!(!is_unexpected(3));
        tracker.record_start(None);
        assert!(is_unexpected(3));
    }
}
