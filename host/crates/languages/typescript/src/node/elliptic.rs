//! ECDSA, Ed25519 and Diffie-Hellman key agreement. Curves have their JWK names.

use aws_lc_rs::agreement;
use aws_lc_rs::error::Unspecified;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{
    self as algorithms, EcdsaKeyPair, EcdsaSigningAlgorithm, Ed25519KeyPair, KeyPair, ParsedPublicKey,
    VerificationAlgorithm,
};

use super::error::{PrimitiveError, PrimitiveResult};
use super::generated::SignatureScheme;

const X25519_KEY_BYTES: usize = 32;

fn find_signing_algorithm(curve: &str, digest: &str) -> PrimitiveResult<&'static EcdsaSigningAlgorithm> {
    Ok(match (curve, digest) {
        ("P-256", "sha256") => &algorithms::ECDSA_P256_SHA256_ASN1_SIGNING,
        ("P-384", "sha384") => &algorithms::ECDSA_P384_SHA384_ASN1_SIGNING,
        ("P-521", "sha256") => &algorithms::ECDSA_P521_SHA256_ASN1_SIGNING,
        ("P-521", "sha384") => &algorithms::ECDSA_P521_SHA384_ASN1_SIGNING,
        ("P-521", "sha512") => &algorithms::ECDSA_P521_SHA512_ASN1_SIGNING,
        ("secp256k1", "sha256") => &algorithms::ECDSA_P256K1_SHA256_ASN1_SIGNING,
        _ => return Err(PrimitiveError::Unsupported(format!("signing with {curve} and {digest}"))),
    })
}

fn find_verification_algorithm(curve: &str, digest: &str) -> PrimitiveResult<&'static dyn VerificationAlgorithm> {
    Ok(match (curve, digest) {
        ("Ed25519", _) => &algorithms::ED25519,
        ("P-256", "sha1") => &algorithms::ECDSA_P256_SHA1_ASN1,
        ("P-256", "sha256") => &algorithms::ECDSA_P256_SHA256_ASN1,
        ("P-256", "sha384") => &algorithms::ECDSA_P256_SHA384_ASN1,
        ("P-256", "sha512") => &algorithms::ECDSA_P256_SHA512_ASN1,
        ("P-384", "sha256") => &algorithms::ECDSA_P384_SHA256_ASN1,
        ("P-384", "sha384") => &algorithms::ECDSA_P384_SHA384_ASN1,
        ("P-384", "sha512") => &algorithms::ECDSA_P384_SHA512_ASN1,
        ("P-521", "sha256") => &algorithms::ECDSA_P521_SHA256_ASN1,
        ("P-521", "sha384") => &algorithms::ECDSA_P521_SHA384_ASN1,
        ("P-521", "sha512") => &algorithms::ECDSA_P521_SHA512_ASN1,
        ("secp256k1", "sha256") => &algorithms::ECDSA_P256K1_SHA256_ASN1,
        _ => return Err(PrimitiveError::Unsupported(format!("verifying with {curve} and {digest}"))),
    })
}

fn parse_agreement_key(curve: &str, private_key: &[u8]) -> PrimitiveResult<agreement::PrivateKey> {
    let algorithm = match curve {
        "P-256" => &agreement::ECDH_P256,
        "P-384" => &agreement::ECDH_P384,
        "P-521" => &agreement::ECDH_P521,
        "X25519" => {
            // The library does not parse PKCS#8 for this curve. The scalar is the last field.
            let scalar = private_key.last_chunk::<X25519_KEY_BYTES>().ok_or(Unspecified)?;
            return Ok(agreement::PrivateKey::from_private_key(&agreement::X25519, scalar)?);
        }
        _ => return Err(PrimitiveError::Unsupported(format!("key agreement with {curve}"))),
    };
    Ok(agreement::PrivateKey::from_private_key_der(algorithm, private_key)?)
}

pub fn derive_public_point(curve: &str, private_key: &[u8]) -> PrimitiveResult<Vec<u8>> {
    Ok(match curve {
        "Ed25519" => Ed25519KeyPair::from_pkcs8_maybe_unchecked(private_key)?.public_key().as_ref().to_vec(),
        "secp256k1" => {
            let key = EcdsaKeyPair::from_pkcs8(find_signing_algorithm(curve, "sha256")?, private_key)?;
            key.public_key().as_ref().to_vec()
        }
        _ => parse_agreement_key(curve, private_key)?.compute_public_key()?.as_ref().to_vec(),
    })
}

pub fn is_valid_point(curve: &str, public_key: &[u8]) -> bool {
    find_verification_algorithm(curve, "sha256")
        .is_ok_and(|algorithm| ParsedPublicKey::new(algorithm, public_key).is_ok())
}

pub fn derive_shared_secret(curve: &str, private_key: &[u8], public_key: &[u8]) -> PrimitiveResult<Vec<u8>> {
    let private_key = parse_agreement_key(curve, private_key)?;
    let public_key = agreement::UnparsedPublicKey::new(private_key.algorithm(), public_key);
    Ok(agreement::agree(&private_key, public_key, Unspecified, |secret| Ok(secret.to_vec()))?)
}

/// The library takes ECDSA's nonce from the operating system.
pub fn sign_message(scheme: &SignatureScheme, private_key: &[u8], message: &[u8]) -> PrimitiveResult<Vec<u8>> {
    let signature = if scheme.name == "Ed25519" {
        Ed25519KeyPair::from_pkcs8_maybe_unchecked(private_key)?.try_sign(message)?
    } else {
        let algorithm = find_signing_algorithm(&scheme.name, &scheme.digest)?;
        EcdsaKeyPair::from_pkcs8(algorithm, private_key)?.sign(&SystemRandom::new(), message)?
    };
    Ok(signature.as_ref().to_vec())
}

pub fn verify_signature(
    scheme: &SignatureScheme,
    public_key: &[u8],
    message: &[u8],
    signature: &[u8],
) -> PrimitiveResult<bool> {
    let key = ParsedPublicKey::new(find_verification_algorithm(&scheme.name, &scheme.digest)?, public_key)?;
    Ok(key.verify_sig(message, signature).is_ok())
}
