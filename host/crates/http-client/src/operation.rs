//! The operation that sends one request and reads its response. It follows no redirect.

use std::error::Error;
use std::sync::Arc;

use http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_LENGTH, RANGE};
use http::{Method, StatusCode, Version};
use hyper::ext::ReasonPhrase;
use serde::{Deserialize, Serialize};
use tapgate_capability::{
    Authorizer, CaseContext, MemoryReservation, Operation, OperationError, OperationOutput, OperationPermit,
};
use tapgate_diagnostics::{HostCallError, HostErrorCode, format_error_chain};
use tapgate_events::{RequestEvent, format_request_id};
use tapgate_net::{ConnectError, ConnectionPermit};
use tapgate_policy::{Denial, DockerAccess, HttpAccess};
use tapgate_redaction::Redactor;
use tokio::time::Instant;

use crate::content_coding::ACCEPTED_CODINGS;
use crate::destination::OutgoingRequest;
use crate::error::SendError;
use crate::headers::decode_header;
use crate::message::Message;
use crate::message_reader::EncodedMessage;
use crate::pool::ConnectionPool;
use crate::prepared_request::PreparedRequest;
use crate::request_id::add_request_id;
use crate::secrets::PlaceholderLocations;
use crate::serialization::{status_number, version_name};
use crate::smuggling::{find_routing_header, list_method_overrides};
use crate::transport::Transport;

#[derive(Serialize)]
pub(crate) struct SendRequest<'a> {
    pub request: &'a PreparedRequest,
    #[serde(skip)]
    pub placeholders: PlaceholderLocations,
}

pub(crate) struct SendDriver<'a> {
    pub transport: &'a Transport,
    /// It is present if the request is for one of the case's own containers.
    pub relay_pool: Option<&'a Arc<ConnectionPool>>,
    pub deadline: Option<&'a Deadline>,
}

/// The end of the timeout of a whole redirect chain. It applies inside the operation, so that a timeout is recorded.
pub(crate) struct Deadline {
    pub expiry_time: Instant,
    pub error: HostCallError,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ReceivedResponse {
    #[serde(with = "status_number")]
    pub status: StatusCode,
    #[serde(with = "version_name")]
    pub version: Version,
    pub reason: String,
    pub removed_encoding: Option<String>,
    pub url: String,
    pub message: Message,
}

impl OperationOutput for ReceivedResponse {
    fn replace_secrets(&mut self, redactor: &Redactor) {
        self.reason.replace_secrets(redactor);
        self.removed_encoding.replace_secrets(redactor);
        self.url.replace_secrets(redactor);
        self.message.replace_secrets(redactor);
    }

    fn get_retained_memory(&mut self) -> Option<(usize, &mut MemoryReservation)> {
        self.message.get_retained_memory()
    }
}

impl<'a> Operation for SendRequest<'a> {
    const NAME: &'static str = "http.send";
    type Driver = SendDriver<'a>;
    type Output = ReceivedResponse;

    fn authorize_io(&self, driver: &SendDriver<'a>, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        let request = self.request;
        let is_for_container = driver.relay_pool.is_some();
        authorizer.case().reject_placeholders(request.url.as_str().as_bytes(), "in a URL")?;
        if is_for_container {
            authorizer.require_connection(DockerAccess::Http { method: request.method.as_str(), url: &request.url })?;
        } else {
            authorize_network_request(request, authorizer)?;
        }
        self.placeholders.authorize_secrets(request, is_for_container, authorizer)
    }

    async fn perform_io(
        self,
        driver: &SendDriver<'a>,
        permit: &OperationPermit<'_>,
    ) -> Result<ReceivedResponse, OperationError> {
        let response = std::pin::pin!(self.fetch_response(driver, permit));
        Ok(match driver.deadline {
            Some(Deadline { expiry_time, error }) => {
                tokio::time::timeout_at(*expiry_time, response).await.map_err(|_| error.clone())??
            }
            None => response.await?,
        })
    }
}

impl SendRequest<'_> {
    async fn fetch_response(
        &self,
        driver: &SendDriver<'_>,
        permit: &OperationPermit<'_>,
    ) -> Result<ReceivedResponse, HostCallError> {
        let case = permit.case();
        let request = self.request;
        let connection_permit = ConnectionPermit::from_operation(permit)?;
        let pool = match driver.relay_pool {
            Some(pool) => pool.clone(),
            None => driver.transport.get_pool(&connection_permit, &request.url).map_err(HostCallError::invalid)?,
        };
        let mut outgoing = self.build_outgoing_request(permit)?;
        let request_id = match driver.relay_pool {
            // A container is not the application, so the gate must not expect a log line for its requests.
            Some(_) => format_request_id(&case.run.id, case.recorder.case_id(), u32::MAX),
            None => case.next_request_id(),
        };
        add_request_id(&mut outgoing.headers, &request_id);
        add_default_headers(&mut outgoing).map_err(HostCallError::invalid)?;

        permit.start_request(RequestEvent {
            id: request_id,
            method: request.method.as_str().into(),
            url: request.url.as_str().into(),
            status: None,
            took_us: 0,
            resent: false,
        });
        let on_resend = || permit.update_request(|event| event.resent = true);
        let result = pool.send_request(&connection_permit, outgoing, on_resend).await;
        let (head, body) = result.map_err(|error| convert_send_error(case, request, &error))?.into_parts();
        permit.update_request(|event| event.status = Some(head.status.as_u16()));
        let reason = get_reason(&head);
        let encoding = head.headers.get(CONTENT_ENCODING).map(|value| decode_header(value).into_owned());
        let convert_error = |error| create_connection_error(request, HostErrorCode::Disconnected, &error);
        let message = EncodedMessage::read_body(case, &request.url, head.headers, body, convert_error).await?;
        let message = message.decompress_body()?.into_message()?;
        Ok(ReceivedResponse {
            status: head.status,
            version: head.version,
            reason,
            removed_encoding: encoding.filter(|_| !message.headers.contains_key(CONTENT_ENCODING)),
            url: request.url.as_str().into(),
            message,
        })
    }

