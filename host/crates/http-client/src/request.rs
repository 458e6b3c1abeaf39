//! A request as the scenario builds it. It contains placeholders and no secret's value.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, Entry};
use http::{HeaderMap, HeaderName, HeaderValue};
use tapgate_capability::{CaseContext, MemoryReservation, RandomSource};
use tapgate_config::{limits, parse_method};
use tapgate_diagnostics::HostCallError;
use url::form_urlencoded;

use crate::client::Client;
use crate::headers::{decode_header, encode_basic_credentials};
use crate::passthrough::remove_framing_headers;
use crate::prepared_request::PreparedRequest;
use crate::session::ClientSession;

const BOUNDARY_BYTES: usize = 16;
const MAX_REDIRECT_LIMIT: u32 = 100;

pub struct Request {
    pub(crate) session: Arc<ClientSession>,
    pub follow_redirects: bool,
    pub(crate) max_redirects: usize,
    pub timeout: Option<Duration>,
    /// Covers the data that the scenario has added.
    pub reservation: MemoryReservation,
    method: String,
    target: String,
    default_headers: Vec<(String, String)>,
    headers: Vec<(String, Vec<u8>)>,
    query: Vec<(String, String)>,
    body: RequestBody,
    has_multiple_bodies: bool,
    is_passthrough: bool,
}

enum RequestBody {
    None,
    Raw(Vec<u8>),
    Json(String),
    Form(String),
    Multipart { boundary: String, parts: Vec<u8> },
}

pub struct MultipartPart<'a> {
    pub name: &'a str,
    pub contents: &'a [u8],
    pub filename: Option<&'a str>,
    pub content_type: Option<&'a str>,
}

impl Request {
    pub fn new(client: &Client, method: String, target: String) -> Self {
        Self {
            session: client.session.clone(),
            follow_redirects: true,
            max_redirects: limits::MAX_REDIRECTS,
            timeout: None,
            reservation: MemoryReservation::default(),
            method,
            target,
            default_headers: client.default_headers.clone(),
            headers: Vec::new(),
            query: Vec::new(),
            body: RequestBody::None,
            has_multiple_bodies: false,
            is_passthrough: false,
        }
    }

    /// Creates a request of a client library that keeps its own cookies and follows redirects itself.
    pub fn new_passthrough(method: String, url: String) -> Self {
        Self { follow_redirects: false, is_passthrough: true, ..Self::new(&Client::default(), method, url) }
    }

    /// Returns the size of the method, the target and the client's headers.
    pub fn count_initial_bytes(&self) -> usize {
        let header_bytes: usize = self.default_headers.iter().map(|(name, value)| name.len() + value.len()).sum();
        self.method.len() + self.target.len() + header_bytes
    }

    /// Overrides the client's header of this name, and appends to the request's own.
    pub fn add_header(&mut self, name: String, value: String) {
        self.add_header_bytes(name, value.trim().into());
    }

    pub fn add_header_bytes(&mut self, name: String, value: Vec<u8>) {
        self.default_headers.retain(|(default_name, _)| !default_name.eq_ignore_ascii_case(&name));
        self.headers.push((name, value));
    }

    pub fn add_basic_auth(&mut self, user: &str, password: &str) {
        self.add_header("authorization".into(), encode_basic_credentials(format!("{user}:{password}").as_bytes()));
    }

    pub fn set_max_redirects(&mut self, count: u32) {
        self.max_redirects = count.min(MAX_REDIRECT_LIMIT) as usize;
    }

    pub fn add_query_parameter(&mut self, name: String, value: String) {
        self.query.push((name, value));
    }

    pub fn set_json_body(&mut self, text: String) {
        self.set_body(RequestBody::Json(text));
    }

    pub fn set_raw_body(&mut self, bytes: Vec<u8>) {
        self.set_body(RequestBody::Raw(bytes));
    }

    pub fn add_form_field(&mut self, name: &str, value: &str) {
        if !matches!(self.body, RequestBody::Form(_)) {
            self.set_body(RequestBody::Form(String::new()));
        }
        if let RequestBody::Form(encoded) = &mut self.body {
            form_urlencoded::Serializer::new(encoded).append_pair(name, value);
        }
    }

