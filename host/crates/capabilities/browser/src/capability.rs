//! The capability's part in the lifecycle of a run.

use std::sync::Arc;

use tapgate_capability::{
    Capability, CaseCapability, CaseContext, PrerequisiteCheck, async_trait, iterate_required_lanes,
};
use tapgate_config::Suite;

use crate::executable::find_executable;
use crate::session::BrowserSession;
use crate::shared_browser::SharedBrowser;

#[derive(Default)]
pub struct BrowserCapability {
    browser: Arc<SharedBrowser>,
}

#[async_trait]
impl Capability for BrowserCapability {
    async fn check_prerequisites(suite: Option<&Suite>) -> Vec<PrerequisiteCheck> {
        let is_required =
            suite.is_some_and(|suite| iterate_required_lanes(&suite.registry).any(|lane| !lane.browser.is_empty()));
        let executable = find_executable(suite);
        vec![PrerequisiteCheck::new("Chromium", executable.as_ref().map(|path| path.display()), is_required)]
    }

    fn start_case(&self, case: &Arc<CaseContext>) -> Option<Arc<dyn CaseCapability>> {
        Some(Arc::new(BrowserSession::new(self.browser.clone(), case.clone())))
    }

    async fn finish_cases(&self) {
        self.browser.stop_process().await;
    }
}
