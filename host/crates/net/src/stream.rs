//! An open connection of any kind.

use std::path::Path;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::UnixStream;

use crate::error::ConnectError;
use crate::permit::ConnectionPermit;

pub trait ByteStream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> ByteStream for T {}

pub struct Connection {
    pub stream: Box<dyn ByteStream>,
    /// The server selected `h2` through ALPN.
    pub has_negotiated_http2: bool,
}

/// Connects to a Unix socket that the host created, such as the relay of a container.
pub async fn connect_unix(_permit: &ConnectionPermit<'_>, path: &Path) -> Result<Connection, ConnectError> {
    let stream = UnixStream::connect(path).await.map_err(ConnectError::from_cause)?;
    Ok(Connection { stream: Box::new(stream), has_negotiated_http2: false })
}
