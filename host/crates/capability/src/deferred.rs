//! Failures that are recorded when the scenario ends, unless it has inspected their subject by then:
//! a 5xx response, or a command's non-zero exit code.

use std::collections::BTreeMap;
use std::ops::Deref;

use tapgate_diagnostics::HostCallError;
use tapgate_events::Failure;

use crate::application_error::{ApplicationError, record_unless_allowed};
use crate::case_context::CaseContext;
use crate::lifecycle::CaseCapabilities;
use crate::memory::MemoryReservation;

/// The memory that one entry needs in addition to its text.
const ENTRY_OVERHEAD_BYTES: usize = size_of::<(DeferredId, DeferredFailure, MemoryReservation)>();

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DeferredId(u64);

pub enum DeferredFailure {
    /// A `gate.allow` entry can allow it.
    Application(ApplicationError),
    Command(Failure),
}

/// The value of a guest's handle, with the failure that inspecting it dismisses.
pub struct Tracked<T> {
    pub value: T,
    pub deferred_id: Option<DeferredId>,
}

impl<T> Deref for Tracked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// The entries are independent of the guest's handles, so dropping a handle dismisses nothing.
#[derive(Default)]
pub struct DeferredFailures {
    entries: BTreeMap<DeferredId, (DeferredFailure, MemoryReservation)>,
    next_id: u64,
}

impl DeferredFailures {
    /// Stores `failure` until it is dismissed or the scenario ends. It counts against the lane's `memory`.
    pub fn add_failure(&mut self, case: &CaseContext, failure: DeferredFailure) -> Result<DeferredId, HostCallError> {
        let text_byte_count = match &failure {
            DeferredFailure::Application(error) => error.count_text_bytes(),
            DeferredFailure::Command(failure) => failure.name.len() + failure.message.as_ref().map_or(0, String::len),
        };
        let mut reservation = MemoryReservation::default();
        case.reserve_memory(&mut reservation, text_byte_count + ENTRY_OVERHEAD_BYTES)?;
        let id = DeferredId(self.next_id);
        self.next_id += 1;
        self.entries.insert(id, (failure, reservation));
        Ok(id)
    }

    pub fn dismiss_failure(&mut self, id: Option<DeferredId>) {
        if let Some(id) = id {
            self.entries.remove(&id);
        }
    }

    /// Removes every entry. It records the failures of commands, and returns the application errors.
    pub fn drain_entries(&mut self, case: &CaseContext) -> Vec<ApplicationError> {
        let mut application_errors = Vec::new();
        // `next_id` is kept, so that a handle from an earlier test cannot dismiss a failure of a later one.
        for (failure, _reservation) in std::mem::take(&mut self.entries).into_values() {
            match failure {
                DeferredFailure::Application(error) => application_errors.push(error),
                DeferredFailure::Command(_) if case.recorder.has_fatal_limit() => {}
                DeferredFailure::Command(failure) => case.recorder.record_failure(failure),
            }
        }
        application_errors
    }

    /// Records every error that the scenario did not inspect. Call it after the guest or a test has ended.
    pub async fn record_remaining(&mut self, case: &CaseContext, capabilities: &CaseCapabilities) {
        let mut application_errors = self.drain_entries(case);
        for capability in capabilities.iter() {
            application_errors.extend(capability.collect_application_errors().await);
        }
        record_unless_allowed(case, application_errors);
        for capability in capabilities.iter() {
            capability.record_unobserved_failures().await;
        }
    }
}
