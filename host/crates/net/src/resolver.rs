//! Name resolution, restricted to the addresses that a rule may reach.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::task::{Context, Poll};

use hyper_util::client::legacy::connect::dns::Name;
use tapgate_policy::{AddressScope, LOOPBACK_ADDRESSES, is_localhost_name};
use tower_service::Service;

use crate::error::{LookupError, PrivateAddressError};

/// Adapts [`resolve_host`] to hyper's connector. It filters the same addresses that are then
/// connected to, so there is no second lookup that could return different ones.
#[derive(Clone)]
pub(crate) struct Resolver(pub AddressScope);

impl Service<Name> for Resolver {
    type Response = std::vec::IntoIter<SocketAddr>;
    type Error = io::Error;
    type Future = Pin<Box<dyn Future<Output = io::Result<Self::Response>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, name: Name) -> Self::Future {
        let scope = self.0;
        Box::pin(async move { Ok(resolve_host(name.as_str(), 0, scope).await?.into_iter()) })
    }
}

/// Returns the addresses of `host` within `scope`. If it has only others, the error wraps a [`PrivateAddressError`].
pub(crate) async fn resolve_host(host: &str, port: u16, scope: AddressScope) -> io::Result<Vec<SocketAddr>> {
    let mut addresses: Vec<SocketAddr> = if is_localhost_name(host) {
        LOOPBACK_ADDRESSES.map(|address| SocketAddr::new(address, port)).into()
    } else {
        let result = tokio::net::lookup_host((host, port)).await;
        result.map_err(|error| io::Error::new(error.kind(), LookupError(error)))?.collect()
    };
    let first_address = addresses.first().map(SocketAddr::ip);
    addresses.retain(|address| scope.allows(address.ip()));
    match first_address {
        Some(address) if addresses.is_empty() => Err(io::Error::other(PrivateAddressError(address))),
        _ => Ok(addresses),
    }
}
