//! One single-threaded runtime for each core. A case and its connections stay on one thread, so a
//! request never waits for another thread to wake up.

use std::io;

use tapgate_diagnostics::{CommandError, Diagnostic};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::error_codes;
use crate::parallel::get_core_count;

/// Recursive parsers run on the runtime's blocking threads.
const THREAD_STACK_BYTES: usize = 8 << 20;

pub fn create_runtime() -> Result<Runtime, CommandError> {
    Builder::new_current_thread()
        .enable_all()
        .thread_stack_size(THREAD_STACK_BYTES)
        .build()
        .map_err(convert_system_error)
}

pub(crate) fn convert_system_error(error: io::Error) -> CommandError {
    CommandError::unverified(Diagnostic::new(error_codes::SYSTEM_RESOURCE, error))
}

/// The first worker is the calling runtime. The others stop when the pool is dropped.
pub struct WorkerPool {
    handles: Vec<Handle>,
    case_counts: Vec<usize>,
    _shutdown_guard: DropGuard,
}

impl WorkerPool {
    pub fn start_workers(max_worker_count: usize) -> Result<Self, CommandError> {
        let mut handles = vec![Handle::current()];
        let shutdown = CancellationToken::new();
        for _ in 1..get_core_count().min(max_worker_count) {
            let runtime = create_runtime()?;
            let shutdown = shutdown.clone();
            handles.push(runtime.handle().clone());
            let run_worker = move || runtime.block_on(shutdown.cancelled());
            std::thread::Builder::new().name("cases".into()).spawn(run_worker).map_err(convert_system_error)?;
        }
        Ok(Self { case_counts: vec![0; handles.len()], handles, _shutdown_guard: shutdown.drop_guard() })
    }

    /// Assigns a case to the worker that has the fewest, and returns its index and runtime.
    pub fn acquire_worker(&mut self) -> (usize, &Handle) {
        let index = (0..self.case_counts.len()).min_by_key(|&index| self.case_counts[index]).unwrap_or(0);
        self.case_counts[index] += 1;
        (index, &self.handles[index])
    }

    pub fn release_worker(&mut self, index: usize) {
        self.case_counts[index] -= 1;
    }
}
