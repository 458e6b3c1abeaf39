//! Accepts the connections that the application opens to the host.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use tapgate_capability::OperationPermit;
use tokio::net::{TcpListener, TcpStream};

const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(50);

/// Listens on `address` for as long as the current runtime runs, and returns the bound address.
pub async fn start_listener(
    _permit: &OperationPermit<'_>,
    address: SocketAddr,
    handle_connection: impl Fn(TcpStream) + Send + 'static,
) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind(address).await?;
    let bound_address = listener.local_addr()?;
    tokio::spawn(async move {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => handle_connection(stream),
                // The likely cause is a shortage of file descriptors, which is transient.
                Err(_) => tokio::time::sleep(ACCEPT_RETRY_DELAY).await,
            }
        }
    });
    Ok(bound_address)
}
