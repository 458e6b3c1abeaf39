//! Masks the credentials that the registry does not declare, so that they stay out of reports.

use http::HeaderMap;
use http::header::{AUTHORIZATION, COOKIE, SET_COOKIE};
use tapgate_capability::CaseContext;
use tapgate_redaction::is_credential_name;

use crate::headers::{decode_basic_credentials, decode_header};
use crate::prepared_request::PreparedRequest;

pub(crate) fn mask_request_credentials(case: &CaseContext, request: &PreparedRequest) {
    let headers = &request.headers;
    mask_credential_fields(case, headers, request.body.as_deref().unwrap_or_default());
    if let Some(query) = request.url.query() {
        case.mask_credential_fields(query.as_bytes());
    }
    for value in headers.get_all(AUTHORIZATION) {
        let value = decode_header(value);
        case.mask_credential(value.split_once(' ').map_or(&value, |(_scheme, token)| token));
        let credentials = decode_basic_credentials(&value).unwrap_or_default();
        if let Some((_user, password)) = String::from_utf8_lossy(&credentials).split_once(':') {
            case.mask_credential(password);
        }
    }
    for header in headers.get_all(COOKIE) {
        for (_name, value) in decode_header(header).split(';').filter_map(|pair| pair.split_once('=')) {
            case.mask_credential(value);
        }
    }
}

/// Registers as masks the values of headers such as `x-api-key` and of body fields such as `password`.
pub(crate) fn mask_credential_fields(case: &CaseContext, headers: &HeaderMap, body: &[u8]) {
    for (name, value) in headers {
        // These three have their own syntax, and are masked by the code that parses it.
        if !matches!(*name, AUTHORIZATION | COOKIE | SET_COOKIE) && is_credential_name(name.as_str()) {
            case.mask_credential_fields(format!("{name}: {}", decode_header(value)).as_bytes());
        }
    }
    case.mask_credential_fields(body);
}
