//! The capability's state, which is the same for all cases.

use std::sync::Arc;

use tapgate_capability::{Capability, CaseCapability, CaseContext};
use tapgate_http_client::Transport;

use crate::judge::Judge;

pub struct JudgeCapability(Arc<Judge>);

impl JudgeCapability {
    pub fn new(transport: Arc<Transport>) -> Self {
        Self(Arc::new(Judge::new(transport)))
    }
}

impl Capability for JudgeCapability {
    fn start_case(&self, _: &Arc<CaseContext>) -> Option<Arc<dyn CaseCapability>> {
        Some(self.0.clone())
    }
}

impl CaseCapability for Judge {}
