//! How to connect to one origin: name resolution, proxy and TLS.

use std::pin::Pin;
use std::sync::Arc;

use http::uri::Scheme;
use http::{HeaderValue, Uri};
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{self, HttpConnector};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use rustls::ClientConfig;
use tapgate_policy::AddressScope;
use tower_service::Service;
use url::Url;

use crate::error::{BoxError, ConnectError, RouteError, RouteErrorKind};
use crate::permit::ConnectionPermit;
use crate::resolver::Resolver;
use crate::stream::Connection;
use crate::tls::build_client_config;

pub struct Route {
    origin: Uri,
    tls: Option<Arc<ClientConfig>>,
    proxy: Option<Proxy>,
}

struct Proxy {
    endpoint: Intercept,
    tls: Option<Arc<ClientConfig>>,
}

/// Each variant is boxed separately. One future for all would put 60 KiB of TLS state on the stack of every case.
type ConnectFuture<'a> = Pin<Box<dyn Future<Output = Result<Connection, ConnectError>> + Send + 'a>>;

impl Route {
    /// Creates the route to the origin of `url`, with the settings of `permit`.
    pub fn new(permit: &ConnectionPermit<'_>, url: &Url, alpn_protocols: &[&str]) -> Result<Self, RouteError> {
        Self::load_settings(permit, url, alpn_protocols)
            .map_err(|kind| RouteError { surface_name: permit.surface_name().map(Into::into), kind })
    }

    fn load_settings(
        permit: &ConnectionPermit<'_>,
        url: &Url,
        alpn_protocols: &[&str],
    ) -> Result<Self, RouteErrorKind> {
        let origin: Uri = url.origin().ascii_serialization().parse()?;
        let build_tls_config = |uri: &Uri, protocols: &[&str]| {
            (uri.scheme() == Some(&Scheme::HTTPS)).then(|| build_client_config(permit, protocols)).transpose()
        };
        let proxy_url = match permit.get_surface() {
            Some(surface) => surface.proxy.as_ref(),
            None => permit.options().and_then(|options| options.proxy.as_ref()),
        };
        let proxy = match proxy_url {
            Some(proxy_url) => {
                let endpoint = parse_proxy(proxy_url, &origin).ok_or(RouteErrorKind::InvalidProxy)?;
                Some(Proxy { tls: build_tls_config(endpoint.uri(), &[])?, endpoint })
            }
            None => None,
        };
        Ok(Self { tls: build_tls_config(&origin, alpn_protocols)?, origin, proxy })
    }

    pub fn uses_tls(&self) -> bool {
        self.tls.is_some()
    }

    /// Returns whether connections end at a proxy that forwards each request, and not in a tunnel to the origin.
    pub fn uses_forward_proxy(&self) -> bool {
        self.proxy.is_some() && !self.uses_tls()
    }

    /// Returns the `Proxy-Authorization` value that each request to a forward proxy needs.
    pub fn get_forward_proxy_credentials(&self) -> Option<&HeaderValue> {
        self.proxy.as_ref().filter(|_| self.uses_forward_proxy())?.endpoint.basic_auth()
    }

    pub async fn open_connection(&self, permit: &ConnectionPermit<'_>) -> Result<Connection, ConnectError> {
        self.connect_within_scope(permit.address_scope()).await
    }

    fn connect_within_scope(&self, scope: AddressScope) -> ConnectFuture<'_> {
        // The registry chooses the proxy, which usually has a private address.
        let scope = if self.proxy.is_some() { AddressScope::Any } else { scope };
        let mut tcp = HttpConnector::new_with_resolver(Resolver(scope));
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        match (&self.proxy, &self.tls) {
            (None, None) => call_connector(tcp, &self.origin),
            (None, Some(tls)) => call_connector(HttpsConnector::from((tcp, tls.clone())), &self.origin),
            (Some(Proxy { endpoint, tls: None }), _) => self.connect_through_proxy(tcp, endpoint),
            (Some(Proxy { endpoint, tls: Some(tls) }), _) => {
                self.connect_through_proxy(HttpsConnector::from((tcp, tls.clone())), endpoint)
            }
        }
    }

    fn connect_through_proxy<'a>(&'a self, connector: impl Connector + 'a, proxy: &'a Intercept) -> ConnectFuture<'a> {
        let Some(tls) = &self.tls else { return call_connector(connector, proxy.uri()) };
        let mut tunnel = Tunnel::new(proxy.uri().clone(), connector);
        if let Some(credentials) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(credentials.clone());
        }
        call_connector(HttpsConnector::from((tunnel, tls.clone())), &self.origin)
    }
}

/// The bounds that hyper's connectors have in common.
trait Connector: Service<Uri, Response: HyperStream, Error: Into<BoxError>, Future: Send + 'static> + Send {}
impl<T: Service<Uri, Response: HyperStream, Error: Into<BoxError>, Future: Send + 'static> + Send> Connector for T {}

trait HyperStream: hyper::rt::Read + hyper::rt::Write + connect::Connection + Unpin + Send + 'static {}
impl<T: hyper::rt::Read + hyper::rt::Write + connect::Connection + Unpin + Send + 'static> HyperStream for T {}

#[inline(never)]
fn call_connector<'a>(mut connector: impl Connector + 'a, destination: &'a Uri) -> ConnectFuture<'a> {
    Box::pin(async move {
        let stream = connector.call(destination.clone()).await.map_err(ConnectError::from_cause)?;
        let has_negotiated_http2 = connect::Connection::connected(&stream).is_negotiated_h2();
        Ok(Connection { stream: Box::new(TokioIo::new(stream)), has_negotiated_http2 })
    })
}

fn parse_proxy(proxy_url: &str, origin: &Uri) -> Option<Intercept> {
    let endpoint = Matcher::builder().all(proxy_url).build_strict().ok()?.intercept(origin)?;
    matches!(endpoint.uri().scheme_str(), Some("http" | "https")).then_some(endpoint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn public_name_cannot_resolve_to_loopback() {
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        server.set_nonblocking(true).unwrap();
        let origin: Uri = format!("http://localhost:{}", server.local_addr().unwrap().port()).parse().unwrap();
        let route = Route { origin, tls: None, proxy: None };
        let result = route.connect_within_scope(AddressScope::Public).await;
        assert!(matches!(result, Err(ConnectError::PrivateAddress(error)) if error.0.is_loopback()));
        assert!(server.accept().is_err(), "nothing connected");
        assert!(route.connect_within_scope(AddressScope::Any).await.is_ok());
    }

    #[tokio::test]
    async fn proxy_of_a_public_rule_may_have_a_private_address() {
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://localhost:{}", server.local_addr().unwrap().port());
        let origin: Uri = url.parse().unwrap();
        let proxy = Proxy { endpoint: parse_proxy(&url, &origin).unwrap(), tls: None };
        let route = Route { origin, tls: None, proxy: Some(proxy) };
        assert!(route.connect_within_scope(AddressScope::Public).await.is_ok());
    }
}