    /// The body is buffered and not streamed, so that it can be searched for placeholders and resent after a redirect.
    pub fn add_part(&mut self, part: MultipartPart<'_>, random: &dyn RandomSource) {
        if !matches!(self.body, RequestBody::Multipart { .. }) {
            self.set_body(RequestBody::Multipart { boundary: random.generate_hex(BOUNDARY_BYTES), parts: Vec::new() });
        }
        let RequestBody::Multipart { boundary, parts } = &mut self.body else { return };
        let escape_name = |text: &str| text.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A");
        let mut head = format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{}\"", escape_name(part.name));
        if let Some(filename) = part.filename {
            head += &format!("; filename=\"{}\"", escape_name(filename));
        }
        if let Some(content_type) = part.content_type.or(part.filename.map(|_| "application/octet-stream")) {
            head += &format!("\r\nContent-Type: {}", content_type.replace(['\r', '\n'], " "));
        }
        for segment in [head.as_bytes(), b"\r\n\r\n", part.contents, b"\r\n"] {
            parts.extend_from_slice(segment);
        }
    }

    fn set_body(&mut self, body: RequestBody) {
        self.has_multiple_bodies |= !matches!(self.body, RequestBody::None);
        self.body = body;
    }

    /// Validates the request, and moves its body into the result.
    pub(crate) fn prepare_request(&mut self, case: &CaseContext) -> Result<PreparedRequest, HostCallError> {
        if self.has_multiple_bodies {
            return Err(HostCallError::invalid("a request has one body: JSON, a form, multipart or raw"));
        }
        let method = parse_method(&self.method).ok().and_then(|method| method.parse().ok());
        let method = method.ok_or_else(|| HostCallError::invalid(format_args!("`{}` is not a method", self.method)))?;
        let mut url = self.session.resolve_target(&self.target)?;
        url.set_fragment(None);
        if !self.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&self.query);
        }
        let mut headers = self.parse_headers(case)?;
        let body = self.take_body(&mut headers)?;
        let max_body = case.lane().max_body;
        if body.as_ref().is_some_and(|body| body.len() as u64 > max_body.0) {
            let message = format!("the body for {url} is over {max_body}, the lane's `max_body`");
            return Err(case.recorder.record_limit_error(message));
        }
        let body = body.map(Bytes::from);
        let mut prepared = PreparedRequest { method, url, headers, body, is_passthrough: self.is_passthrough };
        if self.is_passthrough {
            remove_framing_headers(&mut prepared)?;
        }
        Ok(prepared)
    }

    fn parse_headers(&self, case: &CaseContext) -> Result<HeaderMap, HostCallError> {
        let mut headers = HeaderMap::new();
        let default_headers = self.default_headers.iter().map(|(name, value)| (name, value.trim().as_bytes()));
        for (name, value) in default_headers.chain(self.headers.iter().map(|(name, value)| (name, value.trim_ascii())))
        {
            case.reject_placeholders(name.as_bytes(), "in a header's name")?;
            let create_error = |part| HostCallError::invalid(format_args!("the header {name:?} has an invalid {part}"));
            let parsed_name = HeaderName::try_from(name).map_err(|_| create_error("name"))?;
            let value = HeaderValue::from_bytes(value).map_err(|_| create_error("value"))?;
            headers.try_append(parsed_name, value).map_err(HostCallError::invalid)?;
        }
        Ok(headers)
    }

    /// Returns the encoded body, and adds its default `Content-Type` to `headers`.
    fn take_body(&mut self, headers: &mut HeaderMap) -> Result<Option<Vec<u8>>, HostCallError> {
        let (body, content_type) = match std::mem::replace(&mut self.body, RequestBody::None) {
            RequestBody::None => return Ok(None),
            RequestBody::Raw(bytes) => return Ok(Some(bytes)),
            RequestBody::Json(text) => (text.into(), HeaderValue::from_static("application/json")),
            RequestBody::Form(text) => (text.into(), HeaderValue::from_static("application/x-www-form-urlencoded")),
            RequestBody::Multipart { boundary, mut parts } => {
                parts.extend_from_slice(format!("--{boundary}--\r\n").as_bytes());
                let content_type = format_multipart_type(headers.remove(CONTENT_TYPE), &boundary);
                (parts, HeaderValue::try_from(content_type).map_err(HostCallError::invalid)?)
            }
        };
        if let Ok(Entry::Vacant(entry)) = headers.try_entry(CONTENT_TYPE) {
            entry.insert(content_type);
        }
        Ok(Some(body))
    }
}

/// Adds `boundary` to the scenario's `multipart/*` type. Any other type, such as a client's default, is replaced.
fn format_multipart_type(declared: Option<HeaderValue>, boundary: &str) -> String {
    let has_prefix = |text: &str, prefix: &str| text.to_ascii_lowercase().starts_with(prefix);
    let declared = declared.as_ref().map(decode_header).filter(|text| has_prefix(text, "multipart/"));
    let segments = declared.as_deref().unwrap_or("multipart/form-data").split(';');
    let segments: Vec<&str> =
        segments.filter(|segment| !segment.trim().is_empty() && !has_prefix(segment.trim(), "boundary=")).collect();
    format!("{}; boundary={boundary}", segments.join(";"))
}
