//! Detects a missing value that was interpolated into a request, as in `/orders/undefined` or
//! `Bearer None`. The application answers such a request with 404 or 401, which a test may expect.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use tapgate_events::{Failure, FailureCause};

/// Each keyword of a missing value's text, and the escaped spelling that sends it on purpose.
const KEYWORDS: [(&str, &str); 6] = [
    ("undefined", "%75ndefined"),
    ("null", "%6Eull"),
    ("None", "%4Eone"),
    ("NaN", "%4EaN"),
    ("object", "%6Fbject"),
    ("Invalid", "%49nvalid"),
];

/// Bounds the prefixes of one path segment that are searched, which keeps the search linear.
const MAX_PREFIX_COUNT: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MissingValue {
    /// Completes "… contains `undefined`".
    location: String,
    text: String,
    escaped_text: String,
    /// The value is inside base64, where `escaped_text` would not be decoded.
    requires_auth_option: bool,
}

impl MissingValue {
    fn from_keyword(location: String, keyword: &str) -> Self {
        let escaped_text = KEYWORDS.iter().find(|(known, _)| *known == keyword).map_or(keyword, |(_, escaped)| escaped);
        Self { location, text: keyword.into(), escaped_text: escaped_text.into(), requires_auth_option: false }
    }
}

/// Searches the path segments, query values and fragment of `target`, a path or a full URL.
pub fn find_in_target(target: &str) -> Option<MissingValue> {
    let location = || format!("the URL {target}");
    // A single-page application has a second path and query in the fragment.
    target.split('#').find_map(|reference| {
        let (path, query) = reference.split_once('?').unwrap_or((reference, ""));
        if let Some(field) = path.split('/').find(|segment| is_template_field(segment) || is_python_dict(segment)) {
            let escaped_text = field.replace('{', "%7B").replace('}', "%7D");
            return Some(MissingValue {
                location: location(),
                text: field.into(),
                escaped_text,
                requires_auth_option: false,
            });
        }
        let path = path.strip_suffix("/dev/null").unwrap_or(path);
        let in_path = path.split('/').find_map(|segment| {
            // Also each prefix, so that `undefined.tar.gz` and `undefined:cancel` are found.
            let mut prefixes = segment.match_indices(['.', ':']).take(MAX_PREFIX_COUNT);
            find_in_encoded(segment).or_else(|| prefixes.find_map(|(index, _)| find_in_encoded(&segment[..index])))
        });
        let in_query = || {
            let mut values = query.split('&').map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
            values.find_map(find_in_encoded)
        };
        in_path.or_else(in_query).map(|keyword| MissingValue::from_keyword(location(), keyword))
    })
}

/// Searches an unencoded `value`. `describe_location` names the parameter.
pub fn find_in_value(value: &str, describe_location: impl FnOnce() -> String) -> Option<MissingValue> {
    find_keyword(value).map(|keyword| MissingValue::from_keyword(describe_location(), keyword))
}

pub fn find_in_header(name: &str, value: &str) -> Option<MissingValue> {
    let value = value.trim();
    let is_named = |expected: &str| name.eq_ignore_ascii_case(expected);
    let keyword = if is_named("origin") && value == "null" {
        // RFC 6454 serializes an opaque origin as `null`.
        None
    } else if is_named("cookie") {
        // A `Set-Cookie` value that is sent back whole includes its attributes.
        let mut pairs = value.split(';').filter(|pair| !pair.trim().eq_ignore_ascii_case("SameSite=None"));
        pairs.find_map(|pair| find_keyword(pair.split_once('=').map_or(pair, |(_, value)| value).trim()))
    } else if let Some(keyword) = find_in_basic_credentials(value) {
        let missing = MissingValue::from_keyword(format!("the Basic user or password in the header `{name}`"), keyword);
        return Some(MissingValue { requires_auth_option: true, ..missing });
    } else {
        find_keyword(value.trim_matches('"')).or_else(|| {
            let (scheme, credentials) = value.split_once(' ')?;
            let has_scheme = is_named("authorization")
                || is_named("proxy-authorization")
                || ["bearer", "token"].iter().any(|known| scheme.eq_ignore_ascii_case(known));
            find_keyword(credentials.trim()).filter(|_| has_scheme)
        })
    };
    keyword.map(|keyword| MissingValue::from_keyword(format!("the header `{name}`"), keyword))
}

/// Replaces each escaped keyword in `text` with the keyword.
pub fn unescape_keywords(mut text: String) -> String {
    if text.contains('%') {
        for (keyword, escaped) in KEYWORDS {
            text = text.replace(escaped, keyword);
        }
    }
    text
}

fn find_in_basic_credentials(header_value: &str) -> Option<&'static str> {
    let decoded = BASE64_STANDARD.decode(header_value.strip_prefix("Basic ")?).ok()?;
    let (user, password) = str::from_utf8(&decoded).ok()?.split_once(':')?;
    find_keyword(user).or_else(|| find_keyword(password))
}

fn find_in_encoded(component: &str) -> Option<&'static str> {
    if !component.contains(['%', '+']) {
        return find_keyword(component);
    }
    if KEYWORDS.iter().any(|(_, escaped)| component.contains(escaped)) {
        return None;
    }
    let spaced = component.replace('+', " ");
    let decoded: Cow<'_, str> = percent_decode_str(&spaced).decode_utf8_lossy();
    find_keyword(&decoded)
}

