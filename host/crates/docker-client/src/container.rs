//! The engine's calls on one container.

use std::fmt::Display;
use std::sync::Arc;

use bollard::errors::Error;
use bollard::models::{
    ContainerInspectResponse, ContainerWaitResponse, EndpointSettings, NetworkConnectRequest, NetworkDisconnectRequest,
};
use bollard::query_parameters::{AttachContainerOptions, InspectContainerOptions, KillContainerOptions};
use futures_util::StreamExt;

use crate::attachment::{Attachment, OutputStream};
use crate::engine::Engine;
use crate::error::{EngineError, EngineErrorKind};

pub struct EngineContainer {
    pub engine: Arc<Engine>,
    /// Its id or its name on the engine.
    pub id: String,
    /// Identifies it in error messages.
    pub display_name: String,
}

impl EngineContainer {
    /// Call it before `start_process`, so that no output is missed.
    pub async fn attach_streams(&self, has_stdin: bool) -> Result<Attachment, EngineError> {
        let options =
            AttachContainerOptions { stream: true, stdin: has_stdin, stdout: true, stderr: true, ..Default::default() };
        let streams = self.send_request("attach to", self.engine.api.attach_container(&self.id, Some(options))).await?;
        Ok(Attachment { output: OutputStream(streams.output), input: streams.input })
    }

    /// `image` is only used in an error message.
    pub async fn start_process(&self, image: impl Display) -> Result<(), EngineError> {
        let action = format!("start `{}` ({image})", self.display_name);
        self.engine.send_request(action, self.engine.api.start_container(&self.id, None)).await.map(drop)
    }

    pub async fn pause_processes(&self) -> Result<(), EngineError> {
        self.send_request("pause", self.engine.api.pause_container(&self.id)).await
    }

    pub async fn unpause_processes(&self) -> Result<(), EngineError> {
        self.send_request("unpause", self.engine.api.unpause_container(&self.id)).await
    }

    /// Fails with `NotRunning` if the container has exited.
    pub async fn send_signal(&self, signal: &str) -> Result<(), EngineError> {
        let request = self.engine.api.kill_container(&self.id, Some(KillContainerOptions { signal: signal.into() }));
        self.send_request(&format!("send {signal} to"), request).await.map(drop)
    }

    pub async fn connect_network(&self, network: &str, settings: EndpointSettings) -> Result<(), EngineError> {
        let request = NetworkConnectRequest { container: self.id.clone(), endpoint_config: Some(settings) };
        self.send_request("reconnect", self.engine.api.connect_network(network, request)).await
    }

    pub async fn disconnect_network(&self, network: &str) -> Result<(), EngineError> {
        let request = NetworkDisconnectRequest { container: self.id.clone(), force: None };
        self.send_request("disconnect", self.engine.api.disconnect_network(network, request)).await
    }

    pub async fn inspect_details(&self) -> Result<ContainerInspectResponse, EngineError> {
        self.send_request("inspect", self.engine.api.inspect_container(&self.id, None)).await
    }

    /// Like `inspect_details`, and makes the engine measure the writable layer.
    pub async fn inspect_with_size(&self) -> Result<ContainerInspectResponse, EngineError> {
        let options = InspectContainerOptions { size: true };
        self.send_request("measure", self.engine.api.inspect_container(&self.id, Some(options))).await
    }

    /// Call it once the output has ended, since the request has a timeout.
    pub async fn read_exit_code(&self) -> Result<i32, EngineError> {
        let action = format!("read the exit code of `{}`", self.display_name);
        let request = async {
            match self.engine.api.wait_container(&self.id, None).next().await {
                Some(Err(Error::DockerContainerWaitError { code, .. })) => Ok(Some(code)),
                Some(Ok(ContainerWaitResponse { status_code, error: None })) => Ok(Some(status_code)),
                Some(Ok(ContainerWaitResponse { status_code, error: Some(error) })) => {
                    Ok(error.message.unwrap_or_default().is_empty().then_some(status_code))
                }
                other => other.transpose().map(|_| None),
            }
        };
        let exit_code = self.engine.send_request(&action, request).await?;
        exit_code
            .and_then(|code| i32::try_from(code).ok())
            .ok_or_else(|| EngineErrorKind::Unreachable.with_message("the engine returned none").with_action(action))
    }

    /// `verb` precedes the container's name in an error message.
    pub(crate) async fn send_request<T>(
        &self,
        verb: &str,
        request: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, EngineError> {
        self.engine.send_request(format!("{verb} `{}`", self.display_name), request).await
    }
}
