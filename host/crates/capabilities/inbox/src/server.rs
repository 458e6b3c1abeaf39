//! The HTTP server that queues each webhook for its case.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;

use http::StatusCode;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use parking_lot::Mutex;
use tapgate_capability::{CaseContext, OperationPermit};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_http_client::EncodedMessage;
use tapgate_net::start_listener;
use tokio::net::TcpStream;
use tokio::sync::{OnceCell, mpsc};

use crate::delivery::Delivery;

const MAX_QUEUED_DELIVERIES: usize = 10_000;

/// It starts to listen when the first case opens an inbox.
#[derive(Default)]
pub(crate) struct InboxServer {
    origin: OnceCell<String>,
    recipients_by_token: Mutex<HashMap<String, Recipient>>,
}

#[derive(Clone)]
struct Recipient {
    case: Arc<CaseContext>,
    sender: mpsc::Sender<Delivery>,
}

/// The deliveries of one case. Its URL responds with 404 once it is dropped.
pub(crate) struct DeliveryQueue {
    server: Arc<InboxServer>,
    token: String,
    pub receiver: mpsc::Receiver<Delivery>,
}

impl Drop for DeliveryQueue {
    fn drop(&mut self) {
        self.server.recipients_by_token.lock().remove(&self.token);
    }
}

impl InboxServer {
    /// Starts to listen if necessary, and returns the origin at which the application reaches the server.
    pub async fn ensure_listening(self: &Arc<Self>, permit: &OperationPermit<'_>) -> Result<&str, HostCallError> {
        Ok(self.origin.get_or_try_init(|| self.start_listening(permit)).await?)
    }

    /// Routes the requests whose first path segment is `token` to the returned queue.
    pub fn create_queue(self: &Arc<Self>, token: String, case: Arc<CaseContext>) -> DeliveryQueue {
        let (sender, receiver) = mpsc::channel(MAX_QUEUED_DELIVERIES);
        self.recipients_by_token.lock().insert(token.clone(), Recipient { case, sender });
        DeliveryQueue { server: self.clone(), token, receiver }
    }

    async fn start_listening(self: &Arc<Self>, permit: &OperationPermit<'_>) -> Result<String, HostCallError> {
        let settings = &permit.case().run.suite.registry.inbox;
        let server = self.clone();
        let result = start_listener(permit, settings.listen, move |stream| server.spawn_connection(stream)).await;
        let address = result.map_err(|error| {
            HostErrorCode::Failed.with_message(format_args!("the inbox cannot listen on {}: {error}", settings.listen))
        })?;
        Ok(match &settings.host {
            Some(host) => format!("http://{host}:{}", address.port()),
            None => format!("http://{address}"),
        })
    }

    fn spawn_connection(self: &Arc<Self>, stream: TcpStream) {
        let server = self.clone();
        let service = service_fn(move |request| server.clone().handle_request(request));
        tokio::spawn(http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service));
    }

    async fn handle_request(
        self: Arc<Self>,
        request: http::Request<Incoming>,
    ) -> Result<http::Response<String>, Infallible> {
        let mut response = http::Response::default();
        *response.status_mut() = self.enqueue_delivery(request).await.err().unwrap_or(StatusCode::OK);
        Ok(response)
    }

    async fn enqueue_delivery(&self, request: http::Request<Incoming>) -> Result<(), StatusCode> {
        let (head, body) = request.into_parts();
        let target = head.uri.path_and_query().map_or("", |target| target.as_str()).trim_start_matches('/');
        let (token, path) = target.split_at(target.find(['/', '?']).unwrap_or(target.len()));
        let Recipient { case, sender } =
            self.recipients_by_token.lock().get(token).cloned().ok_or(StatusCode::NOT_FOUND)?;
        // The body is not decompressed, because a signature covers the bytes as they were sent.
        let result = EncodedMessage::read_body(&case, &"a webhook", head.headers, body, HostCallError::invalid).await;
        let message = result.and_then(EncodedMessage::into_message).map_err(|_| StatusCode::BAD_REQUEST)?;
        let delivery = Delivery { method: head.method.to_string(), path: path.into(), message };
        sender.try_send(delivery).map_err(|_| StatusCode::SERVICE_UNAVAILABLE)
    }
}
