//! The capability's state for a run and for an instance.

use std::sync::Arc;

use tapgate_capability::{Capability, CaseCapability, CaseContext, async_trait};
use tapgate_sandbox::GuestState;

use crate::environment::find_missing_secret;
use crate::filesystem::Filesystem;
use crate::host::{ContentCache, HostTree};

#[derive(Default)]
pub struct FilesystemCapability {
    cache: Arc<ContentCache>,
}

#[async_trait]
impl Capability for FilesystemCapability {
    async fn find_missing_prerequisite(&self, case: &CaseContext) -> Option<String> {
        find_missing_secret(case).await
    }

    fn start_case(&self, case: &Arc<CaseContext>) -> Option<Arc<dyn CaseCapability>> {
        let tree = HostTree::new(case.file_access.clone()?, &case.run.suite, self.cache.clone());
        Some(Arc::new(Filesystem::new(case.clone(), tree)))
    }
}

impl CaseCapability for Filesystem {}

/// Returns `None` unless the guest is a test file.
pub fn get_filesystem(state: &GuestState) -> Option<Arc<Filesystem>> {
    state.case.file_access.is_some().then(|| state.capabilities.get_state())
}
