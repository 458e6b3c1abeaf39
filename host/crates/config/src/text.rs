//! Reading, normalizing and hashing text.

use std::io::{self, Read};

use sha2::{Digest, Sha256};

use crate::units::Size;

#[derive(Debug, thiserror::Error)]
pub enum ReadTextError {
    #[error("it is over the limit of {0}")]
    TooLarge(Size),
    #[error("line {line} is not UTF-8; save it as UTF-8")]
    InvalidUtf8 { line: usize },
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Reads a file that a person wrote. Invalid UTF-8 is an error, because lossy decoding would change its meaning.
pub fn read_utf8(source: impl Read, max_bytes: u64) -> Result<String, ReadTextError> {
    let mut bytes = Vec::new();
    source.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        return Err(ReadTextError::TooLarge(Size(max_bytes)));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid_prefix = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        ReadTextError::InvalidUtf8 { line: memchr::memchr_iter(b'\n', valid_prefix).count() + 1 }
    })
}

/// Removes the byte-order mark and converts CRLF to LF.
pub fn normalize_text(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// Decodes `bytes` as UTF-8 with replacement characters, and removes the byte-order mark.
pub fn decode_lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).into_owned()
}

pub fn compute_sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Returns `2 * N` cryptographically random hexadecimal digits.
pub fn generate_random_hex<const N: usize>() -> String {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    hex::encode(bytes)
}
