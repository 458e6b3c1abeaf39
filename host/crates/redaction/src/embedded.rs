//! Extracts the credentials that a secret's value embeds, such as the password of a connection URL.

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexSet;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::fields;
use crate::limits::MIN_SECRET_BYTES;
use crate::names::{is_authentication_scheme, is_credential_name, is_plain_word};

/// Bounds the recursion. `AUTH="Basic …"` takes four levels.
const MAX_DEPTH: usize = 6;
/// A shorter credential occurs in unrelated text by chance.
const MIN_LENGTH: usize = 6;
const MIN_RANDOM_LENGTH: usize = 20;

/// Returns the credentials inside `value`, without `value` itself.
pub fn extract_credentials(value: &str) -> IndexSet<String> {
    let mut extractor = Extractor::default();
    extractor.visit_text(value, true, 0);
    extractor.credentials.shift_remove(value);
    extractor.credentials
}

#[derive(Default)]
struct Extractor {
    credentials: IndexSet<String>,
}

impl Extractor {
    /// `is_credential` is false for a part that only may embed a credential, such as the value of `HOST=…`.
    fn visit_text(&mut self, text: &str, is_credential: bool, depth: usize) {
        let text = text.trim();
        if depth > MAX_DEPTH || text.len() < MIN_LENGTH {
            return;
        }
        if (is_credential && (text.len() >= MIN_SECRET_BYTES || !is_plain_word(text.as_bytes()))) || is_random(text) {
            self.credentials.insert(text.into());
        }
        let depth = depth + 1;
        if text.starts_with(['{', '[', '"'])
            && let Ok(document) = serde_json::from_str::<Value>(text)
        {
            self.visit_json(&document, is_credential, depth);
        } else if let Some(unquoted) = strip_quotes(text) {
            self.visit_text(unquoted, is_credential, depth);
        } else if text.contains('\n') {
            // The lines of a PEM key are encodings of the whole value already.
            for (name, value) in text.lines().filter_map(split_assignment) {
                self.visit_text(value, is_credential_name(name), depth);
            }
        } else {
            self.visit_line(text, is_credential, depth);
        }
    }

    fn visit_json(&mut self, document: &Value, is_credential: bool, depth: usize) {
        match document {
            Value::String(text) => self.visit_text(text, is_credential, depth),
            Value::Array(items) => items.iter().for_each(|item| self.visit_json(item, is_credential, depth)),
            Value::Object(members) => {
                let is_only_member = is_credential && members.len() == 1;
                for (name, member) in members {
                    let has_credential_name = is_credential_name(name) || ["key", "auth"].contains(&name.as_str());
                    self.visit_json(member, is_only_member || has_credential_name, depth);
                }
            }
            _ => {}
        }
    }

    fn visit_line(&mut self, line: &str, is_credential: bool, depth: usize) {
        if let Some((scheme, token)) = line.split_once(' ')
            && is_authentication_scheme(scheme.as_bytes())
        {
            self.visit_text(token, is_credential, depth);
            let decoded = BASE64_STANDARD.decode(token.trim()).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            if let Some((user, password)) = decoded.as_ref().and_then(|pair| pair.split_once(':')) {
                self.visit_text(if password.is_empty() { user } else { password }, is_credential, depth);
            }
            return;
        }
        let fields = fields::find_fields(line.as_bytes());
        for value in fields.iter().filter_map(|field| line.get(field.value.clone())) {
            self.visit_text(value, true, depth);
            self.visit_text(&percent_decode_str(value).decode_utf8_lossy(), true, depth);
        }
        if let Some((_, value)) = split_assignment(line) {
            // A connection string is a list of assignments, most of which are not confidential.
            self.visit_text(value, is_credential && fields.is_empty(), depth);
            // `user:password@tcp(host)/database`
            if let Some((password, _)) = value.rsplit_once('@').filter(|_| fields.is_empty()) {
                self.visit_text(password, is_credential, depth);
            }
        } else if let Ok(url) = url::Url::parse(line)
            && url.username().len() >= MIN_RANDOM_LENGTH
        {
            // `https://TOKEN@host`
            self.visit_text(url.username(), true, depth);
        }
    }
}

fn strip_quotes(text: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

/// Splits `NAME=value`, `export NAME=value` or `name: value`. A URL is not an assignment.
fn split_assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.trim().trim_start_matches("export ").split_once(['=', ':'])?;
    let name = name.trim();
    let is_identifier = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    (is_identifier && !value.starts_with("//")).then_some((name, value))
}

/// Returns whether `text` looks like a generated key in base64 or hexadecimal.
fn is_random(text: &str) -> bool {
    let bytes = text.as_bytes();
    let has_mixed_case = bytes.iter().any(u8::is_ascii_uppercase) && bytes.iter().any(u8::is_ascii_lowercase);
    bytes.len() >= MIN_RANDOM_LENGTH
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-".contains(byte))
        && bytes.iter().any(u8::is_ascii_digit)
        && (has_mixed_case || bytes.iter().all(u8::is_ascii_hexdigit))
}
