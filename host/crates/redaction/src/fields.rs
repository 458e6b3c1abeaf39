//! Finds undeclared credentials by their context: the name of a header or field, or their position in a URL.

use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode;
use regex::bytes::{Captures, Regex};

use crate::markers::{SECRET_LABEL_PREFIX, is_replaced};
use crate::names::{NAME_SUFFIX, is_authentication_scheme, is_credential_name, is_distinctive, is_plain_word};

/// ANSI color sequences, raw or escaped for JSON. Console loggers put them around names and values.
const COLORS: &str = r"(?:(?:\x1b|\\+u001b)\[[0-9;]*m)*";
const MAX_NAME_LENGTH: usize = 64;
/// A shorter number is a count or a status code.
const MIN_NUMBER_LENGTH: usize = 4;
/// A page's script has it in `credentials: "same-origin"`.
const FETCH_CREDENTIALS_MODE: &str = "same-origin";
const LITERALS: [&str; 7] = ["null", "none", "nil", "<nil>", "undefined", "true", "false"];

// These two patterns also match the JSON encoding of any text that they match. `may_contain_fields` relies on it.
static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    let assignment = r#"(?<quote>\\*["']\]?)?(?:[ \t]|\\+t)*(?<separator>=>|[:=])"#;
    let pair_or_part = r#"\\*["'](?:(?<comma>,)|(?<blank_line>(?:\r|\\+r)(?:\n|\\+n)(?:\r|\\+r)(?:\n|\\+n)))"#;
    let bearer = r"bearer +(?<bearer>[a-z0-9._~+/-]{16,}=*)";
    compile_pattern(&format!(r"(?<suffix>{NAME_SUFFIX}){COLORS}(?:\]|%5d)?(?:{assignment}|{pair_or_part})|{bearer}"))
});
// A password may contain `/` unless it starts with a digit, where it would be a port followed by a path.
static URL_PASSWORD: LazyLock<Regex> =
    LazyLock::new(|| compile_pattern(r#":(?:\\*/){2}[^\s/:@"\[]*:([^\s/?\#"]+|[^\s"0-9@$][^\s"@]*)@"#));

/// A credential in a text.
pub(crate) struct Field {
    /// The bytes that identify `value` as a credential, `value` included.
    pub context: Range<usize>,
    pub value: Range<usize>,
    /// The value is a number in a JSON object, so its replacement needs quotes.
    pub is_json_number: bool,
}

/// A fast check, which is true for the JSON encoding of every text in which [`find_fields`] finds a field.
pub(crate) fn may_contain_fields(text: &[u8]) -> bool {
    FIELD.is_match(text) || URL_PASSWORD.is_match(text)
}

/// Returns the credentials in `text`. No value spans a line break.
pub(crate) fn find_fields(text: &[u8]) -> Vec<Field> {
    let mut parser = Parser { text, fields: Vec::new() };
    let mut offset = 0;
    while let Some(captures) = FIELD.captures_at(text, offset) {
        parser.parse_match(&captures);
        offset = captures.get_match().end().max(parser.fields.last().map_or(0, |field| field.value.end));
    }
    for captures in URL_PASSWORD.captures_iter(text) {
        let value = captures.get(1).expect("the group is not optional").range();
        if !is_replaced(&text[value.clone()]) {
            parser.fields.push(Field { context: captures.get_match().range(), value, is_json_number: false });
        }
    }
    parser.fields
}

/// Returns the decoded credentials in `text` that are distinctive enough to be masked wherever else they occur.
pub fn find_credential_values(text: &[u8]) -> Vec<String> {
    let mut values = Vec::new();
    for field in find_fields(text) {
        let Ok(raw) = str::from_utf8(&text[field.value]) else { continue };
        // With a space it is more often a validation message than a passphrase.
        if raw.contains(' ') {
            continue;
        }
        let unescaped = serde_json::from_str(&format!("\"{raw}\"")).unwrap_or_else(|_| raw.to_owned());
        let decoded = percent_decode(unescaped.as_bytes()).decode_utf8_lossy().into_owned();
        values.extend([decoded, unescaped]);
    }
    values.dedup();
    values.retain(|value| is_distinctive(value) && !is_url_path(value) && value != FETCH_CREDENTIALS_MODE);
    values
}

/// Recognizes the value in `"forgot_password": "/accounts/reset/"`. Base64 has upper case letters or digits.
fn is_url_path(value: &str) -> bool {
    value.starts_with('/') && value.bytes().all(|byte| byte.is_ascii_lowercase() || b"/-_".contains(&byte))
}

/// Recognizes the start of `ConnectionRefusedError(111)` or `java.io.IOException: …`.
fn is_exception_name(value: &[u8]) -> bool {
    let length = value.iter().take_while(|byte| byte.is_ascii_alphabetic() || b"._".contains(byte)).count();
    let (name, rest) = value.split_at(length);
    (name.ends_with(b"Error") || name.ends_with(b"Exception")) && matches!(rest, [] | [b'(' | b':', ..])
}

struct Parser<'a> {
    text: &'a [u8],
    fields: Vec<Field>,
}

/// The name before a value, and how the two are joined.
struct Name {
    start: usize,
    lowercase: String,
    /// Empty when the name is not quoted.
    closing_quote: Vec<u8>,
    is_assignment: bool,
    has_space_before_separator: bool,
}

impl Parser<'_> {
    fn parse_match(&mut self, captures: &Captures<'_>) {
        let Some(suffix) = captures.name("suffix") else {
            let token = captures.name("bearer").expect("one alternative matched");
            if token.as_bytes().iter().any(u8::is_ascii_digit) {
                self.push_field(captures.get_match().start(), token.range());
            }
            return;
        };
        let name_bytes = self.text[..suffix.start()].iter().rev().take(MAX_NAME_LENGTH);
        let start = suffix.start() - name_bytes.take_while(|byte| is_name_byte(**byte)).count();
        let written_name = String::from_utf8_lossy(&self.text[start..suffix.end()]);
        let before = &self.text[..start];
        let is_label = before.ends_with(SECRET_LABEL_PREFIX.as_bytes())
            || self.text[start.saturating_sub(1)..].starts_with(SECRET_LABEL_PREFIX.as_bytes());
        if is_label || !is_credential_name(&written_name) {
            return;
        }
        let separator = captures.name("separator");
        let name = Name {
            start,
            lowercase: written_name.to_ascii_lowercase(),
            closing_quote: captures.name("quote").map(|quote| quote.as_bytes().to_vec()).unwrap_or_default(),
            is_assignment: separator.is_some_and(|separator| separator.as_bytes() == b"="),
            has_space_before_separator: separator.is_some_and(|separator| self.text[separator.start() - 1] == b' '),
        };
        let offset = captures.get_match().end();
        let before_quote = trim_end(before, b"\\\"'");
        if captures.name("blank_line").is_some() {
            // A part of a multipart body.
            if let Some(before_parameter) = before_quote.strip_suffix(b"name=") {
                self.push_field(before_parameter.len(), offset..find_line_end(self.text, offset));
            }
        } else if captures.name("comma").is_some() {
            // A header in a list of pairs, as ASGI and `Headers.entries` print them.
            let is_header = name.lowercase.contains('-') || ["authorization", "cookie"].contains(&&*name.lowercase);
            if is_header && let [before_pair @ .., b'(' | b'['] = trim_end(before_quote, b"b") {
                self.parse_value(&Name { start: before_pair.len(), ..name }, offset);
            }
        } else if !self.is_other_syntax(&name, offset) {
            self.parse_value(&name, offset);
        }
    }

    /// Recognizes `token == x`, `token::parse`, `GET /token: …`, `--- PASS: …` and `PWD=/home`.
    fn is_other_syntax(&self, name: &Name, offset: usize) -> bool {
        let next_byte = self.text.get(offset);
        if name.is_assignment {
            return next_byte == Some(&b'=') || (name.lowercase.ends_with("pwd") && next_byte == Some(&b'/'));
        }
        name.closing_quote.is_empty()
            && (next_byte == Some(&b':') || name.lowercase == "pass" || self.text[..name.start].ends_with(b"/"))
    }

    fn parse_value(&mut self, name: &Name, offset: usize) {
        // Matches `"`, `\"`, `b'`, `["` and `Some("`.
        static OPENING: LazyLock<Regex> = LazyLock::new(|| {
            let quote = r#"(?:(?<list>\[) *|[a-z]+\()?b?(?<quote>\\*["'`])"#;
            compile_pattern(&format!(r"^{COLORS}(?<space>[ \t]+)?{COLORS}(?:{quote})?"))
        });
        let opening = OPENING.captures(&self.text[offset..]).expect("the pattern matches the empty string");
        let start = offset + opening.get_match().end();
        if name.is_assignment && !name.has_space_before_separator && opening.name("space").is_some() {
            return;
        }
        if is_diff_description(&self.text[start..]) {
            return self.parse_diff_description(name, start);
        }
        let quote = opening.name("quote");
        // In `{"message":"enter a password:","level":1}` the quote closes the enclosing string.
        if quote.is_some() && name.closing_quote.is_empty() && self.text.get(start).is_none_or(|c| b",)]} ".contains(c))
        {
            return;
        }
        if name.lowercase.ends_with("cookie") {
            return self.parse_cookies(name, start);
        }
        let Some(quote) = quote else { return self.parse_unquoted_value(name, start) };
        let end = find_closing_quote(self.text, start, quote.as_bytes());
        let value = start + measure_scheme(name, &self.text[start..end])..end;
        // `"password": ["This field is required."]` is a list of validation messages.
        if opening.name("list").is_none() || !self.text[value.clone()].contains(&b' ') {
            self.push_field(name.start, value);
        }
    }

    fn parse_unquoted_value(&mut self, name: &Name, mut start: usize) {
        // Go prints a header as `X-Api-Key:[value]`.
        if self.text[start..].starts_with(b"[") && !is_replaced(&self.text[start..]) {
            start += 1;
        }
        let scheme_length = measure_scheme(name, &self.text[start..]);
        start += scheme_length;
        let is_json = !name.is_assignment && !name.closing_quote.is_empty();
        let end = find_unquoted_end(self.text, start, is_json);
        let value = &self.text[start..end];
        let is_number = value.iter().all(u8::is_ascii_digit);
        let is_literal = LITERALS.iter().any(|literal| value.eq_ignore_ascii_case(literal.as_bytes()));
        if is_literal || (is_number && value.len() < MIN_NUMBER_LENGTH) {
            return;
        }
        let is_credential = if name.is_assignment {
            // `token = fetch()` is source code, and `token = abc123` is configuration.
            !name.has_space_before_separator
                || (value.iter().any(u8::is_ascii_digit) && !value.iter().any(|byte| b"([".contains(byte)))
        } else {
            scheme_length > 0 || !(b"{[(<".contains(&value[0]) || self.is_prose(name, start..end))
        };
        if is_credential && !is_replaced(&self.text[start..]) {
            let is_json_number = is_number && name.closing_quote == b"\"";
            self.fields.push(Field { context: name.start..end, value: start..end, is_json_number });
        }
    }

    /// Recognizes `invalid token: expired`, `password: too short`, `get token: oauth2: …` and `jwt: DecodeError`.
    fn is_prose(&self, name: &Name, value: Range<usize>) -> bool {
        if name.lowercase.contains('-') {
            return false;
        }
        let follows_word = matches!(self.text[..name.start], [.., b'a'..=b'z', b' ']);
        let word = &self.text[value.clone()];
        if (follows_word && word.ends_with(b":")) || is_exception_name(word) {
            return true;
        }
        let rest = trim_start(&self.text[value.end..], b",");
        let precedes_word = rest.strip_prefix(b" ").is_some_and(|rest| {
            let next_word = &rest[..find_unquoted_end(rest, 0, false)];
            is_plain_word(trim_end(next_word, b"."))
        });
        is_plain_word(trim_end(word, b".")) && (follows_word || precedes_word)
    }

    /// Masks the strings in `expected "a", got "b"`, which a failed comparison prints after a path.
    fn parse_diff_description(&mut self, name: &Name, mut offset: usize) {
        let line_end = memchr::memchr(b'\n', &self.text[offset..]).map_or(self.text.len(), |index| offset + index);
        while let Some(index) = self.text.get(offset..line_end).and_then(|rest| memchr::memchr(b'"', rest)) {
            let start = offset + index + 1;
            // A quote that follows no space belongs to a nested object or to an enclosing string.
            if self.text[start - 2] != b' ' {
                return;
            }
            let end = find_closing_quote(self.text, start, b"\"");
            self.push_field(name.start, start..end);
            offset = end + 1;
        }
    }

    /// Masks each value of `a=1; b=2`, but not the attributes of a `Set-Cookie` header.
    fn parse_cookies(&mut self, name: &Name, mut offset: usize) {
        static PAIR: LazyLock<Regex> =
            LazyLock::new(|| compile_pattern(r#"^(?:\[|; *)?[a-z0-9_.%$-]+=(?:\\*"([^\s;"'\\]+)\\*"|([^\s;"'\\]*))"#));
        while let Some(pair) = PAIR.captures(&self.text[offset..]) {
            let value = pair.get(1).or(pair.get(2)).expect("one alternative matched");
            self.push_field(name.start, offset + value.start()..offset + value.end());
            offset += pair.get_match().end();
            if name.lowercase.contains("set") {
                return;
            }
        }
    }

    fn push_field(&mut self, context_start: usize, value: Range<usize>) {
        if !value.is_empty() && !is_replaced(&self.text[value.clone()]) {
            self.fields.push(Field { context: context_start..value.end, value, is_json_number: false });
        }
    }
}

fn compile_pattern(pattern: &str) -> Regex {
    Regex::new(&format!("(?i-u){pattern}")).expect("the pattern is valid")
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-".contains(&byte)
}

fn is_diff_description(text: &[u8]) -> bool {
    ["expected ", "missing, expected ", "unexpected, got "].iter().any(|prefix| text.starts_with(prefix.as_bytes()))
}

/// Returns the length of a leading `Bearer `, or 0. An `Authorization` header may use any word as its scheme.
fn measure_scheme(name: &Name, value: &[u8]) -> usize {
    let length = value.iter().take_while(|byte| is_name_byte(**byte)).count();
    let (scheme, rest) = value.split_at(length);
    let Some(token) = rest.strip_prefix(b" ") else { return 0 };
    let token = &token[..find_unquoted_end(token, 0, false)];
    let is_scheme = if name.lowercase.ends_with("authorization") {
        is_authentication_scheme(scheme) || (is_plain_word(scheme) && !token.is_empty() && !is_plain_word(token))
    } else {
        is_authentication_scheme(scheme) && !is_plain_word(token)
    };
    if is_scheme { length + 1 } else { 0 }
}

/// Returns the end of a string that `opening` began before `start`, or the end of the line if it is truncated.
///
/// `opening` is a quote after N backslashes. Each level of JSON nesting doubles the backslashes and adds
/// one, so the closing quote is the first one after N backslashes, modulo 2 * (N + 1).
fn find_closing_quote(text: &[u8], start: usize, opening: &[u8]) -> usize {
    let (quote, escape) = opening.split_last().expect("`opening` ends in a quote");
    let mut backslash_count = 0;
    for (index, byte) in text.iter().enumerate().skip(start) {
        let is_closing = backslash_count < escape.len() || backslash_count % (2 * opening.len()) == escape.len();
        if byte == quote && is_closing {
            return index - backslash_count.min(escape.len());
        }
        if b"\r\n".contains(byte) {
            return index;
        }
        backslash_count = if *byte == b'\\' { backslash_count + 1 } else { 0 };
    }
    text.len()
}

/// Returns the end of a value without quotes. Punctuation belongs to it unless it is trailing or starts the next field.
fn find_unquoted_end(text: &[u8], start: usize, is_json: bool) -> usize {
    static TERMINATOR: LazyLock<Regex> =
        LazyLock::new(|| compile_pattern(r#"[\x00-\x20"'`]|\\+(?:["'nrt]|u00)|[&,;][a-z_][a-z0-9_.%\[\]-]*[=:]"#));
    let mut value = &text[start..TERMINATOR.find_at(text, start).map_or(text.len(), |found| found.start())];
    if is_json && let Some(index) = memchr::memchr3(b',', b'}', b']', value) {
        value = &value[..index];
    }
    start + trim_end(value, b"&,;)]}").len()
}

/// Returns the index of the next line break, raw or escaped.
fn find_line_end(text: &[u8], start: usize) -> usize {
    static LINE_BREAK: LazyLock<Regex> = LazyLock::new(|| compile_pattern(r"[\r\n]|\\+r\\+n"));
    LINE_BREAK.find_at(text, start).map_or(text.len(), |found| found.start())
}

fn trim_start<'a>(text: &'a [u8], bytes: &[u8]) -> &'a [u8] {
    &text[text.iter().take_while(|byte| bytes.contains(byte)).count()..]
}

fn trim_end<'a>(text: &'a [u8], bytes: &[u8]) -> &'a [u8] {
    &text[..text.len() - text.iter().rev().take_while(|byte| bytes.contains(byte)).count()]
}
