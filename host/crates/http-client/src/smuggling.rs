//! Finds the headers and fields that make a server act on something other than a request's method and URL.

use std::collections::HashMap;
use std::sync::LazyLock;

use http::HeaderName;
use memchr::{memchr, memchr_iter};
use regex::bytes::Regex;
use serde_json::value::RawValue;
use url::form_urlencoded;

use crate::headers::{decode_header, parse_media_type};
use crate::prepared_request::PreparedRequest;

/// These would change the destination or the framing of a request after its authorization.
const ROUTING_HEADERS: &[&str] = &[
    "host",
    "content-length",
    "transfer-encoding",
    "upgrade",
    "http2-settings",
    "proxy-authorization",
    "proxy-connection",
    "x-original-url",
    "x-rewrite-url",
];

const METHOD_OVERRIDE_HEADERS: &[&str] = &["x-http-method-override", "x-http-method", "x-method-override"];

pub(crate) fn find_routing_header(request: &PreparedRequest) -> Option<&HeaderName> {
    request.headers.keys().find(|name| is_listed_header(name, ROUTING_HEADERS))
}

/// Returns the methods that frameworks such as Rails, Laravel and Express would use instead of the request's own.
pub(crate) fn list_method_overrides(request: &PreparedRequest) -> Vec<String> {
    let headers = request.headers.iter().filter(|(name, _)| is_listed_header(name, METHOD_OVERRIDE_HEADERS));
    let mut methods: Vec<String> = headers.map(|(_, value)| decode_header(value).into()).collect();
    methods.extend(find_form_overrides(request.url.query().unwrap_or_default().as_bytes()));
    if let Some(body) = &request.body {
        match parse_media_type(&request.headers) {
            Some(media_type) if media_type.type_() == mime::MULTIPART => methods.extend(find_multipart_overrides(body)),
            Some(media_type) if media_type.essence_str().contains("json") => methods.extend(find_json_overrides(body)),
            // Rack parses a body without a type as a form.
            _ => methods.extend(find_form_overrides(body)),
        }
    }
    methods.iter().map(|method| method.trim().to_ascii_uppercase()).collect()
}

/// CGI and the interfaces derived from it treat `_` and `-` as the same character.
fn is_listed_header(name: &HeaderName, listed_names: &[&str]) -> bool {
    let normalized_name = name.as_str().bytes().map(|byte| if byte == b'_' { b'-' } else { byte });
    listed_names.iter().any(|listed_name| normalized_name.clone().eq(listed_name.bytes()))
}

/// PHP converts a `.` to `_`, and Slim ignores letter case.
fn is_method_field(name: &str) -> bool {
    name.trim_start().strip_prefix(['_', '.']).is_some_and(|rest| rest.eq_ignore_ascii_case("method"))
}

fn find_form_overrides(encoded: &[u8]) -> impl Iterator<Item = String> {
    // Decoding a whole upload takes longer than sending it. A matching name ends in `d`, `%64` or `%44`.
    let is_candidate =
        |field: &&[u8]| matches!(field[..memchr(b'=', field).unwrap_or(field.len())], [.., b'd' | b'D' | b'4']);
    let starts = std::iter::once(0).chain(memchr_iter(b'&', encoded).map(|index| index + 1));
    let fields = starts.zip(memchr_iter(b'&', encoded).chain([encoded.len()])).map(|(start, end)| &encoded[start..end]);
    fields
        .filter(is_candidate)
        .flat_map(form_urlencoded::parse)
        .filter(|(name, _)| is_method_field(name))
        .map(|(_, method)| method.into())
}

fn find_json_overrides(body: &[u8]) -> impl Iterator<Item = String> {
    let fields: HashMap<String, &RawValue> = serde_json::from_slice(body).unwrap_or_default();
    fields
        .into_iter()
        .filter(|(name, _)| is_method_field(name))
        .flat_map(|(_, method)| serde_json::from_str(method.get()))
}

fn find_multipart_overrides(body: &[u8]) -> impl Iterator<Item = String> {
    static METHOD_PART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?is-u)\bname="?\s*[._]method\b.*?\r?\n\r?\n([^\r\n]*)"#).expect("the pattern is valid")
    });
    METHOD_PART.captures_iter(body).map(|captures| String::from_utf8_lossy(&captures[1]).into())
}
