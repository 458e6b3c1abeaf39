//! A SOCKS5 proxy that connects only to the origins that a case may browse.
//!
//! It handles connections and not requests, so it covers frames, workers, popups and WebSockets
//! alike. A host name is resolved only after it is granted.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use tapgate_capability::{CaseContext, OperationError};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};

use crate::proxy_operations::{ConnectUpstream, RelayBytes, Tunnel};
use crate::socks::{self, ReplyCode};
use crate::traffic::TrafficLog;

const MAX_CONNECTIONS: usize = 256;
/// The first byte of a TLS ClientHello record.
const TLS_HANDSHAKE_BYTE: u8 = 0x16;

/// Dropping it closes every connection.
pub struct Proxy {
    pub port: u16,
    accept_task: JoinHandle<()>,
}

impl Proxy {
    pub async fn start_listening(case: Arc<CaseContext>, traffic: Arc<TrafficLog>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let port = listener.local_addr()?.port();
        Ok(Self { port, accept_task: tokio::spawn(accept_connections(listener, case, traffic)) })
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.accept_task.abort();
    }
}

async fn accept_connections(listener: TcpListener, case: Arc<CaseContext>, traffic: Arc<TrafficLog>) {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            result = listener.accept(), if connections.len() < MAX_CONNECTIONS => match result {
                Ok((client, _)) => _ = connections.spawn(serve_connection(client, case.clone(), traffic.clone())),
                // The likely cause is a shortage of file descriptors, and the end of a connection frees some.
                Err(_) => _ = connections.join_next().await,
            },
            Some(_) = connections.join_next() => {}
        }
    }
}

async fn serve_connection(mut client: TcpStream, case: Arc<CaseContext>, traffic: Arc<TrafficLog>) -> io::Result<()> {
    let destination = socks::accept_request(&mut client).await?;
    let mut tunnel = Tunnel::new(client, traffic.clone());
    let result = case.execute_operation(&tunnel, ConnectUpstream { destination: &destination }).await;
    let client = tunnel.client.get_mut();
    match result {
        Ok(()) => socks::send_reply(client, ReplyCode::Succeeded).await?,
        Err(error) if is_denial(&error) => {
            traffic.add_blocked_connection(destination);
            return socks::send_reply(client, ReplyCode::NotAllowed).await;
        }
        Err(error) => {
            traffic.set_last_error(error);
            return socks::send_reply(client, ReplyCode::HostUnreachable).await;
        }
    }

    // The scheme is part of an origin, and only the client's first byte reveals it.
    let mut first_byte = [0];
    if client.peek(&mut first_byte).await? == 0 {
        return Ok(());
    }
    let scheme = if first_byte == [TLS_HANDSHAKE_BYTE] { "https" } else { "http" };
    let origin = format!("{scheme}://{destination}");
    if case.execute_operation(&tunnel, RelayBytes { origin: &origin }).await.is_err_and(|error| is_denial(&error)) {
        traffic.add_blocked_connection(origin);
    }
    Ok(())
}

fn is_denial(error: &OperationError) -> bool {
    matches!(error, OperationError::Call(HostCallError { code: HostErrorCode::Denied, .. }))
}
