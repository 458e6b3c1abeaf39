//! Heuristics that classify a name or a value as a credential.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::limits::MIN_SECRET_BYTES;

/// Matches the end of a credential's name, in any letter case. `token_type` and `max_tokens` do not end in it.
pub(crate) const NAME_SUFFIX: &str = concat!(
    "(?:pass(?:word|wd|phrase|code)?|pwd|secret|token|jwt|credentials?|authorization|cookie",
    "|(?:api|access|secret|private|signing|encryption|subscription|account|auth|license|master)[-_]?key)",
    "(?:[-_]?(?:confirmation|confirm|hash|digest|base))?[0-9]?",
);
/// A token whose name contains one of these is a pagination cursor.
const CURSOR_WORDS: [&str; 4] = ["page", "next", "continuation", "cursor"];
const AUTHENTICATION_SCHEMES: [&str; 13] = [
    "api-key",
    "apikey",
    "basic",
    "bearer",
    "bot",
    "digest",
    "dpop",
    "jwt",
    "key",
    "negotiate",
    "ntlm",
    "oauth",
    "token",
];
const MAX_WORD_LENGTH: usize = 16;

/// Returns whether a header, field or variable with this `name` holds a credential.
pub fn is_credential_name(name: &str) -> bool {
    static SUFFIX: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("(?i-u){NAME_SUFFIX}$")).expect("the pattern is valid"));
    if !SUFFIX.is_match(name.as_bytes()) {
        return false;
    }
    // `db_pass` and `dbPass` are credentials; `bypass` and `COMPASS` are not.
    if let Some(prefix) = name.strip_suffix("pass").or_else(|| name.strip_suffix("PASS")) {
        return !prefix.ends_with(char::is_alphabetic);
    }
    let lowercase_name = name.to_ascii_lowercase();
    !(lowercase_name.ends_with("token") && CURSOR_WORDS.iter().any(|word| lowercase_name.contains(word)))
}

pub(crate) fn is_authentication_scheme(word: &[u8]) -> bool {
    AUTHENTICATION_SCHEMES.iter().any(|scheme| word.eq_ignore_ascii_case(scheme.as_bytes()))
}

/// Returns whether `credential` is unlikely to occur in a response with another meaning.
pub(crate) fn is_distinctive(credential: &str) -> bool {
    credential.len() >= MIN_SECRET_BYTES && !is_plain_word(credential.as_bytes())
}

/// Returns whether `text` could be a dictionary word, such as `postgres`, `Expired` or `EOF`.
pub(crate) fn is_plain_word(text: &[u8]) -> bool {
    let [first, rest @ ..] = text else { return false };
    text.len() <= MAX_WORD_LENGTH
        && first.is_ascii_alphabetic()
        && (rest.iter().all(u8::is_ascii_lowercase) || text.iter().all(u8::is_ascii_uppercase))
}
