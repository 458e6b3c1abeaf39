//! Removes secrets and credentials from buffers and streams.
//!
//! A [`Redactor`] knows the secrets and the masked values of a run, and also recognizes undeclared
//! credentials by their context. A [`StreamRedactor`] applies it to bytes that arrive in chunks.

mod control_sequences;
mod embedded;
mod encodings;
mod fields;
mod hex_dump;
mod json;
mod limits;
mod markers;
mod masks;
mod names;
mod prefilter;
mod prefix_matcher;
mod redactor;
mod replacement;
mod secrets;
mod stream;
#[cfg(test)]
mod tests;
mod truncation;
mod wrapped;

pub use control_sequences::strip_control_sequences;
pub use embedded::extract_credentials;
pub use encodings::list_base64_encodings;
pub use fields::find_credential_values;
pub use limits::{MAX_ENCODED_SECRET_BYTES, MIN_SECRET_BYTES};
pub use markers::MASKED;
pub use names::is_credential_name;
pub use redactor::{RedactionMode, Redactor, SecretTooShortError};
pub use stream::StreamRedactor;
pub use truncation::truncate_with_byte_count;
