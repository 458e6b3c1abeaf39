//! The shared state of a gate.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use parking_lot::Mutex;
use tapgate_capability::RunContext;

use super::active_cases::ActiveCases;
use super::completeness::CompletenessTracker;
use super::findings::Findings;
use super::store::LogStore;
use crate::records::Classifier;

/// The state that a gate shares with its sources and streams.
pub struct GateState {
    pub run: Arc<RunContext>,
    pub is_shard: bool,
    pub classifier: Classifier,
    pub findings: Findings,
    pub active_cases: Mutex<ActiveCases>,
    pub completeness: Mutex<CompletenessTracker>,
    pub store: Mutex<LogStore>,
    pub is_open: AtomicBool,
    /// The stack has started, so a missing or silent log counts against the run.
    pub expects_output: AtomicBool,
    pub is_stopping: AtomicBool,
    pub is_closed: AtomicBool,
    /// The number of failed cases that timed out while waiting for the record of a server error.
    pub expired_wait_count: AtomicU32,
}

impl GateState {
    pub fn new(run: Arc<RunContext>, is_shard: bool) -> Self {
        Self {
            is_shard,
            classifier: Classifier::new(&run.suite.registry.gate.patterns),
            findings: Findings::new(run.clone()),
            active_cases: Mutex::new(ActiveCases::new(&run.suite.registry.gate)),
            completeness: Mutex::new(CompletenessTracker::new(&run.id)),
            store: Mutex::default(),
            is_open: false.into(),
            expects_output: false.into(),
            is_stopping: false.into(),
            is_closed: false.into(),
            expired_wait_count: 0.into(),
            run,
        }
    }

    pub fn config(&self) -> &tapgate_config::Gate {
        &self.run.suite.registry.gate
    }

    pub fn has_sent_requests(&self) -> bool {
        self.run.request_count.load(Ordering::Relaxed) > 0
    }

    pub fn add_gap(&self, reason: String) {
        self.completeness.lock().add_gap(reason);
    }

    pub fn report_broken_source(&self, name: &str, reason: &str) {
        if !self.is_stopping.load(Ordering::Relaxed) {
            self.add_gap(format!("{name} broke off: {reason}"));
        }
    }
}