    fn build_outgoing_request(&self, permit: &OperationPermit<'_>) -> Result<OutgoingRequest<'_>, HostCallError> {
        Ok(OutgoingRequest {
            method: &self.request.method,
            url: &self.request.url,
            headers: self.placeholders.substitute_headers(self.request, permit)?,
            body: self.placeholders.substitute_body(self.request, permit)?,
        })
    }
}

fn authorize_network_request(request: &PreparedRequest, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
    let method = request.method.as_str();
    let url = &request.url;
    if let Some(name) = find_routing_header(request) {
        let case = authorizer.case();
        let reason = format!(
            "the `{name}` header is not allowed, because it could change the destination or the framing of a granted request"
        );
        let denial = Denial { rule: case.grants.format_key("http"), reason };
        return Err(case.deny_access("http", format_args!("{method} {url} with the header `{name}`"), denial));
    }
    for method in list_method_overrides(request) {
        authorizer.require_access(HttpAccess { method: &method, url })?;
    }
    authorizer.require_connection(HttpAccess { method, url })
}

fn add_default_headers(request: &mut OutgoingRequest<'_>) -> Result<(), http::header::MaxSizeReached> {
    if request.body.is_empty() && [Method::POST, Method::PUT, Method::PATCH].contains(request.method) {
        request.headers.try_insert(CONTENT_LENGTH, 0.into())?;
    }
    // A range of a compressed body could not be decoded.
    if !request.headers.contains_key(ACCEPT_ENCODING) && !request.headers.contains_key(RANGE) {
        request.headers.try_insert(ACCEPT_ENCODING, ACCEPTED_CODINGS)?;
    }
    Ok(())
}

/// hyper stores a reason phrase only if it differs from the canonical one.
fn get_reason(head: &http::response::Parts) -> String {
    match head.extensions.get::<ReasonPhrase>() {
        Some(phrase) => String::from_utf8_lossy(phrase.as_bytes()).into(),
        None if head.version == Version::HTTP_2 => String::new(),
        None => head.status.canonical_reason().unwrap_or_default().into(),
    }
}

fn convert_send_error(case: &CaseContext, request: &PreparedRequest, error: &SendError) -> HostCallError {
    let SendError::Connect(ConnectError::PrivateAddress(cause)) = error else {
        let code = match error {
            SendError::Connect(ConnectError::InvalidCertificate(_)) => HostErrorCode::Certificate,
            SendError::Connect(ConnectError::UnresolvedName(_)) => HostErrorCode::Unresolved,
            SendError::Protocol(_) => HostErrorCode::Disconnected,
            SendError::Connect(_) | SendError::InvalidRequest(_) => HostErrorCode::Unreachable,
        };
        return create_connection_error(request, code, error);
    };
    let reason = format!("{cause}; to reach a private address by name, declare it under [surfaces]");
    let denial = Denial { rule: case.grants.format_key("http"), reason };
    case.deny_access("http", format_args!("{} {}", request.method, request.url), denial)
}

/// Only a passthrough request gets `code`. For any other, `unreachable` is the documented code of all these errors.
fn create_connection_error(request: &PreparedRequest, code: HostErrorCode, error: &dyn Error) -> HostCallError {
    let code = if request.is_passthrough { code } else { HostErrorCode::Unreachable };
    let cause = format_error_chain(error);
    code.with_message(format_args!("{} {}: {cause}", request.method, request.url))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn response_survives_a_serialization_round_trip() {
        let recorded = json!({
            "status": 201,
            "version": "HTTP/2.0",
            "reason": "",
            "removed_encoding": "gzip",
            "url": "http://localhost/",
            "message": { "headers": [["set-cookie", "a=é"], ["set-cookie", "b=2"]], "body": "AP8=" },
        });
        let response: ReceivedResponse = serde_json::from_value(recorded.clone()).unwrap();
        assert_eq!((response.status, response.version), (StatusCode::CREATED, Version::HTTP_2));
        assert_eq!(response.message.get_header("set-cookie").as_deref(), Some("a=é, b=2"));
        assert_eq!(response.message.body[..], [0, 255]);
        assert_eq!(serde_json::to_value(&response).unwrap(), recorded);
    }
}
