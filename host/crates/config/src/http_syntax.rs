//! Parsers for the URLs and the methods in a registry.

use tapgate_diagnostics::Diagnostic;
use url::Url;

use crate::error_codes::{INVALID_METHOD, INVALID_URL};

/// Parses an HTTP or HTTPS URL that has no credentials and nothing after the path.
pub fn parse_base_url(text: &str) -> Result<Url, Diagnostic> {
    const EXAMPLE: &str = "write it like \"http://127.0.0.1:8080\"";
    let create_error = |message: String, help: &str| Diagnostic::new(INVALID_URL, message).with_help(help);
    let url =
        Url::parse(text.trim()).map_err(|error| create_error(format!("`{text}` is not a URL ({error})"), EXAMPLE))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(create_error(format!("`{text}` is not an HTTP URL"), EXAMPLE));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(create_error("a URL must not contain credentials".into(), "declare a secret instead"));
    }
    if url.query().is_some() || url.fragment().is_some() || url.as_str().contains('*') {
        let message = format!("`{text}` has a query, a fragment or a wildcard");
        return Err(create_error(message, "give an origin and a base path only"));
    }
    Ok(url)
}

/// Validates a method from the registry or from a scenario, and returns it in upper case.
pub fn parse_method(text: &str) -> Result<String, Diagnostic> {
    if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-') {
        let error = Diagnostic::new(INVALID_METHOD, format!("`{text}` is not a method"));
        return Err(error.with_help("write it like \"GET\", or omit `methods` to allow every method"));
    }
    Ok(text.to_ascii_uppercase())
}

/// Replaces the user name and the password in `url`, which need not be valid.
pub fn mask_url_credentials(url: &str) -> String {
    match url.split_once("://").zip(url.rsplit_once('@')) {
        Some(((scheme, _), (_, host))) => format!("{scheme}://{}@{host}", tapgate_redaction::MASKED),
        None => url.into(),
    }
}
