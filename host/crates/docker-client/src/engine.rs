//! A connection to the engine, on which every call has a timeout or a liveness check.

use std::fmt::Display;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bollard::Docker;
use bollard::errors::Error;
use jiff::Timestamp;
use tokio::time::{sleep, timeout};

use crate::endpoint::{ConnectError, Endpoint};
use crate::error::{EngineError, EngineErrorKind};

/// An engine that does not respond to a ping within this time is considered unreachable.
const PING_TIMEOUT: Duration = Duration::from_secs(10);
const PING_INTERVAL: Duration = Duration::from_secs(5);
/// Divides both of the above after a failed ping, so that later calls fail sooner.
const UNRESPONSIVE_DIVISOR: u32 = 10;
/// Applies to one request to an engine that still responds to pings.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(180);
const MIN_API_VERSION: (usize, usize) = (1, 41);

pub struct Engine {
    pub(crate) api: Docker,
    endpoint: Endpoint,
    /// For example `linux/amd64`.
    platform: String,
    /// The engine's version, address and API version.
    description: String,
    has_missed_ping: AtomicBool,
}

impl Engine {
    /// Connects to the engine that the `docker` command would use. An error's message includes a remedy.
    pub async fn from_environment() -> Result<Self, EngineError> {
        Self::connect_to(Endpoint::from_environment()?).await
    }

    pub async fn connect_to(endpoint: Endpoint) -> Result<Self, EngineError> {
        let host = &endpoint.host;
        if endpoint.is_socket_missing() {
            let remedy = "install and start Docker, or point DOCKER_HOST at an engine";
            return Err(
                EngineErrorKind::EngineMissing.with_message(format_args!("no Docker engine at {host}\n{remedy}"))
            );
        }
        let handshake = async {
            let api = endpoint.create_client()?.negotiate_version().await?;
            let version = api.version().await?;
            Ok((api, version))
        };
        let result = timeout(PING_TIMEOUT, handshake).await.unwrap_or(Err(ConnectError::Timeout));
        let (api, version) = result.map_err(|error| {
            let remedy = match is_permission_denied(&error) {
                true => "join the `docker` group, or use rootless Docker",
                false => "check that `docker version` can connect to it",
            };
            EngineErrorKind::Unreachable
                .with_message(format_args!("cannot use the Docker engine at {host}: {error}\n{remedy}"))
        })?;

        let api_version = api.client_version();
        let description = format!("Docker {} at {host}, API {api_version}", version.version.unwrap_or_default());
        if (api_version.major_version, api_version.minor_version) < MIN_API_VERSION {
            let message = format!("{description}, is too old\nupgrade it to 20.10 or later");
            return Err(EngineErrorKind::EngineMissing.with_message(message));
        }
        let platform = format!("{}/{}", version.os.unwrap_or_default(), version.arch.unwrap_or_default());
        Ok(Self { api, endpoint, platform, description, has_missed_ping: AtomicBool::new(false) })
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    pub fn platform(&self) -> &str {
        &self.platform
    }

    pub fn description(&self) -> &str {
        &self.description
    }

    pub async fn read_system_time(&self) -> Result<Timestamp, EngineError> {
        let system_time = self.send_request("read the engine's clock", self.api.info()).await?.system_time;
        system_time
            .and_then(|time| time.parse().ok())
            .ok_or_else(|| EngineErrorKind::Failed.with_message("the engine did not report a valid `SystemTime`"))
    }

    /// Awaits `future` for as long as the engine responds to pings.
    pub async fn run_with_liveness_check<T>(&self, future: impl Future<Output = T>) -> Result<T, EngineError> {
        tokio::select! {
            biased;
            output = future => Ok(output),
            () = Box::pin(self.wait_for_failed_ping()) => {
                let message = format!("the engine at {} stopped responding", self.endpoint.host);
                Err(EngineErrorKind::Unreachable.with_message(message))
            }
        }
    }

    /// Awaits `request` with a timeout and a liveness check. `action` completes "cannot …".
    pub(crate) async fn send_request<T>(
        &self,
        action: impl Display,
        request: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, EngineError> {
        let result = self.run_with_liveness_check(timeout(REQUEST_TIMEOUT, request)).await;
        let result = result.map_err(|error| error.with_action(&action))?;
        result.unwrap_or(Err(Error::RequestTimeoutError)).map_err(|error| EngineError::from_api_error(action, &error))
    }

    async fn wait_for_failed_ping(&self) {
        loop {
            let divisor = if self.has_missed_ping.load(Ordering::Relaxed) { UNRESPONSIVE_DIVISOR } else { 1 };
            sleep(PING_INTERVAL / divisor).await;
            let is_responsive = matches!(timeout(PING_TIMEOUT / divisor, self.api.ping()).await, Ok(Ok(_)));
            self.has_missed_ping.store(!is_responsive, Ordering::Relaxed);
            if !is_responsive {
                return;
            }
        }
    }
}

fn is_permission_denied(error: &ConnectError) -> bool {
    let first: &dyn std::error::Error = match error {
        // This variant's `source` skips the I/O error itself.
        ConnectError::Api(Error::IOError { err }) => err,
        error => error,
    };
    std::iter::successors(Some(first), |error| error.source())
        .filter_map(|error| error.downcast_ref::<io::Error>())
        .any(|error| error.kind() == io::ErrorKind::PermissionDenied)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn detects_a_permission_error_by_its_kind() {
        let create_error = |kind: io::ErrorKind| ConnectError::Api(io::Error::from(kind).into());
        assert!(is_permission_denied(&create_error(io::ErrorKind::PermissionDenied)));
        assert!(!is_permission_denied(&create_error(io::ErrorKind::ConnectionRefused)));
        assert!(!is_permission_denied(&ConnectError::Timeout));
    }
}
