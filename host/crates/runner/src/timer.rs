//! The timeout of a guest, which restarts with each test.

use std::time::Duration;

use tapgate_capability::CaseContext;
use tapgate_config::Interval;
use tapgate_events::{Failure, FailureCause};
use tapgate_sandbox::GuestExit;
use tokio::sync::watch;
use tokio::time::Instant;

/// A row's timeout is meant for one test, and can be shorter than importing a test framework takes.
const MIN_COLLECTION_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
struct Deadline {
    instant: Instant,
    timeout: Duration,
    remedy: &'static str,
}

/// It starts paused.
#[derive(Default)]
pub struct Timer(watch::Sender<Option<Deadline>>);

impl Timer {
    pub fn start_case_timeout(&self, case: &CaseContext) {
        self.start_timeout(case.get_timeout(), "raise its `timeout` if it needs longer");
    }

    /// `framework_timeout` applies if it is shorter than the row's.
    pub fn start_test_timeout(&self, case: &CaseContext, framework_timeout: Option<Duration>) {
        match framework_timeout.filter(|timeout| *timeout <= case.get_timeout()) {
            Some(timeout) => self.start_timeout(timeout, "raise the test's own timeout if it needs longer"),
            None => self.start_timeout(case.get_timeout(), "raise the `timeout` of its row or lane if it needs longer"),
        }
    }

    /// For the time that a test file spends outside its tests.
    pub fn start_collection_timeout(&self, case: &CaseContext) {
        let remedy = "the file was running outside any test; raise the `timeout` of its row or lane if it needs longer";
        self.start_timeout(case.get_timeout().max(MIN_COLLECTION_TIMEOUT), remedy);
    }

    pub fn pause_timeout(&self) {
        self.0.send_replace(None);
    }

    /// Drops `guest` and fails the case if the timeout expires first.
    pub async fn run_guest(&self, case: &CaseContext, guest: impl Future<Output = GuestExit>) -> GuestExit {
        // The timer is polled first, since a busy guest can use up the task's cooperative budget.
        let deadline = tokio::select! {
            biased;
            deadline = self.wait_for_expiry() => deadline,
            exit = guest => return exit,
        };
        case.recorder.close_open_scopes();
        if let Some(reason) = case.unverified_reason() {
            return GuestExit::MissingPrerequisite(reason);
        }
        let failure = Failure::new(FailureCause::Timeout, format!("timed out after {}", Interval(deadline.timeout)));
        case.recorder.record_failure(failure.with_message(deadline.remedy));
        GuestExit::Finished
    }

    fn start_timeout(&self, timeout: Duration, remedy: &'static str) {
        self.0.send_replace(Instant::now().checked_add(timeout).map(|instant| Deadline { instant, timeout, remedy }));
    }

    async fn wait_for_expiry(&self) -> Deadline {
        let mut receiver = self.0.subscribe();
        loop {
            let deadline = *receiver.borrow_and_update();
            let Some(deadline) = deadline else {
                let _ = receiver.changed().await;
                continue;
            };
            if tokio::time::timeout_at(deadline.instant, receiver.changed()).await.is_err() {
                return deadline;
            }
        }
    }
}
