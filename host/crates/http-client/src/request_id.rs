//! The headers that correlate a log line with its request.

use http::header::USER_AGENT;
use http::{HeaderMap, HeaderName, HeaderValue};

const USER_AGENT_PREFIX: &str = concat!("tapgate/", env!("CARGO_PKG_VERSION"), " (");

/// Adds `request_id` to each header that applications commonly log, unless the scenario set that header.
pub(crate) fn add_request_id(headers: &mut HeaderMap, request_id: &str) {
    let span_id = request_id.get(..16).unwrap_or(request_id);
    let values = [
        (const { HeaderName::from_static("x-request-id") }, request_id.to_owned()),
        (const { HeaderName::from_static("traceparent") }, ["00-", request_id, "-", span_id, "-01"].concat()),
        (USER_AGENT, [USER_AGENT_PREFIX, request_id, ")"].concat()),
    ];
    for (name, value) in values {
        if let (Ok(entry), Ok(value)) = (headers.try_entry(name), HeaderValue::try_from(value)) {
            let _ = entry.or_try_insert(value);
        }
    }
}
