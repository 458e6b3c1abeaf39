//! Accounting for the host memory that a case's handles keep alive.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Bytes that count against a lane's `memory` until this value is dropped. The default is empty.
#[derive(Debug, Default)]
pub struct MemoryReservation {
    byte_count: u64,
    case_total: Option<Arc<AtomicU64>>,
}

impl MemoryReservation {
    pub fn byte_count(&self) -> u64 {
        self.byte_count
    }

    /// Adds `byte_count` to this reservation and to `case_total`, and returns the new total.
    pub(crate) fn add_bytes(&mut self, byte_count: u64, case_total: &Arc<AtomicU64>) -> u64 {
        self.byte_count += byte_count;
        self.case_total.get_or_insert_with(|| case_total.clone()).fetch_add(byte_count, Ordering::Relaxed) + byte_count
    }
}

impl Drop for MemoryReservation {
    fn drop(&mut self) {
        if let Some(case_total) = &self.case_total {
            case_total.fetch_sub(self.byte_count, Ordering::Relaxed);
        }
    }
}
