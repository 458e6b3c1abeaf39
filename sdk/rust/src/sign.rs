//! Digests and signatures. A key is text, or the placeholder of a secret whose `in` lists `sign`.

use serde::Serialize;
use serde_json::Value;

use crate::bindings::crypto as wit;
use crate::{Result, json};

/// The hexadecimal digest under `sha1`, `sha256`, `sha384` or `sha512`.
#[track_caller]
pub fn digest(algorithm: &str, message: impl AsRef<[u8]>) -> Result<String> {
    Ok(wit::digest(algorithm, message.as_ref())?)
}

/// The hexadecimal HMAC under one of the algorithms of [`digest`].
#[track_caller]
pub fn hmac(algorithm: &str, key: &str, message: impl AsRef<[u8]>) -> Result<String> {
    Ok(wit::hmac(algorithm, key, message.as_ref())?)
}

/// Whether a hexadecimal or base64 signature is the message's HMAC. This is not a check.
#[track_caller]
pub fn verify_hmac(algorithm: &str, key: &str, message: impl AsRef<[u8]>, signature: &str) -> Result<bool> {
    Ok(wit::verify_hmac(algorithm, key, message.as_ref(), signature)?)
}

/// A JWT. The key is the shared secret for the `HS` algorithms, and otherwise a PEM private key.
#[track_caller]
pub fn jwt(algorithm: &str, key: &str, claims: impl Serialize) -> Result<String> {
    Ok(wit::sign_jwt(algorithm, key, &json::encode_value(&claims)?)?)
}

/// The claims of a JWT. Fails on a wrong signature or algorithm, or outside `nbf` and `exp`.
#[track_caller]
pub fn verify_jwt(algorithm: &str, key: &str, token: &str) -> Result<Value> {
    json::decode_value(&wit::verify_jwt(algorithm, key, token)?)
}
