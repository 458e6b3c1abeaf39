//! The capability, and its state for one case.

use std::sync::Arc;

use tapgate_capability::{Capability, CaseCapability, CaseContext};
use tapgate_http_client::{RequestQueue, Transport};

pub struct HttpCapability {
    transport: Arc<Transport>,
}

pub(crate) struct HttpState {
    pub queue: RequestQueue,
}

impl HttpCapability {
    pub fn new(transport: Arc<Transport>) -> Self {
        Self { transport }
    }
}

impl Capability for HttpCapability {
    fn start_case(&self, _: &Arc<CaseContext>) -> Option<Arc<dyn CaseCapability>> {
        Some(Arc::new(HttpState { queue: RequestQueue::new(self.transport.clone()) }))
    }
}

impl CaseCapability for HttpState {}
