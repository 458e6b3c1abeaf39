//! Authorizes the placeholders in a request, and substitutes their values.

use std::borrow::Cow;

use bytes::Bytes;
use http::header::RANGE;
use http::{HeaderMap, HeaderValue, Method};
use tapgate_capability::{Authorizer, OperationPermit, Secrets};
use tapgate_config::SecretLocation;
use tapgate_diagnostics::HostCallError;
use tapgate_policy::{Denial, SecretAccess};
use url::form_urlencoded;

use crate::headers::{decode_basic_credentials, decode_header, encode_basic_credentials, parse_media_type};
use crate::prepared_request::PreparedRequest;

/// A body format that can contain a secret.
#[derive(Clone, Copy)]
enum BodyFormat {
    Json,
    Form,
    Multipart,
}

impl BodyFormat {
    fn from_headers(headers: &HeaderMap) -> Option<Self> {
        let media_type = parse_media_type(headers)?;
        if media_type.subtype() == mime::JSON || media_type.suffix() == Some(mime::JSON) {
            Some(Self::Json)
        } else if media_type.subtype() == mime::WWW_FORM_URLENCODED {
            Some(Self::Form)
        } else {
            (media_type.type_() == mime::MULTIPART).then_some(Self::Multipart)
        }
    }

    fn get_location(self) -> SecretLocation {
        match self {
            Self::Json => SecretLocation::Json,
            Self::Form | Self::Multipart => SecretLocation::Form,
        }
    }

    fn encode_value(self, value: &str) -> String {
        match self {
            Self::Json => {
                let quoted = serde_json::Value::from(value).to_string();
                quoted[1..quoted.len() - 1].into()
            }
            Self::Form => form_urlencoded::byte_serialize(value.as_bytes()).collect(),
            Self::Multipart => value.into(),
        }
    }
}

/// The parts of a request that contain a placeholder. They are found once, so that a body is searched only once.
pub(crate) struct PlaceholderLocations {
    is_in_headers: bool,
    is_in_body: bool,
    /// It is in base64 outside Basic credentials, where it cannot be substituted.
    is_encoded: bool,
}

impl PlaceholderLocations {
    pub fn search_request(request: &PreparedRequest, secrets: &Secrets) -> Self {
        let has_placeholder = |bytes: &[u8]| secrets.find_placeholder(bytes).is_some();
        let has_encoded_placeholder = |bytes: &[u8]| secrets.has_base64_placeholder(bytes);
        Self {
            is_encoded: request.headers.values().any(|value| has_encoded_placeholder(get_plain_text(value).as_bytes()))
                || request.body.as_deref().is_some_and(has_encoded_placeholder),
            is_in_headers: request.headers.values().any(|value| has_placeholder(get_plain_text(value).as_bytes())),
            is_in_body: request.body.as_deref().is_some_and(has_placeholder),
        }
    }

    /// A request to a container takes no secret, whatever its URL is.
    pub fn authorize_secrets(
        &self,
        request: &PreparedRequest,
        is_for_container: bool,
        authorizer: &mut Authorizer<'_>,
    ) -> Result<(), HostCallError> {
        let case = authorizer.case();
        if self.is_encoded {
            let reason =
                "only Basic credentials are decoded, so the server would not receive the secret's value".into();
            let denial = Denial { rule: "secrets".into(), reason };
            return Err(case.deny_access("secret", "send a secret's placeholder in base64", denial));
        }
        let mut authorize_text = |text: &str, location: SecretLocation| {
            if is_for_container {
                case.reject_placeholders(text.as_bytes(), "in a request to a container")?;
            }
            if request.method == Method::TRACE || request.headers.contains_key(RANGE) {
                case.reject_placeholders(
                    text.as_bytes(),
                    "in a TRACE or Range request, which could echo a part of it",
                )?;
            }
            if let Some(name) = case.run.secrets.find_placeholder_after_partial_escape(text) {
                let placeholder = case.run.secrets.get_placeholder(name).unwrap_or_default();
                let context = "after an unfinished escape, which would change its encoding";
                case.reject_placeholders(placeholder.as_bytes(), context)?;
            }
            authorizer.require_secrets(text, |name| SecretAccess::Send { name, url: &request.url, location })
        };
        if self.is_in_headers {
            for value in request.headers.values() {
                authorize_text(&get_plain_text(value), SecretLocation::Header)?;
            }
        }
        let Some(body) = request.body.as_ref().filter(|_| self.is_in_body) else { return Ok(()) };
        match BodyFormat::from_headers(&request.headers) {
            Some(format) => {
                body.utf8_chunks().try_for_each(|chunk| authorize_text(chunk.valid(), format.get_location()))
            }
            None => case.reject_placeholders(body, "in a raw body"),
        }
    }

    pub fn substitute_headers(
        &self,
        request: &PreparedRequest,
        permit: &OperationPermit<'_>,
    ) -> Result<HeaderMap, HostCallError> {
        let mut headers = request.headers.clone();
        if !self.is_in_headers {
            return Ok(headers);
        }
        for (name, value) in &mut headers {
            let credentials = decode_basic_credentials(&decode_header(value));
            let original = credentials.as_deref().unwrap_or(value.as_bytes());
            let mut substituted = substitute_in_bytes(original, permit, str::to_owned)?;
            if substituted == original {
                continue;
            }
            if credentials.is_some() {
                substituted = encode_basic_credentials(&substituted).into();
            }
            *value = HeaderValue::from_bytes(&substituted)
                .map_err(|_| HostCallError::invalid(format_args!("the secret in `{name}` has a line break")))?;
            value.set_sensitive(true);
        }
        Ok(headers)
    }

    pub fn substitute_body(
        &self,
        request: &PreparedRequest,
        permit: &OperationPermit<'_>,
    ) -> Result<Bytes, HostCallError> {
        let body = request.body.clone().unwrap_or_default();
        let Some(format) = self.is_in_body.then(|| BodyFormat::from_headers(&request.headers)).flatten() else {
            return Ok(body);
        };
        Ok(substitute_in_bytes(&body, permit, |value| format.encode_value(value))?.into())
    }
}

/// Preserves whatever is not UTF-8, such as the binary parts of a multipart body.
fn substitute_in_bytes(
    bytes: &[u8],
    permit: &OperationPermit<'_>,
    encode: impl Fn(&str) -> String,
) -> Result<Vec<u8>, HostCallError> {
    let mut substituted = Vec::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        substituted.extend_from_slice(permit.substitute_secrets(chunk.valid(), &encode)?.as_bytes());
        substituted.extend_from_slice(chunk.invalid());
    }
    Ok(substituted)
}

/// Returns the decoded credentials of a Basic header, and the text of any other.
fn get_plain_text(value: &HeaderValue) -> Cow<'_, str> {
    let text = decode_header(value);
    decode_basic_credentials(&text)
        .map_or(text, |credentials| String::from_utf8_lossy(&credentials).into_owned().into())
}
