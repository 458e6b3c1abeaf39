//! Sends a `wasi:http` request through the pipeline. Both bodies are buffered, since secrets are substituted
//! in one and redacted in the other.

use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Full};
use tapgate_capability::{CaseContext, DeferredId, MemoryReservation, OperationError};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_http_client::{Request, Response};
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks};

use crate::{MAX_HANDLE_BYTES, WasiHttpState};

type BoxFuture<T> = Box<dyn Future<Output = Result<T, Error>> + Send>;

pub struct RequestSender(pub Arc<WasiHttpState>);

/// An extension of each response that the guest can take.
#[derive(Clone)]
pub struct ArrivedResponse {
    pub response: Arc<Response>,
    /// Its entry in `WasiHttpState::undelivered_errors`, if its status is 5xx.
    pub undelivered_id: Option<DeferredId>,
}

impl WasiHttpHooks for RequestSender {
    fn set_host_header(&mut self) -> bool {
        false
    }

    fn p2_outgoing_body_chunk_size(&mut self) -> usize {
        MAX_HANDLE_BYTES
    }

    fn send_request(
        &mut self,
        request: http::Request<WasiBody>,
        options: Option<RequestOptions>,
        _: BoxFuture<()>,
    ) -> BoxFuture<(http::Response<WasiBody>, BoxFuture<()>)> {
        let state = self.0.clone();
        Box::new(async move {
            let case = &*state.case;
            let mut request = read_request(case, request).await?;
            request.timeout = options.and_then(compute_timeout);
            let response = state.queue.send_request(case, request).await.map_err(|error| match error {
                OperationError::Call(error) => convert_error(error),
                OperationError::MissingPrerequisite(reason) => Error::InternalError(Some(reason)),
            })?;
            let undelivered_id = response
                .to_deferred_failure(&case.run)
                .map(|failure| state.undelivered_errors.lock().add_failure(case, failure))
                .transpose()
                .map_err(convert_error)?;
            Ok((convert_response(response, undelivered_id), Box::new(async { Ok(()) }) as BoxFuture<()>))
        })
    }
}

async fn read_request(case: &CaseContext, request: http::Request<WasiBody>) -> Result<Request, Error> {
    let (parts, mut body) = request.into_parts();
    let mut request = Request::new_passthrough(parts.method.to_string(), parts.uri.to_string());
    let mut reservation = MemoryReservation::default();
    let mut reserve_memory = |byte_count| case.reserve_memory(&mut reservation, byte_count).map_err(convert_error);
    reserve_memory(request.count_initial_bytes())?;
    for (name, value) in &parts.headers {
        reserve_memory(name.as_str().len() + value.len())?;
        request.add_header_bytes(name.to_string(), value.as_bytes().into());
    }
    let mut contents = Vec::new();
    while let Some(frame) = body.frame().await {
        let Ok(chunk) = frame?.into_data() else {
            return Err(Error::InternalError(Some("request trailers are not supported".into())));
        };
        reserve_memory(chunk.len())?;
        contents.extend_from_slice(&chunk);
    }
    if !contents.is_empty() {
        request.set_raw_body(contents);
    }
    request.reservation = reservation;
    Ok(request)
}

/// A response is delivered whole, so the phases share one deadline.
fn compute_timeout(options: RequestOptions) -> Option<Duration> {
    let timeouts = [options.connect_timeout, options.first_byte_timeout, options.between_bytes_timeout];
    timeouts.into_iter().flatten().reduce(Duration::saturating_add)
}

fn convert_response(response: Response, undelivered_id: Option<DeferredId>) -> http::Response<WasiBody> {
    let response = Arc::new(response);
    let owner = response.clone();
    // The body keeps the response's memory reserved for as long as the guest can read it.
    let body = Full::new(response.message.body.clone()).map_err(move |error| {
        let _owner = &owner;
        match error {}
    });
    let mut converted = http::Response::new(body.boxed_unsync());
    *converted.status_mut() = response.status;
    *converted.headers_mut() = response.message.headers().clone();
    converted.extensions_mut().insert(ArrivedResponse { response, undelivered_id });
    converted
}

fn convert_error(error: HostCallError) -> Error {
    match error.code {
        HostErrorCode::Denied => Error::HttpRequestDenied,
        HostErrorCode::Timeout => Error::HttpResponseTimeout,
        HostErrorCode::Unreachable => Error::ConnectionRefused,
        HostErrorCode::Disconnected => Error::ConnectionTerminated,
        HostErrorCode::Certificate => Error::TlsCertificateError,
        _ => Error::InternalError(Some(error.message)),
    }
}
