//! The operations that involve the state of the whole attempt, and not only one container.

use std::time::Duration;

use serde::Serialize;
use tapgate_capability::{Authorizer, Operation, OperationError, OperationPermit};
use tapgate_diagnostics::HostCallError;
use tapgate_policy::DockerAccess;

use crate::admission::{authorize_spec, resolve_spec};
use crate::driver::DockerDriver;
use crate::outcome::{ContainerHandle, Outcome};
use crate::spec::ContainerSpec;

/// Returns the volume's index.
#[derive(Serialize)]
pub struct CreateVolume;

/// Creates and starts a container, and waits for its exit.
#[derive(Serialize)]
pub struct RunContainer(pub ContainerSpec);

/// Creates and starts a container, and waits until it is ready.
#[derive(Serialize)]
pub struct StartContainer(pub ContainerSpec);

#[derive(Serialize)]
pub struct ControlContainer {
    pub container: ContainerHandle,
    pub action: ControlAction,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ControlAction {
    Stop { grace_period: Option<Duration> },
    Kill { signal: Option<String> },
    Restart,
    Pause,
    Unpause,
    Disconnect,
    Reconnect,
}

/// Returns whether `path` exists in the containers' `out/` volume.
#[derive(Serialize)]
pub struct FindOutputEntry<'a> {
    pub path: &'a str,
}

impl Operation for CreateVolume {
    const NAME: &'static str = "docker.create-volume";
    const IS_EXTERNAL: bool = true;
    type Driver = DockerDriver;
    type Output = usize;

    fn authorize_io(&self, _: &DockerDriver, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        authorizer.require_access(DockerAccess::Volume)
    }

    async fn perform_io(self, driver: &DockerDriver, _: &OperationPermit<'_>) -> Result<usize, OperationError> {
        driver.resources.check_object_limit()?;
        Ok(driver.resources.register_volume().0)
    }
}

impl Operation for RunContainer {
    const NAME: &'static str = "docker.run";
    const IS_EXTERNAL: bool = true;
    type Driver = DockerDriver;
    type Output = Outcome;

    fn authorize_io(&self, _: &DockerDriver, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        if !self.0.readiness.is_empty() {
            return Err(HostCallError::invalid(
                "`run` waits for the container to exit and takes no `ready`; use `start`",
            ));
        }
        authorize_spec(authorizer, &self.0)
    }

    async fn perform_io(self, driver: &DockerDriver, permit: &OperationPermit<'_>) -> Result<Outcome, OperationError> {
        let Self(mut spec) = self;
        let image = resolve_spec(permit, &mut spec)?;
        let container = driver.create_container(image, spec).await?;
        Ok(container.run_until_exit().await?)
    }
}

impl Operation for StartContainer {
    const NAME: &'static str = "docker.start";
    const IS_EXTERNAL: bool = true;
    type Driver = DockerDriver;
    type Output = ContainerHandle;

    fn authorize_io(&self, _: &DockerDriver, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        authorize_spec(authorizer, &self.0)
    }

    async fn perform_io(
        self,
        driver: &DockerDriver,
        permit: &OperationPermit<'_>,
    ) -> Result<ContainerHandle, OperationError> {
        let Self(mut spec) = self;
        let image = resolve_spec(permit, &mut spec)?;
        let container = driver.create_container(image, spec).await?;
        container.start_until_ready().await?;
        Ok(container.handle().clone())
    }
}

impl Operation for ControlContainer {
    const NAME: &'static str = "docker.control";
    const IS_EXTERNAL: bool = true;
    type Driver = DockerDriver;
    type Output = ();

    /// A handle proves that the container was authorized.
    fn authorize_io(&self, _: &DockerDriver, _: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        Ok(())
    }

    async fn perform_io(self, driver: &DockerDriver, _: &OperationPermit<'_>) -> Result<(), OperationError> {
        let container = driver.get_container(&self.container);
        let result = match self.action {
            ControlAction::Stop { grace_period } => container.stop_gracefully(grace_period).await,
            ControlAction::Kill { signal } => container.kill_with_signal(signal.as_deref()).await,
            ControlAction::Restart => driver.restart_container(&container).await,
            ControlAction::Pause => container.pause_processes().await,
            ControlAction::Unpause => container.unpause_processes().await,
            ControlAction::Disconnect => container.set_connected(false).await,
            ControlAction::Reconnect => container.set_connected(true).await,
        };
        Ok(result?)
    }
}

impl Operation for FindOutputEntry<'_> {
    const NAME: &'static str = "docker.find-out";
    type Driver = DockerDriver;
    type Output = bool;

    /// A case needs no grant for its own `out/`.
    fn authorize_io(&self, _: &DockerDriver, _: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        Ok(())
    }

    async fn perform_io(self, driver: &DockerDriver, _: &OperationPermit<'_>) -> Result<bool, OperationError> {
        Ok(driver.has_output_volume_entry(self.path).await?)
    }
}
