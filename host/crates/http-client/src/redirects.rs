//! Sends a scenario's request and follows its redirects. Each request of the chain is a separate operation.

#[cfg(test)]
mod tests;

use std::time::Duration;

use http::header::{ACCEPT, ACCEPT_ENCODING, ACCEPT_LANGUAGE, CONTENT_TYPE, COOKIE, LOCATION, RANGE, USER_AGENT};
use http::{HeaderName, Method, StatusCode};
use tapgate_capability::{CaseContext, OperationError};
use tapgate_config::Interval;
use tapgate_diagnostics::HostErrorCode;
use tokio::time::Instant;
use url::Url;

use crate::credentials::{mask_credential_fields, mask_request_credentials};
use crate::headers::decode_header;
use crate::operation::{Deadline, ReceivedResponse, SendDriver, SendRequest};
use crate::passthrough::update_framing_headers;
use crate::prepared_request::PreparedRequest;
use crate::request::Request;
use crate::response::Response;
use crate::secrets::PlaceholderLocations;
use crate::session::ClientSession;
use crate::transport::Transport;

/// The headers that a redirect to another origin retains. Any other could be a credential for the first origin.
static CROSS_ORIGIN_HEADERS: [HeaderName; 6] =
    [ACCEPT, ACCEPT_ENCODING, ACCEPT_LANGUAGE, CONTENT_TYPE, RANGE, USER_AGENT];

pub async fn send_request(
    case: &CaseContext,
    transport: &Transport,
    mut request: Request,
) -> Result<Response, OperationError> {
    let mut prepared = request.prepare_request(case)?;
    let deadline = request.timeout.and_then(|timeout| create_deadline(&prepared, timeout));
    for redirect_count in 0..=request.max_redirects {
        let explicit_cookie = prepared.headers.get(COOKIE).cloned();
        let response = execute_request(case, transport, &request.session, prepared, deadline.as_ref()).await?;
        let location = response.message.headers.get(LOCATION).filter(|_| request.follow_redirects);
        let (Some(location), 301..=303 | 307 | 308) = (location, response.status.as_u16()) else {
            return Ok(Response { redirect_count: redirect_count as u32, ..response });
        };
        let location = decode_header(location);
        let url = response.request.url.join(&location).map_err(|error| {
            HostErrorCode::Failed
                .with_message(format_args!("{} redirects to `{location}`: {error}", response.redacted_url))
        })?;
        prepared = response.request;
        prepared.headers.remove(COOKIE);
        prepared.headers.extend(explicit_cookie.map(|cookie| (COOKIE, cookie)));
        apply_redirect(&mut prepared, response.status, url);
    }
    let message = format!("more than {} redirects, the last to {}", request.max_redirects, prepared.url);
    let code = if prepared.is_passthrough { HostErrorCode::TooManyRedirects } else { HostErrorCode::Failed };
    Err(code.with_message(message).into())
}

/// Cookies and masks are handled outside the operation, so that a replay has them too.
async fn execute_request(
    case: &CaseContext,
    transport: &Transport,
    session: &ClientSession,
    mut request: PreparedRequest,
    deadline: Option<&Deadline>,
) -> Result<Response, OperationError> {
    session.add_cookies(case, &mut request);
    mask_request_credentials(case, &request);
    let driver = SendDriver { transport, relay_pool: session.find_relay_pool(&request.url), deadline };
    let placeholders = PlaceholderLocations::search_request(&request, &case.run.secrets);
    let ReceivedResponse { status, version, reason, removed_encoding, url, message } =
        case.execute_operation(&driver, SendRequest { request: &request, placeholders }).await?;
    session.store_cookies(case, &request, &message.headers);
    mask_credential_fields(case, &message.headers, &message.body);
    let mut response =
        Response { status, version, reason, removed_encoding, redacted_url: url, redirect_count: 0, message, request };
    if response.request.is_passthrough {
        update_framing_headers(&mut response);
    }
    Ok(response)
}

/// Returns `None` if `timeout` is too long to represent.
fn create_deadline(request: &PreparedRequest, timeout: Duration) -> Option<Deadline> {
    let message = format!("{} {}: no complete response within {}", request.method, request.url, Interval(timeout));
    Some(Deadline {
        expiry_time: Instant::now().checked_add(timeout)?,
        error: HostErrorCode::Timeout.with_message(message),
    })
}

fn apply_redirect(request: &mut PreparedRequest, status: StatusCode, mut url: Url) {
    let changes_to_get = match status {
        StatusCode::SEE_OTHER => request.method != Method::HEAD,
        StatusCode::MOVED_PERMANENTLY | StatusCode::FOUND => request.method == Method::POST,
        _ => false,
    };
    if changes_to_get {
        request.method = Method::GET;
        request.body = None;
        request.headers.remove(CONTENT_TYPE);
    }
    if url.origin() != request.url.origin() {
        let retained = request.headers.iter().filter(|(name, _)| CROSS_ORIGIN_HEADERS.contains(name));
        request.headers = retained.map(|(name, value)| (name.clone(), value.clone())).collect();
    }
    url.set_fragment(None);
    request.url = url;
}
