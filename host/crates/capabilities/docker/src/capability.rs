//! The hooks through which the runner drives this capability.

use std::sync::Arc;

use parking_lot::Mutex;
use tapgate_capability::{
    Capability, CaseCapability, CaseContext, OperationError, PrerequisiteCheck, RunContext, async_trait,
};
use tapgate_config::Suite;
use tapgate_diagnostics::CommandError;
use tapgate_docker_client::EngineError;
use tapgate_logs::Gate;
use tapgate_policy::DockerAccess;
use tapgate_sandbox::{GuestState, HostBindings};
use wasmtime::component::Linker;

use crate::driver::DockerDriver;
use crate::log_follower::LogFollower;
use crate::operations::FindOutputEntry;
use crate::run_resources::RunResources;
use crate::variant::{find_unmet_requirements, resolve_variant_image};
use crate::{bindings, doctor};

pub struct DockerCapability {
    resources: Arc<RunResources>,
    log_follower: Mutex<Option<LogFollower>>,
}

impl DockerCapability {
    pub fn new(run: Arc<RunContext>, gate: Gate) -> Self {
        Self { resources: Arc::new(RunResources::new(run, gate)), log_follower: Mutex::default() }
    }

    /// Starts to send the logs of `gate.containers` and `gate.compose` to the gate, if either is set.
    async fn start_log_follower(&self) -> Result<(), EngineError> {
        let config = &self.resources.run.suite.registry.gate;
        if config.off.is_some() || (config.containers.is_empty() && config.compose.is_none()) {
            return Ok(());
        }
        let engine = self.resources.get_engine().await?;
        let follower = LogFollower::start_following(engine, self.resources.gate.clone(), config.clone()).await?;
        *self.log_follower.lock() = Some(follower);
        Ok(())
    }

    /// Reads the logs to their current ends, and continues with a new follower. The new one starts
    /// first, so that no line is missed.
    async fn restart_log_follower(&self) {
        let Some(previous_follower) = self.log_follower.lock().take() else { return };
        if let Err(error) = self.start_log_follower().await {
            self.resources.gate.add_gap(format!("the containers cannot be read while the application stops: {error}"));
        }
        previous_follower.drain_logs().await;
    }

    async fn drain_log_follower(&self) {
        let follower = self.log_follower.lock().take();
        if let Some(follower) = follower {
            follower.drain_logs().await;
        }
    }
}

#[async_trait]
impl Capability for DockerCapability {
    async fn check_prerequisites(suite: Option<&Suite>) -> Vec<PrerequisiteCheck> {
        doctor::check_engine_and_images(suite.map(|suite| &suite.registry)).await
    }

    async fn start_run(&self) -> Result<(), CommandError> {
        self.resources.remove_orphans().await;
        let result = self.start_log_follower().await;
        result.map_err(|error| CommandError::unverified(error).with_context("the gate cannot read its containers"))
    }

    /// Checks the variants that the case names. If the lane allows a pull, it happens here, outside the case's timeout.
    async fn find_missing_prerequisite(&self, case: &CaseContext) -> Option<String> {
        for name in case.case.variant.iter().chain(&case.scenario_config().with) {
            if let Some(description) = find_unmet_requirements(case, name) {
                return Some(description);
            }
            // A variant without a grant is denied when the scenario runs it.
            if case.grants.decide(DockerAccess::Variant(name)).is_ok()
                && let Ok(image) = resolve_variant_image(case, name)
                && let Err(error) = self.resources.prepare_image(case, &image).await
            {
                return Some(error.to_string());
            }
        }
        None
    }

    fn start_case(&self, case: &Arc<CaseContext>) -> Option<Arc<dyn CaseCapability>> {
        Some(Arc::new(DockerDriver::new(self.resources.clone(), case.clone())))
    }

    /// Reads the containers' logs up to this point, since stopping the application may remove them.
    async fn prepare_shutdown(&self, will_stop_application: bool) {
        if will_stop_application { self.restart_log_follower().await } else { self.drain_log_follower().await }
    }

    async fn finish_run(&self) {
        self.drain_log_follower().await;
        self.resources.release_reaper();
    }
}

#[async_trait]
impl CaseCapability for DockerDriver {
    async fn has_output_file(&self, path: &str) -> Result<bool, OperationError> {
        let case = &self.resources.case;
        if case.lane().docker.is_none() {
            return Ok(false);
        }
        case.execute_operation(self, FindOutputEntry { path }).await
    }

    async fn record_unobserved_failures(&self) {
        self.record_unobserved_exits().await;
    }

    async fn tear_down(&self) {
        self.remove_all().await;
    }
}

impl HostBindings for DockerCapability {
    fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
        bindings::add_to_linker(linker)
    }
}
