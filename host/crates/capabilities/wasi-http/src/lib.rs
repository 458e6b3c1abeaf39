//! The standard `wasi:http` interfaces, under the lane's `http` rules.

mod bindings;
mod sender;

use std::sync::Arc;

use parking_lot::Mutex;
use tapgate_capability::{ApplicationError, Capability, CaseCapability, CaseContext, DeferredFailures, async_trait};
use tapgate_http_client::{RequestQueue, Transport};

/// The size of one `fields` resource, and of the unread chunk of one outgoing body. Neither counts against the
/// lane's `memory` before its request is sent.
const MAX_HANDLE_BYTES: usize = 16 << 10;

pub struct WasiHttpCapability {
    transport: Arc<Transport>,
}

struct WasiHttpState {
    case: Arc<CaseContext>,
    queue: RequestQueue,
    /// The 5xx responses that have arrived, and that the guest has not taken from their futures.
    undelivered_errors: Mutex<DeferredFailures>,
}

impl WasiHttpCapability {
    pub fn new(transport: Arc<Transport>) -> Self {
        Self { transport }
    }
}

impl Capability for WasiHttpCapability {
    fn start_case(&self, case: &Arc<CaseContext>) -> Option<Arc<dyn CaseCapability>> {
        let queue = RequestQueue::new(self.transport.clone());
        Some(Arc::new(WasiHttpState { case: case.clone(), queue, undelivered_errors: Mutex::default() }))
    }
}

#[async_trait]
impl CaseCapability for WasiHttpState {
    async fn collect_application_errors(&self) -> Vec<ApplicationError> {
        self.undelivered_errors.lock().drain_entries(&self.case)
    }
}
