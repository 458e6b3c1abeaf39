//! The value behind a scenario's `request` handle.

use tapgate_capability::CaseContext;
use tapgate_http_client::missing_value::{self, MissingValue, unescape_keywords};
use tapgate_http_client::{ClientHandle, Request};

/// A request that also tracks the missing values in its URL and headers.
pub struct RequestHandle {
    pub(crate) request: Request,
    /// It is false for the passthrough requests of a test file, which are sent as its client library wrote them.
    detects_missing_values: bool,
    /// The first missing value that the scenario added to this request.
    missing_value: Option<MissingValue>,
    /// The client's headers that contain a missing value and that this request has not overridden.
    inherited_invalid_headers: Vec<(String, MissingValue)>,
}

impl RequestHandle {
    pub(crate) fn new(client: &ClientHandle, method: String, target: String) -> Self {
        Self {
            detects_missing_values: true,
            missing_value: missing_value::find_in_target(&target),
            inherited_invalid_headers: client.invalid_headers.clone(),
            request: Request::new(&client.client, method, unescape_keywords(target)),
        }
    }

    pub(crate) fn new_passthrough(case: &CaseContext, method: String, url: String) -> Self {
        let detects_missing_values = case.file_access.is_none();
        Self {
            detects_missing_values,
            missing_value: detects_missing_values.then(|| missing_value::find_in_target(&url)).flatten(),
            inherited_invalid_headers: Vec::new(),
            request: Request::new_passthrough(
                method,
                if detects_missing_values { unescape_keywords(url) } else { url },
            ),
        }
    }

    pub(crate) fn add_header_bytes(&mut self, name: String, value: Vec<u8>) {
        match String::from_utf8(value) {
            Ok(text) => self.add_header(name, text),
            Err(error) => {
                self.forget_inherited_header(&name);
                self.request.add_header_bytes(name, error.into_bytes());
            }
        }
    }

    pub(crate) fn add_header(&mut self, name: String, value: String) {
        if !self.detects_missing_values {
            return self.request.add_header(name, value);
        }
        self.forget_inherited_header(&name);
        self.note_missing_value(missing_value::find_in_header(&name, &value));
        self.request.add_header(name, unescape_keywords(value));
    }

    pub(crate) fn add_basic_auth(&mut self, user: String, password: String) {
        self.forget_inherited_header("authorization");
        self.note_missing_value(missing_value::find_in_value(&user, || "the user of `auth`".into()));
        self.note_missing_value(missing_value::find_in_value(&password, || "the password of `auth`".into()));
        self.request.add_basic_auth(&unescape_keywords(user), &unescape_keywords(password));
    }

    pub(crate) fn add_query_parameter(&mut self, name: String, value: String) {
        self.note_missing_value(missing_value::find_in_value(&value, || format!("the query parameter `{name}`")));
        self.request.add_query_parameter(name, unescape_keywords(value));
    }

    /// Returns the request, or the missing value because of which it must not be sent.
    pub(crate) fn into_request(mut self) -> Result<Request, MissingValue> {
        match self.missing_value.or_else(|| Some(self.inherited_invalid_headers.pop()?.1)) {
            Some(missing_value) => Err(missing_value),
            None => Ok(self.request),
        }
    }

    fn forget_inherited_header(&mut self, name: &str) {
        self.inherited_invalid_headers.retain(|(inherited_name, _)| !inherited_name.eq_ignore_ascii_case(name));
    }

    fn note_missing_value(&mut self, missing_value: Option<MissingValue>) {
        if self.missing_value.is_none() {
            self.missing_value = missing_value;
        }
    }
}
