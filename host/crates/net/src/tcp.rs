//! Direct TCP connections, without a proxy or TLS.

use std::io;

use tapgate_capability::OperationPermit;
use tapgate_config::Suite;
use tapgate_policy::{AccessRequest, AddressScope};
use tokio::net::TcpStream;
use url::Url;

use crate::permit::ConnectionPermit;
use crate::resolver::resolve_host;

/// Connects to the host and port of `url` if the case's lane grants `create_access(url)`. It records no decision.
pub async fn connect_tcp<'a, A: AccessRequest>(
    permit: &OperationPermit<'_>,
    url: &'a Url,
    create_access: impl FnOnce(&'a Url) -> A,
) -> io::Result<TcpStream> {
    let grant = create_access(url)
        .evaluate_grants(&permit.case().grants)
        .map_err(|denial| io::Error::new(io::ErrorKind::PermissionDenied, denial.reason))?;
    connect_within_scope(url, grant.address_scope).await
}

/// Opens a connection of the host's own to `url`, which is the address of the declared surface or of its proxy.
pub async fn connect_to_surface(suite: &Suite, surface_name: &str, url: &Url) -> io::Result<TcpStream> {
    connect_within_scope(url, ConnectionPermit::from_surface(suite, surface_name).address_scope()).await
}

async fn connect_within_scope(url: &Url, scope: AddressScope) -> io::Result<TcpStream> {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let addresses = resolve_host(host, url.port_or_known_default().unwrap_or_default(), scope).await?;
    TcpStream::connect(&addresses[..]).await
}
