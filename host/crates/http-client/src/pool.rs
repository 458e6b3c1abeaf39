//! The connections to one origin, and the rules for resending a request.

use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use http::HeaderValue;
use http::header::{ACCEPT, CONTENT_LENGTH, TRANSFER_ENCODING};
use hyper::body::{Body, Frame, Incoming, SizeHint};
use parking_lot::Mutex;
use tapgate_config::limits;
use tapgate_net::ConnectionPermit;
use tokio::time::Instant;

use crate::connection::{AttemptError, HttpConnection};
use crate::destination::{Destination, OutgoingRequest};
use crate::error::SendError;

/// It is below the keep-alive timeout of common servers (2 s in gunicorn), so that a server rarely
/// closes a connection at the moment when a request that cannot be resent is written to it.
const IDLE_TIMEOUT: Duration = Duration::from_millis(1500);
/// After this idle time, checking a connection before its reuse adds relatively little latency.
const LIVENESS_CHECK_THRESHOLD: Duration = Duration::from_micros(200);
/// It covers the case that the server has closed every connection of a full batch.
const MAX_REFUSAL_COUNT: usize = 2 * limits::MAX_CONCURRENT_OPERATIONS;
/// How long a request waits for another request's handshake before it opens its own connection.
const SHARED_HANDSHAKE_TIMEOUT: Duration = Duration::from_millis(250);

pub struct ConnectionPool {
    destination: Destination,
    /// Whether connections are expected to use HTTP/2. While it is true, the request that connects holds the lock.
    expects_http2: tokio::sync::Mutex<bool>,
    idle: Mutex<IdleConnections>,
}

#[derive(Default)]
struct IdleConnections {
    /// Each connection with the time at which it became idle. The most recent is last.
    connections: Vec<(HttpConnection, Instant)>,
    has_expiry_task: bool,
}

impl ConnectionPool {
    pub(crate) fn new(destination: Destination) -> Arc<Self> {
        Arc::new(Self { expects_http2: destination.may_multiplex().into(), destination, idle: Mutex::default() })
    }

    /// A request with a safe method is resent once if its reused connection was closed. Any other
    /// request is resent only if the server is known not to have processed it.
    ///
    /// `on_resend` is called before the former, so that it is reported after an error or a timeout too.
    pub async fn send_request(
        self: &Arc<Self>,
        permit: &ConnectionPermit<'_>,
        mut request: OutgoingRequest<'_>,
        on_resend: impl Fn() + Send,
    ) -> Result<http::Response<ResponseBody>, SendError> {
        let accept_entry = request.headers.try_entry(ACCEPT).map_err(http::Error::from)?;
        accept_entry.or_try_insert(HeaderValue::from_static("*/*")).map_err(http::Error::from)?;
        let is_safe = request.method.is_safe();
        if !is_safe || self.needs_liveness_check() {
            // The runtime polls the sockets here, and detects a close that happened while the guest ran.
            tokio::task::yield_now().await;
        }
        let mut refusal_count = 0;
        let mut is_resent = false;
        loop {
            let (mut connection, is_reused) = self.acquire_connection(permit, is_resent).await?;
            let wire_request = self.destination.build_wire_request(&request, connection.is_http1())?;
            match connection.send_request(wire_request).await {
                Ok(response) => return Ok(self.attach_connection(response, connection, !request.body.is_empty())),
                Err(AttemptError::Refused(_)) if is_reused && refusal_count < MAX_REFUSAL_COUNT => refusal_count += 1,
                Err(AttemptError::Closed(_)) if is_reused && !is_resent && is_safe => {
                    is_resent = true;
                    on_resend();
                }
                Err(AttemptError::Refused(error) | AttemptError::Closed(error) | AttemptError::Failed(error)) => {
                    return Err(error.into());
                }
            }
        }
    }

