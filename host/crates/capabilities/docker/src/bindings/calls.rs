//! The interface's functions, and the `volume`, `outcome` and `container` resources.

use std::time::Duration;

use tapgate_capability::{DeferredFailure, Operation, OperationError, Tracked};
use tapgate_config::text;
use tapgate_http_client::{Client, ClientHandle};
use tapgate_sandbox::{GuestState, HostResult};
use wasmtime::component::{HasSelf, Linker, Resource};

use super::generated::{InvocationBuilder, SpecBuilder, TrackedOutcome, docker};
use crate::driver::DockerDriver;
use crate::operations::{
    ContainerCall, ContainerOperation, ControlAction, ControlContainer, CopyOut, CreateVolume, ExecuteCommand,
    ForwardPort, ReadFile, ReadLogs, RunContainer, StartContainer, WaitForExit, WaitForLog, WriteFile,
};
use crate::outcome::{ContainerHandle, Outcome};
use crate::spec::{InputBytes, InputFile, VolumeIndex};

pub fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
    docker::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
}

impl docker::Host for GuestState {
    async fn run(&mut self, spec: Resource<SpecBuilder>) -> HostResult<Resource<TrackedOutcome>> {
        let spec = self.table.delete(spec)?;
        let result = execute_operation(self, RunContainer(spec.value)).await;
        push_outcome(self, result)
    }

    async fn start(&mut self, spec: Resource<SpecBuilder>) -> HostResult<Resource<ContainerHandle>> {
        let spec = self.table.delete(spec)?;
        let result = execute_operation(self, StartContainer(spec.value)).await;
        self.push_resource(result)
    }
}

impl docker::HostVolume for GuestState {
    async fn create(&mut self) -> HostResult<Resource<VolumeIndex>> {
        let result = execute_operation(self, CreateVolume).await;
        self.push_resource(result.map(VolumeIndex))
    }

    async fn drop(&mut self, volume: Resource<VolumeIndex>) -> wasmtime::Result<()> {
        self.drop_resource(volume)
    }
}

impl docker::HostOutcome for GuestState {
    async fn exit_code(&mut self, outcome: Resource<TrackedOutcome>) -> wasmtime::Result<i32> {
        Ok(inspect_outcome(self, &outcome)?.exit_code)
    }

    async fn stdout(&mut self, outcome: Resource<TrackedOutcome>) -> wasmtime::Result<String> {
        Ok(text::decode_lossy(&inspect_outcome(self, &outcome)?.stdout))
    }

    async fn stderr(&mut self, outcome: Resource<TrackedOutcome>) -> wasmtime::Result<String> {
        Ok(text::decode_lossy(&inspect_outcome(self, &outcome)?.stderr))
    }

    async fn stdout_bytes(&mut self, outcome: Resource<TrackedOutcome>) -> wasmtime::Result<Vec<u8>> {
        Ok(inspect_outcome(self, &outcome)?.stdout.clone())
    }

    async fn file(&mut self, outcome: Resource<TrackedOutcome>, path: String) -> HostResult<Vec<u8>> {
        let container = self.table.get(&outcome)?.container.clone();
        let result = execute_operation(self, ContainerOperation { container, call: ReadFile { path } }).await;
        self.to_host_result(result)
    }

    async fn file_text(&mut self, outcome: Resource<TrackedOutcome>, path: String) -> HostResult<String> {
        Ok(docker::HostOutcome::file(self, outcome, path).await?.map(|bytes| text::decode_lossy(&bytes)))
    }

    async fn drop(&mut self, outcome: Resource<TrackedOutcome>) -> wasmtime::Result<()> {
        self.drop_resource(outcome)
    }
}

impl docker::HostContainer for GuestState {
    async fn name(&mut self, container: Resource<ContainerHandle>) -> wasmtime::Result<String> {
        Ok(self.table.get(&container)?.name.clone())
    }

    async fn exec(
        &mut self,
        container: Resource<ContainerHandle>,
        invocation: Resource<InvocationBuilder>,
    ) -> HostResult<Resource<TrackedOutcome>> {
        let call = ExecuteCommand(self.table.delete(invocation)?.value);
        let result = execute_call(self, container, call).await?;
        push_outcome(self, result)
    }

    async fn wait(
        &mut self,
        container: Resource<ContainerHandle>,
        timeout_ms: Option<u64>,
    ) -> HostResult<Resource<TrackedOutcome>> {
        let result =
            execute_call(self, container, WaitForExit { timeout: timeout_ms.map(Duration::from_millis) }).await?;
        push_outcome(self, result)
    }

    async fn http(&mut self, container: Resource<ContainerHandle>, port: u16) -> HostResult<Resource<ClientHandle>> {
        let result = execute_call(self, container, ForwardPort { port }).await?;
        self.push_resource(
            result.map(|port| ClientHandle::from(Client::with_relay_socket(port.base_url, port.socket_path))),
        )
    }

