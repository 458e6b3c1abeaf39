//! Parses header values.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use encoding_rs::{Encoding, UTF_8};
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue};

pub(crate) fn decode_header(value: &HeaderValue) -> Cow<'_, str> {
    String::from_utf8_lossy(value.as_bytes())
}

/// Returns the `user:password` of a header value with the Basic scheme. Some clients encode it as Latin-1.
pub(crate) fn decode_basic_credentials(value: &str) -> Option<Vec<u8>> {
    let (_, encoded) = value.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("basic"))?;
    BASE64_STANDARD.decode(encoded.trim()).ok()
}

pub(crate) fn encode_basic_credentials(user_and_password: &[u8]) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(user_and_password))
}

/// Returns the `Content-Type` without its parameters, which servers and browsers parse more leniently than `mime` does.
pub(crate) fn parse_media_type(headers: &HeaderMap) -> Option<mime::Mime> {
    decode_header(headers.get(CONTENT_TYPE)?).split(';').next()?.trim().parse().ok()
}

/// Returns the declared charset, or UTF-8 if there is none or it is unknown.
pub(crate) fn get_charset(headers: &HeaderMap) -> &'static Encoding {
    let find_declared = |value: &HeaderValue| {
        let content_type = decode_header(value);
        let mut parameters = content_type.split(';').filter_map(|parameter| parameter.split_once('='));
        let (_, label) = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
        Encoding::for_label(label.trim().trim_matches(['"', '\'']).as_bytes())
    };
    headers.get_all(CONTENT_TYPE).iter().rev().find_map(find_declared).unwrap_or(UTF_8)
}
