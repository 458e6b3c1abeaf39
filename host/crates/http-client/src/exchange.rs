//! Formats a request and its response for a failure report. The text is redacted before it is
//! shell-quoted or truncated, since the redactor would not recognize a value afterwards.

use std::fmt::Write;

use http::header::{AUTHORIZATION, COOKIE, SET_COOKIE};
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use tapgate_capability::{FormatExchange, RunContext};
use tapgate_events::Exchange;
use tapgate_redaction::{MASKED, Redactor};

use crate::headers::decode_header;
use crate::prepared_request::PreparedRequest;
use crate::response::Response;

const MAX_EXCERPT_BYTES: usize = 4096;

impl FormatExchange for Response {
    fn format_exchange(&self, run: &RunContext) -> Exchange {
        let redactor = &*run.redactor;
        let PreparedRequest { method, url, headers, body, .. } = &self.request;
        let header_lines = format_headers(redactor, headers);
        let body_excerpt = format_body_excerpt(redactor, body.as_deref().unwrap_or_default());
        Exchange {
            request: format_message(&format!("{method} {url}"), &header_lines, &body_excerpt),
            response: format_message(
                &format!("{:?} {}", self.version, self.status),
                &format_headers(redactor, &self.message.headers),
                &format_body_excerpt(redactor, &self.message.body),
            ),
            curl: format_curl_command(redactor, &self.request, &header_lines, &body_excerpt),
        }
    }
}

fn format_curl_command(
    redactor: &Redactor,
    request: &PreparedRequest,
    header_lines: &[String],
    body_excerpt: &str,
) -> String {
    let mut arguments = vec!["curl", "-ig"];
    match request.method {
        Method::HEAD => arguments.push("--head"),
        Method::GET if request.body.is_none() => {}
        _ => arguments.extend(["-X", request.method.as_str()]),
    }
    let url = redactor.redact_text(request.url.as_str());
    arguments.push(&url);
    arguments.extend(header_lines.iter().flat_map(|line| ["-H", line]));
    match &request.body {
        Some(body) if body.len() <= MAX_EXCERPT_BYTES && is_text(body) => {
            arguments.extend(["--data-raw", body_excerpt])
        }
        Some(_) => arguments.extend(["--data-binary", "@body"]),
        None => {}
    }
    shlex::try_join(arguments).unwrap_or_default()
}

fn format_headers(redactor: &Redactor, headers: &HeaderMap) -> Vec<String> {
    headers.iter().map(|(name, value)| format_header(redactor, name, value)).collect()
}

fn format_header(redactor: &Redactor, name: &HeaderName, value: &HeaderValue) -> String {
    let value = redactor.redact_text(&decode_header(value)).into_owned();
    let mask_pair = |pair: &str| format!("{}={MASKED}", pair.split_once('=').map_or("", |(key, _)| key));
    let value = match *name {
        AUTHORIZATION => match value.split_once(' ') {
            Some((_, token)) if token.starts_with("[secret:") => value,
            Some((scheme, _)) => format!("{scheme} {MASKED}"),
            None => MASKED.into(),
        },
        COOKIE => value.split(';').map(mask_pair).collect::<Vec<_>>().join(";"),
        SET_COOKIE => mask_pair(&value) + value.find(';').map_or("", |attributes_start| &value[attributes_start..]),
        _ => value,
    };
    // It is redacted again with its name, which identifies a credential such as `x-api-key`.
    redactor.redact_text(&format!("{name}: {value}")).into_owned()
}

fn is_text(bytes: &[u8]) -> bool {
    !bytes.contains(&0) && str::from_utf8(bytes).is_ok()
}

fn format_body_excerpt(redactor: &Redactor, body: &[u8]) -> String {
    let length = redactor.find_truncation_offset(body, body.len().min(MAX_EXCERPT_BYTES));
    if body[..length].contains(&0) {
        return format!("({} bytes of binary data)", body.len());
    }
    let mut text = redactor.redact_text(&String::from_utf8_lossy(&body[..length])).into_owned();
    if length < body.len() {
        let _ = write!(text, "… ({} more bytes)", body.len() - length);
    }
    text
}

fn format_message(start_line: &str, header_lines: &[String], body: &str) -> String {
    let lines: Vec<&str> = std::iter::once(start_line).chain(header_lines.iter().map(String::as_str)).collect();
    let head = lines.join("\n");
    if body.is_empty() { head } else { format!("{head}\n\n{body}") }
}