    /// Returns a connection, and whether it is reused.
    async fn acquire_connection(
        self: &Arc<Self>,
        permit: &ConnectionPermit<'_>,
        is_resent: bool,
    ) -> Result<(HttpConnection, bool), SendError> {
        if let Some(connection) = self.take_idle_connection(is_resent) {
            return Ok((connection, true));
        }
        // One HTTP/2 connection serves all waiting requests, so they connect one at a time until one gets HTTP/1.
        let guard = tokio::time::timeout(SHARED_HANDSHAKE_TIMEOUT, self.expects_http2.lock()).await;
        let guard = guard.ok().filter(|expects_http2| **expects_http2);
        if let Some(connection) = self.take_idle_connection(is_resent) {
            return Ok((connection, true));
        }
        // It is boxed to keep the handshake's state out of the future of every request.
        let connection = Box::pin(self.destination.open_connection(permit)).await?;
        if let Some(shared) = connection.try_clone() {
            self.add_idle_connection(shared);
        } else if let Some(mut expects_http2) = guard {
            *expects_http2 = false;
        }
        Ok((connection, false))
    }

    fn needs_liveness_check(&self) -> bool {
        self.idle.lock().connections.last().is_some_and(|(_, since)| since.elapsed() > LIVENESS_CHECK_THRESHOLD)
    }

    fn attach_connection(
        self: &Arc<Self>,
        response: http::Response<Incoming>,
        connection: HttpConnection,
        is_upload: bool,
    ) -> http::Response<ResponseBody> {
        let ends_at_reset = is_upload
            && connection.is_http1()
            && response.status().as_u16() >= 400
            && !response.headers().contains_key(CONTENT_LENGTH)
            && !response.headers().contains_key(TRANSFER_ENCODING);
        let lease = connection.is_http1().then(|| (connection, self.clone()));
        response.map(|incoming| ResponseBody { incoming, lease, ends_at_reset })
    }

    /// A resent request gets no idle HTTP/1 connection, since that may have been closed like its first one.
    fn take_idle_connection(self: &Arc<Self>, is_resent: bool) -> Option<HttpConnection> {
        let is_usable = |(connection, since): &mut (HttpConnection, Instant)| {
            since.elapsed() < IDLE_TIMEOUT && !(is_resent && connection.is_http1())
        };
        let (connection, _) = self.idle.lock().connections.pop_if(is_usable)?;
        if let Some(shared) = connection.try_clone() {
            self.add_idle_connection(shared);
        }
        Some(connection)
    }

    fn add_idle_connection(self: &Arc<Self>, connection: HttpConnection) {
        let mut idle = self.idle.lock();
        idle.connections.push((connection, Instant::now()));
        if !std::mem::replace(&mut idle.has_expiry_task, true) {
            tokio::spawn(Self::close_expired_connections(Arc::downgrade(self)));
        }
    }

    /// A single-threaded server accepts no other client while a connection stays open.
    async fn close_expired_connections(pool: Weak<Self>) {
        let close_and_get_next_expiry = || {
            let pool = pool.upgrade()?;
            let mut idle = pool.idle.lock();
            let expired = idle.connections.extract_if(.., |(_, since)| since.elapsed() >= IDLE_TIMEOUT);
            expired.for_each(|(connection, _)| connection.close_in_background());
            idle.has_expiry_task = !idle.connections.is_empty();
            idle.connections.first().map(|(_, since)| *since + IDLE_TIMEOUT)
        };
        while let Some(expiry_time) = close_and_get_next_expiry() {
            tokio::time::sleep_until(expiry_time).await;
        }
    }
}

/// Reading it to the end returns its connection to the pool. Dropping it earlier closes the connection.
pub struct ResponseBody {
    incoming: Incoming,
    /// The HTTP/1 connection that this body occupies, and its pool.
    lease: Option<(HttpConnection, Arc<ConnectionPool>)>,
    /// The body ends with the connection, and the server may have refused the upload without reading it.
    /// Its close then arrives as a TCP reset.
    ends_at_reset: bool,
}

impl Body for ResponseBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let Self { incoming, lease, ends_at_reset } = self.get_mut();
        let mut frame = Pin::new(&mut *incoming).poll_frame(context);
        if let (Poll::Pending, Some((connection, _))) = (&frame, &mut *lease) {
            connection.drive_io(context);
            frame = Pin::new(incoming).poll_frame(context);
        }
        if *ends_at_reset && matches!(frame, Poll::Ready(Some(Err(_)))) {
            return Poll::Ready(None);
        }
        if let Poll::Ready(None) = frame
            && let Some((mut connection, pool)) = lease.take()
        {
            if connection.drive_io(context) {
                pool.add_idle_connection(connection);
            } else {
                connection.close_in_background();
            }
        }
        frame
    }

    fn size_hint(&self) -> SizeHint {
        self.incoming.size_hint()
    }
}
