//! The encodings and escape sequences in which software writes a value.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use indexmap::IndexSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// A shorter part of a value occurs in unrelated text by chance.
const MIN_PART_LENGTH: usize = 8;
/// This is enough to distinguish placeholders, and less than a line of any encoder.
const MAX_LITERAL_LENGTH: usize = 40;
/// Matches what an encoder or a shell inserts between two digits, raw or escaped.
const LINE_BREAK_PATTERN: &str = r"(?-u:\s|\\+[rn])*";

/// A representation of a secret, before any escaping.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Encoding {
    Plain(String),
    /// Base64 or hexadecimal, which encoders often wrap into lines.
    Digits(String),
}

impl Encoding {
    /// Returns a regular expression for the first `max_chars` characters.
    ///
    /// Encoders differ in which characters they escape, so it accepts every escape for each character.
    pub fn format_regex(&self, max_chars: usize) -> String {
        let (text, separator) = match self {
            Self::Plain(text) => (text, ""),
            Self::Digits(text) => (text, LINE_BREAK_PATTERN),
        };
        text.chars().take(max_chars).map(format_character_regex).collect::<Vec<_>>().join(separator)
    }

    /// Returns literals of which every match of [`Self::format_regex`] contains at least one.
    pub fn list_literals(&self) -> Vec<&str> {
        match self {
            Self::Plain(text) => vec![find_unescaped_literal(text)],
            Self::Digits(text) => {
                // A line break can fall in only one of the halves.
                let literal = find_unescaped_literal(text);
                <[_; 2]>::from(literal.split_at(literal.len() / 2)).into()
            }
        }
    }
}

/// Returns `value`, its encodings and its lines. The application may store it with LF or CRLF line endings.
pub(crate) fn list_secret_encodings(value: &str) -> IndexSet<Encoding> {
    let mut encodings = IndexSet::new();
    for variant in [value.to_owned(), value.replace('\n', "\r\n")] {
        let base64_digits = list_base64_encodings(&variant)
            .into_iter()
            .flat_map(|digits| [digits.replace('+', "-").replace('/', "_"), digits]);
        let hex_digits = [hex::encode(&variant), hex::encode_upper(&variant)];
        encodings.extend(base64_digits.chain(hex_digits).map(Encoding::Digits));
        encodings.insert(Encoding::Plain(variant));
    }
    encodings.extend(iterate_confidential_lines(value).map(|line| Encoding::Plain(line.into())));
    encodings
}

/// Returns only the common encodings of `value`, because a run may have thousands of masks.
pub(crate) fn list_mask_encodings(value: &str) -> Vec<String> {
    const URL_COMPONENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    let escape_for_json =
        |text: &String| serde_json::to_string(text).ok().map(|quoted| quoted[1..quoted.len() - 1].to_owned());
    // It may be escaped three times: as JSON text, inside a quoted value, inside an event.
    let mut encodings: Vec<String> = std::iter::successors(Some(value.to_owned()), escape_for_json).take(4).collect();
    encodings.push(utf8_percent_encode(value, URL_COMPONENT).to_string());
    encodings.push(url::form_urlencoded::byte_serialize(value.as_bytes()).collect());
    encodings.extend(list_base64_encodings(value));
    encodings.extend(iterate_confidential_lines(value).map(str::to_owned));
    encodings.sort();
    encodings.dedup();
    encodings
}

/// Returns a prefix of the longest part of `text` that no encoder escapes.
pub(crate) fn find_unescaped_literal(text: &str) -> &str {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric());
    let longest_word = words.max_by_key(|word| word.len()).unwrap_or_default();
    &longest_word[..longest_word.len().min(MAX_LITERAL_LENGTH)]
}

/// Diffs and logs print the lines of a key separately. Its PEM header and footer are not confidential.
fn iterate_confidential_lines(value: &str) -> impl Iterator<Item = &str> {
    value.lines().map(str::trim).filter(|line| line.len() >= MIN_PART_LENGTH && !line.starts_with("-----"))
}

/// Returns a regular expression for `character`, raw or escaped for a URL, a string literal or HTML.
fn format_character_regex(character: char) -> String {
    if character.is_ascii_alphanumeric() {
        return character.into();
    }
    let mut utf8_buffer = [0; 4];
    let utf8 = character.encode_utf8(&mut utf8_buffer);
    let percent_escape: String = utf8.bytes().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
    let utf16_escape: String =
        character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\+u{unit:04x}")).collect();
    let byte_escape: String = utf8.bytes().map(|byte| format!(r"\\+x{byte:02x}")).collect();
    let code_point = u32::from(character);
    let html_escapes = format!("&#0*{code_point};|&#x0*{code_point:x};");
    let named_escapes = match character {
        ' ' => r"|\+",
        '\n' => r"|\\+n",
        '\r' => r"|\\+r",
        '\t' => r"|\\+t",
        '\\' => r"|\\+",
        '/' => r"|\\+/",
        '"' => r#"|\\+"|&quot;"#,
        '\'' => r"|\\+'|&apos;",
        '&' => "|&amp;",
        '<' => "|&lt;",
        '>' => "|&gt;",
        _ => "",
    };
    format!(
        r"(?:(?i-u:{percent_escape}|{utf16_escape}|{byte_escape}|{html_escapes}){named_escapes}|\x{{{code_point:x}}})"
    )
}

/// Returns `value` in base64: alone, and at each of the three alignments inside a longer text,
/// without the digits that depend on the adjacent bytes.
pub fn list_base64_encodings(value: &str) -> Vec<String> {
    let embedded_encodings = (0..3).map(|offset: usize| {
        let padded = [&[0; 2][..offset], value.as_bytes()].concat();
        let own_digits = (offset * 8).div_ceil(6)..padded.len() * 8 / 6;
        STANDARD_NO_PAD.encode(&padded).get(own_digits).unwrap_or_default().to_owned()
    });
    let encodings = [STANDARD.encode(value), STANDARD_NO_PAD.encode(value)].into_iter().chain(embedded_encodings);
    encodings.filter(|digits| digits.len() > MIN_PART_LENGTH / 2).collect()
}
