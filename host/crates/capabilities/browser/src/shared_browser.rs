//! The Chromium process that the cases of a run share.

use std::sync::Arc;

use tapgate_capability::{CaseContext, OperationError};
use tapgate_events::{Failure, FailureCause};
use tokio::sync::Mutex;

use crate::chromium::Chromium;
use crate::executable::find_executable;

/// Starts Chromium when the first page opens, and again after a crash.
#[derive(Default)]
pub struct SharedBrowser {
    chromium: Mutex<Option<Arc<Chromium>>>,
}

impl SharedBrowser {
    /// Fails with `MissingPrerequisite`. If Chromium is installed and does not start, it also records a
    /// failure, which takes precedence over a skip.
    pub async fn get_or_start(&self, case: &CaseContext) -> Result<Arc<Chromium>, OperationError> {
        let mut current = self.chromium.lock().await;
        if let Some(crashed) = current.take_if(|chromium| chromium.connection.is_closed()) {
            crashed.stop_process().await;
        }
        if let Some(chromium) = &*current {
            return Ok(chromium.clone());
        }
        let executable = find_executable(Some(&case.run.suite))
            .map_err(|error| OperationError::MissingPrerequisite(error.to_string()))?;
        let chromium =
            Chromium::start_process(&executable, &case.run, case.grants.surfaces()).await.map_err(|error| {
                let failure = Failure::new(FailureCause::Error, "the browser did not start").with_message(&error);
                case.recorder.record_failure(failure);
                OperationError::MissingPrerequisite(error.to_string())
            })?;
        Ok(current.insert(Arc::new(chromium)).clone())
    }

    pub async fn stop_process(&self) {
        if let Some(chromium) = self.chromium.lock().await.take() {
            chromium.stop_process().await;
        }
    }
}
