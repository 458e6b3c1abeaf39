//! A summary of the connections that a case's pages requested.

use std::collections::{BTreeMap, HashSet};

use parking_lot::Mutex;
use tapgate_capability::OperationError;

/// Further blocked destinations are counted together.
const MAX_BLOCKED_DESTINATIONS: usize = 100;

#[derive(Default)]
pub struct TrafficLog {
    used_rules: Mutex<HashSet<String>>,
    blocked_counts: Mutex<BTreeMap<String, u64>>,
    last_error: Mutex<Option<OperationError>>,
}

impl TrafficLog {
    /// Returns whether this is the first connection that `rule` allows.
    pub fn add_used_rule(&self, rule: &str) -> bool {
        self.used_rules.lock().insert(rule.into())
    }

    pub fn add_blocked_connection(&self, destination: String) {
        let mut counts = self.blocked_counts.lock();
        let is_listed = counts.len() < MAX_BLOCKED_DESTINATIONS || counts.contains_key(&destination);
        *counts.entry(if is_listed { destination } else { "others".into() }).or_default() += 1;
    }

    /// Returns one line for each blocked destination.
    pub fn format_blocked_connections(&self) -> Vec<String> {
        self.blocked_counts.lock().iter().map(|(destination, count)| format!("{destination} ({count}×)")).collect()
    }

    pub fn set_last_error(&self, error: OperationError) {
        *self.last_error.lock() = Some(error);
    }

    /// Returns the error of the latest granted connection that failed. SOCKS cannot pass it to the browser.
    pub fn get_last_error(&self) -> Option<OperationError> {
        self.last_error.lock().clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn destinations_over_the_limit_are_counted_together() {
        let traffic = TrafficLog::default();
        for port in (0..MAX_BLOCKED_DESTINATIONS + 3).chain([0]) {
            traffic.add_blocked_connection(format!("app:{port}"));
        }
        let lines = traffic.format_blocked_connections();
        assert_eq!(lines.len(), MAX_BLOCKED_DESTINATIONS + 1);
        assert_eq!([&lines[0], &lines[MAX_BLOCKED_DESTINATIONS]], ["app:0 (2×)", "others (3×)"]);
    }
}
