//! The traits through which the runner drives each capability.

use std::any::Any;
use std::sync::Arc;

use async_trait::async_trait;
use tapgate_config::Suite;
use tapgate_diagnostics::CommandError;

use crate::application_error::ApplicationError;
use crate::case_context::CaseContext;
use crate::output::OperationError;
use crate::prerequisite::PrerequisiteCheck;

/// A capability's state for one run. It is created once the application is healthy, and the runner
/// calls the methods that take `self` in the order in which they are declared.
#[async_trait]
pub trait Capability: Send + Sync + 'static {
    /// Returns this capability's rows of `tapgate doctor`. `suite` is `None` outside a suite.
    async fn check_prerequisites(_suite: Option<&Suite>) -> Vec<PrerequisiteCheck>
    where
        Self: Sized,
    {
        Vec::new()
    }

    /// An error ends the run before any case starts.
    async fn start_run(&self) -> Result<(), CommandError> {
        Ok(())
    }

    /// Describes what this machine lacks for `case`. The time that it takes is not part of the case's timeout.
    async fn find_missing_prerequisite(&self, _case: &CaseContext) -> Option<String> {
        None
    }

    /// Creates the state for one attempt, if the capability has any. It must be cheap, since most
    /// cases do not use most capabilities.
    fn start_case(&self, _case: &Arc<CaseContext>) -> Option<Arc<dyn CaseCapability>> {
        None
    }

    /// Every case has been torn down.
    async fn finish_cases(&self) {}

    /// The application is about to be stopped if `will_stop_application`, and is otherwise left running.
    async fn prepare_shutdown(&self, _will_stop_application: bool) {}

    /// The gate closes after this call.
    async fn finish_run(&self) {}
}

/// A capability's state for one instance, which all its tests share. It lives outside the guest's store, so that teardown works
/// after a trap or a timeout.
#[async_trait]
pub trait CaseCapability: Any + Send + Sync {
    /// Returns whether `path` exists in a part of `out/` that this capability has not copied to the host yet.
    async fn has_output_file(&self, _path: &str) -> Result<bool, OperationError> {
        Ok(false)
    }

    /// Returns the application errors that the scenario did not inspect. The guest or a test has ended.
    async fn collect_application_errors(&self) -> Vec<ApplicationError> {
        Vec::new()
    }

    /// Records any other failure that the scenario did not observe. The guest or a test has ended.
    async fn record_unobserved_failures(&self) {}

    /// A test has ended with all its failures recorded, and another follows on this instance.
    async fn finish_test(&self) {}

    /// Releases the attempt's resources. It is called however the attempt ended.
    async fn tear_down(&self) {}
}

/// The states of all capabilities for one attempt, in the order of the runner's list.
#[derive(Clone)]
pub struct CaseCapabilities(Arc<[Arc<dyn CaseCapability>]>);

impl CaseCapabilities {
    pub fn start_case(capabilities: &[Box<dyn Capability>], case: &Arc<CaseContext>) -> Self {
        Self(capabilities.iter().filter_map(|capability| capability.start_case(case)).collect())
    }

    /// Adds a state that the runner provides.
    pub fn with_state(&self, state: Arc<dyn CaseCapability>) -> Self {
        Self(self.0.iter().cloned().chain([state]).collect())
    }

    /// Panics if no capability's `start_case` returned a `T`.
    pub fn get_state<T: CaseCapability>(&self) -> Arc<T> {
        self.find_state().expect("the capability is in the runner's list")
    }

    pub fn find_state<T: CaseCapability>(&self) -> Option<Arc<T>> {
        let state = self.0.iter().find(|state| (&***state as &dyn Any).is::<T>())?;
        let state: Arc<dyn Any + Send + Sync> = state.clone();
        state.downcast().ok()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Arc<dyn CaseCapability>> {
        self.0.iter()
    }
}
