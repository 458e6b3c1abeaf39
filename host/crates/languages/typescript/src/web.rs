//! The host's implementation of `URL`, `URLSearchParams` and `TextDecoder`.

pub mod collation;

use encoding_rs::Encoding;
use url::{Url, form_urlencoded, quirks};

const MAX_QUERY_PAIRS: usize = 100_000;

#[derive(Debug, thiserror::Error)]
#[error("a query has more than {MAX_QUERY_PAIRS} parameters")]
pub struct QueryTooLongError;

pub fn parse_url(input: &str, base: Option<&str>) -> Option<Vec<String>> {
    let base = base.map(Url::parse).transpose().ok()?;
    Some(list_url_parts(&Url::options().base_url(base.as_ref()).parse(input).ok()?))
}

/// As in a browser, only `href` rejects an invalid value. The other parts ignore it.
pub fn set_url_part(href: &str, part: &str, value: &str) -> Option<Vec<String>> {
    let url = &mut Url::parse(href).ok()?;
    match part {
        "href" => quirks::set_href(url, value).ok()?,
        "protocol" => quirks::set_protocol(url, value).unwrap_or_default(),
        "username" => quirks::set_username(url, value).unwrap_or_default(),
        "password" => quirks::set_password(url, value).unwrap_or_default(),
        "host" => quirks::set_host(url, value).unwrap_or_default(),
        "hostname" => quirks::set_hostname(url, value).unwrap_or_default(),
        "port" => quirks::set_port(url, value).unwrap_or_default(),
        "pathname" => quirks::set_pathname(url, value),
        "search" => quirks::set_search(url, value),
        "hash" => quirks::set_hash(url, value),
        _ => {}
    }
    Some(list_url_parts(url))
}

fn list_url_parts(url: &Url) -> Vec<String> {
    use quirks::{hash, host, hostname, href, origin, password, pathname, port, protocol, search, username};
    let getters = [protocol, username, password, host, hostname, port, pathname, search, hash];
    [href(url).into(), origin(url)].into_iter().chain(getters.map(|get_part| get_part(url).into())).collect()
}

pub fn parse_query(query: &str) -> Result<Vec<(String, String)>, QueryTooLongError> {
    let pairs = form_urlencoded::parse(query.as_bytes());
    if pairs.count() > MAX_QUERY_PAIRS {
        return Err(QueryTooLongError);
    }
    Ok(pairs.into_owned().collect())
}

pub fn format_query(pairs: &[(String, String)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

pub fn get_encoding_name(label: &str) -> Option<String> {
    Encoding::for_label_no_replacement(label.as_bytes()).map(|encoding| encoding.name().to_lowercase())
}

/// Returns the text, and whether any bytes were malformed.
pub fn decode_text(label: &str, bytes: &[u8], keeps_bom: bool) -> Option<(String, bool)> {
    let encoding = Encoding::for_label(label.as_bytes())?;
    let decode = if keeps_bom { Encoding::decode_without_bom_handling } else { Encoding::decode_with_bom_removal };
    let (text, is_malformed) = decode(encoding, bytes);
    Some((text.into_owned(), is_malformed))
}
