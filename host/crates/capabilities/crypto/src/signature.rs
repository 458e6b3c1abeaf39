//! The operations that let a library in the guest build its own tokens with a private key that is a secret.

use jsonwebtoken::Algorithm;
use jsonwebtoken::jwk::Jwk;
use serde::{Deserialize, Serialize};
use tapgate_capability::{Authorizer, Operation, OperationError, OperationOutput, OperationPermit, base64_bytes};
use tapgate_diagnostics::HostCallError;
use tapgate_redaction::Redactor;

use crate::jwt::{SignedToken, create_key_error, parse_algorithm, parse_signing_key};
use crate::key::Key;

/// One algorithm for each type of private key. It has no HMAC algorithm, whose JWK would be the secret itself.
const ASYMMETRIC_ALGORITHMS: [Algorithm; 4] = [Algorithm::RS256, Algorithm::ES256, Algorithm::ES384, Algorithm::EdDSA];

#[derive(Serialize)]
pub(crate) struct SignMessage {
    pub algorithm: String,
    pub key: Key,
    #[serde(with = "base64_bytes")]
    pub message: Vec<u8>,
}

impl Operation for SignMessage {
    const NAME: &'static str = "crypto.sign-message";
    type Driver = ();
    type Output = SignedToken;

    fn authorize_io(&self, (): &(), authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        authorizer.case().reject_placeholders(&self.message, "in a signed message")?;
        parse_algorithm(&self.algorithm)?;
        self.key.authorize_signing(authorizer)
    }

    async fn perform_io(self, (): &(), permit: &OperationPermit<'_>) -> Result<SignedToken, OperationError> {
        let algorithm = parse_algorithm(&self.algorithm)?;
        let signature = parse_signing_key(algorithm, self.key.reveal_bytes(permit)?)
            .and_then(|key| jsonwebtoken::crypto::sign(&self.message, &key, algorithm));
        Ok(signature.map(SignedToken).map_err(|_| create_key_error(algorithm))?)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PublicJwk(pub Option<String>);

impl OperationOutput for PublicJwk {
    /// A private key contains its public key, which the redactor could therefore match.
    fn replace_secrets(&mut self, _: &Redactor) {}
}

#[derive(Serialize)]
pub(crate) struct DerivePublicKey {
    pub key: Key,
}

impl Operation for DerivePublicKey {
    const NAME: &'static str = "crypto.derive-public-key";
    type Driver = ();
    type Output = PublicJwk;

    fn authorize_io(&self, (): &(), authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        self.key.authorize_signing(authorizer)
    }

    async fn perform_io(self, (): &(), permit: &OperationPermit<'_>) -> Result<PublicJwk, OperationError> {
        let key_bytes = self.key.reveal_bytes(permit)?;
        let public_key = ASYMMETRIC_ALGORITHMS.into_iter().find_map(|algorithm| {
            let key = parse_signing_key(algorithm, key_bytes).ok()?;
            Jwk::from_encoding_key(&key, algorithm).ok()
        });
        Ok(PublicJwk(public_key.and_then(|jwk| serde_json::to_string(&jwk).ok())))
    }
}
