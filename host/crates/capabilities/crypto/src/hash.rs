//! Digests and HMACs.

use aws_lc_rs::{digest, hmac};
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use serde::Serialize;
use tapgate_capability::{Authorizer, CaseContext, Operation, OperationError, OperationPermit, base64_bytes};
use tapgate_diagnostics::HostCallError;

use crate::key::Key;

/// Returns a hexadecimal digest. It is not an operation, because it depends only on its arguments.
pub(crate) fn compute_digest(case: &CaseContext, algorithm: &str, message: &[u8]) -> Result<String, HostCallError> {
    case.reject_placeholders(message, "in a digest")?;
    Ok(hex::encode(digest::digest(parse_algorithm(algorithm)?.digest_algorithm(), message)))
}

/// Returns a hexadecimal HMAC.
#[derive(Serialize)]
pub(crate) struct ComputeHmac {
    pub algorithm: String,
    pub key: Key,
    #[serde(with = "base64_bytes")]
    pub message: Vec<u8>,
}

impl Operation for ComputeHmac {
    const NAME: &'static str = "crypto.hmac";
    type Driver = ();
    type Output = String;

    fn authorize_io(&self, (): &(), authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        authorizer.case().reject_placeholders(&self.message, "in a signed message")?;
        parse_algorithm(&self.algorithm)?;
        self.key.authorize_signing(authorizer)
    }

    async fn perform_io(self, (): &(), permit: &OperationPermit<'_>) -> Result<String, OperationError> {
        let key = hmac::Key::new(parse_algorithm(&self.algorithm)?, self.key.reveal_bytes(permit)?);
        Ok(hex::encode(hmac::sign(&key, &self.message)))
    }
}

#[derive(Serialize)]
pub(crate) struct VerifyHmac {
    pub algorithm: String,
    pub key: Key,
    #[serde(with = "base64_bytes")]
    pub message: Vec<u8>,
    /// Hexadecimal or base64, with an optional prefix such as `sha256=`.
    pub signature: String,
}

impl Operation for VerifyHmac {
    const NAME: &'static str = "crypto.verify-hmac";
    type Driver = ();
    type Output = bool;

    fn authorize_io(&self, (): &(), authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        parse_algorithm(&self.algorithm)?;
        self.key.authorize_signing(authorizer)
    }

    async fn perform_io(self, (): &(), permit: &OperationPermit<'_>) -> Result<bool, OperationError> {
        let key = hmac::Key::new(parse_algorithm(&self.algorithm)?, self.key.reveal_bytes(permit)?);
        let signature = self.signature.strip_prefix(&format!("{}=", self.algorithm)).unwrap_or(&self.signature);
        let standard_base64 = signature.trim_end_matches('=').replace('-', "+").replace('_', "/");
        let candidate_tags = [hex::decode(signature).ok(), BASE64_STANDARD_NO_PAD.decode(standard_base64).ok()];
        Ok(candidate_tags.iter().flatten().any(|tag| hmac::verify(&key, &self.message, tag).is_ok()))
    }
}

fn parse_algorithm(name: &str) -> Result<hmac::Algorithm, HostCallError> {
    match name.to_ascii_lowercase().replace('-', "").as_str() {
        "sha1" => Ok(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY),
        "sha256" => Ok(hmac::HMAC_SHA256),
        "sha384" => Ok(hmac::HMAC_SHA384),
        "sha512" => Ok(hmac::HMAC_SHA512),
        _ => {
            Err(HostCallError::invalid(format_args!("unknown algorithm `{name}`; use sha1, sha256, sha384 or sha512")))
        }
    }
}
