//! A response, with the request that produced it.

use http::{StatusCode, Version};

use crate::message::Message;
use crate::prepared_request::PreparedRequest;

pub struct Response {
    pub status: StatusCode,
    pub version: Version,
    /// It is empty under HTTP/2.
    pub reason: String,
    /// The `Content-Encoding` of a body that was decompressed.
    pub removed_encoding: Option<String>,
    /// The URL of the request, as a scenario may see it.
    pub redacted_url: String,
    pub redirect_count: u32,
    pub message: Message,
    pub(crate) request: PreparedRequest,
}

impl Response {
    /// Returns text such as `GET /orders`.
    pub fn format_summary(&self) -> String {
        [self.request.method.as_str(), " ", self.request.url.path()].concat()
    }
}
