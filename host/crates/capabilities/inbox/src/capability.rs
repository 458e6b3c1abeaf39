//! The inbox's part in the lifecycle of a run.

use std::sync::Arc;

use tapgate_capability::{Capability, CaseCapability, CaseContext, async_trait};

use crate::operations::CaseInbox;
use crate::server::InboxServer;

#[derive(Default)]
pub struct InboxCapability {
    server: Arc<InboxServer>,
}

impl Capability for InboxCapability {
    fn start_case(&self, case: &Arc<CaseContext>) -> Option<Arc<dyn CaseCapability>> {
        Some(Arc::new(CaseInbox::new(self.server.clone(), case.clone())))
    }
}

#[async_trait]
impl CaseCapability for CaseInbox {
    async fn tear_down(&self) {
        self.close_queue().await;
    }
}
