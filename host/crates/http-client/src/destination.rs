//! Where the connections of a pool lead, and how a request is addressed on them.

use std::path::PathBuf;

use bytes::Bytes;
use http::header::{HOST, PROXY_AUTHORIZATION};
use http::{HeaderMap, Method, Uri};
use tapgate_net::{ConnectionPermit, Route, RouteError, connect_unix};
use url::{Position, Url};

use crate::connection::{HttpConnection, WireRequest};
use crate::error::SendError;

/// A request with its final headers and body.
pub struct OutgoingRequest<'a> {
    pub method: &'a Method,
    pub url: &'a Url,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub(crate) enum Destination {
    /// The Unix socket of a container's relay.
    Relay(PathBuf),
    Network {
        route: Box<Route>,
        requires_http2: bool,
    },
}

impl Destination {
    pub fn from_origin(permit: &ConnectionPermit<'_>, url: &Url) -> Result<Self, RouteError> {
        let requires_http2 = permit.get_surface().is_some_and(|surface| surface.http2);
        let route = Route::new(permit, url, if requires_http2 { &["h2"] } else { &["h2", "http/1.1"] })?;
        Ok(Self::Network { route: Box::new(route), requires_http2 })
    }

    /// Returns whether a connection can use HTTP/2.
    pub fn may_multiplex(&self) -> bool {
        matches!(self, Self::Network { route, requires_http2 } if *requires_http2 || route.uses_tls())
    }

    pub async fn open_connection(&self, permit: &ConnectionPermit<'_>) -> Result<HttpConnection, SendError> {
        let connection = match self {
            Self::Relay(path) => connect_unix(permit, path).await?,
            Self::Network { route, .. } => route.open_connection(permit).await?,
        };
        let is_http2 = connection.has_negotiated_http2 || matches!(self, Self::Network { requires_http2: true, .. });
        Ok(HttpConnection::perform_handshake(connection.stream, is_http2).await?)
    }

    /// Adds the request target and the headers that the protocol version and a forward proxy require.
    pub fn build_wire_request(&self, request: &OutgoingRequest<'_>, is_http1: bool) -> http::Result<WireRequest> {
        let url = request.url;
        let route = match self {
            Self::Relay(_) => None,
            Self::Network { route, .. } => Some(&**route),
        };
        let mut headers = request.headers.clone();
        if is_http1 {
            headers.try_insert(HOST, url[Position::BeforeHost..Position::AfterPort].try_into()?)?;
        }
        if let Some(credentials) = route.and_then(Route::get_forward_proxy_credentials) {
            headers.try_insert(PROXY_AUTHORIZATION, credentials.clone())?;
        }
        let is_origin_form = is_http1 && !route.is_some_and(Route::uses_forward_proxy);
        let target_start = if is_origin_form { Position::BeforePath } else { Position::BeforeScheme };
        let mut wire_request = WireRequest::new(request.body.clone().into());
        *wire_request.uri_mut() = Uri::try_from(&url[target_start..Position::AfterQuery])?;
        *wire_request.method_mut() = request.method.clone();
        *wire_request.headers_mut() = headers;
        Ok(wire_request)
    }
}
