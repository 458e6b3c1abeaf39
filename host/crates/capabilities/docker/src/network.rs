//! A case's network, which is a pod or a bridge of its own.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use tapgate_capability::OperationError;
use tapgate_config::Network as NetworkMode;
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_docker_client::models::{EndpointIpamConfig, EndpointSettings, Ipam, IpamConfig, NetworkCreateRequest};
use tapgate_docker_client::{Engine, EngineError, EngineErrorKind, POD_HOSTNAME, Relay};

use crate::case_resources::CaseResources;
use crate::run_resources::SubnetPool;

/// Without this option, an internal network still reaches the engine's host at the bridge's address.
const INHIBIT_IPV4_OPTION: &str = "com.docker.network.bridge.inhibit_ipv4";
const MAX_SUBNET_ATTEMPTS: usize = 8;

pub enum CaseNetwork {
    /// The relay's container owns the network namespace, so that it survives any other container's restart.
    Pod {
        relay_id: String,
        relay: Arc<Relay>,
    },
    Bridge {
        name: String,
        subnet: String,
        is_internal: bool,
        address_count: AtomicU32,
    },
}

/// One container's membership in the case's network.
pub enum NetworkAttachment {
    Pod { relay_id: String, relay: Arc<Relay> },
    Bridge { network_name: String, address: Ipv4Addr, is_internal: bool },
}

impl CaseNetwork {
    pub async fn create_network(resources: &CaseResources, engine: &Arc<Engine>) -> Result<Self, OperationError> {
        match resources.grant().network {
            NetworkMode::Pod => Ok(Self::create_pod(resources, engine).await?),
            mode => Self::create_bridge(resources, engine, mode == NetworkMode::Private).await,
        }
    }

    pub fn add_container(&self, hostname: &str) -> Result<NetworkAttachment, HostCallError> {
        match self {
            Self::Pod { relay_id, relay } => {
                relay.add_hostname(hostname);
                Ok(NetworkAttachment::Pod { relay_id: relay_id.clone(), relay: relay.clone() })
            }
            Self::Bridge { name, subnet, is_internal, address_count } => {
                let address = compute_host_address(subnet, address_count.fetch_add(1, Ordering::Relaxed))
                    .ok_or_else(|| HostErrorCode::Failed.with_message(format_args!("{subnet} has no address left")))?;
                Ok(NetworkAttachment::Bridge { network_name: name.clone(), address, is_internal: *is_internal })
            }
        }
    }

    /// Call it after the network is removed.
    pub fn release_subnet(&self, pool: &SubnetPool) {
        if let Self::Bridge { subnet, .. } = self {
            pool.unused.lock().push(subnet.clone());
        }
    }

    async fn create_pod(resources: &CaseResources, engine: &Arc<Engine>) -> Result<Self, HostCallError> {
        let (relay_id, relay) = resources.start_relay(engine, None).await?;
        ["localhost", POD_HOSTNAME].into_iter().for_each(|hostname| relay.add_hostname(hostname));
        engine.run_with_liveness_check(relay.start_dns_server()).await??;
        Ok(Self::Pod { relay_id, relay })
    }

    /// The engine keeps a container's address across a restart only in a subnet that was specified
    /// explicitly. A temporary network therefore lets the engine choose a free subnet first.
    async fn create_bridge(
        resources: &CaseResources,
        engine: &Arc<Engine>,
        is_internal: bool,
    ) -> Result<Self, OperationError> {
        let pool = &resources.run_resources.subnets;
        let _allocation_guard = pool.allocation_lock.lock().await;
        let mut attempt = 1;
        loop {
            let unused_subnet = pool.unused.lock().pop();
            let subnet = match unused_subnet {
                Some(subnet) => subnet,
                None => find_free_subnet(resources, engine).await?,
            };
            let request = build_network_request(resources, engine, Some(subnet), is_internal)?;
            match send_network_request(resources, engine, request).await {
                Ok(name) => {
                    let subnet = inspect_bridge(engine, &name, is_internal).await?;
                    return Ok(Self::Bridge { name, subnet, is_internal, address_count: 0.into() });
                }
                // Another client of the engine has taken the subnet in the meantime.
                Err(error) if error.kind == EngineErrorKind::SubnetOverlap && attempt < MAX_SUBNET_ATTEMPTS => {
                    attempt += 1
                }
                Err(error) => return Err(HostCallError::from(error).into()),
            }
        }
    }
}