    async fn logs(&mut self, container: Resource<ContainerHandle>) -> HostResult<String> {
        call_container(self, container, ReadLogs).await
    }

    async fn wait_for_log(
        &mut self,
        container: Resource<ContainerHandle>,
        pattern: String,
        times: u32,
        timeout_ms: Option<u64>,
    ) -> HostResult<()> {
        call_container(self, container, WaitForLog { pattern, times, timeout: timeout_ms.map(Duration::from_millis) })
            .await
    }

    async fn file(&mut self, container: Resource<ContainerHandle>, path: String) -> HostResult<Vec<u8>> {
        call_container(self, container, ReadFile { path }).await
    }

    async fn file_text(&mut self, container: Resource<ContainerHandle>, path: String) -> HostResult<String> {
        Ok(call_container(self, container, ReadFile { path }).await?.map(|bytes| text::decode_lossy(&bytes)))
    }

    async fn write_file(
        &mut self,
        container: Resource<ContainerHandle>,
        path: String,
        contents: Vec<u8>,
        mode: Option<u32>,
    ) -> HostResult<()> {
        call_container(self, container, WriteFile(InputFile { path, contents: InputBytes(contents), mode })).await
    }

    async fn copy_out(
        &mut self,
        container: Resource<ContainerHandle>,
        path: String,
        destination: String,
    ) -> HostResult<()> {
        call_container(self, container, CopyOut { path, destination }).await
    }

    async fn stop(&mut self, container: Resource<ContainerHandle>, grace_ms: Option<u64>) -> HostResult<()> {
        control_container(self, container, ControlAction::Stop { grace_period: grace_ms.map(Duration::from_millis) })
            .await
    }

    async fn kill(&mut self, container: Resource<ContainerHandle>, signal: Option<String>) -> HostResult<()> {
        control_container(self, container, ControlAction::Kill { signal }).await
    }

    async fn restart(&mut self, container: Resource<ContainerHandle>) -> HostResult<()> {
        control_container(self, container, ControlAction::Restart).await
    }

    async fn pause(&mut self, container: Resource<ContainerHandle>) -> HostResult<()> {
        control_container(self, container, ControlAction::Pause).await
    }

    async fn unpause(&mut self, container: Resource<ContainerHandle>) -> HostResult<()> {
        control_container(self, container, ControlAction::Unpause).await
    }

    async fn disconnect(&mut self, container: Resource<ContainerHandle>) -> HostResult<()> {
        control_container(self, container, ControlAction::Disconnect).await
    }

    async fn reconnect(&mut self, container: Resource<ContainerHandle>) -> HostResult<()> {
        control_container(self, container, ControlAction::Reconnect).await
    }

    async fn drop(&mut self, container: Resource<ContainerHandle>) -> wasmtime::Result<()> {
        self.drop_resource(container)
    }
}

/// `state` is borrowed mutably because it is not `Sync`.
async fn execute_operation<O: Operation<Driver = DockerDriver>>(
    state: &mut GuestState,
    operation: O,
) -> Result<O::Output, OperationError> {
    let driver = state.capabilities.get_state::<DockerDriver>();
    state.case.execute_operation(&*driver, operation).await
}

/// The outer error is an invalid handle.
async fn execute_call<C: ContainerCall>(
    state: &mut GuestState,
    container: Resource<ContainerHandle>,
    call: C,
) -> wasmtime::Result<Result<C::Output, OperationError>> {
    let container = state.table.get(&container)?.clone();
    Ok(execute_operation(state, ContainerOperation { container, call }).await)
}

/// Executes a call whose result is copied to the guest.
async fn call_container<C: ContainerCall>(
    state: &mut GuestState,
    container: Resource<ContainerHandle>,
    call: C,
) -> HostResult<C::Output> {
    let result = execute_call(state, container, call).await?;
    state.to_host_result(result)
}

async fn control_container(
    state: &mut GuestState,
    container: Resource<ContainerHandle>,
    action: ControlAction,
) -> HostResult<()> {
    let container = state.table.get(&container)?.clone();
    let result = execute_operation(state, ControlContainer { container, action }).await;
    state.to_host_result(result)
}

/// A non-zero exit code fails the case unless the scenario reads the code or the output.
fn push_outcome(
    state: &mut GuestState,
    result: Result<Outcome, OperationError>,
) -> HostResult<Resource<TrackedOutcome>> {
    let failure = result.as_ref().ok().and_then(Outcome::describe_failure);
    let deferred_id = failure.map(|failure| state.defer_failure(DeferredFailure::Command(failure))).transpose()?;
    state.push_resource(result.map(|value| Tracked { value, deferred_id }))
}

fn inspect_outcome<'a>(state: &'a mut GuestState, outcome: &Resource<TrackedOutcome>) -> wasmtime::Result<&'a Outcome> {
    let outcome = state.table.get(outcome)?;
    state.deferred.dismiss_failure(outcome.deferred_id);
    Ok(&outcome.value)
}
