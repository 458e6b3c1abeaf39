//! Keeps a response readable when the server sends it and closes the connection during the upload.

use std::io::{self, ErrorKind, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll};

use hyper::rt::{Read, ReadBufCursor, Write};

/// Discards what is written after the peer has closed the connection.
///
/// hyper fails a request on its first write error, even if the response is already in the receive buffer.
/// With this wrapper the read side decides: it yields the response, or else the end of the stream.
pub(crate) struct EarlyResponseStream<S>(pub S);

/// Replaces a write error that means "closed by the peer" with `Ok(success)`.
fn ignore_disconnect<T>(result: io::Result<T>, success: T) -> io::Result<T> {
    match result.as_ref().map_err(io::Error::kind) {
        Err(
            ErrorKind::BrokenPipe | ErrorKind::ConnectionReset | ErrorKind::ConnectionAborted | ErrorKind::NotConnected,
        ) => Ok(success),
        _ => result,
    }
}

impl<S: Read + Unpin> Read for EarlyResponseStream<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(context, buffer)
    }
}

impl<S: Write + Unpin> Write for EarlyResponseStream<S> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, buffer: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(context, buffer).map(|result| ignore_disconnect(result, buffer.len()))
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffers: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let byte_count = buffers.iter().map(|buffer| buffer.len()).sum();
        Pin::new(&mut self.0).poll_write_vectored(context, buffers).map(|result| ignore_disconnect(result, byte_count))
    }

    fn is_write_vectored(&self) -> bool {
        self.0.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context).map(|result| ignore_disconnect(result, ()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context).map(|result| ignore_disconnect(result, ()))
    }
}