impl NetworkAttachment {
    pub fn get_network_mode(&self) -> String {
        match self {
            Self::Pod { relay_id, .. } => format!("container:{relay_id}"),
            Self::Bridge { network_name, .. } => network_name.clone(),
        }
    }

    /// Returns the name of the network to join and the settings for it, or `None` in a pod.
    pub fn build_endpoint(&self, hostname: &str) -> Option<(&str, EndpointSettings)> {
        let Self::Bridge { network_name, address, .. } = self else { return None };
        let ipam_config = Some(EndpointIpamConfig { ipv4_address: Some(address.to_string()), ..Default::default() });
        Some((
            network_name,
            EndpointSettings { ipam_config, aliases: Some(vec![hostname.into()]), ..Default::default() },
        ))
    }

    /// Older engines forward an internal network's DNS queries to the outside, unless the upstream
    /// server is set to an address where nothing listens.
    pub fn get_dns_servers(&self) -> Option<Vec<String>> {
        matches!(self, Self::Bridge { is_internal: true, .. }).then(|| vec!["127.0.0.1".into()])
    }
}

async fn find_free_subnet(resources: &CaseResources, engine: &Arc<Engine>) -> Result<String, OperationError> {
    let request = build_network_request(resources, engine, None, true)?;
    let name = send_network_request(resources, engine, request).await.map_err(HostCallError::from)?;
    let subnet = inspect_bridge(engine, &name, true).await?;
    engine.remove_network(&name).await.map_err(HostCallError::from)?;
    Ok(subnet)
}

fn build_network_request(
    resources: &CaseResources,
    engine: &Engine,
    subnet: Option<String>,
    is_internal: bool,
) -> Result<NetworkCreateRequest, HostCallError> {
    let ipam_config = subnet.map(|subnet| IpamConfig { subnet: Some(subnet), ..Default::default() });
    Ok(NetworkCreateRequest {
        name: resources.register_network(),
        driver: Some("bridge".into()),
        internal: Some(is_internal),
        enable_ipv6: Some(false),
        options: is_internal.then(|| HashMap::from([(INHIBIT_IPV4_OPTION.into(), "true".into())])),
        ipam: ipam_config.map(|config| Ipam { config: Some(vec![config]), ..Default::default() }),
        labels: Some(resources.create_labels(engine)?),
        ..Default::default()
    })
}

/// Returns the network's name.
async fn send_network_request(
    resources: &CaseResources,
    engine: &Arc<Engine>,
    request: NetworkCreateRequest,
) -> Result<String, EngineError> {
    let name = request.name.clone();
    let engine = engine.clone();
    resources.run_to_completion(async move { engine.create_network(request).await }).await?;
    Ok(name)
}

/// Returns the network's subnet, after verifying that an internal network is isolated from the host.
async fn inspect_bridge(engine: &Engine, name: &str, is_internal: bool) -> Result<String, OperationError> {
    let network = engine.inspect_network(name).await.map_err(HostCallError::from)?;
    let is_isolated = network.internal == Some(true)
        && network.options.is_some_and(|options| options.contains_key(INHIBIT_IPV4_OPTION));
    if is_internal && !is_isolated {
        let message = "this engine cannot isolate a network from its host; use `network = \"pod\"`";
        return Err(OperationError::MissingPrerequisite(message.into()));
    }
    let subnet = network.ipam.and_then(|ipam| ipam.config?.into_iter().next()?.subnet);
    Ok(subnet.ok_or_else(|| HostErrorCode::Failed.with_message("the engine assigned no subnet to the network"))?)
}

/// Returns the host address number `index`, skipping the network, gateway and broadcast addresses.
fn compute_host_address(subnet: &str, index: u32) -> Option<Ipv4Addr> {
    let (network_address, prefix_length) = subnet.split_once('/')?;
    let network_address = network_address.parse::<Ipv4Addr>().ok()?;
    let broadcast_offset = u32::MAX.checked_shr(prefix_length.parse().ok()?)?;
    (index + 2 < broadcast_offset).then(|| Ipv4Addr::from_bits(network_address.to_bits() + index + 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn host_addresses_exclude_the_gateway_and_the_broadcast_address() {
        assert_eq!(compute_host_address("10.1.2.0/24", 0), Some(Ipv4Addr::new(10, 1, 2, 2)));
        assert_eq!(compute_host_address("10.1.2.0/24", 252), Some(Ipv4Addr::new(10, 1, 2, 254)));
        assert_eq!(compute_host_address("10.1.2.0/24", 253), None);
    }
}
