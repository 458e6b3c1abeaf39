//! The operations on one existing container.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tapgate_capability::{Authorizer, Operation, OperationError, OperationOutput, OperationPermit};
use tapgate_diagnostics::HostCallError;

use crate::admission::{InputAuthorizer, resolve_file, resolve_invocation};
use crate::container::Container;
use crate::driver::DockerDriver;
use crate::outcome::{ContainerHandle, ForwardedPort, Outcome};
use crate::spec::{InputFile, Invocation};

/// The operation that applies `call` to `container`.
#[derive(Serialize)]
pub struct ContainerOperation<C> {
    pub container: ContainerHandle,
    pub call: C,
}

pub trait ContainerCall: Serialize + Send {
    const NAME: &'static str;
    type Output: OperationOutput;

    /// A handle proves that the container was authorized, so only a call that sends it data needs more.
    fn authorize_call(&self, _: &mut InputAuthorizer<'_, '_>) -> Result<(), HostCallError> {
        Ok(())
    }

    fn perform_call(
        self,
        container: &Arc<Container>,
        permit: &OperationPermit<'_>,
    ) -> impl Future<Output = Result<Self::Output, HostCallError>> + Send;
}

impl<C: ContainerCall> Operation for ContainerOperation<C> {
    const NAME: &'static str = C::NAME;
    const IS_EXTERNAL: bool = true;
    type Driver = DockerDriver;
    type Output = C::Output;

    fn authorize_io(&self, _: &DockerDriver, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        self.call.authorize_call(&mut InputAuthorizer { authorizer, image: &self.container.image })
    }

    async fn perform_io(
        self,
        driver: &DockerDriver,
        permit: &OperationPermit<'_>,
    ) -> Result<C::Output, OperationError> {
        Ok(self.call.perform_call(&driver.get_container(&self.container), permit).await?)
    }
}

#[derive(Serialize)]
pub struct ExecuteCommand(pub Invocation);

impl ContainerCall for ExecuteCommand {
    const NAME: &'static str = "docker.exec";
    type Output = Outcome;

    fn authorize_call(&self, inputs: &mut InputAuthorizer<'_, '_>) -> Result<(), HostCallError> {
        if self.0.argv.is_empty() {
            return Err(HostCallError::invalid("the command is empty"));
        }
        inputs.authorize_invocation(&self.0, &self.0.env)
    }

    async fn perform_call(
        self,
        container: &Arc<Container>,
        permit: &OperationPermit<'_>,
    ) -> Result<Outcome, HostCallError> {
        let Self(mut invocation) = self;
        let command_line = invocation.argv.join(" ");
        resolve_invocation(permit, &mut invocation)?;
        container.execute_command(&invocation, &command_line).await
    }
}

#[derive(Serialize)]
pub struct WaitForExit {
    pub timeout: Option<Duration>,
}

impl ContainerCall for WaitForExit {
    const NAME: &'static str = "docker.wait";
    type Output = Outcome;

    async fn perform_call(self, container: &Arc<Container>, _: &OperationPermit<'_>) -> Result<Outcome, HostCallError> {
        container.wait_for_outcome(self.timeout).await
    }
}

#[derive(Serialize)]
pub struct WaitForLog {
    pub pattern: String,
    pub times: u32,
    pub timeout: Option<Duration>,
}

impl ContainerCall for WaitForLog {
    const NAME: &'static str = "docker.wait-for-log";
    type Output = ();

    async fn perform_call(self, container: &Arc<Container>, _: &OperationPermit<'_>) -> Result<(), HostCallError> {
        container.wait_for_log(&self.pattern, self.times, self.timeout).await
    }
}

#[derive(Serialize)]
pub struct ReadLogs;

impl ContainerCall for ReadLogs {
    const NAME: &'static str = "docker.read-logs";
    type Output = String;

    async fn perform_call(self, container: &Arc<Container>, _: &OperationPermit<'_>) -> Result<String, HostCallError> {
        Ok(container.read_logs())
    }
}

#[derive(Serialize)]
pub struct ForwardPort {
    pub port: u16,
}

impl ContainerCall for ForwardPort {
    const NAME: &'static str = "docker.forward-port";
    type Output = ForwardedPort;

    async fn perform_call(
        self,
        container: &Arc<Container>,
        _: &OperationPermit<'_>,
    ) -> Result<ForwardedPort, HostCallError> {
        container.forward_port(self.port)
    }
}

#[derive(Serialize)]
pub struct ReadFile {
    pub path: String,
}

impl ContainerCall for ReadFile {
    const NAME: &'static str = "docker.read-file";
    type Output = Vec<u8>;

    async fn perform_call(self, container: &Arc<Container>, _: &OperationPermit<'_>) -> Result<Vec<u8>, HostCallError> {
        container.read_file(&self.path).await
    }
}

#[derive(Serialize)]
pub struct WriteFile(pub InputFile);

impl ContainerCall for WriteFile {
    const NAME: &'static str = "docker.write-file";
    type Output = ();

    fn authorize_call(&self, inputs: &mut InputAuthorizer<'_, '_>) -> Result<(), HostCallError> {
        inputs.authorize_file(&self.0)
    }

    async fn perform_call(self, container: &Arc<Container>, permit: &OperationPermit<'_>) -> Result<(), HostCallError> {
        let Self(mut file) = self;
        resolve_file(permit, &mut file)?;
        container.write_file(&file).await
    }
}

#[derive(Serialize)]
pub struct CopyOut {
    pub path: String,
    /// A path under `out/`.
    pub destination: String,
}

impl ContainerCall for CopyOut {
    const NAME: &'static str = "docker.copy-out";
    type Output = ();

    /// Denies a destination outside `out/`, even if there is no file to write.
    fn authorize_call(&self, inputs: &mut InputAuthorizer<'_, '_>) -> Result<(), HostCallError> {
        let destination = if self.destination.is_empty() { "." } else { &self.destination };
        inputs.authorizer.case().has_output_file(destination).map(drop)
    }

    async fn perform_call(self, container: &Arc<Container>, _: &OperationPermit<'_>) -> Result<(), HostCallError> {
        container.copy_out(&self.path, &self.destination).await
    }
}
