//! One open HTTP connection.

use std::error::Error;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::client::conn::{TrySendError, http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tapgate_net::ByteStream;

use crate::early_response::EarlyResponseStream;

pub(crate) type WireRequest = http::Request<Full<Bytes>>;

type IoDriver = Pin<Box<dyn Future<Output = hyper::Result<()>> + Send>>;

/// The time to finish an upload that the server has responded to early.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(60);

/// hyper's defaults, 100 headers and 16 KiB for HTTP/2, reject responses that browsers accept.
const MAX_HEADER_COUNT: usize = 1000;
const MAX_HTTP2_HEADER_BYTES: u32 = 256 << 10;

pub(crate) enum AttemptError {
    /// The request was not sent, or the server reports that it did not process it.
    Refused(hyper::Error),
    /// The connection ended, possibly before the server received the request.
    Closed(hyper::Error),
    Failed(hyper::Error),
}

impl From<TrySendError<WireRequest>> for AttemptError {
    fn from(error: TrySendError<WireRequest>) -> Self {
        let is_unsent = error.message().is_some();
        let error = error.into_error();
        if is_unsent || find_cause(&error).is_some_and(is_http2_refusal) {
            Self::Refused(error)
        } else if error.is_incomplete_message() || error.is_canceled() || find_cause::<std::io::Error>(&error).is_some()
        {
            Self::Closed(error)
        } else {
            Self::Failed(error)
        }
    }
}

fn is_http2_refusal(error: &h2::Error) -> bool {
    let refusal_reason = if error.is_go_away() { h2::Reason::NO_ERROR } else { h2::Reason::REFUSED_STREAM };
    error.is_remote() && error.reason() == Some(refusal_reason)
}

fn find_cause<'a, T: Error + 'static>(error: &'a (dyn Error + 'static)) -> Option<&'a T> {
    std::iter::successors(Some(error), |&error| error.source()).find_map(|error| error.downcast_ref())
}

pub(crate) enum HttpConnection {
    /// The caller polls the driver, so a request passes through no other task. The driver is `None` once it has ended.
    Http1(http1::SendRequest<Full<Bytes>>, Option<IoDriver>),
    /// The driver has its own task, since requests share the connection.
    Http2(http2::SendRequest<Full<Bytes>>),
}

impl HttpConnection {
    pub async fn perform_handshake(stream: Box<dyn ByteStream>, is_http2: bool) -> hyper::Result<Self> {
        let stream = TokioIo::new(stream);
        if is_http2 {
            let (sender, driver) = http2::Builder::new(TokioExecutor::new())
                .max_header_list_size(MAX_HTTP2_HEADER_BYTES)
                .handshake(stream)
                .await?;
            tokio::spawn(driver);
            return Ok(Self::Http2(sender));
        }
        let (sender, driver) = http1::Builder::new()
            .allow_obsolete_multiline_headers_in_responses(true)
            .allow_spaces_after_header_name_in_responses(true)
            .ignore_invalid_headers_in_responses(true)
            .max_headers(MAX_HEADER_COUNT)
            .handshake(EarlyResponseStream(stream))
            .await?;
        Ok(Self::Http1(sender, Some(Box::pin(driver))))
    }

    pub fn is_http1(&self) -> bool {
        matches!(self, Self::Http1(..))
    }

    /// Returns another handle to the connection if it is open and multiplexed.
    pub fn try_clone(&self) -> Option<Self> {
        match self {
            Self::Http2(sender) if sender.is_ready() => Some(Self::Http2(sender.clone())),
            _ => None,
        }
    }

    /// Performs the pending reads and writes, and returns whether the connection is ready for a request.
    pub fn drive_io(&mut self, context: &mut Context<'_>) -> bool {
        match self {
            Self::Http1(sender, driver) => {
                poll_driver(driver, context);
                driver.is_some() && sender.is_ready()
            }
            Self::Http2(sender) => sender.is_ready(),
        }
    }

    /// Finishes writing and shuts the stream down, which TLS servers expect.
    pub fn close_in_background(self) {
        if let Self::Http1(_, Some(driver)) = self {
            tokio::spawn(tokio::time::timeout(CLOSE_TIMEOUT, driver));
        }
    }

    pub async fn send_request(&mut self, request: WireRequest) -> Result<http::Response<Incoming>, AttemptError> {
        poll_fn(|context| Poll::Ready(self.drive_io(context))).await;
        let (sender, driver) = match self {
            Self::Http1(sender, driver) => (sender, driver),
            Self::Http2(sender) => return Ok(sender.try_send_request(request).await?),
        };
        let mut response = pin!(sender.try_send_request(request));
        poll_fn(|context| {
            poll_driver(driver, context);
            response.as_mut().poll(context).map_err(Into::into)
        })
        .await
    }
}

/// The driver's result is ignored, because hyper also reports an error to the request or body that it affects.
fn poll_driver(driver: &mut Option<IoDriver>, context: &mut Context<'_>) {
    driver.take_if(|driver| driver.as_mut().poll(context).is_ready());
}