/// Returns the keyword if `value` is what JavaScript, Python or C prints for a missing value or for
/// an object without a string form.
fn find_keyword(value: &str) -> Option<&'static str> {
    let is_object = value.contains("[object ") && value.contains(']') || value.contains(" object at 0x");
    if is_object {
        return Some("object");
    }
    match value {
        "null" | "(null)" => Some("null"),
        "Invalid Date" => Some("Invalid"),
        // No word ends in it, so it needs no separator: `/ordersundefined`, `eq.undefined`.
        _ if value.ends_with("undefined") && !value.contains(' ') => Some("undefined"),
        // Also after a prefix, as in `order-undefined`. That would be too broad for `null`: `not_null`.
        _ => {
            let last_word = value.rsplit(['-', '_', ':', ',']).next()?;
            ["undefined", "None", "NaN"].into_iter().find(|keyword| *keyword == last_word)
        }
    }
}

/// Returns whether `segment` is `{name}` or `${name}`, a string that was meant to be a template.
fn is_template_field(segment: &str) -> bool {
    let name = segment.strip_prefix('$').unwrap_or(segment).strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    name.is_some_and(|name| name.chars().all(|character| character.is_alphanumeric() || "_.[]'".contains(character)))
}

/// Returns whether `segment` is a dictionary as Python prints it, such as `{'id': 7}`.
fn is_python_dict(segment: &str) -> bool {
    segment.starts_with("{'") && segment.contains("': ")
}

impl MissingValue {
    /// Returns the failure to pass to `GuestState::reject_argument`.
    pub fn to_failure(&self) -> Failure {
        let MissingValue { location, text, escaped_text, requires_auth_option } = self;
        let name = format!("a missing value was interpolated: {location} contains `{text}`");
        let option = if *requires_auth_option { " in the `auth` option" } else { "" };
        let message =
            format!("the request was not sent\nto send `{text}` on purpose, write it as `{escaped_text}`{option}");
        Failure::new(FailureCause::Error, name).with_message(message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_missing_values_in_targets() {
        let targets = [
            ("/orders/undefined", "undefined"),
            ("undefined/orders", "undefined"),
            ("/orders/None/items", "None"),
            ("/orders/null", "null"),
            ("/orders/(null)", "null"),
            ("/orders/NaN?x=1", "NaN"),
            ("/orders/undefined.json", "undefined"),
            ("/users/user-undefined", "undefined"),
            ("/ordersundefined", "undefined"),
            ("/orders?id=eq.undefined", "undefined"),
            ("/archives/None.tar.gz", "None"),
            ("/orders/undefined:cancel", "undefined"),
            ("/orders/{'id': 7}", "{'id': 7}"),
            ("/orders/[object Object]", "object"),
            ("/orders/%5Bobject%20Promise%5D", "object"),
            ("/orders/<shop.Order object at 0x1f>", "object"),
            ("http://localhost/orders?a=1&owner=undefined", "undefined"),
            ("/orders?since=Invalid+Date", "Invalid"),
            ("/orders?ids=1%2CNone", "None"),
            ("/app#/orders/undefined", "undefined"),
            ("/orders/{order_id}", "{order_id}"),
            ("/orders/${order.id}/items", "${order.id}"),
        ];
        for (target, text) in targets {
            let missing = find_in_target(target).expect(target);
            assert_eq!(missing.text, text);
            assert_eq!(find_in_target(&target.replace(text, &missing.escaped_text)), None, "{target}");
        }
    }

    #[test]
    fn accepts_targets_that_only_resemble_a_missing_value() {
        let targets = [
            "/docs/undefined-behavior",
            "/nullable/none/nan",
            "/files/dev/null",
            "/search?q=undefined+behavior&null=1&state=is.null&sort=not_null&empty=",
            "/objects/{\"a\":1}",
            "/",
        ];
        for target in targets {
            assert_eq!(find_in_target(target), None, "{target}");
        }
    }

    #[test]
    fn finds_missing_values_in_headers() {
        let rejected = [
            ("Authorization", "Bearer undefined"),
            ("authorization", "ApiKey None"),
            ("x-auth", "Token null"),
            ("x-tenant", "null"),
            ("if-match", "\"undefined\""),
            ("cookie", "a=1; session=undefined"),
            ("origin", "undefined"),
        ];
        for (name, value) in rejected {
            let missing = find_in_header(name, value).expect(value);
            let escaped = value.replace(&missing.text, &missing.escaped_text);
            assert_eq!(find_in_header(name, &escaped), None);
            assert_eq!(unescape_keywords(escaped), value);
        }
        let accepted = [
            ("Origin", "null"),
            ("sec-fetch-site", "none"),
            ("x-note", "is undefined"),
            ("cookie", "session=a1; Path=/; SameSite=None; Secure"),
        ];
        for (name, value) in accepted {
            assert_eq!(find_in_header(name, value), None, "{name}");
        }
    }

    #[test]
    fn finds_missing_values_in_encoded_basic_credentials() {
        let find_text = |credentials: &str| {
            let header_value = format!("Basic {}", BASE64_STANDARD.encode(credentials));
            find_in_header("authorization", &header_value).map(|missing| missing.text)
        };
        assert_eq!(find_text("ann:undefined").as_deref(), Some("undefined"));
        assert_eq!(find_text("None:hunter2").as_deref(), Some("None"));
        assert_eq!(find_text("ann:hunter2"), None);
    }
}
