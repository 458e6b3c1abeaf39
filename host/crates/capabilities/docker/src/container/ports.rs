//! A container's network connectivity, and the Unix sockets that forward to its ports through a relay.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_docker_client::{Relay, RelayConnection};
use tokio::net::{UnixListener, UnixStream};
use url::Url;

use super::instance::Container;
use crate::network::NetworkAttachment;
use crate::outcome::ForwardedPort;

const MAX_FORWARDED_PORTS: usize = 32;

impl Container {
    /// The socket stays valid across restarts.
    pub fn forward_port(self: &Arc<Self>, port: u16) -> Result<ForwardedPort, HostCallError> {
        let base_url = Url::parse(&format!("http://{}:{port}", self.name())).map_err(HostCallError::invalid)?;
        let mut socket_paths = self.socket_paths.lock();
        if let Some(socket_path) = socket_paths.get(&port) {
            return Ok(ForwardedPort { base_url, socket_path: socket_path.clone() });
        }
        if socket_paths.len() >= MAX_FORWARDED_PORTS {
            let message = format!("a scenario can connect to at most {MAX_FORWARDED_PORTS} ports of a container");
            return Err(self.case().recorder.record_limit_error(message));
        }
        let socket_path = self.resources.run_resources.generate_socket_path()?;
        let listener = UnixListener::bind(&socket_path).map_err(|error| {
            HostErrorCode::Failed.with_message(format_args!("cannot listen at {}: {error}", socket_path.display()))
        })?;
        socket_paths.insert(port, socket_path.clone());
        let teardown_token = self.resources.teardown_token.clone();
        tokio::spawn(teardown_token.run_until_cancelled_owned(self.clone().accept_connections(listener, port)));
        Ok(ForwardedPort { base_url, socket_path })
    }

    pub async fn set_connected(&self, should_connect: bool) -> Result<(), HostCallError> {
        let Some((network_name, settings)) = self.network.build_endpoint(self.name()) else {
            let key = self.case().grants.format_key("docker.network");
            let message = format!("a pod has one network, which a container cannot leave; set {key} = \"private\"");
            return Err(HostCallError::invalid(message));
        };
        match (self.is_disconnected.load(Ordering::Relaxed), should_connect) {
            (true, true) => self.client.connect_network(network_name, settings).await?,
            (false, false) => self.client.disconnect_network(network_name).await?,
            _ => {}
        }
        self.is_disconnected.store(!should_connect, Ordering::Relaxed);
        Ok(())
    }

    /// Call it before a restart. A container that starts while disconnected would join with an arbitrary address.
    pub async fn restore_network(&self) -> Result<(), HostCallError> {
        if self.is_disconnected.load(Ordering::Relaxed) { self.set_connected(true).await } else { Ok(()) }
    }

    /// Returns `None` if the connection is refused.
    pub(super) async fn connect_to_port(&self, port: u16) -> Result<Option<RelayConnection>, HostCallError> {
        self.verify_running()?;
        let mut addresses: Vec<IpAddr> = vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
        let relay = match &self.network {
            NetworkAttachment::Pod { relay, .. } => relay.clone(),
            NetworkAttachment::Bridge { address, .. } => {
                // The bridge address is tried last, since a disconnected container does not have it.
                addresses.push((*address).into());
                self.get_or_start_relay().await?
            }
        };
        for address in addresses {
            if let Some(connection) = relay.open_connection((address, port).into()).await? {
                return Ok(Some(connection));
            }
        }
        Ok(None)
    }

    async fn accept_connections(self: Arc<Self>, listener: UnixListener, port: u16) {
        while let Ok((stream, _)) = listener.accept().await {
            let teardown_token = self.resources.teardown_token.clone();
            tokio::spawn(teardown_token.run_until_cancelled_owned(self.clone().forward_connection(stream, port)));
        }
    }

    /// On an error the client sees only a closed connection, so the cause is recorded as evidence.
    async fn forward_connection(self: Arc<Self>, stream: UnixStream, port: u16) {
        let cause = match self.connect_to_port(port).await {
            Ok(Some(connection)) => return connection.copy_bidirectional(stream).await,
            Ok(None) => "the connection was refused".into(),
            Err(error) => error.message,
        };
        self.case().recorder.record_evidence(format!("no connection to port {port} of `{}`", self.name()), cause);
    }

    /// Each start has a new network namespace, which needs a new relay.
    async fn get_or_start_relay(&self) -> Result<Arc<Relay>, HostCallError> {
        let mut slot = self.relay.lock().await;
        let start_count = self.state.borrow().start_count;
        if let Some((_, relay)) = slot.as_ref().filter(|(relay_start_count, _)| *relay_start_count == start_count) {
            return Ok(relay.clone());
        }
        let (_, relay) = Box::pin(self.resources.start_relay(&self.client.engine, Some(&self.client.id))).await?;
        *slot = Some((start_count, relay.clone()));
        Ok(relay)
    }
}
