//! Calls the model's API.

use std::sync::Arc;

use http::header::{AUTHORIZATION, CONTENT_TYPE, InvalidHeaderValue};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use http_body_util::{BodyExt, Limited};
use serde_json::Value;
use tapgate_capability::{CaseContext, OperationPermit};
use tapgate_config::{Judge as JudgeSettings, JudgeBackend, parse_base_url};
use tapgate_diagnostics::format_error_chain;
use tapgate_http_client::{ConnectionPool, OutgoingRequest, Transport};
use tapgate_net::ConnectionPermit;
use tapgate_policy::ConnectionOptions;
use url::Url;

use crate::protocol::{
    RejectedParameters, Reply, build_request_body, complete_endpoint_path, get_vendor_origin, parse_response_body,
};
use crate::retry::{Recovery, classify_connection_error, classify_status};

const MAX_RESPONSE_BYTES: usize = 1 << 20;

pub(crate) struct ModelClient<'a> {
    pub case: &'a CaseContext,
    pub settings: &'a JudgeSettings,
    url: Url,
    headers: HeaderMap,
    connection_permit: ConnectionPermit<'a>,
    pool: Arc<ConnectionPool>,
    rejected_parameters: &'a RejectedParameters,
}

pub(crate) enum SetupError {
    /// A missing prerequisite, which `skip_if_missing` turns into a skip.
    MissingKey(String),
    InvalidSettings(String),
}

pub(crate) struct CallError {
    pub cause: String,
    pub recovery: Recovery,
}

impl CallError {
    fn create_transient(cause: String) -> Self {
        Self { cause, recovery: Recovery::RetryLater { retry_after: None } }
    }
}

impl<'a> ModelClient<'a> {
    /// `options` are the `proxy` and `ca` of `settings`.
    pub fn new(
        permit: &'a OperationPermit<'_>,
        settings: &'a JudgeSettings,
        options: &'a ConnectionOptions,
        transport: &Transport,
        rejected_parameters: &'a RejectedParameters,
    ) -> Result<Self, SetupError> {
        let key = settings.key.as_ref().map(|name| permit.reveal_secret(name)).transpose();
        let key = key.map_err(|error| SetupError::MissingKey(error.message))?;
        let headers = build_headers(settings.backend, key)
            .map_err(|_| SetupError::InvalidSettings("the judge's `key` is not a valid header value".into()))?;
        let vendor_origin = get_vendor_origin(settings.backend);
        let mut url = parse_base_url(settings.endpoint.as_deref().unwrap_or(vendor_origin))
            .map_err(|error| SetupError::InvalidSettings(error.to_string()))?;
        if url.origin().ascii_serialization() == vendor_origin {
            if key.is_none() {
                let reason = "the judge needs an API key: name a secret as `key` under [judge]";
                return Err(SetupError::MissingKey(reason.into()));
            }
            rejected_parameters.apply_vendor_defaults(settings.backend);
        }
        complete_endpoint_path(settings.backend, &mut url);
        let connection_permit = ConnectionPermit::from_configured_endpoint(permit, options);
        let pool = transport.get_pool(&connection_permit, &url);
        let pool = pool.map_err(|error| SetupError::InvalidSettings(format!("[judge]: {error}")))?;
        Ok(Self { case: permit.case(), settings, url, headers, connection_permit, pool, rejected_parameters })
    }

    /// Sends `message` without the secrets and masked credentials in it.
    pub async fn request_reply(&self, message: &str) -> Result<Reply, CallError> {
        let message = self.case.run.redactor.redact_known_values(message);
        let request_body = build_request_body(self.settings, self.rejected_parameters, &message);
        let timeout = self.settings.timeout;
        let response_body = tokio::time::timeout(timeout.0, self.post_json(&request_body))
            .await
            .map_err(|_| CallError::create_transient(format!("{} gave no reply within {timeout}", self.url)))??;
        Ok(parse_response_body(self.settings, &self.url, &response_body))
    }

    /// Returns the body of a successful response.
    async fn post_json(&self, request_body: &Value) -> Result<String, CallError> {
        let url = &self.url;
        let body = request_body.to_string().into();
        let request = OutgoingRequest { method: &Method::POST, url, headers: self.headers.clone(), body };
        let response =
            self.pool.send_request(&self.connection_permit, request, || {}).await.map_err(|error| CallError {
                cause: format!("{url}: {}", format_error_chain(&error)),
                recovery: classify_connection_error(&error),
            })?;
        let (head, body) = response.into_parts();
        let body = Limited::new(body, MAX_RESPONSE_BYTES).collect().await;
        let body = body.map_err(|error| CallError::create_transient(format!("{url}: {error}")))?;
        let text = String::from_utf8_lossy(&body.to_bytes()).into_owned();
        if head.status.is_success() {
            return Ok(text);
        }
        let is_correctable = head.status == StatusCode::BAD_REQUEST
            && self.rejected_parameters.record_rejection(self.settings.backend, request_body, &text);
        let recovery = if is_correctable {
            Recovery::RetryCorrected
        } else {
            classify_status(head.status, &head.headers, self.case.clock.get_wall_time())
        };
        Err(CallError { cause: format!("{url} returned {}: {text}", head.status), recovery })
    }
}

fn build_headers(backend: JudgeBackend, key: Option<&str>) -> Result<HeaderMap, InvalidHeaderValue> {
    let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
    if backend == JudgeBackend::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    if let Some(key) = key {
        match backend {
            JudgeBackend::Anthropic => headers.insert("x-api-key", key.try_into()?),
            JudgeBackend::Openai => headers.insert(AUTHORIZATION, format!("Bearer {key}").try_into()?),
        };
    }
    Ok(headers)
}
