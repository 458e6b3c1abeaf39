//! The framing headers of a passthrough request, whose client library expects to control the connection.

use http::header::{CONTENT_LENGTH, HOST, TRANSFER_ENCODING};
use http::{HeaderValue, Method, StatusCode};
use tapgate_diagnostics::HostCallError;
use url::Url;

use crate::headers::decode_header;
use crate::prepared_request::PreparedRequest;
use crate::response::Response;

/// Removes the headers that only restate the URL and the body, since the host frames the request again.
/// One that could reroute the request remains, and is denied.
pub(crate) fn remove_framing_headers(request: &mut PreparedRequest) -> Result<(), HostCallError> {
    let PreparedRequest { url, headers, body, .. } = request;
    let body_length = body.as_ref().map_or(0, |body| body.len());
    let mut declared_lengths = headers.get_all(CONTENT_LENGTH).into_iter().map(decode_header);
    if let Some(declared_length) = declared_lengths.find(|length| length.parse::<usize>() != Ok(body_length)) {
        return Err(HostCallError::invalid(format_args!(
            "the `Content-Length` for {url} is {declared_length}, but the body has {body_length} bytes"
        )));
    }
    headers.remove(CONTENT_LENGTH);
    if headers.get_all(HOST).iter().all(|host| is_authority_of(host, url)) {
        headers.remove(HOST);
    }
    if headers.get_all(TRANSFER_ENCODING).iter().all(|coding| coding.as_bytes().eq_ignore_ascii_case(b"chunked")) {
        headers.remove(TRANSFER_ENCODING);
    }
    Ok(())
}

fn is_authority_of(host: &HeaderValue, url: &Url) -> bool {
    Url::parse(&format!("{}://{}", url.scheme(), decode_header(host))).is_ok_and(|named| named.origin() == url.origin())
}

/// Makes the headers describe the body after its decompression and redaction.
pub(crate) fn update_framing_headers(response: &mut Response) {
    if response.request.method == Method::HEAD || response.status == StatusCode::NOT_MODIFIED {
        return;
    }
    let headers = &mut response.message.headers;
    if let Some(coding) = headers.get_mut(TRANSFER_ENCODING) {
        *coding = HeaderValue::from_static("chunked");
        headers.remove(CONTENT_LENGTH);
    } else if response.removed_encoding.is_some() || headers.contains_key(CONTENT_LENGTH) {
        headers.insert(CONTENT_LENGTH, response.message.body.len().into());
    }
}
