//! One budget for all memories and tables of a guest. Wasmtime's own limiter bounds each separately.

use std::fmt::Arguments;
use std::sync::Arc;

use tapgate_capability::CaseContext;
use wasmtime::ResourceLimiter;

use crate::pool;
use crate::termination::GuestTermination;

pub struct MemoryLimiter {
    case: Arc<CaseContext>,
    used_byte_count: u64,
}

impl MemoryLimiter {
    pub fn new(case: Arc<CaseContext>) -> Self {
        Self { case, used_byte_count: 0 }
    }

    fn add_bytes(&mut self, byte_count: usize) -> wasmtime::Result<bool> {
        let memory = self.case.lane().memory;
        self.used_byte_count = self.used_byte_count.saturating_add(byte_count as u64);
        if self.used_byte_count > memory.0 {
            return self.terminate_guest(format_args!("the scenario needs over {memory}, the lane's `memory`"));
        }
        Ok(true)
    }

    /// A guest could handle a refused allocation and pass, so it is terminated instead.
    fn terminate_guest<T>(&self, message: Arguments<'_>) -> wasmtime::Result<T> {
        self.case.recorder.record_fatal_limit(message);
        Err(GuestTermination::FailureRecorded.into())
    }
}

impl ResourceLimiter for MemoryLimiter {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.add_bytes(desired.saturating_sub(current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.add_bytes(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))?;
        if desired > pool::MAX_TABLE_ELEMENTS {
            let limit = pool::MAX_TABLE_ELEMENTS;
            return self
                .terminate_guest(format_args!("a WebAssembly table of the scenario needs over {limit} entries"));
        }
        Ok(true)
    }

    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        self.terminate_guest(format_args!("the scenario's memory cannot grow: {error:#}"))
    }

    fn table_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        self.terminate_guest(format_args!("a WebAssembly table of the scenario cannot grow: {error:#}"))
    }

    // The pooling allocator enforces these counts when a component loads, but it is not always in use.
    fn memories(&self) -> usize {
        pool::MAX_MEMORIES as usize
    }

    fn tables(&self) -> usize {
        pool::MAX_TABLES as usize
    }

    fn instances(&self) -> usize {
        pool::MAX_CORE_INSTANCES as usize
    }
}
