//! The operations that the proxy executes for a page's connection.
//!
//! The scenario did not request these connections, so a denial blocks one without failing the case.

use std::sync::Arc;

use serde::Serialize;
use tapgate_capability::{Authorizer, CaseContext, Operation, OperationError, OperationPermit};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_net::connect_tcp;
use tapgate_policy::{BrowserAccess, Permit};
use tokio::net::TcpStream;
use tokio::sync::Mutex;
use url::Url;

use crate::traffic::TrafficLog;

/// The two sockets of one proxied connection.
pub struct Tunnel {
    pub client: Mutex<TcpStream>,
    /// `ConnectUpstream` sets it, and `RelayBytes` takes it.
    upstream: Mutex<Option<TcpStream>>,
    traffic: Arc<TrafficLog>,
}

impl Tunnel {
    pub fn new(client: TcpStream, traffic: Arc<TrafficLog>) -> Self {
        Self { client: Mutex::new(client), upstream: Mutex::default(), traffic }
    }
}

/// Connects to `destination`, a `host:port`, if the lane grants it under either scheme. SOCKS does not
/// carry the scheme, and the client sends no data until the connection exists.
#[derive(Serialize)]
pub struct ConnectUpstream<'a> {
    pub destination: &'a str,
}

impl ConnectUpstream<'_> {
    fn find_granted_origin(&self, case: &CaseContext) -> Result<Url, HostCallError> {
        let evaluate_scheme = |scheme| evaluate_origin(case, &format!("{scheme}://{}", self.destination));
        evaluate_scheme("http").or_else(|_| evaluate_scheme("https")).map(|(url, _)| url)
    }
}

impl Operation for ConnectUpstream<'_> {
    const NAME: &'static str = "browser.connect";
    type Driver = Tunnel;
    type Output = ();

    fn authorize_io(&self, _: &Tunnel, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        self.find_granted_origin(authorizer.case()).map(drop)
    }

    async fn perform_io(self, tunnel: &Tunnel, permit: &OperationPermit<'_>) -> Result<(), OperationError> {
        // The host comes from the URL that was evaluated, and not from the browser's spelling of it.
        let url = self.find_granted_origin(permit.case())?;
        let upstream = connect_tcp(permit, &url, BrowserAccess).await.map_err(|error| {
            HostErrorCode::Unreachable.with_message(format_args!("cannot connect to {}: {error}", self.destination))
        })?;
        *tunnel.upstream.lock().await = Some(upstream);
        Ok(())
    }
}

/// Copies bytes in both directions until the connection ends, if the lane grants `origin`.
#[derive(Serialize)]
pub struct RelayBytes<'a> {
    pub origin: &'a str,
}

impl Operation for RelayBytes<'_> {
    const NAME: &'static str = "browser.relay";
    type Driver = Tunnel;
    type Output = ();

    /// A page opens many connections, so only the first decision under each rule is recorded.
    fn authorize_io(&self, tunnel: &Tunnel, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        let (url, grant) = evaluate_origin(authorizer.case(), self.origin)?;
        if tunnel.traffic.add_used_rule(&grant.rule) {
            authorizer.require_access(BrowserAccess(&url))?;
        }
        Ok(())
    }

    async fn perform_io(self, tunnel: &Tunnel, permit: &OperationPermit<'_>) -> Result<(), OperationError> {
        // Counting a request makes the gate expect log output from the application.
        permit.case().next_request_id();
        let mut upstream = tunnel.upstream.lock().await.take().expect("`ConnectUpstream` has succeeded");
        let mut client = tunnel.client.lock().await;
        let relay = async {
            client.set_nodelay(true)?;
            upstream.set_nodelay(true)?;
            tokio::io::copy_bidirectional(&mut *client, &mut upstream).await
        };
        relay.await.map(drop).map_err(|error| HostErrorCode::Unreachable.with_message(error).into())
    }
}

/// Fails with `Denied`, and records nothing.
fn evaluate_origin(case: &CaseContext, origin: &str) -> Result<(Url, Permit), HostCallError> {
    let url = Url::parse(origin).map_err(|error| HostErrorCode::Denied.with_message(error))?;
    let grant =
        case.grants.decide(BrowserAccess(&url)).map_err(|denial| HostErrorCode::Denied.with_message(denial.reason))?;
    Ok((url, grant))
}
