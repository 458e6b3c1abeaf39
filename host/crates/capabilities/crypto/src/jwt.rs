//! JSON Web Tokens. Claims are kept as text, since a `Value` takes up to fifty times their size.

use std::time::SystemTime;

use jsonwebtoken::errors::{Error as JwtError, ErrorKind};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use tapgate_capability::{Authorizer, Operation, OperationError, OperationOutput, OperationPermit};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_redaction::Redactor;

use crate::key::Key;

#[derive(Debug, thiserror::Error)]
enum TokenError {
    #[error("the claims are not a JSON object")]
    ClaimsNotObject,
    #[error(transparent)]
    Invalid(#[from] JwtError),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SignedToken(pub String);

impl OperationOutput for SignedToken {
    /// It holds only the scenario's own claims and a signature, which a replacement would invalidate.
    fn replace_secrets(&mut self, _: &Redactor) {}
}

#[derive(Serialize)]
pub(crate) struct SignJwt {
    pub algorithm: String,
    pub key: Key,
    pub claims: String,
}

impl Operation for SignJwt {
    const NAME: &'static str = "crypto.sign-jwt";
    type Driver = ();
    type Output = SignedToken;

    fn authorize_io(&self, (): &(), authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        authorizer.case().reject_placeholders(self.claims.as_bytes(), "in a token's claims")?;
        parse_algorithm(&self.algorithm)?;
        self.key.authorize_signing(authorizer)
    }

    async fn perform_io(self, (): &(), permit: &OperationPermit<'_>) -> Result<SignedToken, OperationError> {
        let algorithm = parse_algorithm(&self.algorithm)?;
        let key = parse_signing_key(algorithm, self.key.reveal_bytes(permit)?);
        let claims = serde_json::from_str(&self.claims).map_err(HostCallError::invalid)?;
        let claims = require_object(claims).map_err(HostCallError::invalid)?;
        let token = key.and_then(|key| jsonwebtoken::encode(&Header::new(algorithm), &claims, &key));
        Ok(token.map(SignedToken).map_err(|_| create_key_error(algorithm))?)
    }
}

pub(crate) fn parse_signing_key(algorithm: Algorithm, key_bytes: &[u8]) -> Result<EncodingKey, JwtError> {
    match algorithm.family() {
        AlgorithmFamily::Hmac => EncodingKey::from_secret(key_bytes),
        AlgorithmFamily::Rsa => EncodingKey::from_rsa_pem(key_bytes),
        AlgorithmFamily::Ec => EncodingKey::from_ec_pem(key_bytes),
        _ => EncodingKey::from_ed_pem(key_bytes),
    }
}

/// Returns the claims.
#[derive(Serialize)]
pub(crate) struct VerifyJwt {
    pub algorithm: String,
    pub key: Key,
    pub token: String,
}

impl Operation for VerifyJwt {
    const NAME: &'static str = "crypto.verify-jwt";
    type Driver = ();
    type Output = String;

    fn authorize_io(&self, (): &(), authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        parse_algorithm(&self.algorithm)?;
        self.key.authorize_signing(authorizer)
    }

    async fn perform_io(self, (): &(), permit: &OperationPermit<'_>) -> Result<String, OperationError> {
        let algorithm = parse_algorithm(&self.algorithm)?;
        let key_bytes = self.key.reveal_bytes(permit)?;
        let key = match algorithm.family() {
            AlgorithmFamily::Hmac => DecodingKey::from_secret(key_bytes),
            AlgorithmFamily::Rsa => DecodingKey::from_rsa_pem(key_bytes),
            AlgorithmFamily::Ec => DecodingKey::from_ec_pem(key_bytes),
            _ => DecodingKey::from_ed_pem(key_bytes),
        };
        let key = key.map_err(|_| create_key_error(algorithm))?;
        decode_claims(&self.token, algorithm, &key, permit.case().clock.get_wall_time()).map_err(|error| {
            HostErrorCode::Failed.with_message(format_args!("the token does not verify: {error}")).into()
        })
    }
}

fn decode_claims(token: &str, algorithm: Algorithm, key: &DecodingKey, now: SystemTime) -> Result<String, TokenError> {
    let mut validation = Validation::new(algorithm);
    validation.required_spec_claims.clear();
    validation.validate_aud = false;
    // The library would compare these with the system's clock, and not with the case's.
    validation.validate_exp = false;
    validation.validate_nbf = false;
    let claims = jsonwebtoken::decode::<Box<RawValue>>(token, key, &validation)?.claims;
    validate_times(require_object(&claims)?, now)?;
    Ok(claims.get().into())
}

/// Checks `exp` and `nbf` in whole seconds, without leeway.
fn validate_times(claims: &RawValue, now: SystemTime) -> Result<(), JwtError> {
    #[derive(Deserialize)]
    struct TimeClaims<'a> {
        #[serde(borrow, default, deserialize_with = "deserialize_present")]
        exp: Option<&'a RawValue>,
        #[serde(borrow, default, deserialize_with = "deserialize_present")]
        nbf: Option<&'a RawValue>,
    }

    let parse_seconds = |name: &str, value: &RawValue| match value.get().parse::<f64>() {
        Ok(seconds) if (0.0..u64::MAX as f64).contains(&seconds) => Ok(seconds.round() as u64),
        _ => Err(JwtError::from(ErrorKind::InvalidClaimFormat(name.into()))),
    };
    let TimeClaims { exp, nbf } = serde_json::from_str(claims.get())?;
    let expiry_seconds = exp.map(|value| parse_seconds("exp", value)).transpose()?;
    let start_seconds = nbf.map(|value| parse_seconds("nbf", value)).transpose()?;
    let now_seconds = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
    if expiry_seconds.is_some_and(|seconds| seconds < now_seconds) {
        Err(ErrorKind::ExpiredSignature.into())
    } else if start_seconds.is_some_and(|seconds| seconds > now_seconds) {
        Err(ErrorKind::ImmatureSignature.into())
    } else {
        Ok(())
    }
}

/// Keeps a `null` claim distinct from an absent one. A server that computes `NaN` serializes it as `null`.
fn deserialize_present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

fn require_object(claims: &RawValue) -> Result<&RawValue, TokenError> {
    claims.get().starts_with('{').then_some(claims).ok_or(TokenError::ClaimsNotObject)
}

pub(crate) fn parse_algorithm(name: &str) -> Result<Algorithm, HostCallError> {
    name.parse().map_err(|_| {
        HostCallError::invalid(format_args!("unknown algorithm `{name}`; use one like HS256, RS256 or ES256"))
    })
}

/// It omits the parser's message, which could quote the key.
pub(crate) fn create_key_error(algorithm: Algorithm) -> HostCallError {
    HostCallError::invalid(format_args!("the key is not usable for {algorithm:?}"))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn claims_must_be_an_object_and_keep_their_text() {
        let parse_claims = |text| require_object(serde_json::from_str(text).unwrap()).map(RawValue::get);
        assert_eq!(parse_claims(r#" {"n": 1E2}"#).unwrap(), r#"{"n": 1E2}"#);
        for text in ["null", "1", r#""{}""#, "[{}]"] {
            assert_eq!(parse_claims(text).unwrap_err().to_string(), "the claims are not a JSON object");
        }
    }

    #[test]
    fn times_are_compared_with_the_given_clock() {
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(100);
        for (claims, expected_error) in [
            ("{}", None),
            (r#"{"exp": 100, "nbf": 100}"#, None),
            (r#"{"exp": 99.5}"#, None),
            (r#"{"exp": null}"#, Some(ErrorKind::InvalidClaimFormat("exp".into()))),
            (r#"{"nbf": null}"#, Some(ErrorKind::InvalidClaimFormat("nbf".into()))),
            (r#"{"exp": 99}"#, Some(ErrorKind::ExpiredSignature)),
            (r#"{"nbf": 101}"#, Some(ErrorKind::ImmatureSignature)),
            (r#"{"exp": "200"}"#, Some(ErrorKind::InvalidClaimFormat("exp".into()))),
            (r#"{"nbf": -1}"#, Some(ErrorKind::InvalidClaimFormat("nbf".into()))),
        ] {
            let result = validate_times(serde_json::from_str(claims).unwrap(), now);
            assert_eq!(result.err().map(JwtError::into_kind), expected_error, "{claims}");
        }
    }
}
